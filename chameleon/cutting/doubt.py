"""Whether the local cut is in doubt, from the sums over its parts alone, so at next to no cost."""

import numpy as np

from chameleon.cutting.polished import Outcome
from chameleon.fitted.network import Features
from chameleon.graph.statistics import MASS, SIZE, VOLUME, WEIGHT
from chameleon.graph.structure import SEVERED, Geometry
from chameleon.stages import Tree

_SURE = 10.0  # log odds beyond this say no more


def doubt_features(outcome: Outcome, tree: Tree, geometry: Geometry, count: int | None) -> Features:
    """The judge reads these too, as what is known of the data as a whole."""
    assert tree.evidence
    (labels, worst_kept, best_undone), statistics = outcome.draft, outcome.statistics
    masses, sizes, volumes = (
        np.bincount(labels, statistics.clusters[:, each]) for each in (MASS, SIZE, VOLUME)
    )
    shares, part_masses = masses / masses.sum(), statistics.clusters[:, MASS]
    ends = labels[statistics.ends]
    is_border = ends[:, 0] != ends[:, 1]
    ends, ties = ends[is_border], statistics.borders[is_border, WEIGHT]
    leaks = np.bincount(ends.ravel(), ties.repeat(2), len(shares)) / volumes

    columns = statistics.centres.T
    centres = np.array([np.bincount(labels, part_masses * each) / masses for each in columns]).T
    offsets = statistics.centres - centres[labels]
    squares = np.einsum("pii->p", statistics.scatters) + part_masses * (offsets**2).sum(axis=1)
    variances = np.bincount(labels, squares) / masses + 1e-9
    between = shares @ ((centres - shares @ centres) ** 2).sum(axis=1)
    # How near each cluster's nearest neighbour is, at their own scale.
    apart = ((centres[ends[:, 0]] - centres[ends[:, 1]]) ** 2).sum(axis=1)
    nearest = np.full(len(shares), 1e4)
    np.minimum.at(nearest, ends.ravel(), (apart / variances[ends].sum(axis=1)).repeat(2))
    separations, odds = np.log(nearest + 0.01), tree.evidence.log_odds
    return {
        "local_count": np.log(len(shares)),
        "local_scale": -np.log(shares @ shares),
        "local_smallest": np.log(shares.min() * len(shares)),
        "local_size": shares @ np.log(sizes),
        "local_leak": np.log(shares @ leaks + 1e-4),
        "local_worst_leak": np.log(leaks.max() + 1e-4),
        "local_sealed": shares @ (leaks < SEVERED),
        "local_explained": np.log(between / (shares @ variances) + 0.01),
        "local_separation": shares @ separations,
        "local_least_separation": separations.min(),
        "worst_kept": min(max(worst_kept, -_SURE), _SURE),
        "best_undone": min(max(best_undone, -_SURE), _SURE),
        "close_calls": np.log1p((np.abs(odds) < 2).sum()),
        "rejected": np.log((1 + (odds > 0).sum()) / len(shares)),
        "part_leak": np.log(2 * statistics.borders[:, WEIGHT].sum() / volumes.sum() + 1e-3),
        "is_mixture": outcome.is_mixture,
        "is_given": count is not None,
        "density_unit": geometry.density_unit,
        "columns": len(columns) ** -0.5,
        "dimension_by_columns": np.log(geometry.dimension / len(columns)),
        "neighbors": np.log(geometry.n_neighbors),
        "unevenness": geometry.unevenness,
    }
