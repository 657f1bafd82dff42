"""Bit counts for kernels, and the way to give a Python function its own machine code."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from pipeline.compiled.jit import Function

ALL_64_BITS = (1 << 64) - 1


def compiled_as(typer: Callable[..., Any], generate: Callable[..., Any]) -> Callable[[Function], Function]:
    """Make a function an intrinsic. Its body is what runs uncompiled, and must give the same results.

    `typer` maps the types of the arguments to a signature. `generate(context, builder, signature, args)` emits LLVM.
    """

    def register(function: Function) -> Function:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(generate)
        return function

    return register


@compiled_as(lambda word: types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args))
def popcount(word: int) -> int:
    """How many bits are set. A negative number counts in 64 bits."""
    return (int(word) & ALL_64_BITS).bit_count()
