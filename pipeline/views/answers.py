"""What `solve` prints."""

import sys
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from pipeline.kind import Kind
from pipeline.schema import SOLVED
from pipeline.tables import to_frame
from pipeline.views.lines import answer_line, reject_line

ROWS_AT_ONCE = 20_000


def print_solved(kind: Kind | None, tables: dict[str, pa.Table], as_json: bool, with_pictures: bool) -> None:
    pictures = _pictures(kind, tables) if kind and kind.picture and with_pictures else None
    for start in range(0, len(tables["answers"]), ROWS_AT_ONCE):
        answers = tables["answers"].slice(start, ROWS_AT_ONCE)
        if as_json:
            sys.stdout.write(json_lines(answers))
        elif pictures:
            for row in answers.to_pylist():
                print(answer_line(row), next(pictures), sep="\n")
        else:
            print("\n".join(map(answer_line, answers.to_pylist())))
    sys.stdout.flush()
    if len(tables["rejects"]):
        print("\n".join(map(reject_line, tables["rejects"].to_pylist())), file=sys.stderr)


def json_lines(table: pa.Table) -> str:
    text = to_frame(table).to_json(orient="records", lines=True, date_format="iso") if len(table) else ""
    # pandas escapes every slash. An escaped backslash is set aside first, in case a slash follows it.
    return "\\\\".join(part.replace("\\/", "/") for part in text.split("\\\\"))


def _pictures(kind: Kind, tables: dict[str, pa.Table]) -> Iterator[str]:
    """One text for each row of `answers`, empty unless the puzzle is solved."""
    assert kind.picture
    frames = {name: to_frame(table) for name, table in tables.items()}
    rows = {name: frame.groupby("puzzle").indices for name, frame in frames.items() if "puzzle" in frame}

    def own(name: str, puzzle: str) -> pd.DataFrame:
        return frames[name].iloc[rows[name].get(puzzle, [])].reset_index(drop=True) if name in rows else frames[name]

    for puzzle, status in zip(frames["answers"]["puzzle"], frames["answers"]["status"], strict=True):
        yield kind.picture({name: own(name, puzzle) for name in frames}).rstrip("\n") + "\n" if status == SOLVED else ""
