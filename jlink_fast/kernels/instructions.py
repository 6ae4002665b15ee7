"""The two machine instructions that Numba has no words for."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LOOKAHEAD = 12  # steps between asking for memory and using it
LANES = 8


@intrinsic
def prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Starts to load an element, counted flat, so that the wait for it overlaps other work."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep, as data
        signature = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0"), [address, *flags]
        )
        return context.get_dummy_value()

    return numba.void(array, position), generate


@intrinsic
def add_lanes(_typing: Any, total: Any, row: Any, start: Any) -> Any:
    """total[start : start + LANES] += row[start : start + LANES], of contiguous float32."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(ir.FloatType(), LANES).as_pointer()
        target, source = (
            builder.bitcast(
                builder.gep(context.make_array(kind)(context, builder, value).data, [arguments[2]]), lanes
            )
            for kind, value in zip((total, row), arguments, strict=False)
        )
        builder.store(
            builder.fadd(builder.load(target, align=4), builder.load(source, align=4)), target, align=4
        )
        return context.get_dummy_value()

    if all(each.dtype == numba.float32 and each.layout == "C" for each in (total, row)):
        return numba.void(total, row, start), generate
