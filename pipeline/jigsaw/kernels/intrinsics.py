"""The operations that kernels need and numba lacks. Each has a Python body, for running uncompiled.

A *word* is a signed 64-bit integer. Uncompiled, kernels count in Python's integers, which never wrap around, so
whatever may shift a bit into the sign passes through `as_int`.
"""

from typing import Any, TypeAlias

import numpy as np
from numba import types

from pipeline.compiled.jit import ALL_64_BITS, as_int, compiled_as

Flat: TypeAlias = Any
"""A contiguous array of one axis, or what `unchecked` makes of one."""

NONE = -1


@compiled_as(lambda a, b: types.int64(types.int64, types.int64), lambda context, builder, _, args: builder.mul(*args))
def times(a: int, b: int) -> int:
    """`a * b`, wrapping around. numba tells LLVM that its own signed products never do."""
    return as_int(a * b)


@compiled_as(lambda bits: bits(bits), lambda context, builder, signature, args: builder.bitreverse(*args))
def reversed_bits(bits: Any) -> int:
    """The bits of a word, or of one of numpy's unsigned integers, in reverse order."""
    return as_int(int(f"{int(bits) & ALL_64_BITS:0{8 * getattr(bits, 'itemsize', 8)}b}"[::-1], 2))


def _pointer_types(arrays: Any) -> Any:
    if isinstance(arrays, types.Array):
        return types.CPointer(arrays.dtype)(arrays)
    return types.BaseTuple.from_types([types.CPointer(array.dtype) for array in arrays], arrays.instance_class)(arrays)


def _pointers(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    [arrays] = signature.args
    if isinstance(arrays, types.Array):
        return context.make_array(arrays)(context, builder, args[0]).data
    members = [(array, builder.extract_value(args[0], i)) for i, array in enumerate(arrays)]
    data = [context.make_array(array)(context, builder, value).data for array, value in members]
    return context.make_tuple(builder, signature.return_type, data)


@compiled_as(_pointer_types, _pointers)
def unchecked(arrays: Any) -> Any:
    """An array, or a named tuple of them, as bare pointers: no test for a negative index, and one word to pass.

    Uncompiled, they become memoryviews, which check each index and give Python's integers.
    """
    return arrays.data if isinstance(arrays, np.ndarray) else arrays._make(array.data for array in arrays)
