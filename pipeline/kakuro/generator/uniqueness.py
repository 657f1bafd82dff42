"""Making a filling's solution unique, by simulated annealing of the digits in the areas where deductions stall."""

import numpy as np
from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.rng import RandomState, below, tolerance
from pipeline.kakuro.generator.fillings import Filling, choose_swap, deduce_nearby, reload, start_filling, swap
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.deduction import deduce
from pipeline.kakuro.solving.masks import ALL, COUNT, MASKS
from pipeline.kakuro.solving.propagation import is_open, undo
from pipeline.kakuro.solving.workspace import Work, cell_range

CELL_ENTROPY = np.log2(np.maximum(COUNT, 1), dtype=float)
"""Candidates -> the bits of choice among them."""

SHUFFLES_PER_CELL = 10
ROUNDS = 100
SWAPS_PER_OPEN_CELL, CELLS_PER_EXTRA_SWAP = 3, 5
# How readily a swap is kept that adds entropy to the clues or the cells. Colder is faster, but runs with a single
# combination then come more often than in published puzzles.
SHUFFLE_TEMPERATURE, CLUE_TEMPERATURE, CELL_TEMPERATURE = 1.0, 1.7, 1.0


@helper
def fill_uniquely(work: Work, filling: Filling, rng: RandomState, grids: Grids, level: int) -> bool:
    """Give a layout clues that the deductions up to `level` solve, which proves them unique. False if it gives up."""
    start_filling(work, filling, grids)
    for _ in range(SHUFFLES_PER_CELL * work.white_count):
        cell = as_int(work.whites[uintp(below(rng, work.white_count))])
        if choose_swap(work, filling, rng, cell) and swap(work, filling) > tolerance(rng, SHUFFLE_TEMPERATURE):
            swap(work, filling)
    for _ in range(ROUNDS):
        # Only this test of the whole grid is a proof. The swaps in between are judged by the nearby runs alone.
        reload(work, filling, grids)
        deduce(work, level)
        if not work.open_count:
            return True
        for _ in range(SWAPS_PER_OPEN_CELL * work.open_count + work.white_count // CELLS_PER_EXTRA_SWAP):
            cell = _stalled_cell(work, rng)
            if not cell:
                break
            if choose_swap(work, filling, rng, cell):
                _try_swap(work, filling, rng, level)
    return False


@helper
def _stalled_cell(work: Work, rng: RandomState) -> int:
    """A random open cell or, one time in three, any cell in a run with it. 0 once the listed cells are all placed."""
    while work.open_count:
        i = below(rng, work.open_count)
        cell = work.open_cells[i]
        if is_open(work.candidates[cell]):
            if below(rng, as_int(3)):
                return cell
            run = work.run_of[2 * cell + below(rng, as_int(2))]
            first, _, stride = cell_range(work, run)
            return first + stride * below(rng, as_int(work.length[run]))
        work.open_count -= 1
        work.open_cells[i] = work.open_cells[work.open_count]
    return 0


@helper
def _try_swap(work: Work, filling: Filling, rng: RandomState, level: int) -> None:
    if swap(work, filling) <= tolerance(rng, CLUE_TEMPERATURE):
        deduce_nearby(work, filling, level)
        if _added_entropy(work) <= tolerance(rng, CELL_TEMPERATURE):
            return
        undo(work, as_int(0))
    swap(work, filling)


@helper
def _added_entropy(work: Work) -> float:
    """The entropy that the changes on the trail added. A cell's first entry holds its original candidates."""
    work.stamp += 1
    added = 0.0
    for i in range(work.trail_size):
        entry = work.trail[uintp(i)]
        cell = uintp(entry // MASKS)
        change = CELL_ENTROPY[uintp(work.candidates[cell])] - CELL_ENTROPY[uintp(entry & ALL)]
        added += change * (work.cell_stamp[cell] != work.stamp)
        work.cell_stamp[cell] = work.stamp
    return added
