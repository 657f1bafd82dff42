"""Sorting the table `cells` into the order that kernels need, and checking that it holds whole grids."""

from typing import Any

import numpy as np
import pandas as pd
from numpy import int32, uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel, read_only
from pipeline.core.errors import UsageError
from pipeline.core.validation import require
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.formats.grid import MAX_CLUE, MAX_SIDE
from pipeline.kakuro.schemas import CELLS

PLACE = ["puzzle", "r", "c"]
SIDE, CLUE = (0, MAX_SIDE - 1), (0, MAX_CLUE)
CELL_TYPES = {column.name: np.dtype(column.type) for column in CELLS.columns[1:]}
OUT_OF_PLACE, OUT_OF_RANGE, WHITE_BORDER, CLUE_IN_WHITE, DIGIT_IN_BLACK = (1 << bit for bit in range(5))
FAULTS = {
    WHITE_BORDER: "a black top row and left column, found a white cell",
    CLUE_IN_WHITE: "clues in black cells, found one in the white cell",
    DIGIT_IN_BLACK: "digits in white cells, found one in the black cell",
}


def sort_by_puzzle(table: pd.DataFrame, *then: str) -> pd.DataFrame:
    """A stable sort by `puzzle` and then by columns of small whole numbers.

    Ids are in the order of their categories, or else by source and position: a#2 comes before a#10.
    """
    ids = table["puzzle"]
    if not isinstance(ids.dtype, pd.CategoricalDtype):
        order = sorted(ids.unique(), key=lambda id_: (str(id_).rpartition("#")[0], len(str(id_)), str(id_)))
        ids = ids.astype(pd.CategoricalDtype(order))
    # One combined key sorts several times faster than `sort_values` with several columns.
    key = ids.cat.codes.to_numpy(np.int64)
    for name in then:
        values = table[name].to_numpy(np.int64)
        key = key * (values.max(initial=0) + 1) + values
    return table.take(key.argsort(kind="stable")).reset_index(drop=True)


def in_reading_order(cells: pd.DataFrame) -> pd.DataFrame:
    """`cells` grid by grid and row by row, in the types of its schema. Incomplete grids raise `UsageError`."""
    if _has_its_types(cells) and not _first_fault(cells)[0]:
        return cells.reset_index(drop=True)
    require(cells, "cells", CELLS.names, r=SIDE, c=SIDE, digit=(0, LONGEST_RUN), down=CLUE, across=CLUE)
    if not cells["white"].isin([True, False]).all():
        raise UsageError("cells: expected True or False in the column white")
    cells = sort_by_puzzle(cells.astype(CELL_TYPES), "r", "c")
    fault, row = _first_fault(cells)
    if fault == OUT_OF_PLACE:
        raise _broken_grid(cells[PLACE])
    if fault:
        raise _error(FAULTS[fault], *cells[PLACE].iloc[row])
    return cells


def _has_its_types(cells: pd.DataFrame) -> bool:
    types = dict(zip(cells.columns, cells.dtypes, strict=True))
    return "puzzle" in types and all(types.get(name) == wanted for name, wanted in CELL_TYPES.items())


def _first_fault(cells: pd.DataFrame) -> tuple[int, int]:
    """The first fault and the number of its row, or (0, 0) if there is none."""
    if cells.empty:
        return 0, 0
    ids = cells["puzzle"].array
    codes = ids.codes if isinstance(ids, pd.Categorical) else ids.factorize()[0]
    starts = np.flatnonzero(np.concatenate([[True], codes[1:] != codes[:-1], [True]]))
    if (puzzles := codes[starts[:-1]]).min() < 0 or np.bincount(puzzles).max() > 1:
        return OUT_OF_PLACE, 0
    faults = np.empty(len(cells), np.int8)
    _find_faults(faults, starts, *(read_only(cells[name].to_numpy(), wanted) for name, wanted in CELL_TYPES.items()))
    if not faults.any():
        return 0, 0
    row = int((faults != 0).argmax())
    return OUT_OF_PLACE if (faults & OUT_OF_PLACE).any() else int(faults[row] & -faults[row]), row


@kernel
def _find_faults(
    faults: NDArray[np.int8],
    starts: NDArray[np.intp],
    r: NDArray[np.int32],
    c: NDArray[np.int32],
    white: NDArray[np.bool_],
    digit: NDArray[np.int32],
    down: NDArray[np.int32],
    across: NDArray[np.int32],
) -> None:
    """Set the fault bits of each cell. No value is used as an index, and no branch stops the loop being vectorised."""
    for index in range(len(starts) - 1):
        start, size = starts[index], starts[index + 1] - starts[index]
        last_c = c[start + size - 1]
        cols = int32(last_c) + 1
        for cell in range(size):
            at = uintp(start + cell)
            row, col, given, clues = r[at], c[at], digit[at], down[at] | across[at]
            faults[at] = (
                OUT_OF_PLACE * ((int32(row * cols + col) != int32(cell)) | (row < 0) | (col < 0) | (col > last_c))
                | OUT_OF_RANGE * ((row >= MAX_SIDE) | (col >= MAX_SIDE) | (given < 0) | (given > LONGEST_RUN))
                | OUT_OF_RANGE * ((clues < 0) | (down[at] > MAX_CLUE) | (across[at] > MAX_CLUE))
                | WHITE_BORDER * (white[at] & ((row == 0) | (col == 0)))
                | CLUE_IN_WHITE * (white[at] & (clues != 0))
                | DIGIT_IN_BLACK * (~white[at] & (given != 0))
            )


def _broken_grid(places: pd.DataFrame) -> UsageError:
    if len(repeated := places[places.duplicated()]):
        return _error("each cell once, found a second row for the cell", *repeated.iloc[0])
    sizes = places.groupby("puzzle").agg(last_r=("r", "max"), last_c=("c", "max"), count=("r", "size"))
    rows, cols = (sizes[last].astype(int) + 1 for last in ("last_r", "last_c"))
    puzzle: Any = (sizes["count"] < rows * cols).idxmax()
    present = set(places.loc[places["puzzle"] == puzzle, ["r", "c"]].itertuples(index=False, name=None))
    missing = next(place for place in np.ndindex(rows[puzzle], cols[puzzle]) if place not in present)
    return _error("every cell of each grid, found no row for the cell", puzzle, *missing)


def _error(words: str, puzzle: object, r: int, c: int) -> UsageError:
    return UsageError(f"cells: expected {words} at ({r}, {c}) of {puzzle}")
