"""Sixteen numbers as one value, for compiled code.

numba vectorises only a loop over memory, so a running sum would be stored and loaded at every
term. As one of LLVM's vectors it stays in registers, on whatever vector unit the machine has.
`load` and `store` see a C-contiguous float64 array as rows of WIDTH, whatever its other axes.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, register_model

WIDTH = 16
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class LanesType(types.Type):
    pass


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager, lanes_type):
        super().__init__(manager, lanes_type, VECTOR)


LANES = LanesType("qassay_dynamics_lanes")


def _address(context, builder, signature, arguments):
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_typing, array, row):
    def emit(context, builder, signature, arguments):
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return LANES(array, types.intp), emit


@intrinsic
def store(_typing, array, row, lanes):
    def emit(context, builder, signature, arguments):
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, LANES), emit


@intrinsic
def spread(_typing, number):
    """The same number in every lane."""

    def emit(context, builder, signature, arguments):
        first = builder.insert_element(VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return LANES(types.float64), emit


@intrinsic
def add_product(_typing, total, left, right):
    """total + left·right, lane by lane."""

    def emit(context, builder, signature, arguments):
        product = builder.fmul(arguments[1], arguments[2], flags=["fast"])
        return builder.fadd(arguments[0], product, flags=["fast"])

    return LANES(LANES, LANES, LANES), emit
