"""What a kind provides so that replies to its puzzles can be graded."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    import pandas as pd

GRADES = CORRECT, WRONG, UNREADABLE = "correct", "wrong", "unreadable"


class Mark(NamedTuple):
    """The result of grading one reply."""

    grade: str | None
    """One of `GRADES`, or None if the puzzle cannot be used to grade anything."""
    score: float | None
    why: str | None = None


FULL_MARKS = Mark(CORRECT, 1.0)


class Grader(Protocol):
    """The module that `Kind.grading` names. Reading a config imports it, so it should not import pandas.

    It may also define `METADATA`, the metadata keys that the kind's reader checks. If a table of replies has such a
    column, the reader gets it with the puzzle's text.
    """

    COLUMN: str
    """The column of `answers` that a reply is meant to give."""
    TABLES: Set[str]
    """The other tables that `marks` needs."""

    def marks(self, replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterable[Mark]:
        """Grade each row of `replies`, and return the marks in the same order.

        `replies` has three text columns. `reply` is the text to grade. `puzzle` is the puzzle's id, which many rows
        may share. The column that `COLUMN` names holds the right answer, and is null if the puzzle is not solved.
        `tables` has the rows of those puzzles from each table in `TABLES`.
        """
