"""puzzlemill: puzzle files in, proven answers and every intermediate table out."""

from pipeline.api import solve

__all__ = ["__version__", "solve"]
__version__ = "0.1.0"
