"""An answer and a reject, each as one line of text."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.core.escaping import printable
from pipeline.core.messages import counted, rejected
from pipeline.core.schema import SOLVED, answers_table

NAMED_PUZZLES = 5
COMMON = frozenset(answers_table().names)
LONG_VALUE = 48


def _found(row: Mapping[str, Any], equals: str) -> list[str]:
    """The answer's own columns, or why there is no answer."""
    if row["status"] != SOLVED:
        return [row["reason"] or ""]
    return [f"{name}{equals}{value}" for name, value in row.items() if name not in COMMON and value is not None]


def answer_line(row: Mapping[str, Any]) -> str:
    return printable("  ".join([row["puzzle"], row["status"], *_found(row, "=")]))


def answer_phrase(row: Mapping[str, Any]) -> str:
    """A phrase for a row of `answers` or `rejects`: the answer, or why there is none."""
    if "status" not in row:
        return f"line {row['line']}: {row['message']}"
    # A long value goes last, where it is the one to be cut short.
    return ", ".join(sorted(_found(row, " "), key=lambda text: len(text) > LONG_VALUE))


def reject_line(row: Mapping[str, Any]) -> str:
    return rejected(row["source"], row["line"], row["message"])


def mismatch_line(row: Mapping[str, Any]) -> str:
    if row["found"] is None and row["expected"] == row["puzzle"]:
        key = "id; ids are relative to raw" if row["column"] == "puzzle" else row["column"]
        return printable(f"{row['puzzle']}  mismatch  no puzzle of the collection has this {key}")
    expected, found = (row[side] or "nothing" for side in ("expected", "found"))
    return printable(f"{row['puzzle']}  mismatch  {row['column']}: expected {expected}, found {found}")


def failure_line(condition: str, count: int, puzzles: Sequence[str]) -> str:
    """The message for exit status 4. `count` puzzles meet a condition of `fail_on`, and `puzzles` are the first."""
    named = puzzles[:NAMED_PUZZLES]
    more = f" and {count - len(named):,} more" if count > len(named) else ""
    listed = f"{', '.join(dict.fromkeys(named))}{more}" if named else counted(count, "puzzle")
    return printable(f"failed on {condition}: {listed}")
