"""What `solve` prints."""

import sys

import pyarrow as pa

from pipeline.core.kind import Kind
from pipeline.core.messages import counted
from pipeline.core.schema import SOLVED
from pipeline.core.tables import to_frame
from pipeline.views.answer_text import answer_line, reject_line
from pipeline.views.columns import table_lines

ROWS_AT_ONCE = 20_000


def print_solved(kind: Kind | None, tables: dict[str, pa.Table], as_json: bool, with_pictures: bool) -> None:
    pictures = None
    if with_pictures and kind and kind.pictures:
        pictures = kind.pictures({name: to_frame(table) for name, table in tables.items()})
    for start in range(0, len(tables["answers"]), ROWS_AT_ONCE):
        answers = tables["answers"].slice(start, ROWS_AT_ONCE)
        if as_json:
            sys.stdout.write(_json_lines(answers))
        elif pictures:
            for row in answers.to_pylist():
                print(answer_line(row), f"{next(pictures)}\n" if row["status"] == SOLVED else "", sep="\n")
        else:
            print("\n".join(map(answer_line, answers.to_pylist())))
    for name in [name for name in tables if kind and name not in kind.table_names]:
        if as_json:
            sys.stdout.write(_json_lines(tables[name].add_column(0, "_table", pa.repeat(name, len(tables[name])))))
        else:
            print(f"\n{name}: {counted(len(tables[name]), 'row')}", *table_lines(tables[name]), sep="\n")
    sys.stdout.flush()
    if len(tables["rejects"]):
        print("\n".join(map(reject_line, tables["rejects"].to_pylist())), file=sys.stderr)


def _json_lines(table: pa.Table) -> str:
    text = to_frame(table).to_json(orient="records", lines=True) if len(table) else ""
    # pandas escapes every slash. An escaped backslash is set aside first, in case a slash follows it.
    return "\\\\".join(part.replace("\\/", "/") for part in text.split("\\\\"))
