"""DuckDB, for the joins and sorts over a whole collection that need not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from pipeline.core.errors import PuzzlemillError

MEMORY_LIMIT = "400MB"


@contextmanager
def bounded_connection(memory_limit: str = MEMORY_LIMIT, threads: int = 2) -> Iterator[duckdb.DuckDBPyConnection]:
    """A database that spills to the temporary folder. Each thread needs a share of the limit."""
    with TemporaryDirectory(prefix="puzzlemill-") as spill:
        connection = duckdb.connect(config={"temp_directory": spill, "threads": threads, "memory_limit": memory_limit})
        # In a notebook without ipywidgets the bar is off, and DuckDB refuses to set it at all.
        if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
            connection.execute("SET enable_progress_bar = false")
        try:
            yield connection
        except duckdb.OperationalError as error:  # out of memory or of disk
            raise PuzzlemillError(str(error)) from None
        finally:
            connection.interrupt()
            with suppress(duckdb.Error):  # after Ctrl-C, another thread may not have left its query yet
                connection.close()


@contextmanager
def streamed(connection: duckdb.DuckDBPyConnection, name: str, reader: pa.RecordBatchReader) -> Iterator[None]:
    """Register `reader` as a table for one query. An exception from the reader is raised as it is, not as DuckDB's."""
    failures: list[Exception] = []

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            yield from reader
        except Exception as error:
            failures.append(error)
            raise

    connection.register(name, pa.RecordBatchReader.from_batches(reader.schema, batches()))
    try:
        yield
    except duckdb.Error as error:
        raise next(iter(failures), error) from None
