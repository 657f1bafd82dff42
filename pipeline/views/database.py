"""The published tables in DuckDB, as `collection.table`. A query can reach nothing else."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.parallel import all_cores, in_parallel
from pipeline.core.schema import Table
from pipeline.storage.database import bounded_connection
from pipeline.storage.output import Output
from pipeline.views.comparisons import enum_type, with_category_casts

MEMORY_MEGABYTES = 1000
THREAD_MEGABYTES = 250
LOCKED_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "python_enable_replacements": False,
    "TimeZone": "UTC",  # the log is in UTC, and its times must compare with now()
    "lock_configuration": True,
}
WRONG_QUERY = duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.PermissionException


class View(NamedTuple):
    """A table as a query sees it."""

    schema: Table
    rows: ds.Dataset | pa.Table | None
    """None for a table that the query does not name. It is listed in the catalog, but not read."""


def stored_view(output: Output, table: str, files: Iterable[str] | None = None) -> View:
    """A table, or some of its files. Each file is checked now, and stays readable if a run replaces it."""

    def fragment(name: str) -> ds.Fragment:
        data = output.pin(name)()
        return parquet.make_fragment(data if output.folder.is_local else _on_disk(data))

    parquet, schema = ds.ParquetFileFormat(), output.schema(table)
    names = output.manifest.files(table) if files is None else files
    fragments = list(in_parallel(fragment, names, output.folder.reads_at_once))
    columns = pa.schema(field.with_nullable(True) for field in schema.arrow)  # a column that a file lacks is null
    return View(schema, ds.FileSystemDataset(fragments, columns, parquet))


def _on_disk(data: pa.Buffer) -> pa.Buffer:
    """A copy that is mapped from a temporary file, so that a downloaded table need not fit in memory."""
    with NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        with pa.memory_map(file.name) as mapped:
            return mapped.read_buffer()


@contextmanager
def database(megabytes: int | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that can open no file, and spills to disk past `megabytes`. Its errors become ours."""
    megabytes = megabytes or MEMORY_MEGABYTES
    threads = min(all_cores(), max(megabytes // THREAD_MEGABYTES, 1))
    with bounded_connection(f"{megabytes}MB", threads) as connection:
        for setting, value in LOCKED_SETTINGS.items():
            connection.execute(f"SET {setting} = '{value}'")
        try:
            yield connection
        except (duckdb.Error, pa.ArrowException) as error:
            raise (UsageError if isinstance(error, WRONG_QUERY) else PuzzlemillError)(str(error)) from None


def rows_of_query(
    connection: duckdb.DuckDBPyConnection, views: Mapping[tuple[str, str], View], query: str
) -> duckdb.DuckDBPyRelation:
    """The result of a query over `views`, which are keyed by collection and table. Categories keep their order."""
    # DuckDB cannot show the plan of a query that reads Arrow data, so the views have no rows at first.
    relations = {name: _relation(connection, view) for name, view in views.items()}
    for (collection, table), rows in relations.items():
        columns = (f"NULL::{type} AS {quoted(name)}" for name, type in zip(rows.columns, rows.types, strict=True))
        connection.execute(
            f"CREATE SCHEMA IF NOT EXISTS memory.{quoted(collection)};"
            f"CREATE VIEW memory.{quoted(collection)}.{quoted(table)} AS SELECT {', '.join(columns)} "
            "WHERE error('a table is read only if the query spells out its name')"
        )
    loaded = {name: view for name, view in views.items() if view.rows is not None}
    has_categories = any(column.categories for view in loaded.values() for column in view.schema.columns)
    checked = with_category_casts(connection, query) if has_categories else query
    for collection, table in loaded:
        connection.execute(f"USE memory.{quoted(collection)}")
        relations[collection, table].create_view(table)
    connection.execute("USE memory.main")

    as_written = connection.sql(query)
    if as_written is None:
        raise UsageError("expected a query that gives rows, such as SELECT")
    if checked is None and _may_compare_strings(connection, query):
        raise UsageError(
            "cannot check how this query compares categories with strings. Write one SELECT statement; "
            "in a PIVOT, list the values, as in ON level IN ('easy', 'hard')"
        )
    if checked in (None, query):
        return as_written
    names = (f"#{number} AS {quoted(name)}" for number, name in enumerate(as_written.columns, 1))
    return connection.sql(checked).project(", ".join(names))


def _may_compare_strings(connection: duckdb.DuckDBPyConnection, query: str) -> bool:
    only_explains = all(each.type == duckdb.StatementType.EXPLAIN for each in connection.extract_statements(query))
    return not only_explains and any(token == duckdb.token_type.string_const for _, token in duckdb.tokenize(query))


def quoted(name: str) -> str:
    """A name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def _relation(connection: duckdb.DuckDBPyConnection, view: View) -> duckdb.DuckDBPyRelation:
    rows = connection.from_arrow(view.schema.arrow.empty_table() if view.rows is None else view.rows)
    enums = ", ".join(
        f"{quoted(column.name)}::{enum_type(column.categories)} AS {quoted(column.name)}"
        for column in view.schema.columns
        if column.categories and column.name in rows.columns
    )
    return rows.project(f"* REPLACE ({enums})") if enums else rows
