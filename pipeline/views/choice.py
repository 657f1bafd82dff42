"""Choosing and ordering a collection's puzzles in SQL, by their answers and their metadata."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.errors import UsageError
from pipeline.core.parallel import in_parallel
from pipeline.core.schema import Table
from pipeline.inputs.text import Offsets
from pipeline.storage.manifest import Part
from pipeline.storage.output import Output
from pipeline.views.database import database, dataset

QUOTED = re.compile(r"""(?:"[^"]*")+|(?:'[^']*')+""")
NUMBER = r"^-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?$"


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
    if choice.distinct and output.manifest.format == 1:
        raise UsageError(
            f"{output.collection} was stored without fingerprints; run: puzzlemill run {output.collection}"
        )
    if not (choice.where or choice.order_by or choice.distinct):
        return np.arange(output.manifest.rows("answers"))[: choice.limit]
    text = f"{choice.where} {choice.order_by} {'fingerprint puzzle' * choice.distinct}".lower()
    candidates, keys = _candidates(output, text)
    others = {name: dataset(output, name) for name in output.manifest.tables if name in text}
    with database({"main": others}) as connection, _naming_columns([*schema.names, *keys]):
        rows = rows_where(connection.from_arrow(candidates), schema, choice.where)
        order = f"{choice.order_by}\n, _row" if choice.order_by else "_row"
        if choice.distinct:
            if choice.limit is not None and output.manifest.duplicates is not None:  # no later row can be reached
                rows = rows.order(order).limit(choice.limit + output.manifest.duplicates).set_alias("answers")
            first = f"row_number() OVER (PARTITION BY coalesce(fingerprint, puzzle) ORDER BY {order}) AS _copy"
            rows = rows.select(f"*, {first}").filter("_copy = 1").set_alias("answers")
        rows = rows.order(order)
        return np.asarray(
            (rows if choice.limit is None else rows.limit(choice.limit)).select("_row").fetchnumpy()["_row"]
        )


def rows_where(rows: duckdb.DuckDBPyRelation, schema: Table, condition: str | None) -> duckdb.DuckDBPyRelation:
    """The rows that meet `condition`. Levels and statuses sort and compare in their own order, as in `read_table`."""
    types = {column.name: f"ENUM{column.categories!r}" for column in schema.columns if column.categories}
    ranked = ", ".join(f"{name}::{types[name]} AS {name}" for name in types if name in rows.columns)
    rows = rows.select(f"* REPLACE ({ranked})" if ranked else "*").set_alias(schema.name)
    return rows.filter(_with_categories(condition, schema)) if condition else rows


def _with_categories(condition: str, schema: Table) -> str:
    """DuckDB compares an ENUM with a plain string as text, by which 'medium' would be above 'hard'."""
    types = {f"'{value}'": f"::ENUM{c.categories!r}" for c in schema.columns for value in c.categories or ()}
    return QUOTED.sub(lambda quoted: quoted[0] + types.get(quoted[0], ""), condition)


@contextmanager
def _naming_columns(names: list[str]) -> Iterator[None]:
    try:
        yield
    except duckdb.BinderException as error:
        raise UsageError(f"{str(error).splitlines()[0]}\nThe columns are: {', '.join(names[:100])}") from None


def _candidates(output: Output, text: str) -> tuple[pa.Table, list[str]]:
    """Every puzzle's `_row`, with those columns that `text` may name; and the column of each key of the metadata.

    The join goes part by part, which costs a fraction of one join on a million ids.
    """
    names = output.schema("answers").names
    has_metadata = "metadata" in output.manifest.tables
    metadata_files = (
        {part.key: file for file, part in output.manifest.files("metadata").items()} if has_metadata else {}
    )

    def of_part(item: tuple[str, Part]) -> tuple[pa.Table, list[str]]:
        file, part = item
        answers = output.read_part(file, [name for name in names if name in text] or ["puzzle"])
        if part.key not in metadata_files:
            return answers, []
        key = output.read_part(metadata_files[part.key], ["key"], coded=["key"])[0].combine_chunks()
        columns = [column_of(name.lower(), names) for name in key.dictionary.to_pylist()]
        wanted = [name for name in columns if name and name != "_row" and name.replace('"', '""') in text]
        if wanted:
            metadata = output.read_part(metadata_files[part.key], ["puzzle", "value"], coded=["puzzle"])
            owners = metadata["puzzle"].combine_chunks()
        for column in dict.fromkeys(wanted):
            own = pa.array(np.flatnonzero(np.equal(columns, column)[key.indices.to_numpy()]))
            # Where every puzzle has the key once, as from a table's column, the rows are already those of `answers`.
            if len(own) != len(answers) or not np.diff(owners.indices.take(own).to_numpy()).all():
                ids = output.read_part(file, ["puzzle"])[0]
                own = own.take(pc.index_in(ids, owners.take(own).dictionary_decode()))
            answers = answers.append_column(column, metadata["value"].take(own).combine_chunks().dictionary_encode())
        return answers, columns

    parts, keys = zip(*in_parallel(of_part, output.manifest.files("answers").items()), strict=True)
    table = pa.concat_tables(parts, promote_options="default")
    columns = {name: table[name] if name in names else _typed(table[name]) for name in table.column_names}
    return pa.table(columns | {"_row": np.arange(len(table))}), sorted(set().union(*keys))


def _typed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Metadata is text, in which 10 comes before 9. Values that are all numbers become numbers; 007 is none."""
    distinct = pa.chunked_array([chunk.dictionary for chunk in values.chunks], pa.string())
    target = pa.string()
    if all(in_parallel(lambda texts: not pc.match_substring_regex(texts, NUMBER).false_count, distinct.chunks)):
        target = pa.float64() if pc.any(pc.match_substring(distinct, ".")).as_py() else pa.int64()
    return pa.chunked_array([chunk.dictionary.cast(target).take(chunk.indices) for chunk in values.chunks], target)
