"""Parameters as JSON. Only known classes are ever constructed from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from chameleon.cutting.repeats import RepeatsCut
from chameleon.fitted.network import Layers, Network
from chameleon.graph.neighbor_count import ConnectingModel, QualityModel
from chameleon.pipeline import PACKAGES
from chameleon.recipe import Constants, Recipe

_STAGES = [type(stage) for each in PACKAGES.values() for stage in each.METHODS.values()]
_FITTED = (QualityModel, ConnectingModel, Recipe, Constants, Network)
STAGE_CLASSES = {each.__name__: each for each in (*_STAGES, RepeatsCut, *_FITTED)}


class UnstorableError(ValueError):
    """A value has no form in a file."""


@dataclass(frozen=True)
class Settings:
    classes: Mapping[str, type]
    upgrade: Callable[[str, dict[str, Any]], dict[str, Any]] = lambda _, parameters: parameters

    def to_json(self, value: Any) -> Any:
        if isinstance(value, timedelta | np.timedelta64):
            return {"seconds": float(np.timedelta64(value) / np.timedelta64(1, "s"))}
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return {"array": value.tolist()}
        if isinstance(value, Layers):
            value = tuple(value)
        if type(value) in (list, tuple):
            return {type(value).__name__: [self.to_json(item) for item in value]}
        if isinstance(value, dict):
            return {"dict": [[*map(self.to_json, pair)] for pair in value.items()]}
        name = type(value).__name__
        if self.classes.get(name) is not type(value):
            raise UnstorableError(f"{value!r} cannot be stored, as a file holds no code")
        known: Any = value
        if is_dataclass(known):
            parameters = {field.name: getattr(value, field.name) for field in fields(known)}
        else:
            parameters = known.get_params(deep=False)
        return {"class": name, "with": self.to_json(parameters)}

    def from_json(self, stored: Any) -> Any:
        match stored:
            case {"seconds": length}:
                return timedelta(seconds=length)
            case {"array": values}:
                return np.array(values)
            case {"list": items}:
                return [self.from_json(item) for item in items]
            case {"tuple": items}:
                return tuple(self.from_json(item) for item in items)
            case {"dict": pairs}:
                return {self.from_json(key): self.from_json(item) for key, item in pairs}
            case {"class": name, "with": parameters}:
                return self.classes[name](**self.upgrade(name, self.from_json(parameters)))
        return stored
