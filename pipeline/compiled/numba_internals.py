"""Every use of numba's private parts. "Upgrading numba" in docs/architecture.md says how to check them.

numba's own cache goes by the path and time of one source file. It misses a change in a function that the kernel calls,
is lost with every fresh install, and aborts the process on a damaged file. So kernels get the cache of `cache.py`.
"""

import pickle
from collections.abc import Callable
from typing import Any

from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from pipeline.compiled import cache
from pipeline.compiled.interpreter import Interpreter

NO_REFERENCE_COUNTS = {"_nrt": False}


class _KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def file_name(self, signature: Any, context: Any) -> str:
        return cache.file_name(self._function, signature, context.codegen().magic_tuple())

    def load_overload(self, signature: Any, context: Any) -> Any:
        if data := cache.load(self.file_name(signature, context)):
            context.refresh()
            return CompileResult._rebuild(context, *pickle.loads(data))
        cache.announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds the address of a large global array is valid only in this process.
        if not result.library.has_dynamic_globals:
            cache.save(self.file_name(signature, result.target_context), dumps(result._reduce()))


def attach_cache_and_interpreter(dispatcher: Any) -> None:
    """numba calls `_compile_for_args` when it has no code in memory for the arguments, and then calls the result."""
    files = dispatcher._cache = _KernelCache(dispatcher.py_func)
    compile_for, interpreter = dispatcher._compile_for_args, Interpreter(dispatcher.py_func)

    def call(*arguments: Any) -> Any:
        name = files.file_name(tuple(map(dispatcher.typeof_pyval, arguments)), dispatcher.targetctx)
        finished, result = interpreter.attempt(name, arguments)
        return result if finished else compile_for(*arguments)(*arguments)

    dispatcher._compile_for_args = lambda *arguments: call
