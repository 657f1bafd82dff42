"""The result of a query on standard output, a batch at a time: as a table, as CSV or as JSON Lines."""

import logging
import sys
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from duckdb import DuckDBPyRelation

from pipeline.core.escaping import FORMULA
from pipeline.core.parallel import in_parallel
from pipeline.views.comparisons import string_literal
from pipeline.views.json_lines import strict_lines
from pipeline.views.terminal.columns import aligned, escaped

log = logging.getLogger("puzzlemill")

FEWEST_AT_ONCE, ROWS_AT_ONCE = 1 << 10, 1 << 16
TERMINAL_ROWS = 40
WHOLE_NUMBERS = {f"{sign}{size}" for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")}
NUMBERS = WHOLE_NUMBERS | {"hugeint", "uhugeint", "float", "double", "decimal"}


def print_rows(rows: DuckDBPyRelation, form: str, limit: int | None) -> None:
    """Without a limit, a table on a terminal stops after a screenful; anything else gets every row."""
    if most_rows(form, limit) != limit:
        if _write_table(rows.limit(TERMINAL_ROWS + 1), TERMINAL_ROWS):
            sys.stdout.flush()
            log.info("... the first %d rows; for more, pass --limit or pipe the output", TERMINAL_ROWS)
        return
    WRITERS[form](rows if limit is None else rows.limit(limit))


def most_rows(form: str, limit: int | None) -> int | None:
    """How many rows `print_rows` reads at most. One more than a screenful shows whether any were left out."""
    return TERMINAL_ROWS + 1 if limit is None and form == "table" and sys.stdout.isatty() else limit


def _batches(rows: DuckDBPyRelation) -> Iterator[pa.RecordBatch]:
    """Yields at least one batch, so that a result with no rows still gets its heading."""
    reader = _interruptibly(pa.RecordBatchReader.from_stream, rows)
    batch = _interruptibly(_gathered, reader)
    if not len(batch):
        yield batch
    while len(batch):
        yield from (batch.slice(start, ROWS_AT_ONCE) for start in range(0, len(batch), ROWS_AT_ONCE))
        batch = _interruptibly(_gathered, reader) if len(batch) >= FEWEST_AT_ONCE else batch.slice(0, 0)


def _gathered(reader: pa.RecordBatchReader) -> pa.RecordBatch:
    """Join small batches into one, so that a short result is aligned as a whole."""
    batches, count = [pa.RecordBatch.from_pylist([], reader.schema)], 0
    for batch in reader:
        batches.append(batch)
        if (count := count + len(batch)) >= FEWEST_AT_ONCE:
            break
    return pa.concat_batches(batches)


def _interruptibly(work: Callable[[Any], Any], argument: Any) -> Any:
    """Run `work` on another thread. DuckDB ignores Ctrl-C while it fills an Arrow stream."""
    return next(in_parallel(work, [argument], threads=1))


def _as_text(rows: DuckDBPyRelation) -> Iterator[list[pa.Array]]:
    """Each batch's columns, as strings or whole numbers. DuckDB knows how to write every other type."""
    columns = (
        f"#{number}{'' if type.id in WHOLE_NUMBERS else '::VARCHAR'} AS c{number}"
        for number, type in enumerate(rows.types, 1)
    )
    return (batch.columns for batch in _batches(rows.project(", ".join(columns))))


def _numeric(rows: DuckDBPyRelation) -> list[bool]:
    return [type.id in NUMBERS for type in rows.types]


def _write_table(rows: DuckDBPyRelation, most: int | None = None) -> bool:
    """Return whether rows were left out."""
    for lines in aligned(rows.columns, _numeric(rows), _as_text(rows)):
        shown = lines if most is None else lines[: most + 2]
        print("\n".join(shown))
    return len(shown) < len(lines)


def _write_csv(rows: DuckDBPyRelation) -> None:
    names, numeric = _without_formulas(pa.array(rows.columns)).to_pylist(), _numeric(rows)
    for index, columns in enumerate(_as_text(rows)):
        safe = [
            column if is_number else _without_formulas(column)
            for column, is_number in zip(columns, numeric, strict=True)
        ]
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.table(safe, names), text, pyarrow.csv.WriteOptions(include_header=not index))
        sys.stdout.buffer.write(text.getvalue())


def _without_formulas(texts: pa.Array) -> pa.Array:
    """Escape control characters, and put a ' before text that a spreadsheet would run as a formula."""
    texts = escaped(texts)
    may_run = pc.match_substring_regex(texts, FORMULA)
    return pc.if_else(may_run, pc.binary_join_element_wise("'", texts, ""), texts) if may_run.true_count else texts


def _write_json(rows: DuckDBPyRelation) -> None:
    names = rows.project("*").columns  # a repeated name gets a number
    members = ", ".join(f"{string_literal(name)}, #{number}" for number, name in enumerate(names, 1))
    for batch in _batches(rows.project(f"json_object({members})::VARCHAR")):
        sys.stdout.buffer.write(strict_lines(batch[0]))


WRITERS: dict[str, Callable[[DuckDBPyRelation], object]] = {
    "table": _write_table,
    "csv": _write_csv,
    "json": _write_json,
}
