"""Moved to `jit.py`."""

from pipeline.compiled.jit import ALL_64_BITS, compiled_as, popcount

__all__ = ["ALL_64_BITS", "compiled_as", "popcount"]
