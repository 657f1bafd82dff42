"""The levels of deductions, climbed until one solves the grid.

A level's deductions reach the same end in any order, so the level does not depend on how they are queued.
"""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving.fitting import fit_exactly
from pipeline.kakuro.solving.propagation import (
    EASY,
    HARD,
    MEDIUM,
    NO_LIMIT,
    enqueue,
    enqueue_both,
    is_open,
    propagate,
    undo,
)
from pipeline.kakuro.solving.regions import region_sums
from pipeline.kakuro.solving.workspace import Work

FEWEST_TO_FIT = 3
"""With fewer open cells, `propagate` fits a run exactly."""


@helper
def deduce(work: Work, highest: int) -> bool:
    """Deduce all that the levels up to `highest` can from a loaded grid. False means a contradiction.

    Afterwards `work.open_cells` lists the open cells, and `work.level` is the level that left none, or else the next.
    """
    _begin(work)
    level = as_int(EASY)
    while level <= min(highest, HARD):
        for i in range(work.run_count if level == MEDIUM else 0):
            run = work.runs[uintp(i)]
            enqueue(work, run, work.unfitted[uintp(run)] > 1)
        if not (_settle_hard(work) if level == HARD else propagate(work, level, as_int(NO_LIMIT))):
            return False
        if not _list_open(work):
            break
        level += 1
    work.level = level
    return True


@helper
def _begin(work: Work) -> None:
    """Queue the runs of the placed cells: the others have nothing to add on the easy level."""
    undo(work, work.trail_size)
    work.open_count, work.imbalance = work.white_count, 0
    placed = 0
    for i in range(work.white_count):
        cell = work.open_cells[uintp(i)] = work.visited[uintp(placed)] = work.whites[uintp(i)]
        placed += not is_open(work.candidates[uintp(cell)])
    for i in range(placed):
        enqueue_both(work, work.visited[uintp(i)], placed > 0)
    for i in range(work.run_count):
        run = uintp(work.runs[uintp(i)])
        work.unfitted[run] = work.length[run]


@helper
def _list_open(work: Work) -> int:
    count = 0
    for i in range(work.open_count):
        cell = work.open_cells[uintp(count)] = work.open_cells[uintp(i)]
        count += is_open(work.candidates[uintp(cell)])
    work.open_count = count
    return count


@helper
def _settle_hard(work: Work) -> bool:
    """Fit runs exactly and sum regions, following up each result with the cheaper deductions."""
    while True:
        known = work.trail_size
        for i in range(work.run_count):
            run = as_int(work.runs[uintp(i)])
            if work.unfitted[uintp(run)] >= FEWEST_TO_FIT:
                fit_exactly(work, run)
                work.unfitted[uintp(run)] = 0
                if work.queue_head != work.queue_tail and not propagate(work, as_int(MEDIUM), as_int(NO_LIMIT)):
                    return False
        if work.trail_size == known:
            if _list_open(work) and not (region_sums(work) and propagate(work, as_int(MEDIUM), as_int(NO_LIMIT))):
                return False
            if work.trail_size == known:
                return True
