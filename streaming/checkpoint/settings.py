"""The parameters that a checkpoint can hold: those of known clusterers and stages."""

from functools import cache
from typing import Any

from chameleon.stages import STAGES
from chameleon.storage.settings import STAGE_CLASSES, Settings

_FIRST_DEFAULTS = ("union", "grouping", "coarsest", "greedy", "fitted", "polished")


@cache
def stored_settings() -> Settings:
    from sklearn import cluster, mixture

    from chameleon import Chameleon
    from streaming.macro.reachability import Reachability
    from streaming.macro.weighted_kmeans import WeightedKMeans

    public = [getattr(module, name) for module in (cluster, mixture) for name in module.__all__]
    classes = [*public, Chameleon, Reachability, WeightedKMeans]
    clusterers = {each.__name__: each for each in classes if isinstance(each, type)}
    return Settings(clusterers | STAGE_CLASSES, _with_auto_stages)


def _with_auto_stages(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 had no "auto" stages: the names of its defaults meant that."""
    stages = dict(zip(STAGES, _FIRST_DEFAULTS, strict=False))  # noise was not a stage
    if name != "Chameleon" or any(parameters[stage] == "auto" for stage in stages):
        return parameters
    return parameters | {stage: "auto" for stage in stages if parameters[stage] == stages[stage]}
