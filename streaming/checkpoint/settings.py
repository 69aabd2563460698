"""Parameters as JSON. Only known clusterers and stages are ever constructed from it."""

from dataclasses import fields, is_dataclass
from datetime import timedelta
from functools import cache
from typing import Any

import numpy as np

from chameleon.stages import STAGES
from streaming.summaries.inputs import seconds

_FIRST_DEFAULTS = ("union", "grouping", "coarsest", "greedy", "fitted", "polished")


class UnstorableError(ValueError):
    """A value has no form in a checkpoint."""


def to_json(value: Any) -> Any:
    if isinstance(value, timedelta | np.timedelta64):
        return {"seconds": seconds(value)}
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) in (list, tuple):
        return {type(value).__name__: [to_json(item) for item in value]}
    if isinstance(value, dict):
        return {"dict": [[to_json(key), to_json(item)] for key, item in value.items()]}
    name = type(value).__name__
    if _known_classes().get(name) is not type(value):
        raise UnstorableError(f"{value!r} cannot be stored in a checkpoint")
    known: Any = value
    if is_dataclass(known):
        parameters = {field.name: getattr(value, field.name) for field in fields(known)}
    else:
        parameters = known.get_params(deep=False)
    return {"class": name, "with": to_json(parameters)}


def from_json(stored: Any) -> Any:
    match stored:
        case {"seconds": length}:
            return timedelta(seconds=length)
        case {"list": items}:
            return [from_json(item) for item in items]
        case {"tuple": items}:
            return tuple(from_json(item) for item in items)
        case {"dict": pairs}:
            return {from_json(key): from_json(item) for key, item in pairs}
        case {"class": "Chameleon", "with": parameters}:
            return _known_classes()["Chameleon"](**_with_auto_stages(from_json(parameters)))
        case {"class": name, "with": parameters}:
            return _known_classes()[name](**from_json(parameters))
    return stored


def _with_auto_stages(parameters: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 had no "auto" stages: the names of its defaults meant that."""
    stages = dict(zip(STAGES, _FIRST_DEFAULTS, strict=False))  # noise was not a stage
    if any(parameters[stage] == "auto" for stage in stages):
        return parameters
    return parameters | {stage: "auto" for stage in stages if parameters[stage] == stages[stage]}


@cache
def _known_classes() -> dict[str, type]:
    from sklearn import cluster, mixture

    from chameleon import Chameleon
    from chameleon.pipeline import PACKAGES
    from streaming.macro.reachability import Reachability
    from streaming.macro.weighted_kmeans import WeightedKMeans

    stages = [type(stage) for each in PACKAGES.values() for stage in each.METHODS.values()]
    public = [getattr(module, name) for module in (cluster, mixture) for name in module.__all__]
    classes = [*public, *stages, Chameleon, Reachability, WeightedKMeans]
    return {each.__name__: each for each in classes if isinstance(each, type)}
