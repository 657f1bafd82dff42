"""The puzzles that differ between two states of a collection, for the table `changes` and for `diff`."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.fail_on import EVENTS
from pipeline.core.schema import (
    CHANGES,
    PUZZLE,
    REJECTED,
    RESULT_TABLES,
    SOLVED,
    STATUSES,
    Column,
    Table,
    answers_table,
)
from pipeline.storage.manifest import EXAMPLES, Manifest, Part
from pipeline.storage.next_state import NextState
from pipeline.storage.output import DamagedOutput, Output

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

log = logging.getLogger("puzzlemill")
MOST_ROWS = 100_000
"""A run with more changes stores no table `changes`. `diff` then works them out from the kept runs."""
ROWS_AT_ONCE = 10_000
PLACE = "puzzle", "source", "position", "line"
# Old and new rows are paired on each of these in turn. With the fingerprint first, a moved puzzle is no change.
PAIRINGS = "identity, content, puzzle", "identity, content", "identity", "source, title", "puzzle"
NOT_IN_FORMAT_1 = "title", "fingerprint", "rating"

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
        "changes", "One row for each puzzle added, removed or changed by the last run with changes", (*opening, *sides)
    )


def add_changes(state: NextState) -> None:
    """Record what `state` changes. The record of an earlier run stays until another run changes a puzzle."""
    manifest, new, old = state.manifest, state.output(), state.earlier
    schema = changes_schema(new.kind.schema("answers"))
    lost: list[int] = []
    with differences(old, new, lost) as (totals, batches):
        if lost:  # at most as many of those puzzles remain as seem to be added
            log.warning(
                "%s: %s earlier answers are lost, so the changes are not listed", new.collection, f"{sum(lost):,}"
            )
            remaining = min(sum(lost), totals["added"])
            totals |= {"added": totals["added"] - remaining, "removed": totals["removed"] + sum(lost) - remaining}
        elif old and old.manifest.changes and not any(totals.values()):
            manifest.changes = old.manifest.changes
            if has_complete_changes(old.manifest):
                state.carry_over(schema.name)
            return
        is_stored = not lost and sum(totals[change] for change in CHANGES) <= MOST_ROWS
        rows, firsts = [], {name: list[str]() for name in ("unsolved", *EVENTS)}
        for batch in batches if is_stored or old else ():
            rows += [batch] if is_stored else []
            masks = {"unsolved": pc.not_equal(batch["new_status"], SOLVED)}
            for name, mask in (masks | {event: pc.equal(batch["change"], event) for event in EVENTS}).items():
                firsts[name] += batch["puzzle"].filter(mask)[: EXAMPLES - len(firsts[name])].to_pylist()
    manifest.changes = totals | {"run": manifest.run, "started": manifest.made_at}
    manifest.changes |= {"since": old.manifest.made_by if old else None}
    manifest.changes |= {f"first_{name}": ids for name, ids in firsts.items()}
    if is_stored:
        state.add(schema, pa.Table.from_batches(rows, schema.arrow))


def has_complete_changes(manifest: Manifest) -> bool:
    """Format 2 stored only the first rows of a long table `changes`."""
    return "changes" in manifest.tables and manifest.rows("changes") == sum(manifest.changes[each] for each in CHANGES)


@contextmanager
def differences(
    old: Output | None, new: Output, lost: list[int] | None = None
) -> Iterator[tuple[Totals, Iterable[pa.RecordBatch]]]:
    """The totals, and all the rows in the columns of `changes`. Only the parts whose answers differ are read.

    If `lost` is given, a damaged file of `old` is left out, and its row count is added to that list.
    """
    answers, totals = new.kind.schema("answers"), dict.fromkeys([*CHANGES, "unsolved"], 0)
    if old is None or "answers" not in old.manifest.tables:
        statuses = new.manifest.statuses()
        count = statuses.total() + new.manifest.rows("rejects")
        additions = (_as_additions(answers, batch) for batch in _reader(answers, _results(new, new.manifest.parts)))
        yield totals | {"added": count, "unsolved": count - statuses[SOLVED]}, additions
        return

    def content(part: Part) -> str:
        return str([part.checksums.get(table) for table in RESULT_TABLES]) if part.checksums else part.key

    before, after = (set(map(content, each.manifest.parts)) for each in (old, new))
    went = [part for part in old.manifest.parts if content(part) not in after]
    came = [part for part in new.manifest.parts if content(part) not in before]
    if not went and not came:
        yield totals, ()
        return
    sides = _results(old, went, lost), _results(new, came)
    with _compared(answers, *sides, min(old.manifest.format, new.manifest.format)) as connection:
        counts = connection.sql("SELECT change, count(*), count_if(unsolved) FROM differences GROUP BY ALL").fetchall()
        totals |= {change: count for change, count, _ in counts}
        totals["unsolved"] = sum(count or 0 for _, _, count in counts)
        query = "SELECT * EXCLUDE (unsolved, n) FROM differences WHERE change = ? ORDER BY n"
        schema = changes_schema(answers).arrow
        readers = (
            connection.sql(query, params=[each]).to_arrow_reader(ROWS_AT_ONCE) for each in CHANGES if totals[each]
        )
        yield totals, (batch.rename_columns(schema.names).cast(schema) for batch in chain.from_iterable(readers))


def _results(output: Output, parts: list[Part], lost: list[int] | None = None) -> Iterator[pa.Table]:
    """The answers and the rejects of these parts."""
    names = {(table, part.key): name for table in RESULT_TABLES for name, part in output.manifest.files(table).items()}
    for part in parts:
        for table in filter(part.sizes.__contains__, RESULT_TABLES):
            try:
                yield output.read_file(names[table, part.key])
            except DamagedOutput:
                if lost is None:
                    raise
                lost.append(part.rows[table])


def _as_additions(answers: Table, batch: pa.RecordBatch) -> pa.RecordBatch:
    schema = changes_schema(answers).arrow
    known = {"change": pa.repeat("added", len(batch)), "puzzle": batch["puzzle"]}
    known |= {f"new_{name}": batch[name] for name in batch.column_names}
    return pa.record_batch([known.get(field.name, pa.nulls(len(batch), field.type)) for field in schema], schema=schema)


@contextmanager
def _compared(
    answers: Table, old: Iterable[pa.Table], new: Iterable[pa.Table], oldest_format: int
) -> Iterator["DuckDBPyConnection"]:
    """A database that has the view `differences`. What an earlier release did not store is not compared."""
    from pipeline.storage.database import bounded_connection, streamed

    columns = [column for column in answers.names if column not in PLACE]
    later = NOT_IN_FORMAT_1 if oldest_format == 1 else ()
    # Formats 1 and 2 have the columns of an answer, such as a Kakuro's size, only for solved puzzles.
    solved_only = set(columns) - set(answers_table().names) if oldest_format < 3 else set()
    compared = ", ".join(
        f"""CASE status WHEN '{SOLVED}' THEN "{column}" END""" if column in solved_only else f'"{column}"'
        for column in columns
        if column not in later
    )
    values = ", ".join(f'old."{column}", new."{column}"' for column in columns)
    with bounded_connection() as connection:
        for name, tables in ("old", old), ("new", new):
            with streamed(connection, "stored", _reader(answers, tables)):
                # A reject has no fingerprint, so its source, message and faulty text identify it.
                connection.execute(f"""
                    CREATE TABLE {name} AS SELECT row_number() OVER () AS n, *, hash({compared}) AS content,
                    CASE status WHEN '{REJECTED}' THEN concat(source, reason, excerpt) ELSE fingerprint END AS identity
                    FROM stored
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
        yield connection


def as_answers(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """`answers` of any version, or `rejects` with the status `rejected`, in the columns of `schema`."""
    known = {name: table[name] for name in table.column_names}
    if "status" not in known:
        known |= {"status": pa.repeat(REJECTED, len(table)), "reason": table["message"]}
    return pa.table([known.get(field.name, pa.nulls(len(table))).cast(field.type) for field in schema], schema=schema)


def _schema(answers: Table) -> pa.Schema:
    return pa.schema([*(field.with_nullable(True) for field in answers.arrow), pa.field("excerpt", pa.string())])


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
