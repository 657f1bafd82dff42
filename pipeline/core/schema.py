"""Table schemas: the one source for the checks on write, for `show` and for the table reference.

Types are given by their pyarrow names, so that reading a schema costs no import of pyarrow.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

STATUSES = SOLVED, AMBIGUOUS, UNSOLVABLE, UNDECIDED = "solved", "ambiguous", "unsolvable", "undecided"
REJECTED = "rejected"
"""Stands for a status where rejects are listed among the answers."""
CHANGES = "added", "removed", "changed"
RESULT_TABLES = "answers", "rejects"
"""Every puzzle has a row in exactly one of these tables."""
COMPARISONS = "mismatches", "changes"
"""The tables that a run makes from the whole of `answers`, whatever `tables` says."""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str
    nullable: bool = False
    compress: bool = True
    """False where the values are too random to repay it."""
    dictionary: bool = False
    """True for a number with few values in no pattern, which a dictionary packs into a few bits."""
    categories: tuple[str, ...] | None = None
    """The values that it can take, in order. Users get it as an ordered categorical."""

    @property
    def arrow_type(self) -> pa.DataType:
        import pyarrow as pa

        if self.type.startswith("list<"):
            return pa.list_(replace(self, type=self.type.removeprefix("list<").removesuffix(">")).arrow_type)
        return pa.type_for_alias(self.type)


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    on_request: bool = False
    """True for a costly table, which is made only where `tables` names it."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def per_puzzle(self) -> bool:
        """Whether the table has a text column `puzzle`. In a user's table, a column of that name may be a count."""
        return any((column.name, column.type) == (PUZZLE.name, PUZZLE.type) for column in self.columns)

    @property
    def arrow(self) -> pa.Schema:
        import pyarrow as pa

        return pa.schema(pa.field(c.name, c.arrow_type, c.nullable) for c in self.columns)


PUZZLE = Column("puzzle", "string", "The puzzle's id: source#position")
IDENTITY = (
    PUZZLE,
    Column("source", "string", "The path of the puzzle's file, relative to the raw folder"),
    Column("position", "int32", "The puzzle's place in that file, from 1"),
)
REJECTS = Table(
    "rejects",
    "One row for each puzzle or file that could not be read",
    (
        *IDENTITY,
        Column("line", "int64", "The line of the fault in the file, from 1"),
        Column("code", "string", "A short, stable name for the kind of fault"),
        Column("message", "string", "What was expected and what was found"),
        Column("excerpt", "string", "The text of that line around the fault", nullable=True),
        Column("marker", "int32", "The character of the excerpt at which the fault lies, from 1", nullable=True),
    ),
)
METADATA = Table(
    "metadata",
    "One row for each fact that came with a puzzle, such as its author",
    (PUZZLE, Column("key", "string", "The fact's name"), Column("value", "string", "Its value, as text")),
)
TEXTS = Table(
    "texts",
    "One row for each puzzle that could be read, as text in its kind's own format",
    (PUZZLE, Column("text", "string", "The puzzle as export writes it, without its title and metadata")),
    on_request=True,
)
MISMATCHES = Table(
    "mismatches",
    "One row for each expected value that differs from the answer, and for each expected puzzle that is missing",
    (
        replace(PUZZLE, description="The puzzle's id. For a missing puzzle, its name in the expected answers"),
        Column("column", "string", "The column that differs. For a missing puzzle, the columns used to look it up"),
        Column("expected", "string", "The value in the file", nullable=True),
        Column("found", "string", "The value in answers", nullable=True),
    ),
)
DESCRIPTION = (
    Column("line", "int64", "The line of the file on which the puzzle starts, or its row in a table", nullable=True),
    Column("title", "string", "The title above the puzzle", nullable=True),
    Column("fingerprint", "string", "Equal for the same puzzle, however written", nullable=True, compress=False),
)


def answers_table(*columns: Column) -> Table:
    """The `answers` schema of a kind that adds `columns`, which are null unless the puzzle is solved."""
    verdict = (
        Column(
            "status",
            "string",
            "solved (exactly one answer, proven), ambiguous, unsolvable or undecided",
            categories=STATUSES,
        ),
        Column("reason", "string", "Why the puzzle is not solved, and where", nullable=True),
    )
    added = (replace(column, nullable=True) for column in columns)
    return Table("answers", "One row for each puzzle that could be read", (*IDENTITY, *verdict, *added, *DESCRIPTION))
