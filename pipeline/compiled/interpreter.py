"""Running a kernel as the Python function that it is, for as long as that is cheaper than compiling it.

Nothing tells beforehand how long a search will take. So a process gets a fixed allowance of time, and a kernel that
outlasts it is stopped, has its arguments put back, and is compiled.
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

ALLOWANCE_SECONDS = 1.5
CALLS_BETWEEN_CHECKS = 1000

_spent: list[float] = []


def has_time() -> bool:
    """A profiler or debugger keeps the hook that `interpret` would need."""
    return sum(_spent) < ALLOWANCE_SECONDS and sys.gettrace() is None


def interpret(function: Callable[..., Any], compiled: Callable[..., Any], *arguments: Any) -> Any:
    saved = [(array, array.copy()) for array in _writable_arrays(arguments)]
    started, calls = time.thread_time(), count(1)
    deadline = started + ALLOWANCE_SECONDS - sum(_spent)

    def on_call(*event: object) -> None:
        if not next(calls) % CALLS_BETWEEN_CHECKS and time.thread_time() > deadline:
            raise TimeoutError

    try:
        # numba computes in 64 bits, so where one of numpy's narrow integers overflows, only compiled code is right.
        with np.errstate(all="raise"):
            sys.settrace(on_call)
            return function(*arguments)
    except Exception:  # the compiled kernel decides what is an error
        for array, before in saved:
            array[...] = before
    finally:
        sys.settrace(None)
        _spent.append(time.thread_time() - started)
    return compiled(*arguments)(*arguments)


def _writable_arrays(value: object) -> Iterator[np.ndarray]:
    if isinstance(value, tuple):
        for member in value:
            yield from _writable_arrays(member)
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        yield value
