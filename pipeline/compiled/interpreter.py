"""Running a kernel as plain Python for as long as that is quicker than compiling it.

Nothing tells beforehand how long a search will take. So each kernel has an allowance of about half the time that it
takes to compile. A call that outlasts the allowance is stopped, its arrays are restored, and the kernel is compiled.
Time is counted in loop iterations, so that the choice is the same on a slow or busy machine. To count them, the
interpreter runs copies of the kernel and its helpers that have one more statement in each loop.
"""

import ast
import functools
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from operator import length_hint
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from pipeline.compiled import cache

ITERATIONS_PER_CODE_BYTE = 120
"""Compiling takes about as long as twice this many iterations, for each byte of a kernel's bytecode."""
COPIED_BYTES_PER_ITERATION = 2000
SAMPLE_SHARE = 1 / 50
"""The part of the allowance that a loop runs before its total time is estimated."""
COUNT_ITERATION = ast.parse("next(_iterations_left)").body[0]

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
            if not (self._gave_up or _disabled.is_set() or cache.holds(name)):
                code_bytes = sum(len(each.__code__.co_code) for each in cache.reachable_functions(self._function))
                arrays = list(_writable_arrays(arguments))
                copying = sum(array.nbytes for array in arrays) // COPIED_BYTES_PER_ITERATION
                meter = _Meter(ITERATIONS_PER_CODE_BYTE * code_bytes, int(cache.load(f"spent-{name}") or 0) + copying)
                if meter.spent < meter.allowance:
                    finished, result = _interpret(self._function, arguments, arrays, meter)
                    if finished:
                        cache.save(f"spent-{name}", b"%d" % meter.spent)
                        return True, result
            self._gave_up = True
        return False, None


class _Meter:
    """Each iteration takes an item from `iterations_left`, which raises `StopIteration` when the allowance is spent."""

    def __init__(self, allowance: int, spent: int) -> None:
        self.allowance, self.iterations_left = allowance, repeat(None, allowance - spent)
        self._in_loop = False

    @property
    def spent(self) -> int:
        return self.allowance - length_hint(self.iterations_left)

    def range(self, *bounds: int) -> Iterable[int]:
        """Replaces `range` in the kernel. The outer loop shows early that an input is too large to finish."""
        return range(*bounds) if self._in_loop else self._outer_loop(range(*bounds))

    def _outer_loop(self, values: Any) -> Iterator[int]:
        start, self._in_loop = self.spent, True
        try:
            for done, value in enumerate(values):
                spent = self.spent - start
                if spent > SAMPLE_SHARE * self.allowance and start + spent * len(values) / done > self.allowance:
                    raise TimeoutError
                yield value
        finally:
            self._in_loop = False


def _interpret(
    kernel: FunctionType, arguments: tuple[Any, ...], arrays: list[np.ndarray], meter: _Meter
) -> tuple[bool, Any]:
    metered, copies = _metered(kernel, meter), [array.copy() for array in arrays]
    try:
        # numba computes in 64 bits. So where one of numpy's narrow integers overflows, only compiled code is right.
        with np.errstate(all="raise"):
            return True, metered(*arguments)
    except BaseException as error:  # after Ctrl-C too, since the solver's workspace is used again
        for array, copy in zip(arrays, copies, strict=True):
            array[...] = copy
        if not isinstance(error, Exception):
            raise
        return False, None  # the compiled kernel decides what is an error


def _metered(kernel: FunctionType, meter: _Meter) -> FunctionType:
    """A copy of the kernel that counts its iterations, and calls such copies of the helpers that it imports by name."""
    # Kernels write `uintp(i)` only to tell numba that an index is not negative, and Python's `int` is much faster.
    replacements = {"_iterations_left": meter.iterations_left, "uintp": int}
    copies = {
        id(function): FunctionType(_counting_code(function), function.__globals__ | replacements)
        for function in cache.reachable_functions(kernel)
    }
    for copy in copies.values():
        names = copy.__globals__
        names |= {name: copies[id(value)] for name, value in names.items() if id(value) in copies}
    copies[id(kernel)].__globals__["range"] = meter.range
    return copies[id(kernel)]


@functools.cache
def _counting_code(function: Callable[..., Any]) -> CodeType:
    tree = ast.parse(inspect.getsource(function))
    for loop in [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]:
        loop.body.insert(0, COUNT_ITERATION)
    constants = compile(tree, "<kernel>", "exec").co_consts
    return next(each for each in constants if isinstance(each, CodeType) and each.co_name == function.__name__)


def _writable_arrays(value: object) -> Iterator[np.ndarray]:
    if isinstance(value, tuple):
        for member in value:
            yield from _writable_arrays(member)
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        yield value
