"""The small fitted networks that ship with the package: two rectified layers and a log-odds."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from chameleon.runtime.arrays import Floats
from chameleon.runtime.kernels import lean_vector_kernel
from chameleon.runtime.lanes import repeat
from chameleon.runtime.threads import map_ranges

_ROWS_PER_TASK = 8192
WIDTH = 64  # units in each hidden layer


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


@lean_vector_kernel
def _evaluate(network: Network, rows: Floats, scratch: Floats, odds: Floats) -> None:
    for row in range(len(rows)):
        odds[row] = log_odds(network, rows[row], scratch)


@lean_vector_kernel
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


def _define_layer(_: Any, weights: Any, inputs: Any, outputs: Any) -> Any:
    """outputs = max(inputs @ weights[:-1] + weights[-1], 0), with the sums held in registers.

    Written as a loop, the sums go through memory, and merging takes several times as long.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, values, results = (
            context.make_array(kind)(context, builder, argument)
            for kind, argument in zip(signature.args, arguments, strict=True)
        )
        units = ir.VectorType(ir.FloatType(), WIDTH)

        def row(array: Any, number: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, units.as_pointer()), [number])

        sums = cgutils.alloca_once_value(builder, builder.load(row(rows, values.nitems), align=4))
        with cgutils.for_range(builder, values.nitems) as loop:
            value = repeat(builder, builder.load(builder.gep(values.data, [loop.index])), WIDTH)
            product = builder.fmul(value, builder.load(row(rows, loop.index), align=4))
            builder.store(builder.fadd(builder.load(sums), product), sums)
        total, zero = builder.load(sums), units(None)
        rectified = builder.select(builder.fcmp_ordered(">", total, zero), total, zero)
        builder.store(rectified, row(results, values.nitems.type(0)), align=4)

    return types.void(weights, inputs, outputs), emit


_layer: Any = intrinsic(_define_layer)
