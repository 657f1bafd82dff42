"""The levels of deductions, and the rating that follows from them.

Each level is applied until it rules out nothing more. That result does not depend on the order of the runs, so neither
does a puzzle's level.
"""

import math

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving.fitting import fit_exactly
from pipeline.kakuro.solving.masks import COUNT
from pipeline.kakuro.solving.propagation import EASY, EXPERT, HARD, MEDIUM, NO_LIMIT, enqueue, propagate, undo
from pipeline.kakuro.solving.regions import region_sums
from pipeline.kakuro.solving.workspace import Work

FEWEST_TO_FIT = 3
"""With fewer open cells, `propagate` fits a run exactly."""
HALF_EFFORT = 60
"""The effort that puts an easy puzzle halfway through its level."""
LEVEL_FACTOR = 2
"""Each level weighs this many times as much as the one below."""


@helper
def deduce(work: Work, highest: int) -> bool:
    """Apply the levels up to `highest` to a loaded grid. Returns False at a contradiction.

    Afterwards `work.open_cells` lists the open cells. `work.level` is the level that solved the grid, or `highest` + 1.
    """
    _begin(work)
    level = as_int(EASY)
    while level <= highest and level <= HARD:
        work.sweeps = 0
        for side in range(2 if level == MEDIUM else 0):
            for i in range(work.run_count):
                run = as_int(work.runs[uintp(i)])
                enqueue(work, run, (run & 1 == side) & (work.unfitted[uintp(run)] > 1))
        if not (_deduce_hard(work) if level == HARD else propagate(work, level, as_int(NO_LIMIT))):
            return False
        work.sweeps_at[level], work.wrong_before[level + 1] = work.sweeps, list_open(work)
        if not work.open_count:
            break
        level += 1
    work.level = level
    return True


@helper
def _begin(work: Work) -> None:
    """Queue the runs that have a placed cell. On the easy level, nothing follows from the other runs yet."""
    undo(work, work.trail_size)
    placed = count = wrong = 0
    for i in range(work.white_count):
        cell = work.open_cells[uintp(count)] = work.visited[uintp(placed)] = work.whites[uintp(i)]
        others = COUNT[uintp(work.candidates[uintp(cell)])] - 1
        placed, count, wrong = placed + (others <= 0), count + (others > 0), wrong + others
    work.open_count, work.wrong_before[EASY], work.imbalance = count, wrong, 0
    for side in range(2):
        for i in range(placed):
            enqueue(work, as_int(work.run_of[uintp(2 * work.visited[uintp(i)] + side)]), placed > 0)
    for i in range(work.run_count):
        run = uintp(work.runs[uintp(i)])
        work.unfitted[run] = work.length[run]


@helper
def list_open(work: Work) -> int:
    """Drop the placed cells from `work.open_cells`. Returns the number of candidates that must still be ruled out."""
    count = wrong = 0
    for i in range(work.open_count):
        cell = work.open_cells[uintp(count)] = work.open_cells[uintp(i)]
        others = COUNT[uintp(work.candidates[uintp(cell)])] - 1
        count, wrong = count + (others > 0), wrong + others
    work.open_count = count
    return wrong


@helper
def _deduce_hard(work: Work) -> bool:
    """Fit the runs across exactly, then those down. If neither helps, sum the regions. Propagate after each."""
    while True:
        known = work.trail_size
        for side in range(2):
            for i in range(work.run_count):
                run = as_int(work.runs[uintp(i)])
                if run & 1 == side and work.unfitted[uintp(run)] >= FEWEST_TO_FIT:
                    fit_exactly(work, run)
                    work.unfitted[uintp(run)] = 0
            if not propagate(work, as_int(MEDIUM), as_int(NO_LIMIT)):
                return False
        if work.trail_size == known:
            if list_open(work) and not (region_sums(work) and propagate(work, as_int(MEDIUM), as_int(NO_LIMIT))):
                return False
            if work.trail_size == known:
                return True


@helper
def rating_of(work: Work) -> float:
    """The unrounded rating (see docs/kakuro.md) of a puzzle with one solution, straight after `deduce`."""
    effort, weight = 0.0, 1
    for level in range(work.level + 1):
        steps = work.wrong_before[level] - (work.wrong_before[level + 1] if level < EXPERT else 0)
        sweeps = work.sweeps_at[level] if level < EXPERT else steps
        effort += weight * math.sqrt(steps * sweeps)
        weight *= LEVEL_FACTOR
    half = HALF_EFFORT * weight / LEVEL_FACTOR
    return work.level + 1 + effort / (effort + half)
