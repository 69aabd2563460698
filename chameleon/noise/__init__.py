"""The noise stage: which vertices belong to no cluster."""

from chameleon.noise.fitted import FittedNoise
from chameleon.noise.none import NoNoise
from chameleon.noise.scraps import Scraps
from chameleon.stages import Input, NoiseFinder

__all__ = ["METHODS", "FittedNoise", "NoNoise", "Scraps"]

METHODS: dict[str, NoiseFinder] = {"fitted": FittedNoise(), "scraps": Scraps(), "none": NoNoise()}


def auto(data: Input) -> NoiseFinder:
    return METHODS["scraps" if data.metric == "adjacency" else "fitted"]
