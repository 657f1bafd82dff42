"""The table `changes`: the puzzles that a run added, removed or changed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import pyarrow as pa

from pipeline.core.schema import CHANGES, PUZZLE, REJECTED, SOLVED, STATUSES, Column, Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MOST_ROWS = 100_000
"""Of each of added, removed and changed."""
MOST_FIRST_ROWS = 1_000
"""Where nothing was there before, `answers` is the whole list."""
PLACE = "puzzle", "source", "position", "line"
# Old and new rows are paired on each of these in turn. With the fingerprint first, a moved puzzle is no change.
PAIRINGS = "identity, content, puzzle", "identity, content", "identity", "source, title", "puzzle"

Totals = dict[str, int]


def changes_schema(answers: Table) -> Table:
    columns = (replace(c, categories=(*STATUSES, REJECTED)) if c.name == "status" else c for c in answers.columns)
    sides = [
        replace(column, name=f"{side}_{column.name}", description=f"{column.name} {when} the run", nullable=True)
        for column in columns
        if column.name not in PLACE
        for side, when in (("old", "before"), ("new", "after"))
    ]
    opening = (
        Column("change", "string", "added, removed or changed"),
        replace(PUZZLE, description="The puzzle's id, or the id that it had if it was removed"),
        Column("old_puzzle", "string", "Its id before the run", nullable=True),
    )
    return Table(
        "changes", "One row for each puzzle that differs after the last run that changed any", (*opening, *sides)
    )


def changes(
    answers: Table, old: Iterable[pa.Table], new: Iterable[pa.Table], comparable: Iterable[str]
) -> tuple[pa.Table, Totals]:
    """The table and the exact totals, from the `answers` and `rejects` of the batches that went and that came.

    Only the `comparable` columns count, so that a column which an upgrade adds changes no puzzle.
    """
    from pipeline.storage.database import bounded_connection, streamed

    columns = [column for column in answers.names if column not in PLACE]
    compared = ", ".join(f'"{column}"' for column in columns if column in {*comparable, "status", "reason"})
    values = ", ".join(f'old."{column}", new."{column}"' for column in columns)
    schema = changes_schema(answers).arrow
    with bounded_connection() as connection:
        for name, tables in ("old", old), ("new", new):
            with streamed(connection, "stored", _reader(answers, tables)):
                # A reject has no fingerprint, and is known by its fault.
                connection.execute(f"""
                    CREATE TABLE {name} AS SELECT row_number() OVER () AS n, *, hash({compared}) AS content,
                    CASE status WHEN '{REJECTED}' THEN source || reason ELSE fingerprint END AS identity FROM stored
                """)
        _pair(connection)
        connection.execute(f"""
            CREATE VIEW differences AS SELECT
                CASE WHEN old.n IS NULL THEN 'added' WHEN new.n IS NULL THEN 'removed' ELSE 'changed' END AS change,
                coalesce(new.puzzle, old.puzzle), old.puzzle, {values},
                new.status <> '{SOLVED}' AS unsolved, coalesce(new.n, old.n) AS n
            FROM old LEFT JOIN pairs ON old.n = old_n FULL JOIN new ON new.n = new_n
            WHERE old.content IS DISTINCT FROM new.content
        """)
        counts = connection.sql("SELECT change, count(*), count_if(unsolved) FROM differences GROUP BY ALL").fetchall()
        totals = dict.fromkeys(CHANGES, 0) | {change: count for change, count, _ in counts}
        query = "SELECT * EXCLUDE (unsolved, n) FROM differences WHERE change = ? ORDER BY n LIMIT ?"
        rows = [
            pa.table(connection.sql(query, params=[change, MOST_ROWS])).rename_columns(schema.names).cast(schema)
            for change in CHANGES
            if totals[change]
        ]
    unsolved = sum(count or 0 for _, _, count in counts)
    return pa.concat_tables([schema.empty_table(), *rows]), totals | {"unsolved": unsolved}


def additions(answers: Table, new: Iterable[pa.Table]) -> pa.Table:
    """The table for a collection's first run, which reads no more than it keeps."""
    schema, kept = changes_schema(answers).arrow, _schema(answers).empty_table()
    for batch in _reader(answers, new):
        kept = pa.concat_tables([kept, pa.table(batch)])[:MOST_FIRST_ROWS]
        if len(kept) == MOST_FIRST_ROWS:
            break
    known = {"change": pa.repeat("added", len(kept)), "puzzle": kept["puzzle"]}
    known |= {f"new_{name}": kept[name] for name in kept.column_names}
    return pa.table([known.get(field.name, pa.nulls(len(kept), field.type)) for field in schema], schema=schema)


def as_answers(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """`answers` of any version, or `rejects` with the status `rejected`, in the columns of `schema`."""
    known = {name: table[name] for name in table.column_names}
    if "status" not in known:
        known |= {"status": pa.repeat(REJECTED, len(table)), "reason": table["message"]}
    return pa.table([known.get(field.name, pa.nulls(len(table))).cast(field.type) for field in schema], schema=schema)


def _schema(answers: Table) -> pa.Schema:
    return pa.schema(field.with_nullable(True) for field in answers.arrow)


def _reader(answers: Table, tables: Iterable[pa.Table]) -> pa.RecordBatchReader:
    schema = _schema(answers)
    batches: Iterator[pa.RecordBatch] = chain.from_iterable(as_answers(table, schema).to_batches() for table in tables)
    return pa.RecordBatchReader.from_batches(schema, batches)


def _pair(connection: "DuckDBPyConnection") -> None:
    """Fill `pairs` one to one: the k-th unpaired old row of some key goes with the k-th unpaired new row of it."""
    connection.execute("CREATE TABLE pairs (old_n BIGINT, new_n BIGINT)")
    for keys in PAIRINGS:
        old, new = (
            f"SELECT n, {keys}, row_number() OVER (PARTITION BY {keys} ORDER BY n) AS k "
            f"FROM {side} ANTI JOIN pairs ON n = {side}_n"
            for side in ("old", "new")
        )
        connection.execute(f"INSERT INTO pairs SELECT o.n, w.n FROM ({old}) o JOIN ({new}) w USING ({keys}, k)")
