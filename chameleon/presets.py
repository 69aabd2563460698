"""The published variants of Chameleon, and the defaults for other kinds of input.

docs/stages.md tells which settings the sources give, and which are this project's.
"""

from typing import Any

from chameleon.cutting import MajorCut
from chameleon.graph import MutualGraph, UnionGraph
from chameleon.partitioning import RecursiveBisection

_MULTILEVEL_FM = {"coarsening": "heavy_edge", "refinement": "boundary_fm"}

PRESETS: dict[str, dict[str, Any]] = {
    "karypis1999": {
        "n_neighbors": 10,
        "graph": UnionGraph(weights="inverse_distance"),
        **_MULTILEVEL_FM,
        "partitioning": RecursiveBisection(max_part=0.025),
        "merging": "ri_rc",
        "cutting": "major",
    },
    "shatovska2015": {
        "n_neighbors": "connected",
        "graph": UnionGraph(weights="inverse_distance"),
        **_MULTILEVEL_FM,
        "partitioning": RecursiveBisection(max_part=0.025),
        "merging": "shatovska",
        "cutting": "major",
    },
    "chameleon2": {
        "n_neighbors": "log",
        "graph": MutualGraph(weights="inverse_distance"),
        **_MULTILEVEL_FM,
        "partitioning": RecursiveBisection(max_part=0.01, flood_fill=True),
        "merging": "shatovska",
        "cutting": MajorCut(first_jump=True),
    },
}

# The default stages were fitted to graphs of points. Under these metrics, their names mean others.
STAND_INS: dict[str, dict[str, Any]] = {
    "adjacency": {"grouping": "louvain", "fitted": "modularity", "polished": "modularity"},
    # Odd series form many tiny groups, and no mixture fits warped ones.
    "dtw": {"polished": "major", "auto": 10},
}
