"""The published tables in DuckDB, as `collection.table`. A query can reach nothing else."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow.fs import FSSpecHandler, PyFileSystem

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.parallel import all_cores
from pipeline.storage.database import bounded_connection
from pipeline.storage.output import Output

MEMORY_MEGABYTES = 1000
THREAD_MEGABYTES = 250
LOCKED_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "python_enable_replacements": False,
    "TimeZone": "UTC",  # that of the log, so that its times compare with now()
    "lock_configuration": True,
}
WRONG_QUERY = duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.PermissionException


class _LazyFiles(FSSpecHandler):  # type: ignore[misc]
    """Files that are made when a scan opens them. It asks nothing else of its file system."""

    def __init__(self, readers: Mapping[str, Callable[[], pa.Buffer]]) -> None:
        super().__init__(self)
        self.protocol, self.readers = "puzzlemill", readers
        self.failure: Exception | None = None
        """Why a file could not be made."""

    def open_input_file(self, path: str) -> pa.BufferReader:
        try:
            return pa.BufferReader(self.readers[path]())
        except Exception as error:
            # Raised into Arrow, it would take the GIL under a lock that the scan's starter awaits with the GIL held.
            # An empty file fails the scan natively.
            self.failure = error
            return pa.BufferReader(b"")


def _lazy_dataset(schema: pa.Schema, readers: Mapping[str, Callable[[], pa.Buffer]]) -> ds.Dataset:
    schema = pa.schema(field.with_nullable(True) for field in schema)  # a column that a file lacks is null
    return ds.FileSystemDataset.from_paths(
        list(readers), schema, ds.ParquetFileFormat(), PyFileSystem(_LazyFiles(readers))
    )


def dataset(output: Output, table: str, files: Iterable[str] | None = None) -> ds.Dataset:
    """A table, or some of its files, that stays readable while a run replaces it. A file is checked as it is read."""
    schema = output.schema(table).arrow
    names = output.manifest.files(table) if files is None else files
    return _lazy_dataset(schema, {name: output.pin(name) for name in names})


def computed_dataset(schema: pa.Schema, compute: Callable[[], pa.Table]) -> ds.Dataset:
    """A table that is made only if a query reads it."""

    def as_parquet() -> pa.Buffer:
        pq.write_table(compute(), sink := pa.BufferOutputStream(), compression="none")
        return sink.getvalue()

    return _lazy_dataset(schema, {"computed": as_parquet})


@contextmanager
def database(
    collections: Mapping[str, Mapping[str, ds.Dataset]], megabytes: int = MEMORY_MEGABYTES
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that has each of these tables, and spills to disk past `megabytes`. Its errors become ours."""
    threads = min(all_cores(), max(megabytes // THREAD_MEGABYTES, 1))
    with bounded_connection(f"{megabytes}MB", threads) as connection:
        try:
            for collection, tables in collections.items():
                connection.execute(f'CREATE SCHEMA IF NOT EXISTS memory."{collection}"; USE memory."{collection}"')
                for name, table in tables.items():
                    connection.from_arrow(table).create_view(name)
            connection.execute("USE memory.main")
            for setting, value in LOCKED_SETTINGS.items():
                connection.execute(f"SET {setting} = '{value}'")
            yield connection
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            for table in (table for tables in collections.values() for table in tables.values()):
                if failure := table.filesystem.handler.failure:
                    raise failure from None
            if isinstance(error, OSError):
                raise
            raise (UsageError if isinstance(error, WRONG_QUERY) else PuzzlemillError)(str(error)) from None
