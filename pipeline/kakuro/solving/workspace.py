"""The record that holds the solver's state for one grid, and loading a grid into it.

Cells are numbered in reading order. A run's number is twice that of the black cell before it, plus 1 if it goes down.
"""

import mmap
import threading
from typing import Annotated, Protocol

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.records import Int8s, Int16s, Int32s, Int64s, record_dtype
from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.formats.grid import MAX_SIDE
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving.masks import ALL, ANY_SUM, FITS, IMPOSSIBLE, MASKS, PER_SUM

CELLS = MAX_SIDE * (MAX_SIDE + 1) + 2
RUNS = 2 * CELLS
QUEUE_SIZE = 1 << RUNS.bit_length()
NONE = -1


class Work(Protocol):
    """Helpers receive the record as one pointer. Passing its arrays separately would be slow to compile."""

    # The grid
    cols: int
    cell_count: int
    run_count: int
    white_count: int
    runs: Annotated[Int32s, RUNS]
    whites: Annotated[Int32s, CELLS]
    length: Annotated[Int16s, RUNS]
    target: Annotated[Int16s, RUNS]  # see `masks`
    run_of: Annotated[Int32s, RUNS]  # [2 * cell] is its run across, and [2 * cell + 1] its run down
    candidates: Annotated[Int16s, CELLS]
    fits: Annotated[Int16s, FITS.shape]

    # Propagation
    queue: Annotated[Int32s, QUEUE_SIZE]  # a ring buffer of runs
    queue_head: int
    queue_tail: int
    queued: Annotated[Int8s, RUNS]
    trail: Annotated[Int32s, CELLS * (LONGEST_RUN + 1)]  # for each change, cell * MASKS + its earlier candidates
    trail_size: int
    run_cells: Annotated[Int32s, MAX_SIDE]  # the open cells of the current run
    steps: int
    sweeps: int  # how often propagation has turned from runs of one direction to the other
    conflict: int  # the run at which the last contradiction showed

    # Deduction
    level: int
    open_cells: Annotated[Int32s, CELLS]
    open_count: int
    wrong_before: Annotated[Int64s, len(LEVELS)]  # by level, the candidates left to rule out at its start
    sweeps_at: Annotated[Int64s, len(LEVELS)]
    unfitted: Annotated[Int16s, RUNS]  # its open cells, or 0 if nothing has changed since it was fitted exactly

    # The exact fit of one run
    offered_later: Annotated[Int16s, LONGEST_RUN + 1]  # by open cell, the candidates of those after it
    supported: Annotated[Int16s, LONGEST_RUN + 1]  # by open cell, the digits that some filling puts there
    states: Annotated[Int16s, MASKS + 1]
    state_digits: Annotated[Int16s, MASKS]  # the digits that lead on from each of `states`
    state_marks: Annotated[Int8s, MASKS]

    # Graph traversals, with runs as nodes and cells as edges
    stamp: int  # rises with each traversal, so that the marks need no clearing
    run_stamp: Annotated[Int64s, RUNS]
    cell_stamp: Annotated[Int64s, CELLS]
    visited: Annotated[Int32s, RUNS]  # the nodes in the order of their visits
    stack: Annotated[Int32s, 2 * RUNS]
    parent_cell: Annotated[Int32s, RUNS]  # the edge by which a run was reached
    low_link: Annotated[Int64s, RUNS]

    # Region sums and flows
    imbalance: int  # by how much the sums of a region were found to differ
    excess: Annotated[Int32s, RUNS]
    flow: Annotated[Int8s, CELLS]
    flow_total: Annotated[Int32s, RUNS]
    unbalanced: Annotated[Int32s, RUNS]  # the runs whose flows may miss their clues
    unbalanced_count: int
    is_unbalanced: Annotated[Int8s, RUNS]

    # Search
    deduced: Annotated[Int16s, CELLS]  # the candidates before any guess
    solution: Annotated[Int16s, CELLS]  # the first one found, as masks
    weight: Annotated[Int32s, RUNS]  # rises with each conflict at the run
    window: Annotated[Int32s, CELLS]
    window_size: int
    checked_round: Annotated[Int32s, CELLS]  # the last round that sought a second solution around the cell
    guesses: Annotated[Int32s, (CELLS, 2)]  # by depth, the size of the trail and the digit tried


WORKSPACE = record_dtype(Work)

_threads = threading.local()


def workspace() -> NDArray[np.void]:
    """This thread's workspace, as an array of one record. Only the pages that a grid touches take memory."""
    if not hasattr(_threads, "space"):
        _threads.space = np.frombuffer(mmap.mmap(-1, WORKSPACE.itemsize, access=mmap.ACCESS_COPY), WORKSPACE)
        _threads.space["fits"] = FITS
    return _threads.space


@helper
def cell_range(work: Work, run: int) -> tuple[int, int, int]:
    """The arguments of the `range` of a run's cells."""
    stride = work.cols if run & 1 else 1
    first = (run >> 1) + stride
    return first, first + stride * work.length[uintp(run)], stride


@helper
def crossing(work: Work, cell: int, run: int) -> int:
    """The other run of a cell."""
    return as_int(work.run_of[uintp(2 * cell + 1 - (run & 1))])


@helper
def _find_runs(work: Work, grids: Grids, index: int) -> None:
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
    work.cols, work.cell_count, work.run_count = cols, size, count


@helper
def load(work: Work, grids: Grids, index: int) -> None:
    """Load a grid. Each white cell starts with the digits that both of its clues and its given digit allow."""
    _find_runs(work, grids, index)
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
    for cell in range(cols, work.cell_count):
        work.whites[uintp(count)] = cell
        count += grids.white[uintp(start + cell)]
    for i in range(count):
        cell = work.whites[uintp(i)]
        at = uintp(start + cell)
        left, above = run_of[uintp(2 * cell - 2)], run_of[uintp(2 * (cell - cols) + 1)]
        across = left if grids.white[at - uintp(1)] else 2 * cell - 2
        down = above if grids.white[at - uintp(cols)] else 2 * (cell - cols) + 1
        run_of[uintp(2 * cell)], run_of[uintp(2 * cell + 1)] = across, down
        digit = as_int(grids.digit[at])
        given = 1 << digit >> 1 if digit else ALL
        allowed = work.fits[uintp(target[uintp(across)]), ALL] & work.fits[uintp(target[uintp(down)]), ALL]
        work.candidates[uintp(cell)] = allowed & given
    work.white_count, work.trail_size, work.steps = count, 0, 0
