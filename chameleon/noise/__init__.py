"""The noise stage: which vertices belong to no cluster."""

from chameleon.noise.fitted import FittedNoise
from chameleon.noise.none import NoNoise
from chameleon.stages import Input, NoiseFinder

__all__ = ["METHODS", "FittedNoise", "NoNoise"]

METHODS: dict[str, NoiseFinder] = {"fitted": FittedNoise(), "none": NoNoise()}


def auto(data: Input) -> NoiseFinder:
    return METHODS["fitted"]
