"""The innermost steps of summing and of learning, on many components at a time.

Written as loops over an array, they run three times slower: numba's compiler checks for overlapping
arrays and ends with a scalar tail, on every one of millions of short rows. Here it is told the vector
types, which it maps to whatever the processor has. Arrays are contiguous, in whole multiples of lanes.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numpy.typing import NDArray

# An intrinsic is called without its first parameter, which a type checker cannot follow.
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic

LANES = 32
FLOAT_LANES = 16
_WIDE_LANES = 128
_INT16, _INT32, _INT64 = (ir.VectorType(ir.IntType(bits), LANES) for bits in (16, 32, 64))
_FLOAT32 = ir.VectorType(ir.FloatType(), FLOAT_LANES)
_FLOAT64 = ir.VectorType(ir.DoubleType(), LANES)


def padded(seeds: NDArray[np.int8]) -> NDArray[np.int8]:
    """A copy whose rows are whole multiples of LANES, and which starts on a cache line."""
    shape = (*seeds.shape[:-1], seeds.shape[-1] + -seeds.shape[-1] % LANES)
    memory = np.zeros(math.prod(shape) + 64, np.int8)
    copy = memory[-memory.ctypes.data % 64 :][: math.prod(shape)].reshape(shape)
    copy[..., : seeds.shape[-1]] = seeds
    return copy


@njit(cache=True, nogil=True, inline="always")
def sum_seeds(
    seeds: NDArray[np.int8], starts: NDArray[np.int64], count: int, total: NDArray[np.int16]
) -> None:
    """`total` becomes the sum of the seeds that begin at the first `count` of `starts`."""
    wide_end = len(total) - len(total) % _WIDE_LANES
    for axis in range(0, wide_end, _WIDE_LANES):
        _sum_lanes(seeds, starts, count, total, axis, _WIDE_LANES)
    for axis in range(wide_end, len(total), LANES):
        _sum_lanes(seeds, starts, count, total, axis, LANES)


@njit(cache=True, nogil=True, inline="always")
def add_scaled(addend: NDArray[np.int16], factor: float, total: NDArray[np.int32]) -> int:
    """Adds `rint(addend * factor)` to `total`, and returns its squared length."""
    square = 0
    for axis in range(0, len(total), LANES):
        square += _add_lanes(addend, factor, total, axis)
    return square


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Starts to bring an element into the cache. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data, index = _unpacked(context, builder, signature, values)
        address, number = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into every level, as data.
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.void(array, types.int64), generate


@intrinsic
def add_product(typing: Any, total: Any, total_row: Any, addend: Any, addend_row: Any, factor: Any) -> Any:
    """`total[total_row] += factor * addend[addend_row]`, for float32 arrays of FLOAT_LANES columns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        total, total_row, addend, addend_row, factor = _unpacked(context, builder, signature, values)
        target, source = (
            _lanes_at(builder, data, builder.mul(row, row.type(FLOAT_LANES)), _FLOAT32)
            for data, row in ((total, total_row), (addend, addend_row))
        )
        product = builder.fmul(_repeated(builder, factor, _FLOAT32), builder.load(source, align=4))
        builder.store(builder.fadd(builder.load(target, align=4), product), target, align=4)

    return types.void(total, types.int64, addend, types.int64, types.float32), generate


@intrinsic(prefer_literal=True)
def _sum_lanes(typing: Any, seeds: Any, starts: Any, count: Any, total: Any, axis: Any, lanes: Any) -> Any:
    seed_type, sum_type = (ir.VectorType(ir.IntType(bits), lanes.literal_value) for bits in (8, 16))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        seeds, starts, count, total, axis, _ = _unpacked(context, builder, signature, values)
        running = cgutils.alloca_once_value(builder, sum_type(None))
        with cgutils.for_range(builder, count) as loop:
            start = builder.add(builder.load(builder.gep(starts, [loop.index])), axis)
            seed = builder.load(_lanes_at(builder, seeds, start, seed_type), align=1)
            builder.store(builder.add(builder.load(running), builder.sext(seed, sum_type)), running)
        builder.store(builder.load(running), _lanes_at(builder, total, axis, sum_type), align=2)

    return types.void(seeds, starts, types.int64, total, types.int64, lanes), generate


@intrinsic
def _add_lanes(typing: Any, addend: Any, factor: Any, total: Any, axis: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addend, factor, total, axis = _unpacked(context, builder, signature, values)
        whole = builder.sext(builder.load(_lanes_at(builder, addend, axis, _INT16), align=2), _INT32)
        result = cgutils.alloca_once_value(builder, whole)
        with builder.if_then(builder.fcmp_ordered("!=", factor, factor.type(1))):
            scaled = builder.fmul(builder.sitofp(whole, _FLOAT64), _repeated(builder, factor, _FLOAT64))
            builder.store(builder.fptosi(_call(builder, "rint", "f64", scaled, _FLOAT64), _INT32), result)
        rounded, target = builder.load(result), _lanes_at(builder, total, axis, _INT32)
        builder.store(builder.add(builder.load(target, align=4), rounded), target, align=4)
        squares = builder.zext(builder.mul(rounded, rounded), _INT64)
        return _call(builder, "vector.reduce.add", "i64", squares, _INT64.element)

    return types.int64(addend, types.float64, total, types.int64), generate


def _unpacked(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each array as a pointer to its data."""
    return [
        context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


def _lanes_at(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _call(builder: Any, name: str, element: str, argument: Any, returns: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}{element}")
    return builder.call(function, [argument])
