"""The rungs of deductions, climbed until one solves the grid.

A rung's deductions reach the same end in any order, so the level does not depend on how they are queued.
"""

from numpy import uintp

from pipeline.jit import helper
from pipeline.kakuro.deductions import EASY, EXPERT, HARD, MEDIUM, NO_LIMIT, is_open, settle, undo, wake_both
from pipeline.kakuro.fitting import fit
from pipeline.kakuro.regions import region_sums
from pipeline.kakuro.workspace import Work, as_int

FEWEST_TO_FIT = 3
"""With fewer open cells, `settle` fits a run exactly."""


@helper
def climb(work: Work, highest: int) -> bool:
    """Deduce all that the rungs up to `highest` can from a loaded grid. False means a contradiction.

    Afterwards `work.open` lists the open cells, and `work.level` is the rung that left none, or else the next.
    """
    undo(work, work.top)
    work.open_count, work.imbalance = work.white_count, 0
    for i in range(work.white_count):
        cell = work.open[uintp(i)] = work.whites[uintp(i)]
        wake_both(work, cell, not is_open(work.candidates[uintp(cell)]))
    rung, known, next_run = as_int(EASY), -1, work.run_count
    while True:
        if not settle(work, min(rung, MEDIUM), as_int(NO_LIMIT)):
            return False
        # Each exact fit that bears fruit is followed up by the cheaper deductions before the next is tried.
        while next_run < work.run_count and work.head == work.tail:
            run = work.runs[uintp(next_run)]
            next_run += 1
            if work.unfitted[uintp(run)] >= FEWEST_TO_FIT:
                fit(work, as_int(run))
                work.unfitted[uintp(run)] = 0
        if work.head != work.tail:
            continue
        count = 0
        for i in range(work.open_count):
            cell = work.open[uintp(count)] = work.open[uintp(i)]
            still_open = is_open(work.candidates[uintp(cell)])
            count += still_open
            if rung == EASY and highest > EASY:
                wake_both(work, cell, still_open)
        work.open_count = count
        if not count:
            break
        if rung < HARD:
            rung += 1
            if rung > highest:
                break
        elif work.top == known:
            if not region_sums(work):
                return False
            if work.top == known:
                rung = EXPERT
                break
            continue
        if rung == HARD:
            known, next_run = work.top, 0
    work.level = rung
    return True
