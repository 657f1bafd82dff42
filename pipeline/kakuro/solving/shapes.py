"""Kernels that look at the pattern of a grid: its runs, its symmetry and its regions."""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel
from pipeline.compiled.records import record
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.workspace import Work, find_runs, workspace

UNMATCHED, CUT_OFF, STRAY_ACROSS, STRAY_DOWN = (1 << bit for bit in range(4))


def list_runs(grids: Grids) -> tuple[NDArray[np.int64], NDArray[np.int8], NDArray[np.int16], NDArray[np.int16]]:
    """Each run's black cell (as a row of `cells`), direction, length and clue."""
    most = len(grids.white) + 1
    columns = np.empty(most, np.int64), np.empty(most, np.int8), np.empty(most, np.int16), np.empty(most, np.int16)
    count = _list_runs(workspace(), grids, *columns)
    return columns[0][:count], columns[1][:count], columns[2][:count], columns[3][:count]


@kernel
def _list_runs(
    space: NDArray[np.void],
    grids: Grids,
    cells: NDArray[np.int64],
    directions: NDArray[np.int8],
    lengths: NDArray[np.int16],
    clues: NDArray[np.int16],
) -> int:
    work: Work = record(space)
    count = 0
    for index in range(len(grids.cols)):
        find_runs(work, grids, index)
        for i in range(work.run_count):
            run, row = work.runs[uintp(i)], uintp(count + i)
            cell = cells[row] = uintp(grids.starts[index] + (run >> 1))
            down, across = grids.down[cell], grids.across[cell]
            directions[row], lengths[row], clues[row] = run & 1, work.length[uintp(run)], down if run & 1 else across
        count += work.run_count
    return count


def flaws(grids: Grids) -> NDArray[np.int8]:
    """For each cell, the sum of its flaws.

    UNMATCHED: white, but black after a half turn. CUT_OFF: the first cell of a region other than the largest.
    STRAY_ACROSS and STRAY_DOWN: a clue with no run.
    """
    found = np.zeros(len(grids.white), np.int8)
    _flaws(workspace(), grids, found)
    return found


@kernel
def _flaws(space: NDArray[np.void], grids: Grids, found: NDArray[np.int8]) -> None:
    work: Work = record(space)
    unvisited, walk = work.unvisited, work.visited
    for index in range(len(grids.cols)):
        start, cols = grids.starts[index], grids.cols[index]
        size = grids.starts[index + 1] - start
        left = 0
        for cell in range(size):
            unvisited[uintp(cell)] = grids.white[uintp(start + cell)]
            left += grids.white[uintp(start + cell)]
        for cell in range(size, size + cols + 1):
            unvisited[uintp(cell)] = 0
        for cell in range(size):
            at = uintp(start + cell)
            found[at] = (
                UNMATCHED * (unvisited[uintp(cell)] > unvisited[uintp(size + cols - cell)])
                + STRAY_ACROSS * ((grids.across[at] != 0) > unvisited[uintp(cell + 1)])
                + STRAY_DOWN * ((grids.down[at] != 0) > unvisited[uintp(cell + cols)])
            )

        seed = largest = largest_seed = 0
        while left:
            while not unvisited[seed]:
                seed += 1
            unvisited[seed], walk[0] = 0, seed
            done, count = 0, 1
            while done < count:
                cell = walk[uintp(done)]
                done += 1
                for neighbour in (cell + 1, cell + cols, cell - 1, cell - cols):
                    walk[uintp(count)] = neighbour
                    count += unvisited[uintp(neighbour)]
                    unvisited[uintp(neighbour)] = 0
            left -= count
            found[start + seed] += CUT_OFF
            if count > largest:
                largest, largest_seed = count, seed
        if largest:
            found[start + largest_seed] -= CUT_OFF
