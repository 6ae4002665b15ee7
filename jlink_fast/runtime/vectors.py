"""Eight numbers in one SIMD register: float32, or int16 whose sums stop at the ends of their range.

Nothing here checks an array's bounds.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 8
Vector = Any


class _VectorType(types.Type):
    def __init__(self, lane: Any) -> None:
        self.lane = lane
        super().__init__(f"jlink_fast.vector({lane})")


@extending.register_model(_VectorType)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, models: Any, vector: _VectorType) -> None:
        super().__init__(models, vector, ir.VectorType(models.lookup(vector.lane).get_value_type(), LANES))


_INTEGERS = _VectorType(numba.int16)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the first argument's element that the second counts to."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    pointer = context.get_value_type(_VectorType(signature.args[0].dtype)).as_pointer()
    return builder.bitcast(builder.gep(data, [arguments[1]]), pointer)


@extending.intrinsic
def load_vector(_typing: Any, array: Any, position: Any) -> Any:
    """The elements from a position on, which is counted flat."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=2)

    return (_VectorType(array.dtype)(array, numba.int64), generate) if array.layout == "C" else None


@extending.intrinsic
def store_vector(_typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=2)
        return context.get_dummy_value()

    return (
        (numba.void(array, numba.int64, _VectorType(array.dtype)), generate) if array.layout == "C" else None
    )


@extending.intrinsic
def broadcast(_typing: Any, value: Any) -> Any:
    """One number in every lane: a float32, or else an int16."""
    vector = _VectorType(numba.float32) if value == numba.float32 else _INTEGERS

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        empty = context.get_value_type(vector)(None)
        first = builder.insert_element(empty, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return vector(vector.lane), generate


@extending.intrinsic
def plus(_typing: Any, one: Any, other: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, pair: Any) -> Any:
        if one != _INTEGERS:
            return builder.fadd(*pair)
        signature = ir.FunctionType(pair[0].type, [pair[0].type] * 2)
        name = f"llvm.sadd.sat.v{LANES}i16"
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), pair)

    return one(one, one), generate


def _of_integers(result: Any, build: Callable[[Any, Any, Any], Any]) -> Any:
    @extending.intrinsic
    def operation(_typing: Any, one: Any, other: Any) -> Any:
        return result(_INTEGERS, _INTEGERS), lambda _context, builder, _signature, pair: build(builder, *pair)

    return operation


def _larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed(">", one, other), one, other)


def _above(builder: Any, one: Any, other: Any) -> Any:
    bits = builder.bitcast(builder.icmp_signed(">", one, other), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


larger = _of_integers(_INTEGERS, _larger)
lanes_above = _of_integers(numba.int64, _above)  # a bit for each lane in which the first is the larger
