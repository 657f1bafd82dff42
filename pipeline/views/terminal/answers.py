"""What `solve` prints."""

import sys

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.kind import Kind
from pipeline.core.messages import counted
from pipeline.core.schema import REJECTED, SOLVED
from pipeline.core.tables import to_frame
from pipeline.views.json_lines import json_lines
from pipeline.views.terminal.answer_text import NAMED_PUZZLES, answer_line, failure_line, reject_line
from pipeline.views.terminal.columns import table_lines

ROWS_AT_ONCE = 20_000


def print_solved(kind: Kind | None, tables: dict[str, pa.Table], as_json: bool, with_pictures: bool) -> None:
    pictures = None
    if with_pictures and kind and kind.pictures:
        pictures = kind.pictures({name: to_frame(table) for name, table in tables.items()})
    for start in range(0, len(tables["answers"]), ROWS_AT_ONCE):
        answers = tables["answers"].slice(start, ROWS_AT_ONCE)
        if as_json:
            sys.stdout.buffer.write(json_lines(answers))
        elif pictures:
            for row in answers.to_pylist():
                print(answer_line(row), f"{next(pictures)}\n" if row["status"] == SOLVED else "", sep="\n")
        else:
            print("\n".join(map(answer_line, answers.to_pylist())))
    for name in [name for name in tables if kind and name not in kind.table_names]:
        if as_json:
            sys.stdout.buffer.write(
                json_lines(tables[name].add_column(0, "_table", pa.repeat(name, len(tables[name]))))
            )
        else:
            print(f"\n{name}: {counted(len(tables[name]), 'row')}", *table_lines(tables[name]), sep="\n")
    sys.stdout.flush()
    for rejects in tables["rejects"].select(["source", "line", "message"]).to_batches(ROWS_AT_ONCE):
        sys.stderr.write("".join(f"{reject_line(row)}\n" for row in rejects.to_pylist()))


def print_failures(tables: dict[str, pa.Table], fail_on: tuple[str, ...]) -> bool:
    """Name the puzzles that meet a condition, and tell whether any does."""
    answers, failed = tables["answers"], False
    for condition in fail_on:
        rows = tables["rejects"] if condition == REJECTED else answers.filter(pc.equal(answers["status"], condition))
        if len(rows):
            failed = True
            print(failure_line(condition, len(rows), rows["puzzle"][:NAMED_PUZZLES].to_pylist()), file=sys.stderr)
    return failed
