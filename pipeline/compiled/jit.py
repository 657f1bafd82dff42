"""The two numba decorators."""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from pipeline.compiled.cache import KernelCache, writable_folder
from pipeline.compiled.interpreter import has_time, interpret
from pipeline.core.small_input import is_small

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("puzzlemill")
SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

as_int = cast(Callable[[Any], int], np.int64)
"""numba compiles a helper anew for each constant and each width of integer that it is given. This prevents it."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(**SETTINGS)(function)
    dispatcher._cache, compiled = KernelCache(function), dispatcher._compile_for_args

    def code_for(*arguments: Any) -> Callable[..., Any]:
        """numba asks this for arguments whose types have no code in memory."""
        signature = tuple(map(dispatcher.typeof_pyval, arguments))
        if is_small.get() and has_time() and not dispatcher._cache.holds(signature, dispatcher.targetctx):
            return partial(interpret, function, compiled)
        return compiled(*arguments)

    dispatcher._compile_for_args = code_for
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """A function that only kernels call. Compiled, it counts no references, so it cannot allocate or return arrays."""
    return cast(Function, register_jitable(_nrt=False, **SETTINGS)(function))


@cache
def _announce_compiling() -> None:
    later = "later runs start at once" if writable_folder() else "set NUMBA_CACHE_DIR to a writable folder to keep it"
    log.info("Compiling, which takes some seconds; %s.", later)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        if isinstance(compiling.data["dispatcher"]._cache, KernelCache):
            _announce_compiling()

    def on_end(self, compiling: Any) -> None:
        """numba requires this method."""


event.register("numba:compile", _Announcer())
