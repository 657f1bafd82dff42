"""Compiled kernels on disk, each in a file named after all that went into it.

numba's own cache goes by the path and time of one source file. It misses a change in a function that the kernel calls,
is lost with every fresh install, and aborts the process on a damaged file.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
import xxhash
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from pipeline.core.checksums import verified, with_checksum


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def holds(self, signature: Any, context: Any) -> bool:
        name = self._file_name(signature, context.codegen())
        return any(os.path.exists(folder / name) for folder in _folders())

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature, context.codegen())
        for folder in _folders():
            with suppress(OSError):
                if data := verified((folder / name).read_bytes()):
                    context.refresh()
                    return CompileResult._rebuild(context, *pickle.loads(data))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds the address of a large global array is valid in this process alone.
        if (folder := writable_folder()) is None or result.library.has_dynamic_globals:
            return
        data = dumps(result._reduce())
        draft = folder / f".{os.urandom(8).hex()}.tmp"
        with suppress(OSError):
            try:
                draft.write_bytes(with_checksum(data))
                draft.replace(folder / self._file_name(signature, result.codegen))
            finally:
                draft.unlink(missing_ok=True)

    def _file_name(self, signature: Any, codegen: Any) -> str:
        module, name = self._function.__module__, self._function.__qualname__
        tools = sys.implementation.cache_tag, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        key = repr((_code_checksum(module), signature, codegen.magic_tuple(), tools))
        return f"{module}.{name}-{xxhash.xxh3_128_hexdigest(key.encode())}"


def _folders() -> Iterator[Path]:
    yield Path(numba.config.CACHE_DIR or Path(__file__).parent / "__pycache__") / "kernels"
    from platformdirs import user_cache_path

    yield user_cache_path("puzzlemill") / "kernels"


@cache
def writable_folder() -> Path | None:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


@cache
def _code_checksum(module: str) -> str:
    """The checksum of a module and of the compiled code that it can reach, with the constants that numba freezes."""
    packages = {module.partition(".")[0], __name__.partition(".")[0]}
    checksum, reached = xxhash.xxh3_64(), [module]
    for name in reached:
        checksum.update(Path(sys.modules[name].__file__ or os.devnull).read_bytes())
        for key, value in list(vars(sys.modules[name]).items()):
            if not key.startswith("__"):
                checksum.update(_frozen(value))
                origin = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
                if origin and origin.partition(".")[0] in packages and origin not in reached and _is_code(value, name):
                    reached.append(origin)
    return checksum.hexdigest()


def _is_code(value: object, holder: str) -> bool:
    """A package's submodules do not count: which of them it holds depends on what was imported so far."""
    return not value.__name__.startswith(f"{holder}.") if isinstance(value, ModuleType) else callable(value)


def _frozen(value: object) -> bytes:
    if isinstance(value, np.ndarray) and value.dtype.isbuiltin and not value.dtype.hasobject:
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, tuple):
        return b"(%b)" % b",".join(map(_frozen, value))
    return repr(value).encode() if isinstance(value, int | float | str | bytes | np.generic | np.dtype) else b""
