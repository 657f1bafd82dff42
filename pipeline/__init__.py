"""puzzlemill: puzzle files in, proven answers and every intermediate table out."""

from pipeline.api import (
    book,
    diff,
    explain,
    export,
    generate,
    grade,
    read_runs,
    read_table,
    restore,
    run,
    solve,
    sql,
    status,
)
from pipeline.core.errors import BadInput, PuzzlemillError, UsageError
from pipeline.core.graph import per_puzzle

__all__ = [
    "BadInput",
    "PuzzlemillError",
    "UsageError",
    "__version__",
    "book",
    "diff",
    "explain",
    "export",
    "generate",
    "grade",
    "per_puzzle",
    "read_runs",
    "read_table",
    "restore",
    "run",
    "solve",
    "sql",
    "status",
]
__version__ = "0.3.0"
