"""The few operations that kernels need and numba lacks. Each has a Python body, for running uncompiled.

A *word* is a signed 64-bit integer. Uncompiled, kernels count in Python's integers, which never wrap around, so
whatever may shift a bit into the sign passes through `as_word`.
"""

import struct
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import register_jitable

from pipeline.compiled.bits import ALL_64_BITS, compiled_as
from pipeline.compiled.jit import SETTINGS, Function

Flat: TypeAlias = Any
"""A contiguous array of one axis, or what `unchecked` makes of one."""

NONE = -1
SIGN = 1 << 63
WORD = struct.Struct("<q")


def inlined(function: Function) -> Function:
    """A helper that is typed once and copied into each caller, where constant arguments fold."""
    return cast(Function, register_jitable(forceinline=True, _nrt=False, **SETTINGS)(function))


@compiled_as(lambda number: types.int64(types.int64), lambda context, builder, signature, args: args[0])
def as_word(number: Any) -> int:
    """The lowest 64 bits. It also keeps numba from compiling a helper anew for each constant and width of integer."""
    return (int(number) + SIGN & ALL_64_BITS) - SIGN


def _pointer_types(arrays: Any) -> Any:
    if isinstance(arrays, types.Array):
        return types.CPointer(arrays.dtype)(arrays)
    return types.BaseTuple.from_types([types.CPointer(array.dtype) for array in arrays], arrays.instance_class)(arrays)


def _pointers(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    [arrays] = signature.args
    if isinstance(arrays, types.Array):
        return context.make_array(arrays)(context, builder, args[0]).data
    members = zip(arrays, cgutils.unpack_tuple(builder, args[0]), strict=True)
    data = [context.make_array(array)(context, builder, value).data for array, value in members]
    return context.make_tuple(builder, signature.return_type, data)


@compiled_as(_pointer_types, _pointers)
def unchecked(arrays: Any) -> Any:
    """An array, or a named tuple of them, as bare pointers: no test for a negative index, and one word to pass.

    Uncompiled, they become memoryviews, which check each index and give Python's integers.
    """
    return arrays.data if isinstance(arrays, np.ndarray) else arrays._make(array.data for array in arrays)


def _word_address(builder: Any, args: Any) -> Any:
    return builder.bitcast(builder.gep(args[0], [args[1]]), ir.IntType(64).as_pointer())


@compiled_as(
    lambda data, at: types.int64(types.CPointer(types.uint8), types.int64),
    lambda context, builder, signature, args: builder.load(_word_address(builder, args), align=1),
)
def load_word(data: Flat, at: int) -> int:
    """The eight bytes from any offset on, the first one lowest."""
    return WORD.unpack_from(data, at)[0]


def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _word_address(builder, args), align=1)
    return context.get_dummy_value()


@compiled_as(lambda data, at, word: types.none(types.CPointer(types.uint8), types.int64, types.int64), _store)
def store_word(data: Flat, at: int, word: int) -> None:
    WORD.pack_into(data, at, as_word(word))
