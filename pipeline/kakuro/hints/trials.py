"""Kernels that try the solver's deductions one at a time, report what each yields, and take it back."""

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.compiled.records import record
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.fitting import fit_exactly
from pipeline.kakuro.solving.masks import ALL, MASKS
from pipeline.kakuro.solving.propagation import HARD, MEDIUM, enqueue, is_open, propagate, restrict, undo
from pipeline.kakuro.solving.regions import region_sums
from pipeline.kakuro.solving.workspace import NONE, Work, cell_range, load


@kernel
def begin(space: NDArray[np.void], grids: Grids) -> None:
    """Load a grid with nothing deduced: every empty cell is open to all digits."""
    work: Work = record(space)
    load(work, grids, as_int(0))
    undo(work, work.trail_size)
    work.open_count = 0
    for i in range(work.white_count):
        cell = work.open_cells[work.open_count] = work.whites[i]
        work.open_count += not grids.digit[cell]
        work.candidates[cell] = 1 << ((grids.digit[cell] - 1) & 15) & ALL if grids.digit[cell] else ALL


@kernel
def try_runs(space: NDArray[np.void], rung: int, runs: NDArray[np.int32], left: NDArray[np.int16]) -> None:
    """Set left[cell, 0 across or 1 down] to the candidates that each run leaves, taken on its own."""
    work: Work = record(space)
    for each in runs:
        run, sound = as_int(each), True
        if rung == HARD:
            fit_exactly(work, run)
        else:
            enqueue(work, run, sound)
            sound = propagate(work, rung, as_int(1))
        cell, end, stride = cell_range(work, run)
        while cell != end:
            left[cell, run & 1] = work.candidates[cell] * sound
            cell += stride
        undo(work, as_int(0))


@kernel
def try_regions(space: NDArray[np.void], left: NDArray[np.int16]) -> bool:
    """Set left[cell] to what region sums leave of it. False if the sums of a region differ."""
    work: Work = record(space)
    sound = region_sums(work)
    for i in range(work.trail_size):
        left[work.trail[i] // MASKS] = work.candidates[work.trail[i] // MASKS]
    undo(work, as_int(0))
    return sound


@kernel
def try_digits(
    space: NDArray[np.void], cells: NDArray[np.int64], masks: NDArray[np.int16], limit: int, log: NDArray[np.int32]
) -> int:
    """Keep in masks[i] the digits for cells[i] that meet no contradiction within `limit` runs.

    `log` tells of the last digit tried: a row (run, NONE, 0) for each run narrowed, each followed by a row (run,
    cell, candidates) for each cell that changed. The number of rows is returned, or 0 if it met none.
    """
    work: Work = record(space)
    rows = 0
    for i in range(len(cells)):
        untried = masks[i] if is_open(work.candidates[cells[i]]) else 0
        while untried:
            digit = untried & -untried
            untried ^= digit
            restrict(work, cells[i], digit)
            rows = _follow(work, limit, log)
            masks[i] ^= digit if rows else 0
            undo(work, as_int(0))
    return rows


@helper
def _follow(work: Work, limit: int, log: NDArray[np.int32]) -> int:
    rows = 0
    for _ in range(limit):
        if work.queue_head == work.queue_tail:
            break
        top = work.trail_size
        sound = propagate(work, as_int(MEDIUM), as_int(1))
        log[rows, 0], log[rows, 1], log[rows, 2] = work.conflict, NONE, 0
        rows += 1
        if not sound:
            return rows
        for i in range(top, work.trail_size):
            cell = work.trail[i] // MASKS
            log[rows, 0], log[rows, 1], log[rows, 2] = work.conflict, cell, work.candidates[cell]
            rows += 1
    return 0
