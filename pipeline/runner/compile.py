"""Compiling every kernel ahead of its first use."""

import subprocess
import sys
from importlib import import_module

from pipeline.core.errors import PuzzlemillError
from pipeline.core.graph import stages_in
from pipeline.core.parallel import in_parallel
from pipeline.core.progress import progress
from pipeline.core.registry import KINDS

CALL = """
import pkgutil, sys
sys.path[:] = sys.argv[2:]
from pipeline.compiled import interpreter
interpreter.disable()
pkgutil.resolve_name(sys.argv[1])()
"""


def compile_kernels(processes: int | None) -> None:
    """numba compiles one function at a time in a process, so each warm-up function gets its own process."""
    modules = [import_module(kind.warm_up) for kind in KINDS.values() if kind.warm_up]
    calls = [f"{module.__name__}:{name}" for module in modules for name in stages_in(module)]
    with progress("compiling", len(calls)) as advance:
        for _ in in_parallel(_call, calls, processes):
            advance(1)


def _call(target: str) -> None:
    done = subprocess.run([sys.executable, "-P", "-c", CALL, target, *sys.path], capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise PuzzlemillError(f"compiling failed in {target}: {cause}")
