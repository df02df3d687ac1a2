"""A numba type for LANES numbers at a time, which the compiler maps to whatever the processor has.

Plain loops over short rows run three times slower: on each of millions of rows, the compiler checks
for overlapping arrays and ends with a scalar tail. Arrays here are contiguous and read as flat.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# An intrinsic is called without its first parameter, which a type checker cannot follow.
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic

LANES = 32


def whole_lanes(width: int) -> int:
    return width + -width % LANES


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@extending.register_model(Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=1)

    return Lanes(array.dtype)(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The lanes are converted to the type of the array, which must be able to hold their values."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        converted = _converted(context, builder, values[2], lanes, array.dtype)
        builder.store(converted, _pointer(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.int64, lanes), generate


@intrinsic
def rint(typing: Any, lanes: Any) -> Any:
    """To the nearest whole number, and ties to even."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, name = values[0].type, f"llvm.rint.v{LANES}f{lanes.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(function, values)

    return lanes(lanes), generate


@intrinsic
def lane_sum(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        [rest] = values
        while (half := rest.type.count // 2) > 0:
            places = ir.VectorType(ir.IntType(32), half)
            low, high = (places(list(range(first, first + half))) for first in (0, half))
            rest = builder.fadd(*(builder.shuffle_vector(rest, rest, each) for each in (low, high)))
        return builder.extract_element(rest, ir.IntType(32)(0))

    return lanes.dtype(lanes), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Starts to bring an element into the cache. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_pointer(context, builder, array, *values), cgutils.voidptr_t)
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into every level, as data.
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.void(array, types.int64), generate


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """The result has the type of the left side, which may be a plain number."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        dtype = left.dtype if isinstance(left, Lanes) else left

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            sides = zip(values, (left, right), strict=True)
            emit = getattr(builder, "f" * isinstance(dtype, types.Float) + instruction)
            return emit(*(_converted(context, builder, value, kind, dtype) for value, kind in sides))

        return Lanes(dtype)(left, right), generate

    @extending.overload(symbol, strict=False)
    def _on_lanes(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if isinstance(right, Lanes) else None


_define(operator.add, "add")
_define(operator.mul, "mul")


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(element, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _converted(context: Any, builder: Any, value: Any, kind: Any, dtype: Any) -> Any:
    target = context.get_value_type(Lanes(dtype))
    if not isinstance(kind, Lanes):
        first = builder.insert_element(target(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
    if kind.dtype == dtype:
        return value
    if isinstance(dtype, types.Float):
        return builder.sitofp(value, target)
    if isinstance(kind.dtype, types.Float):
        return builder.fptosi(value, target)
    return builder.sext(value, target)
