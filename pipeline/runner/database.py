"""DuckDB, for the joins and sorts over a whole collection that need not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb

from pipeline.core.errors import PuzzlemillError

MEMORY_LIMIT = "400MB"


@contextmanager
def bounded_connection(memory_limit: str = MEMORY_LIMIT, threads: int = 2) -> Iterator[duckdb.DuckDBPyConnection]:
    """A database that spills to the temporary folder. Each thread needs a share of the limit."""
    with (
        TemporaryDirectory(prefix="puzzlemill-") as spill,
        duckdb.connect(
            config={"temp_directory": spill, "threads": threads, "memory_limit": memory_limit}
        ) as connection,
    ):
        connection.execute("SET enable_progress_bar = false")
        try:
            yield connection
        except duckdb.OperationalError as error:  # out of memory or of disk
            raise PuzzlemillError(str(error)) from None
