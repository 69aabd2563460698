"""One result of the macro step, and the assignment of points to it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from chameleon.graph.search import Index, build_index
from chameleon.runtime.arrays import Floats, Ints
from streaming.summaries.micro_clusters import MicroClusters

_NOISE_REACH = 6.0  # in radii of the nearest micro-cluster, under Chameleon(noise=True)


def macro_settings(macro: Any) -> dict[str, Any]:
    """A cheap snapshot, to notice when the macro step is replaced or its parameters are set."""
    parameters = getattr(macro, "__dict__", {})
    return {"class": type(macro)} | {name: _snapshot(each) for name, each in parameters.items()}


def _snapshot(value: Any) -> Any:
    if isinstance(value, list | tuple):  # such as a pipeline's steps
        return [_snapshot(item) for item in value]
    return macro_settings(value) if hasattr(value, "get_params") else value


@dataclass(frozen=True, eq=False)
class Clustering:
    micro: MicroClusters
    labels: Ints  # each micro-cluster's stable cluster id, or -1
    resolution: float
    seen: int  # points learned when it was made
    next_id: int  # the first cluster id not yet used
    settings: dict[str, Any]
    _indexes: dict[str, tuple[Index, Ints]] = field(default_factory=dict)

    def made_by(self, settings: dict[str, Any]) -> bool:
        try:
            return self.settings == settings
        except ValueError:  # a parameter is an array, and another one
            return False

    def assign(self, points: Floats, metric: Any) -> tuple[Ints, Ints]:
        """The micro-cluster id and the cluster id of each point."""
        if not len(points):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        index, row_of_vertex = self._index(metric)
        nearest = row_of_vertex[index.query(points, 1).indices[:, 0]]
        return self.micro.ids[nearest], self._labels(points, nearest)

    def label_of(self, row: list[float], metric: str) -> int:
        """The same for one point, where a plain scan is quickest."""
        point = np.array([row])
        offsets = self.micro.centers - point
        offsets = np.abs(offsets) if metric == "manhattan" else offsets * offsets
        return int(self._labels(point, (offsets @ np.ones(len(row))).argmin(keepdims=True))[0])

    def _labels(self, points: Floats, nearest: Ints) -> Ints:
        labels = self.labels[nearest]
        if self.settings.get("noise") is True:
            reach = _NOISE_REACH * np.maximum(self.micro.radii[nearest], self.resolution)
            labels[np.linalg.norm(points - self.micro.centers[nearest], axis=1) > reach] = -1
        return labels

    def _index(self, metric: Any) -> tuple[Index, Ints]:
        if isinstance(metric, str) and metric in self._indexes:
            return self._indexes[metric]
        index = build_index(self.micro.centers, metric)
        entry = index, np.unique(index.vertex_of_row, return_index=True)[1]
        if isinstance(metric, str):
            self._indexes[metric] = entry
        return entry
