"""Collecting the cells and the errors from the readers of all formats, and making the table `cells`."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel
from pipeline.inputs.batch import Batch, Fault
from pipeline.inputs.headings import FIELDS
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats.conventions import clear_filled
from pipeline.kakuro.formats.grid import MAX_SIDE, Cell
from pipeline.kakuro.formats.spelling import WHITE, Pairs

# A link or a Kanpen file states its size. This limit stops a few bytes from allocating a huge grid.
CELLS_PER_BYTE = 16
FORMATS_ADVICE = r"Write rows such as '# 3\ 4\', '\4 . .' and '\3 . .', or see docs/kakuro.md#formats"


def quoted(text: bytes) -> str:
    shown = text.decode(errors="replace").strip()
    return f"'{shown[:40]}…'" if len(shown) > 40 else f"'{shown}'" if shown else "nothing"


def too_large(offset: int, rows: int, cols: int) -> Fault:
    return Fault(offset, "too_large", f"expected a grid of at most {MAX_SIDE} x {MAX_SIDE}, found {rows} x {cols}")


def no_white(offset: int) -> Fault:
    return Fault(offset, "no_white_cell", "expected a grid with white cells, spelled unlike its corner; found none")


def cut_short(offset: int, expected: str) -> Fault:
    return Fault(offset, "cut_short", f"expected {expected}; is the puzzle cut short?")


def down_minus_across(pairs: Pairs, begins: Offsets, ends: Offsets) -> Offsets:
    """For each grid, the total of its down clues minus that of its across clues. It is 0 in a solvable grid."""
    first = begins.min(initial=len(pairs))
    down, across = pairs[first : ends.max(initial=0)].T
    differences = np.append((down - across) * (down != WHITE), np.int16(0))
    return np.add.reduceat(differences, np.column_stack([begins, ends]).ravel() - first, dtype=np.int64)[::2]


@dataclass
class Reading:
    """What has been read from a batch of `count` puzzles so far.

    Puzzle i has `rows[i]` x `cols[i]` cells. They start at index `places[i]` of the concatenated arrays of `pairs`.
    """

    count: int
    faults: dict[int, Fault] = field(default_factory=dict)
    pairs: list[Pairs] = field(default_factory=list)
    metadata: list[tuple[int, str, str]] = field(default_factory=list)
    """(puzzle, key, value) for the fields that a format itself holds, such as the author."""

    def __post_init__(self) -> None:
        self.places, self.rows, self.cols = np.zeros((3, self.count), np.int64)

    def add(self, puzzles: Offsets, rows: Offsets, cols: Offsets, pairs: Pairs) -> None:
        """Store the cells of these puzzles, which are concatenated in `pairs`."""
        sizes = rows * cols
        self.places[puzzles] = np.cumsum(sizes) - sizes + sum(map(len, self.pairs))
        self.rows[puzzles], self.cols[puzzles] = rows, cols
        self.pairs.append(pairs[: sizes.sum()])

    def refuse(self, puzzle: int, fault: Fault) -> None:
        """Reject a puzzle. Only its first fault is reported."""
        self.faults.setdefault(int(puzzle), fault)

    def accept_sizes(
        self, puzzles: Offsets, offsets: Offsets, rows: Offsets, cols: Offsets, room: Offsets
    ) -> NDArray[np.bool_]:
        """Reject each puzzle whose stated size is impossible for its `room` bytes of text. Flag the other puzzles."""
        large, small = np.maximum(rows, cols) > MAX_SIDE, np.minimum(rows, cols) < 2
        good = ~large & ~small & (rows * cols <= room * CELLS_PER_BYTE)
        for i in np.flatnonzero(~good):
            found = "no inner cell" if small[i] else "too little text for it"
            fault = Fault(offsets[i], "wrong_size", f"expected a grid of {rows[i]} x {cols[i]}, found {found}")
            self.refuse(puzzles[i], too_large(offsets[i], rows[i], cols[i]) if large[i] else fault)
        return good

    def add_stated(self, puzzles: Offsets, offsets: Offsets, rows: Offsets, cols: Offsets, pairs: Pairs) -> None:
        """Like `add`, but reject the grids that have no white cell."""
        if len(puzzles):
            has_white = np.logical_or.reduceat(pairs[:, 0] == WHITE, np.cumsum(rows * cols) - rows * cols)
            for puzzle, offset in zip(puzzles[~has_white], offsets[~has_white], strict=True):
                self.refuse(puzzle, no_white(offset))
            self.add(puzzles, rows, cols, pairs)

    def refuse_unclued(self, cells: pd.DataFrame, offsets: Offsets) -> bool:
        """Reject the grids in which no run has a clue, as they are nearly always misread. True if there are any."""
        good = np.flatnonzero(self.rows)
        white, down, across = (cells[name].to_numpy() for name in ("white", "down", "across"))
        bounds = np.append(0, np.cumsum((self.rows * self.cols)[good]))
        # The left column is black, so an across clue at the end of a row never faces the next row's first cell.
        has_across = np.logical_or.reduceat(np.append((across[:-1] > 0) & white[1:], False), bounds[:-1])
        count = len(self.faults)
        for i in np.flatnonzero(~has_across).tolist():
            puzzle, grid = good[i], slice(bounds[i], bounds[i + 1])
            if not down[grid][: -self.cols[puzzle]][white[grid][self.cols[puzzle] :]].any():
                message = f"expected a clue that faces a run of white cells, found none. {FORMATS_ADVICE}"
                self.refuse(puzzle, Fault(offsets[puzzle], "no_clue", message))
        return len(self.faults) > count

    def cells(self, batch: Batch) -> pd.DataFrame:
        """The table `cells` of the puzzles that have no fault."""
        self.rows[list(self.faults)] = 0
        sizes = self.rows * self.cols
        pairs = self.pairs[0] if len(self.pairs) == 1 else np.concatenate([np.empty((0, 2), np.int16), *self.pairs])
        names = "r", "c", *Cell._fields
        columns = {name: np.empty(sizes.sum(), np.bool_ if name == "white" else np.int32) for name in names}
        _tabulate(pairs.reshape(-1), self.places, self.rows, self.cols, *columns.values())
        white, digit, down, across = (columns[name] for name in Cell._fields)
        clear_filled(white, digit, down, across, sizes[sizes > 0], self.cols[sizes > 0])
        # Repeat codes of pandas' own integer type, so that it need not convert them.
        codes = batch.ids(np.arange(len(batch))).codes.repeat(sizes)
        return pd.DataFrame({"puzzle": batch.ids(codes), **columns}, copy=False)

    def fields(self) -> list[pa.Table]:
        return [pa.table(list(map(list, zip(*self.metadata, strict=True))), schema=FIELDS)] if self.metadata else []


@kernel
def _tabulate(
    halves: Pairs,
    places: Offsets,
    rows: Offsets,
    cols: Offsets,
    r: NDArray[np.int32],
    c: NDArray[np.int32],
    white: NDArray[np.bool_],
    digit: NDArray[np.int32],
    down: NDArray[np.int32],
    across: NDArray[np.int32],
) -> None:
    first = 0
    for puzzle in range(len(places)):
        for cell in range(rows[puzzle] * cols[puzzle]):
            out, at = uintp(first + cell), 2 * (places[puzzle] + cell)
            left, right = halves[uintp(at)], halves[uintp(at + 1)]
            is_white = left == WHITE
            white[out], digit[out] = is_white, right if is_white else 0
            down[out], across[out] = 0 if is_white else left, 0 if is_white else right
        for row in range(rows[puzzle]):
            for col in range(cols[puzzle]):
                r[uintp(first + col)], c[uintp(first + col)] = row, col
            first += cols[puzzle]
