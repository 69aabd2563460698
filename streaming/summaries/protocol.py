"""What a stream summary must offer, and the check of what one returns."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from chameleon.runtime.arrays import Floats, Ints
from streaming.summaries.micro_clusters import MicroClusters


class Summary(BaseEstimator, ABC):
    """Keeps a bounded set of micro-clusters; `StreamClusterer` does all the rest.

    Only `start`, `learn` and `micro_clusters` are required. As in scikit-learn, the constructor
    only stores its arguments, under their own names, which a dataclass does.

    A *clock* counts the half-lives since the stream began, so a row learned at the clock `then`
    weighs ``2 ** (then - clock)``. A summary that does not fade may ignore it.
    """

    @abstractmethod
    def start(self, n_features: int) -> None:
        """Check the settings, and make the empty state. It is called once, on a fresh clone."""

    @abstractmethod
    def learn(self, points: Floats, times: Floats, clocks: Floats) -> None:
        """Take in one or more finite float64 rows, each with its time and clock; neither falls.

        The arrays are only lent: change none, and copy what you keep. The result should not
        depend on where the stream is cut into calls.
        """

    @abstractmethod
    def micro_clusters(self, clock: float) -> MicroClusters:
        """Those that count now, in any order, with weights faded to `clock`. Change nothing."""

    def arrays(self) -> dict[str, Floats]:
        """The whole state, as arrays of numbers. With `restore`, it allows checkpoints."""
        raise NotImplementedError

    def restore(self, arrays: dict[str, Floats]) -> None:
        """Take back what `arrays` gave, just after `start`."""
        raise NotImplementedError

    def take_in(self, other: Self, clock: float, other_clock: float) -> None:
        """Add another shard's micro-clusters under new ids, which allows `merge`.

        Each shard has its own clock; the two that are given show the same moment.
        """
        raise NotImplementedError

    def resolution(self, micro: MicroClusters) -> float:
        """The finest detail that is kept; by default the mean radius, by weight."""
        return float(np.average(micro.radii, weights=micro.weights)) if micro.weights.any() else 0.0

    def binding_limit(self) -> str | None:
        """The setting, if any, that keeps the resolution coarse; a `ResolutionWarning` names it."""
        return None

    def mean_times(self, clock: float) -> Floats | None:
        """The mean time of each micro-cluster's rows, in the order of their ids.

        With None, a cluster's age counts from when it was first found.
        """
        return None

    def sample(self, count: int, clock: float) -> MicroClusters | None:
        """`count` micro-clusters drawn by weight, or none if there are none, for outlier scores.

        It is only for speed: with None, they are drawn from a copy of them all.
        """
        return None


def check_summary(summary: object) -> None:
    if not isinstance(summary, Summary):
        raise ValueError(
            f"summary must be an instance of a subclass of streaming.Summary; got {summary!r}"
        )


def lacking(summary: Summary, *methods: str) -> str:
    """Those of some optional methods that a summary does not have, as words for a message."""
    inherited = [m for m in methods if getattr(type(summary), m) is getattr(Summary, m)]
    return " or ".join(inherited)


def drawn_by_weight(weights: Floats, count: int) -> Ints:
    """Positions at even steps of the cumulative weight; none if there are no weights."""
    if not len(weights):
        return np.empty(0, np.int64)
    sums = np.cumsum(weights + 1e-200)
    return sums.searchsorted((np.arange(count) + 0.5) / count * sums[-1])


def checked_micro_clusters(summary: Summary, clock: float, n_features: int) -> MicroClusters:
    """A copy of a summary's micro-clusters in the order of their ids, or an error that names it."""
    given, source = summary.micro_clusters(clock), f"{type(summary).__name__}.micro_clusters"
    if not isinstance(given, MicroClusters):
        raise ValueError(f"{source} must return MicroClusters; got {type(given).__name__}")
    centers, weights, radii = (np.asarray(values, np.float64) for values in given[:3])
    ids = np.asarray(given.ids)
    count = ids.size
    if not count and not centers.size:
        centers = np.empty((0, n_features))
    shapes = [values.shape for values in (centers, weights, radii, ids)]
    expected = [(count, n_features), (count,), (count,), (count,)]
    if shapes != expected:
        raise ValueError(
            f"{source} gave centers, weights, radii and ids of the shapes {shapes}, not {expected}"
        )
    if not np.isfinite(centers).all():
        raise ValueError(f"{source} gave centers that are not finite")
    for name, values in (("weights", weights), ("radii", radii)):
        if not (np.isfinite(values) & (values >= 0)).all():
            raise ValueError(f"{source} gave {name} that are negative or not finite")
    if count and (ids.dtype.kind not in "iu" or ids.min() < 0):
        raise ValueError(f"{source} must give ids that are integers from 0; got {ids[:3]!r}")
    order = np.argsort(ids, kind="stable")
    micro = MicroClusters(centers, weights, radii, ids.astype(np.int64)).take(order)
    if not np.diff(micro.ids).all():
        raise ValueError(f"{source} gave the same id twice")
    return micro
