"""Constraint propagation: narrowing the candidates in one run, and then in the runs that cross the changed cells."""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving.masks import ALL, MASKS, PER_SUM, SHARE
from pipeline.kakuro.solving.workspace import NONE, QUEUE_SIZE, Work, cell_range, crossing

EASY, MEDIUM, HARD, EXPERT = range(4)
NO_LIMIT = 1 << 62


@helper
def is_open(candidates: int) -> bool:
    return candidates & (candidates - 1) != 0


@helper
def enqueue(work: Work, run: int, wanted: bool) -> None:
    """Queue a run if `wanted`. It has no branch, because the processor would often mispredict one."""
    queued = work.queued[uintp(run)]
    work.queue[work.queue_tail & (QUEUE_SIZE - 1)] = run
    work.queue_tail += wanted & ~queued
    work.queued[uintp(run)] = queued | wanted


@helper
def enqueue_both(work: Work, cell: int, wanted: bool) -> None:
    enqueue(work, as_int(work.run_of[uintp(2 * cell)]), wanted)
    enqueue(work, as_int(work.run_of[uintp(2 * cell + 1)]), wanted)


@helper
def set_candidates(work: Work, cell: int, before: int, after: int) -> bool:
    """Set a cell's candidates so that `undo` can restore them, and tell whether they changed."""
    work.candidates[uintp(cell)] = after
    work.trail[uintp(work.trail_size)] = cell * MASKS + before
    work.trail_size += after != before
    return after != before


@helper
def restrict(work: Work, cell: int, allowed: int) -> None:
    before = as_int(work.candidates[uintp(cell)])
    enqueue_both(work, cell, set_candidates(work, cell, before, before & allowed))


@helper
def undo(work: Work, top: int) -> None:
    """Take back every change since the trail had `top` entries, and empty the queue."""
    for i in range(work.trail_size - 1, top - 1, -1):
        entry = work.trail[uintp(i)]
        work.candidates[uintp(entry // MASKS)] = entry & ALL
    for i in range(work.queue_head, work.queue_tail):
        work.queued[uintp(work.queue[i & (QUEUE_SIZE - 1)])] = 0
    work.trail_size, work.queue_head, work.queue_tail = top, 0, 0


@helper
def propagate(work: Work, level: int, limit: int) -> bool:
    """Narrow queued runs until none is left or `limit` are done. False means a contradiction, at `work.conflict`.

    An open cell keeps a digit if the run's other open cells offer the rest of a combination. On the easy level they
    are taken to offer every digit that is not placed, so that only placed digits count.

    A run stays first in the queue until it yields no more changes, and it queues only runs of the other direction. So
    the work alternates between *sweeps* across and down. Mirroring a grid does not change the result of a sweep.
    """
    candidates, members = work.candidates, work.run_cells
    easy = level == EASY
    assumed = ALL if easy else 0
    head, consistent, looks, sweeps, direction = work.queue_head, True, 0, 0, NONE
    while consistent and head != work.queue_tail and looks != limit:
        run = as_int(work.queue[head & (QUEUE_SIZE - 1)])
        looks += 1
        sweeps += run & 1 != direction
        direction = run & 1
        first, end, stride = cell_range(work, run)

        placed = open_cells = 0
        once = twice = assumed
        cell = first
        while cell != end:
            digits = as_int(candidates[uintp(cell)])
            undecided = digits if is_open(digits) else 0
            members[uintp(open_cells)] = cell
            open_cells += is_open(digits)
            placed |= digits ^ undecided
            twice |= once & undecided
            once |= undecided
            cell += stride
        once, twice = once & ~placed, twice & ~placed
        target = work.target[uintp(run)] - SHARE[uintp(placed)]
        work.conflict = run
        # A repeated digit, or a cell with no candidate, takes too few cells off the target.
        if (
            target < 0
            or as_int(uintp(target) % uintp(PER_SUM)) != open_cells
            or not work.fits[uintp(target), uintp(once)]
        ):
            consistent = False
            break

        again = False
        for i in range(open_cells):
            cell = as_int(members[uintp(i)])
            before = as_int(candidates[uintp(cell)])
            after = before & work.fits[uintp(target), uintp(once & ~before | twice)] & ~placed
            consistent &= after != 0
            news = set_candidates(work, cell, before, after) & (not (easy & is_open(after)))
            enqueue(work, crossing(work, cell, run), news)
            again |= news
        work.unfitted[uintp(run)] = open_cells
        # One pass is enough for a run with one open cell, and on the medium level for a run with two.
        if not again & (open_cells > 2 - easy):
            work.queued[uintp(run)] = 0
            head += 1
    work.steps += looks
    work.sweeps += sweeps
    work.queue_head = head
    if not consistent or head == work.queue_tail:
        undo(work, work.trail_size)
    return consistent
