"""Checkpoints: a zip of plain arrays and a JSON header. Nothing in one is ever run."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from chameleon.arrays import Floats
from chameleon.files import written_whole
from streaming.macro.clustering import Clustering, macro_settings
from streaming.macro.tracking import Event
from streaming.micro_clusters import MicroClusters
from streaming.settings import UnstorableError, from_json, to_json

if TYPE_CHECKING:
    from streaming.base import StreamClusterer

Model = TypeVar("Model", bound="StreamClusterer")

FORMAT, VERSION = "chameleon-stream checkpoint", 1
# What zipfile, zlib, NumPy and json raise on bytes that are not what they should be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    TypeError,
    RuntimeError,
    OSError,
)


class CheckpointError(ValueError):
    """A checkpoint cannot be read."""


def save(model: "StreamClusterer", path: str | Path, notes: Any) -> None:
    settings = model.get_params(deep=False)
    try:
        macro = {"macro": to_json(settings.pop("macro"))}
    except UnstorableError:
        macro = {"custom_macro": type(model.macro).__name__}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "class": type(model).__name__,
        "notes": notes,
        **macro,
    }
    arrays: dict[str, Floats] = {}
    if model.__sklearn_is_fitted__():
        model._catch_up()
        settings = model._settings
        header |= {
            "n_features": model.n_features_in_,
            "names": to_json(model._names),
            "events": list(model._events),
        }
        arrays = _prefixed("timeline", model._timeline.arrays()) | _prefixed(
            "summary", model._arrays()
        )
        if last := model._clustering:
            current = last.made_by(macro_settings(model.macro))
            header["clustering"] = [last.resolution, last.seen, last.next_id, current]
            arrays |= _prefixed("clustering", {**last.micro._asdict(), "labels": last.labels})
    header["settings"] = {name: to_json(value) for name, value in settings.items()}
    header["arrays"] = list(arrays)
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with written_whole(path) as file:
        np.savez_compressed(file, allow_pickle=False, header=text, **arrays)


def load(cls: type[Model], path: str | Path, macro: Any) -> Model:
    with _opened(path) as (header, archive):
        if header["class"] != cls.__name__:
            raise CheckpointError(f"{path} holds a {header['class']}, not a {cls.__name__}")
        if macro is None and "custom_macro" in header:
            raise CheckpointError(
                f"{path} was saved with a custom {header['custom_macro']}; pass macro= to load"
            )
        arrays = {name: archive[name] for name in header["arrays"]}
        settings = {name: from_json(value) for name, value in header["settings"].items()}
        model = cls(**settings, macro=from_json(header["macro"]) if macro is None else macro)
        if "n_features" not in header:
            return model
        model._begin(header["n_features"], None)
        fill(model._timeline.arrays(), _section("timeline", arrays))
        model._restore(_section("summary", arrays))
        model._names = from_json(header["names"])
        model._events.extend(
            Event(t, kind, tuple(a), tuple(b)) for t, kind, a, b in header["events"]
        )
        if "clustering" in header:
            resolution, seen, next_id, current = header["clustering"]
            saved = _section("clustering", arrays)
            labels = saved.pop("labels")
            made_by = macro_settings(model.macro) if current and macro is None else {}
            model._clustering = Clustering(
                MicroClusters(**saved), labels, resolution, seen, next_id, made_by
            )
        return model


def describe(path: str | Path) -> tuple[str, Any]:
    """The name of a checkpoint's class, and the notes saved with it."""
    with _opened(path) as (header, _):
        return header["class"], header["notes"]


def fill(targets: dict[str, Floats], saved: dict[str, Floats]) -> None:
    """Copy saved arrays into those of a fresh model, which they must match."""
    for name, target in targets.items():
        if saved[name].shape != target.shape:
            raise ValueError(f"{name} has shape {saved[name].shape}, not {target.shape}")
        np.copyto(target, saved[name], casting="equiv")


@contextmanager
def _opened(path: str | Path) -> Iterator[tuple[dict[str, Any], Any]]:
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as checked:
                if broken := checked.testzip():
                    raise ValueError(f"{broken} fails its checksum")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError("it is another kind of file")
                if header["version"] > VERSION:
                    raise CheckpointError(
                        f"{path} has format version {header['version']}; "
                        f"this release reads up to {VERSION}"
                    )
                yield header, archive
        except CheckpointError:
            raise
        except _DAMAGE as error:
            raise CheckpointError(f"{path} is damaged, or is not a checkpoint: {error}") from error


def _prefixed(prefix: str, arrays: dict[str, Floats]) -> dict[str, Floats]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _section(prefix: str, arrays: dict[str, Floats]) -> dict[str, Floats]:
    return {
        name.partition(".")[2]: a for name, a in arrays.items() if name.startswith(f"{prefix}.")
    }
