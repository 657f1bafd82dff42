"""The decorators with which kernels are written, and the few functions that the kernels of several kinds need."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.extending import lower_builtin, register_jitable, type_callable
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pipeline.compiled.numba_internals import NO_REFERENCE_COUNTS, attach_cache_and_interpreter

Function = TypeVar("Function", bound=Callable[..., Any])

SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
ALL_64_BITS, SIGN_BIT = (1 << 64) - 1, 1 << 63


def kernel(function: Function) -> Function:
    """Mark a function that Python calls. Compiled, it runs without the GIL and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(**SETTINGS)(function)
    attach_cache_and_interpreter(dispatcher)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Mark a function that only kernels call. It counts no references, so it cannot allocate or return arrays."""
    return cast(Function, register_jitable(**NO_REFERENCE_COUNTS, **SETTINGS)(function))


def inlined(function: Function) -> Function:
    """Mark a helper that is copied into each caller, where the compiler can fold its constant arguments."""
    return cast(Function, register_jitable(forceinline=True, **NO_REFERENCE_COUNTS, **SETTINGS)(function))


def compiled_as(typer: Callable[..., Any], generate: Callable[..., Any]) -> Callable[[Function], Function]:
    """Make a function an intrinsic. Its body is what runs uncompiled, and must give the same results.

    `typer` maps the types of the arguments to a signature. `generate(context, builder, signature, args)` emits LLVM.
    """

    def register(function: Function) -> Function:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(generate)
        return function

    return register


@compiled_as(lambda number: types.int64(types.int64), lambda context, builder, signature, args: args[0])
def as_int(number: Any) -> int:
    """The lowest 64 bits as a signed integer. Without it, numba compiles a helper again for each constant and type."""
    return (int(number) + SIGN_BIT & ALL_64_BITS) - SIGN_BIT


@compiled_as(lambda word: types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args))
def popcount(word: int) -> int:
    """The number of bits that are set. A negative number has 64 bits."""
    return (int(word) & ALL_64_BITS).bit_count()


def read_only(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """A flat, read-only array. numba compiles a kernel again for each sort of array, and pandas returns several."""
    array = np.ascontiguousarray(values, dtype).reshape(-1).view()
    array.flags.writeable = False
    return array
