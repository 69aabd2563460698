"""The published variants of Chameleon.

docs/stages.md tells which settings the sources give, and which are this project's.
"""

from typing import Any

from chameleon.cutting import MajorCut
from chameleon.graph import MutualGraph, UnionGraph
from chameleon.partitioning import Metis, RecursiveBisection
from chameleon.pipeline import resolve
from chameleon.runtime.parameters import check_choice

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


def preset_parameters(name: str, overrides: dict[str, Any]) -> dict[str, Any]:
    check_choice("preset", name, PRESETS)
    parameters = dict(PRESETS[name])
    if isinstance(resolve("partitioning", overrides.get("partitioning", "auto")), Metis):
        parameters |= dict.fromkeys(_MULTILEVEL_FM, "auto")  # they came with the partitioner
    return parameters | overrides
