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
    """The module that `Kind.grading` names. Reading a config imports it, so it should not import pandas."""

    COLUMN: str
    """The column of `answers` that a reply is meant to give."""
    TABLES: Set[str]
    """The other tables that `marks` needs."""

    def marks(self, replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterable[Mark]:
        """A mark for each row of `replies`, in order.

        Its columns are `reply` (text), `puzzle` and `COLUMN`, which is text, or null unless the puzzle is solved.
        A puzzle may have many replies.
        """
