"""Backtracking search with restarts, for the grids that deductions leave open.

It works on one *window* at a time: the open cells nearest to some cell, with the others held to their digits so far.
A window that cannot be filled is widened. One that covers its whole region is *closed*, and only there does a failure
prove anything. So the work on a large grid stays near each difficulty, and separate regions never multiply.
"""

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving import AMBIGUOUS, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.kakuro.solving.flows import balance_flows, clamp, start_flows
from pipeline.kakuro.solving.masks import COUNT, MASKS
from pipeline.kakuro.solving.propagation import MEDIUM, NO_LIMIT, enqueue_both, is_open, propagate, restrict, undo
from pipeline.kakuro.solving.workspace import CELLS, NONE, Work, cell_range

FOUND, EXHAUSTED, GAVE_UP = range(3)

FIRST_WINDOW = 100
FIRST_WIDEST, WIDEST_GROWTH = 300, 8
"""A wider window that stays unfilled is cleared. The limit grows each time, so that the search stays complete."""
RESTART_CONFLICTS = 50
"""Search restarts after a multiple of this many conflicts."""
WIDENING_SCALE = 8
"""When that multiple reaches this value, the window is widened: it may be unfillable, but hard to refute."""
CONFLICT_WEIGHT, MOST_WEIGHT = 16, 1 << 28
WEIGHT_DECAY = 4
"""Each restart takes 1 / WEIGHT_DECAY off a run's weight, so that recent conflicts count most."""
CELLS_PER_STEP = 8
PROVEN = 1 << 30
"""The value of `checked_round` for a cell whose region has no second solution."""


@helper
def search(work: Work, budget: int) -> int:
    """The status of a grid that `deduce` left open. The solutions end up in `work.solution` and `work.candidates`."""
    work.steps = 0
    for i in range(work.white_count):
        cell = work.whites[i]
        digits = work.deduced[cell] = work.candidates[cell]
        work.solution[cell], work.checked_round[cell] = 0 if is_open(digits) else digits, 0
    for i in range(work.run_count):
        work.weight[work.runs[i]] = CONFLICT_WEIGHT
    start_flows(work)
    outcome = _first_solution(work, budget)
    if outcome != FOUND:
        return UNSOLVABLE if outcome == EXHAUSTED else UNDECIDED
    outcome = _second_solution(work, budget)
    return AMBIGUOUS if outcome == FOUND else SOLVED if outcome == EXHAUSTED else UNDECIDED


@helper
def _first_solution(work: Work, budget: int) -> int:
    widest, cleared = FIRST_WIDEST, True
    while cleared:
        cleared = False
        for i in range(work.open_count):
            cell, size = as_int(work.open_cells[i]), as_int(FIRST_WINDOW)
            # The restart limit follows Luby's sequence 1, 1, 2, 1, 1, 2, 4, ..., which is never far from the best.
            period = scale = 1
            while not work.solution[cell]:
                if work.steps >= budget:
                    return GAVE_UP
                closed = _open_window(work, cell, size)
                outcome = _fill(work, as_int(0), RESTART_CONFLICTS * scale, budget)
                if outcome == EXHAUSTED and closed:
                    return EXHAUSTED
                if outcome == GAVE_UP and size > widest and not closed:
                    # The digits so far have made a wide area hard. Clearing it and filling it in pieces is quicker.
                    _clear_window(work)
                    size, widest, cleared = FIRST_WINDOW, widest + WIDEST_GROWTH, True
                elif (outcome == EXHAUSTED or scale >= WIDENING_SCALE) and size < CELLS:
                    size += size // 2
                period, scale = (period + 1, 1) if period & -period == scale else (period, 2 * scale)
    return FOUND


@helper
def _second_solution(work: Work, budget: int) -> int:
    """Look for another solution, in rounds. Each round doubles the windows, and skips the regions proven unique."""
    round_, size, unproven = 0, as_int(FIRST_WINDOW), True
    while unproven:
        round_, unproven = round_ + 1, False
        for i in range(work.open_count):
            cell = as_int(work.open_cells[i])
            if work.checked_round[cell] >= round_:
                continue
            if work.steps >= budget:
                return GAVE_UP
            closed = _open_window(work, cell, size)
            outcome = _fill(work, as_int(1), RESTART_CONFLICTS << round_, budget)
            if outcome == FOUND:
                return FOUND
            proven = closed and outcome == EXHAUSTED
            unproven |= not proven
            for k in range(work.window_size):
                work.checked_round[work.window[k]] = PROVEN if proven else round_
        size *= 2
    return EXHAUSTED


@helper
def _open_window(work: Work, centre: int, size: int) -> bool:
    """Collect about `size` cells around `centre` and clear their guesses. Returns whether the window is closed."""
    work.stamp += 1
    work.window[0], work.cell_stamp[centre] = centre, work.stamp
    done, found = 0, 1
    while done < 2 * found and found < size:
        run = as_int(work.run_of[2 * work.window[done >> 1] + (done & 1)])
        done += 1
        if work.run_stamp[run] == work.stamp:
            continue
        work.run_stamp[run] = work.stamp
        work.weight[run] -= (work.weight[run] - CONFLICT_WEIGHT) // WEIGHT_DECAY
        cell, end, stride = cell_range(work, run)
        while cell != end:
            if work.cell_stamp[cell] != work.stamp and is_open(work.deduced[cell]):
                work.window[found], work.cell_stamp[cell] = cell, work.stamp
                found += 1
            cell += stride
    for i in range(found):
        cell = as_int(work.window[i])
        work.candidates[cell] = work.deduced[cell]
        enqueue_both(work, cell, found > 0)
    work.window_size = found
    return done == 2 * found


@helper
def _clear_window(work: Work) -> None:
    for i in range(work.window_size):
        cell = work.window[i]
        work.solution[cell], work.candidates[cell] = 0, work.deduced[cell]


@helper
def _fill(work: Work, another: int, conflicts: int, budget: int) -> int:
    """Fill the window, or give up after `conflicts` conflicts. With `another`, look for a second solution."""
    work.trail_size = depth = since = as_int(0)
    last_conflict, outcome = as_int(NONE), GAVE_UP
    while conflicts and work.steps < budget:
        if propagate(work, as_int(MEDIUM), as_int(NO_LIMIT)) and balance_flows(work, since):
            cell = _branching_cell(work, last_conflict)
            last_conflict = cell if cell == last_conflict else NONE
            if cell != NONE:
                # A second solution mostly lies near the first, and a first one near the flows.
                guess = work.candidates[cell] & work.solution[cell] if another else 0
                below = above = 1 << (work.flow[cell] - 1)
                while not guess:
                    guess = work.candidates[cell] & below or work.candidates[cell] & above
                    below, above = below >> 1, above << 1
                since = work.trail_size
                work.guesses[depth, 0], work.guesses[depth, 1] = since, guess
                depth += 1
                restrict(work, cell, guess)
                continue
            for i in range(work.window_size):
                cell = work.window[i]
                if not another:
                    work.solution[cell] = work.candidates[cell]
                elif work.solution[cell] != work.candidates[cell]:
                    return FOUND
            if not another:
                outcome = FOUND
                break
        elif work.weight[work.conflict] < MOST_WEIGHT:
            work.weight[work.conflict] += CONFLICT_WEIGHT
        if not depth:
            outcome = EXHAUSTED
            break
        conflicts -= 1
        depth -= 1
        since = as_int(work.guesses[depth, 0])
        cell = work.trail[since] // MASKS
        last_conflict = cell if last_conflict == NONE else last_conflict
        undo(work, since)
        restrict(work, cell, ~as_int(work.guesses[depth, 1]))

    undo(work, as_int(0))
    for i in range(work.window_size):
        cell = as_int(work.window[i])
        work.candidates[cell] = work.solution[cell] or work.deduced[cell]
        clamp(work, cell)
    return outcome


@helper
def _branching_cell(work: Work, last_conflict: int) -> int:
    """The cell to guess next, by the heuristics last-conflict and dom/wdeg. NONE if the window is full."""
    work.steps += work.window_size // CELLS_PER_STEP
    if last_conflict != NONE and is_open(work.candidates[last_conflict]):
        return last_conflict
    best, best_weight, best_count = NONE, 0, 1
    for i in range(work.window_size):
        cell = work.window[i]
        digits = work.candidates[cell]
        if is_open(digits):
            weight = work.weight[work.run_of[2 * cell]] + work.weight[work.run_of[2 * cell + 1]]
            if weight * best_count > best_weight * COUNT[digits]:
                best, best_weight, best_count = cell, weight, as_int(COUNT[digits])
    return best
