"""Search, for the grids that deductions leave open.

It works on one *window* at a time: the open cells nearest to some cell, with the others held to their digits so far.
A window that cannot be filled is widened. One that covers its whole region is *closed*, and only there does a failure
prove anything. So the work on a large grid stays near each difficulty, and separate regions never multiply.
"""

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.statuses import AMBIGUOUS, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.kakuro.solving.flows import clamp, mend_flows, start_flows
from pipeline.kakuro.solving.masks import COUNT, MASKS
from pipeline.kakuro.solving.propagation import MEDIUM, NO_LIMIT, enqueue_both, is_open, propagate, restrict, undo
from pipeline.kakuro.solving.workspace import CELLS, NONE, Work, cell_range

FOUND, EXHAUSTED, GAVE_UP = range(3)

FIRST_WINDOW = 100
FIRST_WIDEST, WIDEST_GROWTH = 300, 8
"""A wider window that resists is forgotten. The limit grows each time, so that the search stays complete."""
FIRST_PATIENCE = 50
"""The dead ends after which a window is begun anew."""
WIDENING_SCALE = 8
"""A window that outlasts this many times the first patience is widened: it may be unfillable, but hard to refute."""
BLAME = 16
MOST_BLAME = 1 << 28
CELLS_PER_STEP = 8
PROVEN = 1 << 30


@helper
def search(work: Work, budget: int) -> int:
    """The status of a grid that `deduce` left open. The solutions end up in `work.solution` and `work.candidates`."""
    work.steps = 0
    for i in range(work.white_count):
        cell = work.whites[i]
        digits = work.deduced[cell] = work.candidates[cell]
        work.solution[cell], work.checked_round[cell] = 0 if is_open(digits) else digits, 0
    for i in range(work.run_count):
        work.weight[work.runs[i]] = BLAME
    start_flows(work)

    # Round 0 finds a solution. Later rounds look for another, in ever larger windows, until each region is proven.
    round_, unproven, widest = 0, True, FIRST_WIDEST
    while unproven:
        unproven, again = round_ == 0, False
        for i in range(work.open_count):
            cell = work.open_cells[i]
            size = FIRST_WINDOW << min(max(round_ - 1, 0), 16)
            # Patience follows Luby's sequence 1, 1, 2, 1, 1, 2, 4, ..., which is never far from the best.
            period = scale = 1
            while work.checked_round[cell] < round_ if round_ else not work.solution[cell]:
                if work.steps >= budget:
                    return UNDECIDED
                closed = _gather(work, as_int(cell), size)
                outcome = _fill(work, round_ > 0, FIRST_PATIENCE * scale << round_, budget)
                if round_:
                    if outcome == FOUND:
                        return AMBIGUOUS
                    proven = closed and outcome == EXHAUSTED
                    unproven |= not proven
                    for k in range(work.window_size):
                        work.checked_round[work.window[k]] = PROVEN if proven else round_
                elif outcome == EXHAUSTED and closed:
                    return UNSOLVABLE
                elif outcome == GAVE_UP and size > widest and not closed:
                    # The digits so far have made a wide area hard. Laying it anew, piece by piece, is quicker.
                    _forget(work)
                    size, widest, again = FIRST_WINDOW, widest + WIDEST_GROWTH, True
                elif outcome == EXHAUSTED or scale >= WIDENING_SCALE:
                    size = min(size + size // 2, CELLS)
                period, scale = (period + 1, 1) if period & -period == scale else (period, 2 * scale)
        round_ += not again
    return SOLVED


@helper
def _gather(work: Work, centre: int, size: int) -> bool:
    """Make a window of about `size` cells, free them, and tell whether it is closed."""
    work.stamp += 1
    work.window[0], work.cell_stamp[centre] = centre, work.stamp
    done, found = 0, 1
    while done < 2 * found and found < size:
        run = work.run_of[2 * work.window[done >> 1] + (done & 1)]
        done += 1
        if work.run_stamp[run] == work.stamp:
            continue
        work.run_stamp[run] = work.stamp
        # Old blame fades, so that the search turns to where it fails now.
        work.weight[run] -= (work.weight[run] - BLAME) // 4
        cell, end, stride = cell_range(work, run)
        while cell != end:
            if work.cell_stamp[cell] != work.stamp and is_open(work.deduced[cell]):
                work.window[found], work.cell_stamp[cell] = cell, work.stamp
                found += 1
            cell += stride
    for i in range(found):
        cell = work.window[i]
        work.candidates[cell] = work.deduced[cell]
        enqueue_both(work, cell, found > 0)
    work.window_size = found
    return done == 2 * found


@helper
def _forget(work: Work) -> None:
    for i in range(work.window_size):
        cell = work.window[i]
        work.solution[cell], work.candidates[cell] = 0, work.deduced[cell]


@helper
def _fill(work: Work, another: bool, patience: int, budget: int) -> int:
    """Fill the window by trial and error: for the first solution, or with `another` for one that differs from it."""
    work.trail_size = depth = since = 0
    troubled, outcome = NONE, GAVE_UP
    while patience and work.steps < budget:
        if propagate(work, as_int(MEDIUM), as_int(NO_LIMIT)) and mend_flows(work, since):
            # The cell with the most blame for each candidate, unless the one that failed last is open again.
            best, best_blame, best_count, differs = NONE, 0, 1, not another
            for i in range(work.window_size):
                cell = work.window[i]
                digits = work.candidates[cell]
                differs |= digits != work.solution[cell]
                if is_open(digits):
                    blame = work.weight[work.run_of[2 * cell]] + work.weight[work.run_of[2 * cell + 1]]
                    if cell == troubled:
                        blame = MOST_BLAME * MOST_BLAME
                    if blame * best_count > best_blame * COUNT[digits]:
                        best, best_blame, best_count = cell, blame, COUNT[digits]
            work.steps += work.window_size // CELLS_PER_STEP
            troubled = troubled if best == troubled else NONE
            if best != NONE:
                guess = work.candidates[best] & work.solution[best] if another else 0
                below = above = 1 << (work.flow[best] - 1)
                while not guess:
                    guess = work.candidates[best] & below or work.candidates[best] & above
                    below, above = below >> 1, above << 1
                since = work.trail_size
                work.guesses[depth, 0], work.guesses[depth, 1] = since, guess
                depth += 1
                restrict(work, best, guess)
                continue
            if differs:
                outcome = FOUND
                break
        else:
            work.weight[work.conflict] = min(work.weight[work.conflict] + BLAME, MOST_BLAME)
        if not depth:
            outcome = EXHAUSTED
            break
        patience -= 1
        depth -= 1
        since = as_int(work.guesses[depth, 0])
        cell = work.trail[since] // MASKS
        troubled = cell if troubled == NONE else troubled
        undo(work, since)
        restrict(work, cell, ~as_int(work.guesses[depth, 1]))

    if outcome == FOUND and another:
        return outcome
    for i in range(work.window_size if outcome == FOUND else 0):
        work.solution[work.window[i]] = work.candidates[work.window[i]]
    undo(work, as_int(0))
    for i in range(work.window_size):
        cell = work.window[i]
        work.candidates[cell] = work.solution[cell] or work.deduced[cell]
        clamp(work, as_int(cell))
    return outcome
