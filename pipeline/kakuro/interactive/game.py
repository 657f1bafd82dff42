"""A game and its moves, as plain values with no input or output."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pipeline.core.errors import UsageError
from pipeline.kakuro.combinations import DIGITS
from pipeline.kakuro.formats.grid import WHITE, Cell, Grid, Place

T = TypeVar("T")
Entry = tuple[int, str]
"""A digit or 0, and the pencil marks in ascending order."""
EMPTY: Entry = (0, "")
LONGEST_HISTORY = 10_000  # steps; every move stores them all again
MOST_CHECKPOINTS = 50


@dataclass
class Layer(Generic[T]):
    """A value for each cell, with undo and redo. A step of history lists the (r, c, value) that would reverse it."""

    rows: list[list[T]]
    done: list[list[tuple[int, int, Any]]] = field(default_factory=list)
    undone: list[list[tuple[int, int, Any]]] = field(default_factory=list)

    def __getitem__(self, place: Place) -> T:
        return self.rows[place[0]][place[1]]

    def change(self, values: Mapping[Place, T]) -> None:
        if step := [(r, c, value) for (r, c), value in values.items() if self[r, c] != value]:
            self.done.append(self._swap(step))
            del self.done[:-LONGEST_HISTORY]
            self.undone.clear()

    def undo(self) -> Place:
        """Undo the last step, and return the first cell that it changed."""
        return self._replay(self.done, self.undone, "undo")

    def redo(self) -> Place:
        return self._replay(self.undone, self.done, "redo")

    def _replay(self, source: list[Any], target: list[Any], verb: str) -> Place:
        if not source:
            raise UsageError(f"nothing to {verb}")
        target.append(self._swap(source.pop()))
        return target[-1][0][:2]

    def _swap(self, step: list[tuple[int, int, Any]]) -> list[tuple[int, int, Any]]:
        reverse = [(r, c, self[r, c]) for r, c, _ in step]
        for r, c, value in step:
            self.rows[r][c] = value
        return reverse


@dataclass
class Game:
    cells: Layer[Cell]
    entries: Layer[Entry]
    """When an edit makes a cell black, its entry is kept but hidden. Undoing the edit brings it back."""
    checkpoints: list[dict[Place, Entry]] = field(default_factory=list)
    """The entries to return to after a guess, the latest last. Empty ones are left out."""

    @classmethod
    def of(cls, grid: Grid) -> "Game":
        return cls(Layer([list(row) for row in grid]), Layer([[EMPTY] * len(row) for row in grid]))

    @classmethod
    def written_in(cls, grid: Grid) -> "Game":
        """The game in which the digits of `grid` are the player's."""
        blank = [[WHITE if cell.white else cell for cell in row] for row in grid]
        return cls(Layer(blank), Layer([[(cell.digit, "") for cell in row] for row in grid]))

    def frozen(self) -> "Game":
        """A copy of the present state, without history or checkpoints, that later moves leave alone."""
        return Game(Layer(list(map(list, self.cells.rows))), Layer(list(map(list, self.entries.rows))))

    @property
    def grid(self) -> Grid:
        """The puzzle alone."""
        return self.cells.rows

    @property
    def size(self) -> tuple[int, int]:
        return len(self.grid), len(self.grid[0])

    def places(self) -> Iterator[Place]:
        """The cells that the player fills, in reading order."""
        return ((r, c) for r, row in enumerate(self.grid) for c, cell in enumerate(row) if cell == WHITE)

    def digit(self, place: Place) -> int:
        """The given or entered digit of a white cell, or 0."""
        return self.cells[place].digit or self.entries[place][0]

    def state(self) -> Grid:
        """The puzzle with the player's digits in it."""
        return [
            [Cell(True, digit) if digit and cell == WHITE else cell for cell, (digit, _) in zip(*rows, strict=True)]
            for rows in zip(self.grid, self.entries.rows, strict=True)
        ]

    def progress(self) -> str:
        digits = [self.entries[place][0] for place in self.places()]
        return f"{len(digits) - digits.count(0)} of {len(digits)} filled"

    def cell(self, place: Place) -> Cell:
        """The cell at a place that a user named."""
        rows, cols = self.size
        if not (0 <= place[0] < rows and 0 <= place[1] < cols):
            raise UsageError(f"{place} is off the board, whose last cell is {rows - 1, cols - 1}")
        return self.cells[place]

    def white(self, place: Place) -> Cell:
        if not (cell := self.cell(place)).white:
            raise UsageError(f"{place} is a black cell")
        return cell

    def put(self, place: Place, digits: Sequence[int]) -> None:
        """Write digits from `place` to the right, all or none; 0 clears.

        Each digit is removed from the pencil marks of the other cells in its runs. The cell's own marks are kept.
        """
        entries: dict[Place, Entry] = {}
        for c, digit in enumerate(digits, place[1]):
            at = place[0], c
            given = self.white(at).digit
            if digit and digit not in DIGITS:
                raise UsageError(f"expected a digit from 1 to 9, or 0 to clear; found {digit}")
            if given and digit != given:
                raise UsageError(f"{at} holds the given digit {given}")
            if not given:
                written, marks = entries.get(at, self.entries[at])
                entries[at] = digit, marks if digit or written else ""
                for peer in self._peers(at):
                    written, marks = entries.get(peer, self.entries[peer])
                    entries[peer] = written, marks.replace(str(digit), "")
        self.entries.change(entries)

    def _peers(self, place: Place) -> Iterator[Place]:
        """The other cells of a white cell's two runs."""
        rows, cols = self.size
        for dr, dc in (0, 1), (0, -1), (1, 0), (-1, 0):
            r, c = place
            while (r := r + dr) < rows and (c := c + dc) < cols and self.cells[r, c].white:
                yield r, c

    def mark(self, place: Place, digits: Sequence[int]) -> None:
        """Turn pencil marks on or off; 0 removes them all."""
        self.white(place)
        if digit := self.digit(place):
            raise UsageError(f"{place} holds {digit}; only an empty cell takes pencil marks")
        marks = set(self.entries[place][1]) ^ set(map(str, digits))
        self.entries.change({place: EMPTY if "0" in marks else (0, "".join(sorted(marks)))})

    def restart(self) -> None:
        self.entries.change(dict.fromkeys(self.places(), EMPTY))

    def set_checkpoint(self) -> int:
        """Remember the entries as they are, and return the checkpoint's number."""
        if self.checkpoints[-1:] != [written := self._written()]:
            if len(self.checkpoints) == MOST_CHECKPOINTS:
                raise UsageError(f"a game keeps at most {MOST_CHECKPOINTS} checkpoints; forget one first")
            self.checkpoints.append(written)
        return len(self.checkpoints)

    def go_back(self) -> int:
        """Restore the latest checkpoint as one move, and return its number.

        If nothing has changed since that checkpoint, it is dropped and the one before it is restored.
        """
        written = self._written()
        if self._latest_checkpoint() == written:
            if len(self.checkpoints) == 1:
                raise UsageError("this is the first checkpoint, and nothing has changed since")
            self.checkpoints.pop()
        self.entries.change(dict.fromkeys(written, EMPTY) | self.checkpoints[-1])
        return len(self.checkpoints)

    def forget_checkpoint(self) -> int:
        """Drop the latest checkpoint and keep the entries. Return the number that it had."""
        self._latest_checkpoint()
        self.checkpoints.pop()
        return len(self.checkpoints) + 1

    def is_guess(self, place: Place) -> bool:
        """Whether a cell's digit has changed since the latest checkpoint."""
        return bool(self.checkpoints) and self.checkpoints[-1].get(place, EMPTY)[0] != self.entries[place][0]

    def _latest_checkpoint(self) -> dict[Place, Entry]:
        if not self.checkpoints:
            raise UsageError("there is no checkpoint; set one before a guess")
        return self.checkpoints[-1]

    def _written(self) -> dict[Place, Entry]:
        return {place: self.entries[place] for place in self.places() if self.entries[place] != EMPTY}
