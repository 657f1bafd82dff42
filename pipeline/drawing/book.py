"""The interface through which a kind of puzzle supplies the pages of a book."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from pipeline.drawing.shapes import Panel

if TYPE_CHECKING:
    import pandas as pd

MM = 72 / 25.4
"""Paper is measured in points."""

Tables: TypeAlias = "dict[str, pd.DataFrame]"
Size: TypeAlias = tuple[float, float]
"""(width, height)"""


class Figure(NamedTuple):
    """A panel, and the range of scales at which it is comfortable to use, in points per pixel."""

    panel: Panel
    smallest: float
    largest: float
    caption: str = ""
    warning: str = ""
    """A flaw in the puzzle. It is logged for the editor, and not printed."""


class Pages(Protocol):
    """The module that `Kind.book` names. `tables["answers"]` holds the puzzles to print, all solved, in their order."""

    TITLE: str
    TABLES: Set[str]
    """The tables that it needs besides `answers`."""
    LEVELS: tuple[str, ...]
    """The values of `answers.level` in ascending order, if there is such a column."""
    IS_CUT_OUT: bool
    """Whether the back of a puzzle's page must stay empty."""

    def rules(self, tables: Tables) -> list[str | Figure]:
        """Paragraphs and figures."""

    def puzzles(self, tables: Tables, room: Size) -> Iterator[list[Figure]]:
        """Each puzzle, unsolved, in as many figures as it takes for each to fit in `room`."""

    def answers(self, tables: Tables) -> Iterator[Figure | str]:
        """A figure for each puzzle, or else a line of text for each. Lines are printed as one list."""

    def gives_away(self, text: str, answer: Mapping[str, Any]) -> bool:
        """Whether `text` reveals the answer in this row of `answers`."""
