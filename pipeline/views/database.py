"""The published tables in DuckDB, as `collection.table`. A query can reach nothing else."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FSSpecHandler, PyFileSystem

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.runner.folders import Bucket
from pipeline.runner.output import Output
from pipeline.views.stored import unreadable

SEALED = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "python_enable_replacements": False,
}
WRONG_QUERY = duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.PermissionException


def dataset(output: Output, table: str, files: Iterable[str] | None = None) -> ds.Dataset:
    """A table, or some of its files, that stays readable while a run replaces it. No row is read yet."""
    folder, schema = output.folder, output.schema(table).arrow
    parts = output.manifest.files(table)
    names, parquet = list(parts if files is None else files), ds.ParquetFileFormat()
    if isinstance(folder, Bucket):  # a bucket keeps the run before the current one
        paths = list(map(folder.path, names))
        return ds.FileSystemDataset.from_paths(paths, schema, parquet, PyFileSystem(FSSpecHandler(folder.fs)))
    fragments = []
    for name in names:
        # A mapped file outlives its name, and takes no file descriptor.
        with pa.memory_map(folder.path(name)) as file:
            if file.size() != parts[name].sizes[table]:
                raise unreadable(output, name)
            fragments.append(parquet.make_fragment(file.read_buffer()))
    return ds.FileSystemDataset(fragments, schema, parquet)


@contextmanager
def database(collections: dict[str, dict[str, ds.Dataset]]) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that has each of these tables. Its errors become the command's."""
    with TemporaryDirectory(prefix="puzzlemill-") as spill:
        connection = duckdb.connect(config={"temp_directory": spill})
        try:
            for collection, tables in collections.items():
                connection.execute(f'CREATE SCHEMA IF NOT EXISTS memory."{collection}"; USE memory."{collection}"')
                for name, table in tables.items():
                    connection.from_arrow(table).create_view(name)
            connection.execute("USE memory.main; SET enable_progress_bar = false")
            for setting, value in (SEALED | {"lock_configuration": True}).items():
                connection.execute(f"SET {setting} = {value}")
            yield connection
        except WRONG_QUERY as error:
            raise UsageError(str(error)) from None
        except (duckdb.Error, pa.ArrowException) as error:
            raise PuzzlemillError(str(error)) from None
        finally:
            connection.interrupt()
