"""Running a kernel as plain Python for as long as that is quicker than compiling it.

Nothing tells beforehand how long a search will take. So each kernel has an allowance of about half the time that it
takes to compile. A call that outlasts the allowance is stopped, its arrays are restored, and the kernel is compiled.
Time is counted in executed lines, so that the choice is the same on a slow or busy machine.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from pipeline.compiled import cache

LINES_PER_CODE_BYTE = 300
"""Compiling takes about as long as running twice this many lines, for each byte of a kernel's bytecode."""
COPIED_BYTES_PER_LINE = 1000
SAMPLE_SHARE = 1 / 50
"""The part of the allowance that a loop runs before its total time is estimated."""

_disabled = threading.Event()


def disable() -> None:
    """From now on, this process compiles each kernel at its first call."""
    _disabled.set()


class Interpreter:
    """The allowance of one kernel. What is spent is kept in the cache, so a job that is run often gets compiled."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._lock = threading.Lock()
        self._gave_up = False

    def attempt(self, name: str, arguments: tuple[Any, ...]) -> tuple[bool, Any]:
        """Whether the call finished as plain Python, and its result. `name` is that of the kernel's cache file."""
        # Threads may pass the same arrays to a kernel. None may write to them while they might still be restored.
        with self._lock:
            # A debugger or a coverage tool needs the trace function for itself.
            if not (self._gave_up or _disabled.is_set() or cache.holds(name) or sys.gettrace()):
                code_bytes = sum(len(each.__code__.co_code) for each in cache.reachable_functions(self._function))
                meter = _Meter(LINES_PER_CODE_BYTE * code_bytes, spent=int(cache.load(f"spent-{name}") or 0))
                finished, result = _interpret(self._function, arguments, meter)
                if finished:
                    cache.save(f"spent-{name}", b"%d" % meter.spent)
                    return True, result
            self._gave_up = True
        return False, None


class _Meter:
    """Counts the lines that a call executes, and raises `TimeoutError` if they are or will be too many."""

    def __init__(self, allowance: int, spent: int) -> None:
        self.allowance, self.spent = allowance, spent
        self._in_loop = False

    def trace(self, *event: object) -> Callable[..., Any]:
        self.spent += 1
        if self.spent > self.allowance:
            raise TimeoutError
        return self.trace

    def range(self, *bounds: int) -> Iterable[int]:
        """Replaces `range` in the kernel. The outer loop shows early that an input is too large to finish."""
        return range(*bounds) if self._in_loop else self._outer_loop(range(*bounds))

    def _outer_loop(self, values: Any) -> Iterator[int]:
        start, self._in_loop = self.spent, True
        try:
            for done, value in enumerate(values):
                lines = self.spent - start
                if lines > SAMPLE_SHARE * self.allowance and start + lines * len(values) / done > self.allowance:
                    raise TimeoutError
                yield value
        finally:
            self._in_loop = False


def _interpret(function: FunctionType, arguments: tuple[Any, ...], meter: _Meter) -> tuple[bool, Any]:
    arrays = list(_writable_arrays(arguments))
    meter.spent += sum(array.nbytes for array in arrays) // COPIED_BYTES_PER_LINE
    if meter.spent > meter.allowance:
        return False, None
    copies = [array.copy() for array in arrays]
    metered = FunctionType(function.__code__, function.__globals__ | {"range": meter.range})
    try:
        # numba computes in 64 bits. So where one of numpy's narrow integers overflows, only compiled code is right.
        with np.errstate(all="raise"):
            sys.settrace(meter.trace)
            try:
                return True, metered(*arguments)
            finally:
                sys.settrace(None)
    except BaseException as error:  # after Ctrl-C too, since the solver's workspace is used again
        for array, copy in zip(arrays, copies, strict=True):
            array[...] = copy
        if not isinstance(error, Exception):
            raise
        return False, None  # the compiled kernel decides what is an error


def _writable_arrays(value: object) -> Iterator[np.ndarray]:
    if isinstance(value, tuple):
        for member in value:
            yield from _writable_arrays(member)
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        yield value
