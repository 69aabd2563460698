"""A numba value holding one float64 for each of `WIDTH` queries, worked on all at once.

These are LLVM's portable vectors: each CPU gets its widest instructions, and nothing hangs on the
compiler choosing to vectorise a loop. The operations exist only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import lean_kernel

WIDTH = 16
_CACHE_LINE = 64  # bytes

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{WIDTH}")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: LanesType) -> None:
        super().__init__(manager, numba_type, _FLOATS)


Lanes = Any
_LANES = LanesType()
_ROWS, _INT_ROWS = types.float64[:, ::1], types.int32[:, ::1]


def aligned_rows(n_rows: int) -> Floats:
    """Zeroed rows of lanes that start on a cache line, so that no load straddles two."""
    room = np.zeros((n_rows + 1) * WIDTH)
    first = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[first : first + n_rows * WIDTH].reshape(n_rows, WIDTH)


def _operation(result: Any, *operands: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)`, which writes LLVM instructions, into a kernel function."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(operands, arguments, strict=True)
            ]
            return emit(builder, *values)

        typed = (result(*operands), generate)
        by_arity = [lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed]
        return intrinsic(by_arity[len(operands) - 1])

    return define


def repeat(builder: ir.IRBuilder, value: ir.Value, width: int = WIDTH) -> ir.Value:
    """Emit a vector with `value` in every lane."""
    empty = ir.VectorType(value.type, width)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), width)(None))


def _call(builder: ir.IRBuilder, name: str, *values: ir.Value) -> ir.Value:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, values)


def _row_address(builder: ir.IRBuilder, data: ir.Value, row: ir.Value) -> ir.Value:
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [row])


@_operation(_LANES, types.float64)
def spread(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """The same value in every lane."""
    return repeat(builder, value)


def _load(builder: ir.IRBuilder, data: ir.Value, row: ir.Value) -> ir.Value:
    return builder.load(_row_address(builder, data, row), align=8)


load = _operation(_LANES, _ROWS, types.intp)(_load)  # a row of an array with `WIDTH` columns
load_run = _operation(_LANES, types.float64[::1], types.intp)(_load)  # the same of a flat array


@_operation(types.none, _ROWS, types.intp, _LANES)
def store(builder: ir.IRBuilder, data: ir.Value, row: ir.Value, values: ir.Value) -> ir.Value:
    builder.store(values, _row_address(builder, data, row), align=8)
    return cgutils.voidptr_t(None)


@_operation(_LANES, _LANES, _LANES)
def minimum(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(_LANES, _LANES, _LANES)
def maximum(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _fold(builder: ir.IRBuilder, name: str, values: ir.Value) -> ir.Value:
    kind = ir.FunctionType(ir.DoubleType(), [_FLOATS])
    name = f"llvm.vector.reduce.{name}.v{WIDTH}f64"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, [values], fastmath=("nnan",))


@_operation(types.float64, _LANES)
def least(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    return _fold(builder, "fmin", values)


@_operation(types.float64, _LANES)
def greatest(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    return _fold(builder, "fmax", values)


@_operation(_LANES, _LANES)
def absolute(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    return _call(builder, "fabs", values)


@_operation(_LANES, _LANES, _LANES)
def power(builder: ir.IRBuilder, base: ir.Value, exponent: ir.Value) -> ir.Value:
    return _call(builder, "pow", base, exponent)


@_operation(_LANES, _LANES, _LANES, _LANES)
def multiply_add(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, addend: ir.Value) -> ir.Value:
    return _call(builder, "fmuladd", a, b, addend)


def _less_bits(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    mask = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.zext(mask, ir.IntType(64))


@_operation(types.int64, _LANES, _LANES)
def less_bits(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """A bit for each lane in which `a < b`."""
    return _less_bits(builder, a, b)


@_operation(types.boolean, _LANES, _LANES)
def any_less(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.icmp_unsigned("!=", _less_bits(builder, a, b), ir.IntType(64)(0))


@_operation(_LANES, _LANES, _LANES, _LANES)
def infinite_where_equal(
    builder: ir.IRBuilder, values: ir.Value, a: ir.Value, b: ir.Value
) -> ir.Value:
    infinity = repeat(builder, ir.DoubleType()(float("inf")))
    return builder.select(builder.fcmp_ordered("==", a, b), infinity, values)


@_operation(_LANES, _LANES, types.int64, types.int64)
def with_low_bits(
    builder: ir.IRBuilder, values: ir.Value, mask: ir.Value, bits: ir.Value
) -> ir.Value:
    """Round away the bits of `mask`, the lowest of each float, and put `bits` there."""
    half = repeat(builder, builder.lshr(mask, mask.type(1)))
    raised = builder.add(builder.bitcast(values, _WORDS), half)
    rounded = builder.and_(raised, repeat(builder, builder.not_(mask)))
    return builder.bitcast(builder.or_(rounded, repeat(builder, bits)), _FLOATS)


@lean_kernel
def position_in_row(table: Ints, row: int, value: int) -> int:
    """Where `value` first stands in a row of an int32 table, or -1."""
    width = table.shape[1]
    for first in range(0, width, WIDTH):
        matches = _matching_lanes(table, (row * width + first, width - first), np.int32(value))
        if matches or first + WIDTH >= width:
            return first + lowest_bit(matches) if matches else -1
    return -1


@_operation(types.int64, types.int64)
def lowest_bit(builder: ir.IRBuilder, bits: ir.Value) -> ir.Value:
    """The position of the lowest bit that is set."""
    return builder.cttz(bits, cgutils.false_bit)


@_operation(types.uint32, _INT_ROWS, types.UniTuple(types.int64, 2), types.int32)
def _matching_lanes(
    builder: ir.IRBuilder, data: ir.Value, span: ir.Value, value: ir.Value
) -> ir.Value:
    """A bit for each of the first `WIDTH` entries of an (offset, length) span equal to `value`."""
    offset, length = cgutils.unpack_tuple(builder, span)
    entries = ir.VectorType(value.type, WIDTH)
    wanted = builder.icmp_signed(
        "<", entries(list(range(WIDTH))), repeat(builder, builder.trunc(length, value.type))
    )
    address = builder.gep(data, [offset])
    operands = [address, value.type(4), wanted, repeat(builder, builder.not_(value))]
    kind = ir.FunctionType(entries, [operand.type for operand in operands])
    masked_load = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.masked.load.v{WIDTH}i32.p0"
    )
    equal = builder.icmp_signed("==", builder.call(masked_load, operands), repeat(builder, value))
    return builder.zext(builder.bitcast(equal, ir.IntType(WIDTH)), value.type)


def _define_operator(python_operator: Callable[..., Any], instruction: str) -> None:
    apply = _operation(_LANES, _LANES, _LANES)(
        lambda builder, a, b: getattr(builder, instruction)(a, b)
    )
    overload(python_operator)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LANES else None)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
