"""Carries cluster ids from one macro step to the next, and reports what changed."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from chameleon.runtime.arrays import Floats, Ints
from streaming.macro.clustering import Clustering


class Event(NamedTuple):
    """A change among the clusters, by their ids."""

    time: float  # when it was noticed: the count of points, or the timestamp
    kind: Literal["birth", "death", "merge", "split"]
    before: tuple[int, ...]
    after: tuple[int, ...]


class _Side(NamedTuple):
    """The micro-clusters that belong to clusters, before or after."""

    centres: Floats
    weights: Floats
    groups: Ints  # numbered from 0
    names: Ints  # each group's label
    spreads: Floats  # each group's root mean square radius


def track(last: Clustering, now: Clustering, next_id: int, time: float) -> tuple[Ints, list[Event]]:
    """Return the labels as stable ids, new ones from `next_id` on, and the events since `last`.

    Clusters are matched by place, since under fast drift no micro-cluster may survive in between.
    """
    old, new = _side(last), _side(now)
    went, came = _flows(old, new, now.resolution), _flows(new, old, now.resolution)

    # The pairs that share the most weight keep their ids.
    ids, kept = np.full(len(new.names), -1), np.zeros(len(old.names), bool)
    shared = sparse.coo_array(went.minimum(came.T))
    for at in np.argsort(-shared.data, kind="stable"):
        before, after = shared.row[at], shared.col[at]
        if not kept[before] and ids[after] < 0:
            ids[after], kept[before] = old.names[before], True
    fresh = np.flatnonzero(ids < 0)
    ids[fresh] = next_id + np.arange(len(fresh))

    events = []
    for parent, children in _by_partner(fresh, came, new).items():
        if parent < 0:
            events += [Event(time, "birth", (), (int(ids[child]),)) for child in children]
        else:
            name = int(old.names[parent])
            survivor = [name] if kept[parent] else []
            events.append(Event(time, "split", (name,), (*survivor, *ids[children].tolist())))
    for heir, ended in _by_partner(np.flatnonzero(~kept), went, old).items():
        if heir < 0:
            events += [Event(time, "death", (int(old.names[group]),), ()) for group in ended]
        else:
            name = int(ids[heir])
            survivor = [name] if name < next_id else []
            events.append(Event(time, "merge", (*survivor, *old.names[ended].tolist()), (name,)))
    stable = np.full(len(now.labels), -1)
    stable[now.labels >= 0] = ids[new.groups]
    return stable, events


def _side(clustering: Clustering) -> _Side:
    micro, member = clustering.micro, clustering.labels >= 0
    centres, weights = micro.centers[member], np.maximum(micro.weights[member], 1e-200)
    names, groups = np.unique(clustering.labels[member], return_inverse=True)
    shares = weights / np.bincount(groups, weights)[groups]
    places, shape = (groups, np.arange(len(groups))), (len(names), len(groups))
    means = sparse.csr_array((shares, places), shape) @ centres
    squares = ((centres - means[groups]) ** 2).sum(axis=1) + micro.radii[member] ** 2
    weights /= weights.sum()
    return _Side(centres, weights, groups, names, np.sqrt(np.bincount(groups, shares * squares)))


def _flows(source: _Side, target: _Side, resolution: float) -> sparse.csr_array:
    """The weight of each source group that lies at, or close to, each target group."""
    shape = (len(source.names), len(target.names))
    if 0 in shape:
        return sparse.csr_array(shape)
    # Roughly nearest is enough here, and keeps the search quick in many columns.
    tree = KDTree(target.centres, balanced_tree=False, compact_nodes=False)
    distances, nearest = tree.query(source.centres, eps=0.5)
    reached = target.groups[nearest]
    reach = np.minimum(source.spreads[source.groups], target.spreads[reached]) + 2 * resolution
    close = distances <= reach
    return sparse.csr_array((source.weights[close], (source.groups[close], reached[close])), shape)


def _by_partner(groups: Ints, flows: sparse.csr_array, side: _Side) -> dict[int, list[int]]:
    """Sort groups by where most of their weight flows; -1 if under half flows anywhere."""
    masses, sorted_groups = np.bincount(side.groups, side.weights), dict[int, list[int]]()
    for group in groups.tolist():
        row = slice(flows.indptr[group], flows.indptr[group + 1])
        traced = flows.data[row].sum() >= masses[group] / 2
        partner = int(flows.indices[row][flows.data[row].argmax()]) if traced else -1
        sorted_groups.setdefault(partner, []).append(group)
    return sorted_groups
