"""Moved to `jit.py`."""

from pipeline.compiled.jit import read_only

__all__ = ["read_only"]
