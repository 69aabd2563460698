"""The small fitted networks that ship with the package: two rectified layers and a log-odds."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chameleon.arrays import Floats
from chameleon.kernels import vector_kernel
from chameleon.threads import map_ranges

_ROWS_PER_TASK = 8192
WIDTH = 32  # a constant, so that a layer stays in vector registers


class Network(NamedTuple):
    """All float32. Inputs are held to the range seen in training, so it never extrapolates."""

    lowest: Floats
    highest: Floats
    first: Floats  # (inputs + 1, WIDTH); the last row is the bias
    second: Floats  # (WIDTH + 1, WIDTH)
    output: Floats  # (WIDTH + 1,)

    def save(self, path: str | Path) -> None:
        np.savez(path, **self._asdict())

    @classmethod
    def load(cls, path: str | Path) -> "Network":
        with np.load(path) as arrays:
            return cls(**arrays)


@cache
def shipped_network(name: str) -> Network:
    return Network.load(str(files("chameleon") / "fitted" / f"{name}.npz"))


def log_odds_of_rows(network: Network, rows: Floats) -> Floats:
    """The network's output for each row of a float32 array, which is overwritten."""
    odds = np.empty(len(rows), np.float32)

    def evaluate(start: int, stop: int) -> None:
        _evaluate(network, rows[start:stop], np.empty(2 * WIDTH, np.float32), odds[start:stop])

    map_ranges(evaluate, len(rows), _ROWS_PER_TASK)
    return odds


@vector_kernel
def _evaluate(network: Network, rows: Floats, scratch: Floats, odds: Floats) -> None:
    for row in range(len(rows)):
        odds[row] = log_odds(network, rows[row], scratch)


@vector_kernel
def log_odds(network: Network, inputs: Floats, scratch: Floats) -> float:
    """The network's output. `inputs` is overwritten, and `scratch` holds 2 * WIDTH float32."""
    lowest, highest, first, second, output = network
    for i in range(len(inputs)):
        inputs[i] = min(max(inputs[i], lowest[i]), highest[i])
    _layer(first, inputs, scratch[:WIDTH])
    _layer(second, scratch[:WIDTH], scratch[WIDTH:])
    total = output[WIDTH]
    for unit in range(WIDTH):
        total += output[unit] * scratch[WIDTH + unit]
    return total


@vector_kernel
def _layer(weights: Floats, inputs: Floats, outputs: Floats) -> None:
    for unit in range(WIDTH):
        outputs[unit] = weights[len(inputs), unit]
    for i in range(len(inputs)):
        value = inputs[i]
        for unit in range(WIDTH):
            outputs[unit] += value * weights[i, unit]
    for unit in range(WIDTH):
        outputs[unit] = max(outputs[unit], np.float32(0))
