"""The one record in which kernels work on a grid, and how a grid gets into it.

A cell is its place in reading order. A run is twice the black cell before it, plus 1 if it goes down.
"""

import mmap
import threading
from typing import Any, TypeAlias

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import helper
from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.formats.grid import MAX_SIDE
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.masks import ALL, ANY_SUM, FITS, IMPOSSIBLE, MASKS, PER_SUM

Work: TypeAlias = Any
"""A record of `WORKSPACE`. It passes between kernels as one pointer, where as many arrays would be slow to compile."""

CELLS = MAX_SIDE * (MAX_SIDE + 1) + 2
RUNS = 2 * CELLS
RING = 1 << RUNS.bit_length()
NONE = -1

WORKSPACE = np.dtype(
    [
        # The grid
        ("cols", "i8"),
        ("size", "i8"),
        ("run_count", "i8"),
        ("white_count", "i8"),
        # Deductions
        ("open_count", "i8"),
        ("head", "i8"),
        ("tail", "i8"),
        ("top", "i8"),
        ("steps", "i8"),
        ("fault", "i8"),  # the run at which the last contradiction showed
        ("level", "i8"),
        # Region sums and search
        ("stamp", "i8"),  # marks the cells or runs that one walk has seen, so that nothing needs clearing
        ("imbalance", "i8"),  # by how much the sums of a region were found to differ
        ("window_size", "i8"),
        ("uneven_count", "i8"),
        ("fits", "i2", FITS.shape),
        # By run
        ("length", "i2", RUNS),
        ("target", "i2", RUNS),
        ("queued", "i1", RUNS),
        ("unfitted", "i1", RUNS),  # its open cells, or 0 if nothing has changed since it was fitted exactly
        ("seen", "i8", RUNS),
        ("via", "i4", RUNS),  # the cell through which a walk came to it
        ("reach", "i8", RUNS),
        ("excess", "i4", RUNS),
        ("listed", "i1", RUNS),
        ("blame", "i4", RUNS),
        # By cell
        ("run_of", "i4", RUNS),  # at twice the cell its run across, and next to that its run down
        ("candidates", "i2", CELLS),
        ("deduced", "i2", CELLS),  # its candidates before any guess
        ("first", "i2", CELLS),  # its digit in the first solution, as a mask
        ("unvisited", "i1", CELLS),
        ("flow", "i1", CELLS),
        ("gathered", "i8", CELLS),
        ("examined", "i4", CELLS),
        # Lists
        ("runs", "i4", RUNS),
        ("whites", "i4", CELLS),
        ("open", "i4", CELLS),
        ("queue", "i4", RING),
        ("trail", "i4", CELLS * (LONGEST_RUN + 1)),  # cell * MASKS + the candidates that it had
        ("walk", "i4", RUNS),
        ("stack", "i4", 2 * RUNS),
        ("uneven", "i4", RUNS),
        ("window", "i4", CELLS),
        ("guesses", "i4", (CELLS, 2)),
        ("members", "i4", MAX_SIDE),  # the open cells of the run in hand
        # The exact fit of one run
        ("offered", "i2", LONGEST_RUN + 1),
        ("supported", "i2", LONGEST_RUN + 1),
        ("states", "i2", MASKS + 1),
        ("moves", "i2", MASKS),
        ("reached", "i1", MASKS),
    ],
    align=True,
)

_threads = threading.local()


def workspace() -> NDArray[np.void]:
    """This thread's workspace, as an array of one record. Only the pages that a grid touches take memory."""
    if not hasattr(_threads, "space"):
        _threads.space = np.frombuffer(mmap.mmap(-1, WORKSPACE.itemsize, access=mmap.ACCESS_COPY), WORKSPACE)
        _threads.space["fits"] = FITS
    return _threads.space


@helper
def span(work: Work, run: int) -> tuple[int, int, int]:
    """The arguments of the `range` of a run's cells."""
    stride = work.cols if run & 1 else 1
    first = (run >> 1) + stride
    return first, first + stride * work.length[uintp(run)], stride


@helper
def crossing(work: Work, cell: int, run: int) -> int:
    """The other run of a cell."""
    return work.run_of[uintp(2 * cell + 1 - (run & 1))]


@helper
def find_runs(work: Work, grids: Grids, index: int) -> None:
    """Fill in the size of a grid, its runs in reading order, and their lengths."""
    start, cols = grids.starts[index], grids.cols[index]
    size = grids.starts[index + 1] - start
    white, length, runs = grids.white, work.length, work.runs
    for cell in range(size - cols, size):
        length[uintp(2 * cell + 1)] = 0
    across = 0
    for cell in range(size - 1, cols - 1, -1):
        is_white = white[uintp(start + cell)]
        length[uintp(2 * cell)] = across
        across = (across + 1) * is_white
        length[uintp(2 * (cell - cols) + 1)] = (length[uintp(2 * cell + 1)] + 1) * is_white
    count = 0
    for cell in range(size):
        is_black = not white[uintp(start + cell)]
        runs[uintp(count)] = 2 * cell
        count += is_black & (length[uintp(2 * cell)] > 0) & (cell >= cols)
        runs[uintp(count)] = 2 * cell + 1
        count += is_black & (length[uintp(2 * cell + 1)] > 0)
    work.cols, work.size, work.run_count = cols, size, count


@helper
def load(work: Work, grids: Grids, index: int) -> None:
    """Take in a grid. Each white cell starts with the digits that both of its clues and its given digit allow."""
    find_runs(work, grids, index)
    start, cols = grids.starts[index], work.cols
    target, run_of = work.target, work.run_of
    for i in range(work.run_count):
        run = work.runs[uintp(i)]
        at, length = uintp(start + (run >> 1)), work.length[uintp(run)]
        down, across = grids.down[at], grids.across[at]
        clue = down if run & 1 else across
        possible = (length <= LONGEST_RUN) & (clue >= 0) & (clue <= LARGEST_SUM)
        target[uintp(run)] = (clue if clue else ANY_SUM) * PER_SUM + length if possible else IMPOSSIBLE
    count = 0
    for cell in range(cols, work.size):
        work.whites[uintp(count)] = cell
        count += grids.white[uintp(start + cell)]
    for i in range(count):
        cell = work.whites[uintp(i)]
        at = uintp(start + cell)
        left, above = run_of[uintp(2 * cell - 2)], run_of[uintp(2 * (cell - cols) + 1)]
        across = left if grids.white[at - uintp(1)] else 2 * cell - 2
        down = above if grids.white[at - uintp(cols)] else 2 * (cell - cols) + 1
        run_of[uintp(2 * cell)], run_of[uintp(2 * cell + 1)] = across, down
        digit = grids.digit[at]
        given = 1 << ((digit - 1) & 15) if digit else ALL
        allowed = work.fits[uintp(target[uintp(across)]), ALL] & work.fits[uintp(target[uintp(down)]), ALL]
        work.candidates[uintp(cell)] = allowed & given
    work.white_count, work.top, work.steps = count, 0, 0
