"""The two numba decorators, with a cache that cannot go stale and that a read-only install can use.

numba renews a cached kernel only when the kernel's own file changes. Here each cache folder is named after
the checksum of that file and of everything it imports from the package.
"""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from pipeline.code import code_checksum

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger("puzzlemill")
SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

as_int = cast(Callable[[Any], int], np.int64)
"""numba compiles a helper anew for each constant and each width of integer that it is given. This prevents it."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    folder = _cache_folder()
    if folder is None:
        return cast(Function, numba.njit(**SETTINGS)(function))
    version = code_checksum(function.__module__) + ("-checked" if numba.config.BOUNDSCHECK else "")
    # numba picks the folder as it decorates, so other users of numba in this process are not affected.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder / version)
    try:
        return cast(Function, numba.njit(cache=True, **SETTINGS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references, so it cannot allocate or return arrays."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, _nrt=False, **SETTINGS)(function))


@cache
def _cache_folder() -> Path | None:
    def places() -> Any:
        yield Path(numba.config.CACHE_DIR or Path(__file__).parent / "__pycache__")
        from platformdirs import user_cache_path

        yield user_cache_path("puzzlemill")

    for place in places():
        with suppress(OSError):
            (folder := place / "kernels").mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


@cache
def _announce_compiling() -> None:
    later = "later runs start at once" if _cache_folder() else "set NUMBA_CACHE_DIR to a writable folder to keep it"
    log.warning("Compiling, which takes some seconds; %s.", later)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("pipeline."):
            _announce_compiling()

    def on_end(self, compiling: Any) -> None:
        """numba requires this method."""


event.register("numba:compile", _Announcer())
