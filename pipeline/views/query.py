"""A query over every collection and the log of runs, for `sql` on the command line and in Python."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import duckdb

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.schema import Column, Table
from pipeline.storage.history import NoSuchRun
from pipeline.storage.log import RUNS, runs_table
from pipeline.storage.output import Output, current_output, read_output
from pipeline.storage.stores import open_store
from pipeline.views.database import MEMORY_MEGABYTES, View, database, quoted, rows_of_query, stored_view

if TYPE_CHECKING:
    import pandas as pd

FRAME_CASTS = {"hugeint": "::BIGINT", "uhugeint": "::UBIGINT", "decimal": "::DOUBLE", "enum": "::VARCHAR"}
"""pandas would hold these numbers as Python objects, and an ENUM without its order. A sum of integers is a HUGEINT."""


@contextmanager
def query_rows(config: Config, query: str, megabytes: int | None = None) -> Iterator[duckdb.DuckDBPyRelation]:
    """The result of a query. It can be read until the block ends."""
    text, megabytes = query.lower(), megabytes or MEMORY_MEGABYTES

    def views_of(output: Output) -> dict[tuple[str, str], View]:
        is_named = output.collection.lower() in text or output.collection == "main"  # DuckDB's default schema
        return {
            (output.collection, table): stored_view(output, table)
            if is_named and table.lower() in text
            else View(output.schema(table), None)
            for table in output.manifest.tables
        }

    stored = [name for name in config.collections if current_output(replace(config, run=None), name)]
    views: dict[tuple[str, str], View] = {}
    without_run = {}
    for name in stored:
        try:
            views |= read_output(config, name, views_of)
        except NoSuchRun as error:  # it matters only if the query needs that collection
            without_run[name] = error
    with database(megabytes) as connection:
        try:
            yield rows_of_query(connection, views | {("main", RUNS.name): _log(config, RUNS.name in text)}, query)
        except duckdb.CatalogException as error:
            for name in (name for name in without_run if name.lower() in str(error).lower()):
                raise without_run[name] from None
            lines = [str(error).splitlines()[0], f"The tables are: {', '.join([*map('.'.join, views), RUNS.name])}"]
            if absent := " ".join(name for name in config.collections if name not in stored):
                lines.append(f"For the tables of collections with no output yet, run: puzzlemill run {absent}")
            raise UsageError("\n".join(lines)) from None
        except duckdb.OutOfMemoryException:
            raise PuzzlemillError(f"the query needs more than {megabytes} MB; allow more with --memory MB") from None


def query_frame(config: Config, query: str, megabytes: int | None = None) -> pd.DataFrame:
    """The result of a query with the types of `read_table`: ordered categoricals, and integers that may be null."""
    from pipeline.core.tables import to_frame

    with query_rows(config, query, megabytes) as rows:
        names = rows.project("*").columns  # a repeated name gets a number
        casts, categorical = [], []
        for number, (name, type) in enumerate(zip(names, rows.types, strict=True), 1):
            casts.append(f"#{number}{FRAME_CASTS.get(type.id, '')} AS {quoted(name)}")
            if type.id == "enum":
                values = cast("list[str]", dict(type.children)["values"])
                categorical.append(Column(name, "string", "", categories=tuple(values)))
        table = rows.project(", ".join(casts)).to_arrow_table()
    return to_frame(table, Table("result", "", tuple(categorical)))


def _log(config: Config, is_named: bool) -> View:
    # In microseconds, a time is DuckDB's plain TIMESTAMP, which every operator can compare with now().
    columns = (replace(column, type="timestamp[us]") if column.name == "started" else column for column in RUNS.columns)
    schema = replace(RUNS, columns=tuple(columns))
    return View(schema, runs_table(open_store(config.processed)).cast(schema.arrow) if is_named else None)
