"""Finding runs, their cells and connected regions in the table `cells`, which must be in reading order."""

import numpy as np
import pandas as pd
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, kernel
from pipeline.compiled.records import Int32s
from pipeline.kakuro.formats.grid import MAX_SIDE
from pipeline.kakuro.grids import Grids, grids_of
from pipeline.kakuro.schemas import DIRECTIONS

DIRECTION = pd.CategoricalDtype(list(DIRECTIONS))


def find_runs(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, length, clue) for each run, at the black cell before it."""
    rows, down, length, clue = list_runs(grids_of(cells))
    columns = {name: cells[name].array.take(rows) for name in ("puzzle", "r", "c")}
    direction = pd.Categorical.from_codes(down, dtype=DIRECTION, validate=False)
    return pd.DataFrame({**columns, "direction": direction, "length": length, "clue": clue}, copy=False)


def find_members(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, run_r, run_c) for each white cell, first with its run across and then down."""
    grids = grids_of(cells)
    r, c, run_r, run_c = np.empty((4, 2 * np.count_nonzero(grids.white) + 2), np.int32)
    ends = np.zeros(len(grids.starts), np.int64)
    _list_members(grids, np.zeros(MAX_SIDE, np.int32), ends, r, c, run_r, run_c)
    puzzle, count = cells["puzzle"].array.take(grids.starts[:-1]).repeat(np.diff(ends)), ends[-1]
    direction = pd.Categorical.from_codes(np.tile(np.arange(2, dtype=np.int8), count // 2), dtype=DIRECTION)
    columns = {"r": r[:count], "c": c[:count], "direction": direction, "run_r": run_r[:count], "run_c": run_c[:count]}
    return pd.DataFrame({"puzzle": puzzle, **columns}, copy=False)


def surroundings(cells: pd.DataFrame) -> pd.DataFrame:
    """Four flags for each cell: `white_right`, `white_below`, `white_opposite` (after a half turn) and `cut_off`.

    `cut_off` marks the first cell of each connected region of white cells, except for the largest region.
    """
    right, below, opposite, cut_off = np.zeros((4, len(cells)), bool)
    most = MAX_SIDE * (MAX_SIDE + 1) + 1
    _survey(grids_of(cells), np.empty(most, np.int8), np.empty(most, np.int32), right, below, opposite, cut_off)
    columns = {"white_right": right, "white_below": below, "white_opposite": opposite, "cut_off": cut_off}
    return pd.DataFrame(columns, copy=False)


def list_runs(grids: Grids) -> tuple[NDArray[np.int64], NDArray[np.int8], Int32s, Int32s]:
    """Four arrays with the runs in reading order: the black cell before each, 1 if it goes down, length and clue."""
    most = len(grids.white) + 1
    cells, downs, (lengths, clues) = np.empty(most, np.int64), np.empty(most, np.int8), np.empty((2, most), np.int32)
    first = _list_runs(grids, np.zeros(MAX_SIDE, np.int64), cells, downs, lengths, clues)
    return cells[first:], downs[first:], lengths[first:], clues[first:]


@kernel
def _list_runs(
    grids: Grids,
    below: NDArray[np.int64],
    cells: NDArray[np.int64],
    downs: NDArray[np.int8],
    lengths: Int32s,
    clues: Int32s,
) -> int:
    """Walk the cells backwards and count white ones up to each black one. Return the first index that is filled."""
    right, last = 0, len(cells) - 1
    for index in range(len(grids.cols) - 1, -1, -1):
        start, cols = grids.starts[index], grids.cols[index]
        for row_start in range(grids.starts[index + 1] - cols, start - 1, -cols):
            for c in range(cols - 1, -1, -1):
                at = uintp(row_start + c)
                white, under, out = as_int(grids.white[at]), below[uintp(c)], uintp(last)
                cells[out], downs[out], lengths[out], clues[out] = at, 1, under, grids.down[at]
                last -= as_int(under > 0) & ~white
                out = uintp(last)
                cells[out], downs[out], lengths[out], clues[out] = at, 0, right, grids.across[at]
                last -= as_int(right > 0) & ~white
                right, below[uintp(c)] = (right + 1) * white, (under + 1) * white
    return last + 1


@kernel
def _list_members(
    grids: Grids, black_rs: Int32s, ends: NDArray[np.int64], rs: Int32s, cs: Int32s, run_rs: Int32s, run_cs: Int32s
) -> None:
    count = black_c = 0
    for index in range(len(grids.cols)):
        start, cols = grids.starts[index], grids.cols[index]
        for r in range((grids.starts[index + 1] - start) // cols):
            for c in range(cols):
                white = grids.white[uintp(start + r * cols + c)]
                above = black_rs[uintp(c)]
                black_r = black_rs[uintp(c)] = above if white else r
                black_c = black_c if white else c
                across, down = uintp(count), uintp(count + 1)
                rs[across], cs[across], run_rs[across], run_cs[across] = r, c, r, black_c
                rs[down], cs[down], run_rs[down], run_cs[down] = r, c, black_r, c
                count += 2 * as_int(white)
        ends[index + 1] = count


@kernel
def _survey(
    grids: Grids,
    unvisited: NDArray[np.int8],
    queue: NDArray[np.int32],
    right: NDArray[np.bool_],
    below: NDArray[np.bool_],
    opposite: NDArray[np.bool_],
    cut_off: NDArray[np.bool_],
) -> None:
    """Fill in the flags of `surroundings`. Regions are found by breadth-first search."""
    for index in range(len(grids.cols)):
        start, cols = grids.starts[index], grids.cols[index]
        size, left = grids.starts[index + 1] - start, 0
        for cell in range(size):
            unvisited[uintp(cell)] = grids.white[uintp(start + cell)]
            left += as_int(grids.white[uintp(start + cell)])
        for cell in range(size, size + cols + 1):
            unvisited[uintp(cell)] = 0
        for cell in range(size):
            at = uintp(start + cell)
            right[at], below[at] = unvisited[uintp(cell + 1)], unvisited[uintp(cell + cols)]
            opposite[at] = unvisited[uintp(size + cols - cell)]

        first = largest = largest_first = 0
        while left:
            while not unvisited[first]:
                first += 1
            unvisited[first], queue[0] = 0, first
            done, count = 0, 1
            while done < count:
                cell = queue[uintp(done)]
                done += 1
                for neighbour in (cell + 1, cell + cols, cell - 1, cell - cols):
                    queue[uintp(count)] = neighbour
                    count += as_int(unvisited[uintp(neighbour)])
                    unvisited[uintp(neighbour)] = 0
            left -= count
            cut_off[start + first] = True
            if count > largest:
                largest, largest_first = count, first
        cut_off[start + largest_first] = False
