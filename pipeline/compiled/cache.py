"""Compiled kernels on disk. The name of each file holds a checksum of everything that went into the kernel."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeGuard

import numba
import numpy as np
import xxhash

from pipeline.core.checksums import verified, with_checksum
from pipeline.core.output_file import atomic_write

log = logging.getLogger("puzzlemill")
DECORATORS = "pipeline.compiled.jit"


def file_name(function: Callable[..., Any], *details: object) -> str:
    """`details` are whatever else decides the machine code, such as the argument types and the processor."""
    tools = sys.implementation.cache_tag, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
    modules = sorted({DECORATORS, *(each.__module__ for each in reachable_functions(function))})
    key = repr((list(map(_module_checksum, modules)), details, tools))
    return f"{function.__module__}.{function.__qualname__}-{xxhash.xxh3_128_hexdigest(key.encode())}"


def holds(name: str) -> bool:
    return any(os.path.exists(folder / name) for folder in _folders())


def load(name: str) -> bytes | None:
    """The content of the file, or None if it is missing or damaged."""
    for folder in _folders():
        with suppress(OSError):
            if data := verified((folder / name).read_bytes()):
                return data
    return None


def save(name: str, data: bytes) -> None:
    if folder := writable_folder():
        with suppress(OSError), atomic_write(folder / name) as stream:
            stream.write(with_checksum(data))


@cache
def writable_folder() -> Path | None:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


@cache
def announce_compiling() -> None:
    later = "the code is kept for later" if writable_folder() else "set NUMBA_CACHE_DIR to a writable folder to keep it"
    log.info("Compiling, which takes some seconds; %s.", later)


def _folders() -> Iterator[Path]:
    yield Path(numba.config.CACHE_DIR or Path(__file__).parent / "__pycache__") / "kernels"
    from platformdirs import user_cache_path

    yield user_cache_path("puzzlemill") / "kernels"


@cache
def reachable_functions(kernel: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The kernel, and each function that it calls directly or through others."""
    reached = [kernel]
    for function in reached:
        names = function.__code__.co_names
        values = [function.__globals__.get(name) for name in names]
        values += [vars(module).get(name) for module in values if _is_own_module(module) for name in names]
        for value in values:
            callee = getattr(value, "py_func", value)
            if isinstance(callee, FunctionType) and callee not in reached:
                reached.append(callee)
    return reached


@cache
def _module_checksum(name: str) -> str:
    """The checksum of a module's source, and of the constants that numba may copy from it into machine code."""
    module = sys.modules[name]
    checksum = xxhash.xxh3_64(Path(module.__file__ or os.devnull).read_bytes())
    # A package's submodules do not count: which of them it holds depends on what has been imported so far.
    for each in (module, *filter(_is_own_module, vars(module).copy().values())):
        if not each.__name__.startswith(f"{name}."):
            checksum.update(_constant(tuple(value for key, value in vars(each).copy().items() if key[:2] != "__")))
    return checksum.hexdigest()


def _is_own_module(value: object) -> TypeGuard[ModuleType]:
    return isinstance(value, ModuleType) and value.__name__.startswith("pipeline.")


def _constant(value: object) -> bytes:
    if isinstance(value, np.ndarray) and value.dtype.isbuiltin and not value.dtype.hasobject:
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, type) and issubclass(value, tuple):
        return _constant(getattr(value, "_fields", ()))
    if isinstance(value, tuple):
        return b"(%b)" % b",".join(filter(None, map(_constant, value)))
    return repr(value).encode() if isinstance(value, int | float | str | bytes | np.generic | np.dtype) else b""
