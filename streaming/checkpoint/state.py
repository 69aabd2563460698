"""What a checkpoint keeps of a model: its settings, what it has learned, and its last clusters."""

from pathlib import Path
from typing import Any

import numpy as np

from chameleon.runtime.archive import Header, Sections
from chameleon.storage.settings import UnstorableError
from streaming.checkpoint import CHECKPOINT, CheckpointError, fill
from streaming.checkpoint.settings import stored_settings
from streaming.macro.cache import fingerprint
from streaming.macro.clustering import Clustering
from streaming.macro.ledger import Ledger
from streaming.macro.step import labels_noise
from streaming.macro.tracking import Event
from streaming.summaries.intake import Scaling, scaling_by
from streaming.summaries.micro_clusters import MicroClusters


def save_model(model: Any, path: str | Path, notes: Any) -> None:
    settings, to_json = model.get_params(deep=False), stored_settings().to_json
    header: Header = {"class": type(model).__name__, "notes": notes}
    sections: Sections = {}
    try:
        header["macro"] = to_json(settings.pop("macro"))
    except UnstorableError:
        header["custom_macro"] = type(model.macro).__name__
    if model.n_seen_:
        intake, cache = model._catch_up(), model._cache
        settings, last = intake.settings, cache.clustering
        header["n_features"], header["names"] = intake.n_features, to_json(intake.names)
        header["events"] = list(cache.events)
        sections = {"timeline": intake.timeline.arrays(), "summary": model._arrays()}
        sections |= {"recent": {"rows": intake.recent.latest()}, "ledger": cache.ledger.arrays()}
        if intake.scaling:
            sections["scaling"] = intake.scaling._asdict()
        if cache.seen:
            is_current = cache.is_from(model.macro)
            header["clustering"] = [last.resolution, cache.seen, cache.next_id, is_current]
            sections["clustering"] = {**last.micro._asdict(), "labels": last.labels}
    header["settings"] = {name: to_json(value) for name, value in settings.items()}
    CHECKPOINT.write(path, header, sections)


def load_model(cls: type, path: str | Path, macro: Any) -> Any:
    from_json = stored_settings().from_json
    with CHECKPOINT.reading(path) as (header, sections):
        if header["class"] != cls.__name__:
            raise CheckpointError(f"{path} holds a {header['class']}, not a {cls.__name__}")
        if macro is None and "custom_macro" in header:
            raise CheckpointError(
                f"{path} was saved with a custom {header['custom_macro']}; pass macro= to load"
            )
        settings = {name: from_json(value) for name, value in header["settings"].items()}
        model = cls(**settings, macro=from_json(header["macro"]) if macro is None else macro)
        if "n_features" in header:
            if header["version"] == 1:
                _upgrade(header, sections)
            _resume(model, header, sections, same_macro=macro is None)
        return model


def _upgrade(header: Header, sections: Sections) -> None:
    """Version 1 had no ledger, recent rows or measure of bursts, and its notes held the scaling."""
    births = {name: time for time, *_, after in header["events"][::-1] for name in after}
    sections["ledger"] = Ledger(births).arrays()
    sections["timeline"]["returns"] = np.zeros(1)
    if header["class"] == "CluStream":
        sections["summary"]["shown_age"] = 3 * sections["timeline"]["status"][5:6]  # half-lives
    sections["recent"] = {"rows": np.empty((0, header["n_features"]))}
    match header["notes"]:
        case {"columns": {"offsets": offsets, "units": units}, "marks": _}:
            if scaling := scaling_by(offsets, units):
                sections["scaling"] = scaling._asdict()


def _resume(model: Any, header: Header, sections: Sections, same_macro: bool) -> None:
    intake, cache = model._begin(header["n_features"], None), model._cache
    intake.names = stored_settings().from_json(header["names"])
    fill(intake.timeline.arrays(), sections["timeline"])
    intake.timeline.restore_status(sections["timeline"]["status"])
    model._restore(sections["summary"])
    intake.recent.add(sections["recent"]["rows"])
    intake.scaling = Scaling(**sections["scaling"]) if "scaling" in sections else None
    cache.ledger.restore(**sections["ledger"])
    for time, kind, before, after in header["events"]:
        cache.events.append(Event(time, kind, tuple(before), tuple(after)))
    if "clustering" in header:
        resolution, cache.seen, cache.next_id, is_current = header["clustering"]
        labels = sections["clustering"].pop("labels")
        micro, has_noise = MicroClusters(**sections["clustering"]), labels_noise(model.macro)
        cache.clustering = Clustering(micro, labels, resolution, model.metric, has_noise)
        if is_current and same_macro:
            cache.made_by = fingerprint(model.macro)
