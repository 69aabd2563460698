"""The small fitted networks of a recipe: two rectified layers and a log-odds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
_BLOCK = 64  # units whose sums are held in registers; a layer is padded to whole blocks

Features = dict[str, Any]  # by name: one value, or an array with one for each case


class Layers(NamedTuple):
    """All float32. Inputs are held to the range seen in training, so it never extrapolates."""

    lowest: Floats
    highest: Floats
    first: Floats  # (inputs + 1, width); the last row is the bias
    second: Floats  # (width + 1, width)
    output: Floats  # (width + 1,)


@dataclass(eq=False, repr=False)
class Network:
    """Layers of any width, and the names of the features that they read."""

    names: Sequence[str]
    layers: Layers

    def __post_init__(self) -> None:
        self.names = tuple(map(str, self.names))
        lowest, highest, first, second, output = self.layers
        width = first.shape[1]
        shapes = [(len(self.names),)] * 2 + [(len(self.names) + 1, width), (width + 1, width)]
        if [layer.shape for layer in self.layers] != [*shapes, (width + 1,)]:
            raise ValueError(f"the layers do not fit each other and {len(self.names)} features")
        columns, idle = ((0, 0), (0, -width % _BLOCK)), [width] * (-width % _BLOCK)
        first, second = np.pad(first, columns), np.insert(np.pad(second, columns), idle, 0, axis=0)
        padded = lowest, highest, first, second, np.insert(output, idle, 0)
        self.layers = Layers(*(np.ascontiguousarray(layer, np.float32) for layer in padded))

    def layers_for(self, names: Iterable[str]) -> Layers:
        """The layers, provided that they were fitted to these features in this order."""
        if (names := tuple(names)) != self.names:
            odd = ", ".join(sorted(set(names) ^ set(self.names))) or "their order"
            raise ValueError(f"the network was fitted to other features; refit it. See: {odd}")
        return self.layers

    def log_odds(self, features: Features) -> Floats:
        """The output for each case."""
        layers, rows = self.layers_for(features), feature_rows(features)
        odds = np.empty(len(rows), np.float32)

        def evaluate(start: int, stop: int) -> None:
            _evaluate(layers, rows[start:stop], scratch_for(layers), odds[start:stop])

        map_ranges(evaluate, len(rows), _ROWS_PER_TASK)
        return odds


def feature_rows(features: Features) -> Floats:
    """A float32 row for each case."""
    lengths = [len(values) for values in features.values() if isinstance(values, np.ndarray)]
    rows = np.empty((max(lengths, default=1), len(features)), np.float32)
    for column, values in enumerate(features.values()):
        rows[:, column] = values
    return rows


def scratch_for(layers: Layers) -> Floats:
    return np.empty((2, layers.first.shape[1]), np.float32)


@lean_vector_kernel
def _evaluate(layers: Layers, rows: Floats, scratch: Floats, odds: Floats) -> None:
    for row in range(len(rows)):
        odds[row] = log_odds(layers, rows[row], scratch)


@lean_vector_kernel
def log_odds(layers: Layers, inputs: Floats, scratch: Floats) -> float:
    """The output for one case, inside a kernel. `inputs` is overwritten."""
    lowest, highest, first, second, output = layers
    for i in range(len(inputs)):
        inputs[i] = min(max(inputs[i], lowest[i]), highest[i])
    _layer(first, inputs, scratch[0])
    _layer(second, scratch[0], scratch[1])
    total = output[-1]
    for unit in range(len(output) - 1):
        total += output[unit] * scratch[1, unit]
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
        units, count = ir.VectorType(ir.FloatType(), _BLOCK), values.nitems
        n_blocks = builder.udiv(results.nitems, count.type(_BLOCK))

        def block_at(array: Any, row: Any, block: Any) -> Any:
            number = builder.add(builder.mul(row, n_blocks), block)
            return builder.gep(builder.bitcast(array.data, units.as_pointer()), [number])

        with cgutils.for_range(builder, n_blocks) as block:
            bias = builder.load(block_at(rows, count, block.index), align=4)
            sums = cgutils.alloca_once_value(builder, bias)
            with cgutils.for_range(builder, count) as row:
                value = repeat(builder, builder.load(builder.gep(values.data, [row.index])), _BLOCK)
                factors = builder.load(block_at(rows, row.index, block.index), align=4)
                builder.store(builder.fadd(builder.load(sums), builder.fmul(value, factors)), sums)
            total, zero = builder.load(sums), units(None)
            rectified = builder.select(builder.fcmp_ordered(">", total, zero), total, zero)
            builder.store(rectified, block_at(results, count.type(0), block.index), align=4)

    return types.void(weights, inputs, outputs), emit


_layer: Any = intrinsic(_define_layer)
