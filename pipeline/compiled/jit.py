"""The two numba decorators."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from pipeline.compiled.cache import KernelCache, writable_folder

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("puzzlemill")
SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

as_int = cast(Callable[[Any], int], np.int64)
"""numba compiles a helper anew for each constant and each width of integer that it is given. This prevents it."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    dispatcher = numba.njit(**SETTINGS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references, so it cannot allocate or return arrays."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, _nrt=False, **SETTINGS)(function))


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
