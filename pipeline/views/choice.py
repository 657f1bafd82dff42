"""Choosing and ordering a collection's puzzles in SQL, by their answers and their metadata."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import duckdb
import numpy as np

from pipeline.core.errors import UsageError
from pipeline.core.schema import Table
from pipeline.inputs.text import Offsets
from pipeline.runner.output import Output
from pipeline.views.database import database, dataset

QUOTED = re.compile(r"""(?:"[^"]*")+|(?:'[^']*')+""")
NUMBER = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?"


@dataclass(frozen=True)
class Choice:
    where: str | None = None
    order_by: str | None = None
    limit: int | None = None
    distinct: bool = False
    """Of the puzzles that have the same fingerprint, only the first."""


def column_of(key: str, taken: Collection[str]) -> str:
    """The column for a key of the metadata, beside the columns `taken`."""
    return f"metadata_{key}" if key.lower().replace("metadata_", "") in taken else key


def rows_chosen(output: Output, choice: Choice) -> Offsets:
    """The numbers of the chosen rows of `answers`, from 0. Rows that tie keep their order."""
    schema = output.schema("answers")
    if choice.limit is not None and choice.limit < 0:
        raise UsageError(f"expected a limit of 0 or more, found {choice.limit}")
    if not (choice.where or choice.order_by or choice.distinct):
        return np.arange(output.manifest.rows("answers"))[: choice.limit]
    text = f"{choice.where} {choice.order_by}".lower()
    tables = [name for name in output.manifest.tables if name in text or name in ("answers", "metadata")]
    with database({"main": {name: dataset(output, name) for name in tables}}) as connection:
        # Levels and statuses sort and compare in their own order, as they do in `read_table`.
        ranked = [f"CAST({c.name} AS ENUM{c.categories!r}) AS {c.name}" for c in schema.columns if c.categories]
        rows = connection.sql(f"SELECT * REPLACE ({', '.join(ranked)}), row_number() OVER () - 1 AS _row FROM answers")
        if "metadata" in tables:
            rows = _with_metadata(connection, rows, text, schema.names)
        rows = rows.set_alias("answers")
        rows = rows.filter(_with_categories(choice.where, schema)) if choice.where else rows
        order = f"{choice.order_by}\n, _row" if choice.order_by else "_row"
        if choice.distinct:
            first = f"row_number() OVER (PARTITION BY coalesce(fingerprint, puzzle) ORDER BY {order}) AS _copy"
            rows = rows.select(f"*, {first}").filter("_copy = 1").set_alias("answers")
        rows = rows.order(order)
        return np.asarray(
            (rows if choice.limit is None else rows.limit(choice.limit)).select("_row").fetchnumpy()["_row"]
        )


def _with_categories(condition: str, schema: Table) -> str:
    """DuckDB compares an ENUM with a plain string as text, by which 'medium' would be above 'hard'."""
    types = {f"'{value}'": f"::ENUM{c.categories!r}" for c in schema.columns for value in c.categories or ()}
    return QUOTED.sub(lambda quoted: quoted[0] + types.get(quoted[0], ""), condition)


def _with_metadata(
    connection: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation, text: str, taken: Collection[str]
) -> duckdb.DuckDBPyRelation:
    """A column for each key that `text` may name, in any letter case. One that holds only numbers is numeric."""
    keys = [key for (key,) in connection.sql("SELECT DISTINCT lower(key) FROM metadata").fetchall()]
    names = {key: column_of(key, taken).replace('"', '""') for key in keys if key and key != "_row"}
    columns = []
    for key in (key for key, name in names.items() if name in text):
        own = f"lower(key) = {duckdb.ConstantExpression(key)}"
        kinds = f"bool_and(regexp_full_match(value, '{NUMBER}')), bool_or('.' IN value)"
        [(is_number, has_fraction)] = connection.sql(f"SELECT {kinds} FROM metadata WHERE {own}").fetchall()
        type_name = "VARCHAR" if not is_number else "DOUBLE" if has_fraction else "BIGINT"
        columns.append(f'CAST(min(value) FILTER ({own}) AS {type_name}) AS "{names[key]}"')
    if not columns:
        return rows
    return rows.join(
        connection.sql(f"SELECT puzzle, {', '.join(columns)} FROM metadata GROUP BY puzzle"), "puzzle", "left"
    )
