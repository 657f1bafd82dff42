"""What the pattern of black and white says about each cell. `cells` must be in reading order."""

import numpy as np
import pandas as pd
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, kernel
from pipeline.kakuro.formats.grid import MAX_SIDE
from pipeline.kakuro.grids import Grids, grids_of
from pipeline.kakuro.schemas import DIRECTIONS


def run_lengths(cells: pd.DataFrame) -> pd.DataFrame:
    """`across` and `down`: the length of the run that each cell heads, or 0."""
    return pd.DataFrame(dict(zip(DIRECTIONS, lengths_in(grids_of(cells)), strict=True)), cells.index, copy=False)


def layout(cells: pd.DataFrame) -> pd.DataFrame:
    """`opposite_white`: whether a half turn takes the cell to a white one. `region_size`: at the first white cell of
    each connected region the number of its cells, and elsewhere 0."""
    opposite_white, region_size = np.zeros(len(cells), bool), np.zeros(len(cells), np.int32)
    most = MAX_SIDE * (MAX_SIDE + 1) + 1
    _survey(grids_of(cells), np.empty(most, np.int8), np.empty(most, np.int32), opposite_white, region_size)
    return pd.DataFrame({"opposite_white": opposite_white, "region_size": region_size}, cells.index, copy=False)


def lengths_in(grids: Grids) -> NDArray[np.int16]:
    """By direction and cell."""
    lengths = np.zeros((len(DIRECTIONS), len(grids.white)), np.int16)
    _measure_runs(grids, np.zeros(MAX_SIDE, np.int64), *lengths)
    return lengths


@kernel
def _measure_runs(grids: Grids, below: NDArray[np.int64], across: NDArray[np.int16], down: NDArray[np.int16]) -> None:
    """Count backwards. The black top row and left column leave the counts at 0 for the grid and the row before."""
    right = 0
    for index in range(len(grids.cols)):
        start, cols = grids.starts[index], grids.cols[index]
        for row_start in range(grids.starts[index + 1] - cols, start - 1, -cols):
            for c in range(cols - 1, -1, -1):
                at = uintp(row_start + c)
                white = as_int(grids.white[at])
                across[at], down[at] = right * (1 - white), below[uintp(c)] * (1 - white)
                right, below[uintp(c)] = (right + 1) * white, (below[uintp(c)] + 1) * white


@kernel
def _survey(
    grids: Grids,
    unvisited: NDArray[np.int8],
    queue: NDArray[np.int32],
    opposite_white: NDArray[np.bool_],
    region_size: NDArray[np.int32],
) -> None:
    for index in range(len(grids.cols)):
        start, cols = grids.starts[index], grids.cols[index]
        size, left = grids.starts[index + 1] - start, 0
        for cell in range(size):
            unvisited[uintp(cell)] = grids.white[uintp(start + cell)]
            left += as_int(grids.white[uintp(start + cell)])
        for cell in range(size, size + cols + 1):
            unvisited[uintp(cell)] = 0
        for cell in range(size):
            opposite_white[uintp(start + cell)] = unvisited[uintp(size + cols - cell)]

        first = 0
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
            region_size[start + first] = count
