"""Turns deductions into phrases. The solver finds each deduction, and this module names and explains it."""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.hints import phrases as p
from pipeline.kakuro.hints.phrases import LENGTHS, RUN, A, B, C
from pipeline.kakuro.hints.revising import revise, rules_out
from pipeline.kakuro.hints.state import MOST_PHRASES, State, remaining
from pipeline.kakuro.solving.masks import ALL, COUNT, HIGHEST, LOWEST, MASKS, PER_SUM, SHARE
from pipeline.kakuro.solving.propagation import HARD, MEDIUM, is_open, restrict, undo
from pipeline.kakuro.solving.regions import has_clue
from pipeline.kakuro.solving.workspace import Work, cell_range, crossing

TERMS_NAMED = FILLINGS_NAMED = 8
HARD_STEP_LENGTH = 8
"""Added to the length of a hard step, so that an easier one wins where it is about as long."""


@helper
def say(state: State, phrase: int) -> None:
    state.draft[uintp(min(state.draft_size, MOST_PHRASES - 1))] = phrase
    state.draft_size += 1
    state.draft_length += LENGTHS[uintp(phrase & (C - 1))]


@helper
def start_draft(state: State) -> None:
    state.draft_size = state.draft_length = state.draft_technique = 0


@helper
def _open_step(state: State, technique: int) -> None:
    say(state, p.OPENING + technique * A + (state.draft_size > 0) * B)
    state.draft_length += HARD_STEP_LENGTH * (technique >= p.REGION_SUM)
    state.draft_technique = max(state.draft_technique, technique)


@helper
def _close_step(work: Work, state: State, cell: int, left: int, shown: int) -> None:
    """State the conclusion: `cell` keeps the candidates `left`. `shown` is its earlier candidates, or 0 to omit them.

    If one candidate is left, the draft is complete. It replaces the best hint if it is shorter.
    """
    say(state, p.SO + _place(work, cell))
    if is_open(left):
        say(state, p.IS_NOT + left * A + (work.candidates[cell] & ~left) * B)
        return
    say(state, p.HOLDS + left * A + shown * B)
    if state.draft_length < state.best_length and state.draft_size <= MOST_PHRASES:
        for i in range(state.draft_size):
            state.best[uintp(i)] = state.draft[uintp(i)]
        state.best_size, state.best_length = state.draft_size, state.draft_length
        state.best_technique, state.best_cell, state.best_digit = state.draft_technique, cell, left


@helper
def _place(work: Work, cell: int) -> int:
    return cell // work.cols * A + cell % work.cols * B


@helper
def _clue(work: Work, run: int) -> int:
    return work.target[uintp(run)] // PER_SUM * has_clue(work, run)


@helper
def _run_fields(work: Work, run: int) -> int:
    line = (run >> 1) % work.cols if run & 1 else (run >> 1) // work.cols
    return line * A + (run & 1) * C + (run + 1) * RUN


@helper
def _name_run(work: Work, state: State, run: int, with_clue: bool) -> None:
    say(state, p.RUN_NAME + _run_fields(work, run) + _clue(work, run) * with_clue * B)


@helper
def _say_need(work: Work, state: State, run: int, kind: int) -> None:
    placed = state.placed[uintp(run)]
    _name_run(work, state, run, placed > 0)
    say(state, kind + placed * A + _clue(work, run) * B + remaining(work, state, run) % PER_SUM * C)


@helper
def explain_single(work: Work, state: State, cell: int) -> None:
    """Explain the digit of a cell that has one pencil mark."""
    digit, unique = as_int(state.pencil_marks[uintp(cell)]), True
    for side in range(2):
        run = as_int(work.run_of[uintp(2 * cell + side)])
        if state.allowed[uintp(run)] == digit:
            _open_step(state, as_int(p.LAST_CELL))
            _name_run(work, state, run, digit > 0)
            say(state, p.HAS_ONE_CELL + state.placed[uintp(run)] * A)
            break
        unique &= COUNT[uintp(state.allowed[uintp(run)])] == remaining(work, state, run) % PER_SUM
    else:
        _open_step(state, p.UNIQUE_COMBINATIONS if unique else p.CROSSING)
        for side in range(2):
            _say_need(work, state, as_int(work.run_of[uintp(2 * cell + side)]), as_int(p.NEEDS_DIGITS))
        say(state, as_int(p.ONE_IN_COMMON))
    _close_step(work, state, cell, digit, as_int(0))


@helper
def explain_run(work: Work, state: State, run: int, cell: int, removed: int, same_run: bool) -> None:
    """Explain why a run rules out the digits `removed` for `cell`. `same_run` says that the last step used this run."""
    marks = as_int(work.candidates[cell])
    left, medium = marks & ~removed, rules_out(work, run, as_int(MEDIUM), cell, removed)
    others, count, offered, least, most = state.used_cells, 0, 0, 0, 0
    other, end, stride = cell_range(work, run)
    while other != end:
        if other != cell and not state.filled[other]:
            digits, others[count] = work.candidates[other], other
            count, offered, least, most = count + 1, offered | digits, least + LOWEST[digits], most + HIGHEST[digits]
        other += stride

    target, unused = remaining(work, state, run), ALL & ~state.placed[run] & ~left
    # The digits that are too high even if the other cells are lowest, and too low even if they are highest.
    too_high = removed & -1 << min(max(target // PER_SUM - least, 0), 9)
    too_low = removed & ~(-1 << min(max(target // PER_SUM - most - 1, 0), 9))
    subset = 0 if medium else _naked_subset(work, state, count, removed)
    if medium and count == 1:
        technique = p.PAIR_SUM
    elif medium:
        needed = not (is_open(left) or left & offered or work.fits[target, unused] & unused)
        technique = p.ONLY_PLACE if needed else p.COMBINATIONS_LEFT
    elif subset:
        technique = p.SUBSET
    else:
        technique = p.SUM_LIMITS if has_clue(work, run) and too_high | too_low == removed else p.EXACT_FIT

    by_offer = medium and count > 1
    _open_step(state, technique)
    if same_run:
        say(state, p.SAME_RUN + _run_fields(work, run))
    else:
        _say_need(work, state, run, p.NEEDS_WAYS if by_offer else p.NEEDS)
    if by_offer:
        say(state, p.OTHERS_HOLD + offered * A)
    elif technique == p.SUBSET:
        shared = 0
        for i in range(count):
            if subset >> i & 1:
                separator = p.FIRST if not shared else p.COMMA if subset >> i > 1 else p.AND
                say(state, p.PLACE + _place(work, as_int(others[i])) + separator * C)
                shared |= work.candidates[others[i]]
        say(state, p.SHARE_DIGITS + shared * A)
    elif technique == p.SUM_LIMITS:
        for upper in range(not too_high, 1 + (too_low > 0)):
            say(state, p.OTHERS_MAKE + upper * A + upper * (too_high > 0) * B)
            for i in range(count):
                digits = work.candidates[others[i]]
                say(state, p.TERM + as_int(HIGHEST[digits] if upper else LOWEST[digits]) * A + (i > 0) * p.PLUS * C)
            say(state, p.TOTAL + as_int(most if upper else least) * A + B)
    else:
        for i in range(count if medium else _keep_relevant(work, state, count, run, cell, removed)):
            say(state, p.PLACE + _place(work, as_int(others[i])) + (i > 0) * p.SEMICOLON * C)
            say(state, p.CAN_BE + work.candidates[others[i]] * A)
    if technique == p.ONLY_PLACE:
        say(state, as_int(p.ONE_PLACE))
    elif technique == p.EXACT_FIT:
        _say_ways(work, state, run)
    _close_step(work, state, cell, left, marks * (technique != p.ONLY_PLACE))


@helper
def _say_ways(work: Work, state: State, run: int) -> None:
    """List every way to fill a run's empty cells. If there are too many, list the combinations that those ways use."""
    target = remaining(work, state, run)
    count = _list_fillings(work, state, run, as_int(ALL), as_int(0), as_int(FILLINGS_NAMED + 1))
    if count <= FILLINGS_NAMED:
        say(state, p.FILLINGS_LEFT + (run & 1) * A)
    else:
        say(state, as_int(p.COMBINATIONS_FIT))
        count = 0
        for digits in range(MASKS):
            if SHARE[digits] == target and _list_fillings(work, state, run, digits, count, count + 1) > count:
                state.ways[count] = 0
                for digit in range(1, 10):
                    if digits >> (digit - 1) & 1:
                        state.ways[count] = 10 * state.ways[count] + digit
                count += 1
    for i in range(count):
        say(state, p.SUM + state.ways[i] * B + (p.FIRST if not i else p.COMMA if i < count - 1 else p.OR) * C)


@helper
def _list_fillings(work: Work, state: State, run: int, digits: int, count: int, limit: int) -> int:
    """Backtrack over the ways to fill a run's empty cells from `digits`.

    They are added to the `count` entries of `state.ways` until it has `limit`. Returns the new count.
    """
    cells, length = state.used_cells, 0
    cell, end, stride = cell_range(work, run)
    while cell != end:
        cells[length] = cell
        length += not state.filled[cell]
        cell += stride
    target, unused = remaining(work, state, run), digits & ~state.placed[run]
    depth = way = used = last_tried = 0
    while depth >= 0 and count < limit:
        options = 0
        if depth == length:
            state.ways[count] = way
            count += 1
        else:
            fitting = work.fits[target - SHARE[used], unused & ~used] & unused & ~used
            options = work.candidates[cells[depth]] & fitting & -1 << last_tried
        if options:
            depth, way, used, last_tried = depth + 1, 10 * way + as_int(LOWEST[options]), used | options & -options, 0
        else:
            depth, way, last_tried = depth - 1, way // 10, way % 10
            used &= ~(1 << last_tried >> 1)
    return count


@helper
def _keep_relevant(work: Work, state: State, count: int, run: int, cell: int, removed: int) -> int:
    """Of the first `count` used cells, keep and count those whose candidates the exact fit of a run depends on."""
    kept = 0
    for i in range(count):
        other = state.used_cells[i]
        state.set_aside[i], work.candidates[other] = work.candidates[other], state.allowed[run]
        if not rules_out(work, run, as_int(HARD), cell, removed):
            work.candidates[other], state.set_aside[i] = state.set_aside[i], 0
    for i in range(count):
        other = state.used_cells[kept] = state.used_cells[i]
        work.candidates[other] = state.set_aside[i] or work.candidates[other]
        kept += not state.set_aside[i]
    return kept


@helper
def _naked_subset(work: Work, state: State, count: int, digits: int) -> int:
    """Find the smallest set of n cells that have only n candidates between them, including `digits`.

    It is chosen from the first `count` of `state.used_cells`. Returns a bit for each chosen cell, or 0.
    """
    best = 0
    for chosen in range(1, 1 << count):
        shared = 0
        for i in range(count):
            shared |= work.candidates[state.used_cells[i]] * (chosen >> i & 1)
        if COUNT[shared] == COUNT[chosen] and not digits & ~shared and (not best or COUNT[chosen] < COUNT[best]):
            best = chosen
    return best


@helper
def explain_region(work: Work, state: State, cell: int, digit: int, run_count: int) -> None:
    """Explain a region sum. Only `cell` joins the region to the rest, and `work.visited` lists the region's runs."""
    down, cells = work.visited[0] & 1, 0
    top, left = bottom, right = cell // work.cols, cell % work.cols
    for i in range(run_count):
        other, end, stride = cell_range(work, as_int(work.visited[i]))
        while other != end:
            if work.visited[i] & 1 == down and not state.filled[other]:
                r, c = other // work.cols, other % work.cols
                cells, top, left, bottom, right = cells + 1, min(top, r), min(left, c), max(bottom, r), max(right, c)
            other += stride
    _open_step(state, as_int(p.REGION_SUM))
    say(state, p.REGION + cells * A)
    say(state, p.PLACE + top * A + left * B)
    say(state, p.PLACE + bottom * A + right * B + p.AND * C)
    say(state, p.COVERING_RUNS + down * A)
    _say_total(work, state, run_count, down)
    say(state, p.CROSSING_RUNS + (1 - down) * A)
    say(state, p.PLACE + _place(work, cell))
    say(state, as_int(p.AND_NEED))
    _say_total(work, state, run_count, 1 - down)
    _close_step(work, state, cell, digit, as_int(0))


@helper
def _say_total(work: Work, state: State, run_count: int, down: int) -> None:
    terms = total = 0
    for i in range(run_count):
        terms += work.visited[i] & 1 == down
    named = 1 < terms <= TERMS_NAMED
    for i in range(run_count):
        run = as_int(work.visited[i])
        if run & 1 == down:
            rest, separator = remaining(work, state, run) // PER_SUM, (total > 0) * p.PLUS if named else p.UNSAID
            say(state, p.TERM + rest * A + separator * C + (run + 1) * RUN)
            total += rest
    say(state, p.TOTAL + total * A + named * B)


@helper
def explain_contradiction(work: Work, state: State, cell: int, digit: int) -> None:
    """Explain the contradiction that `find_refutation` has just found for a digit."""
    _open_step(state, as_int(p.CONTRADICTION))
    say(state, p.SUPPOSE + _place(work, cell) + as_int(LOWEST[digit]) * C)
    restrict(work, cell, digit)
    for i in range(state.used_count):
        run, since = as_int(state.used_runs[i]), work.trail_size
        sound = revise(work, run, as_int(MEDIUM))
        say(state, p.THEN + (i == 0) * A + (not sound) * B)
        _name_run(work, state, run, run >= 0)
        if not sound:
            say(state, as_int(p.CANNOT_BE_FILLED))
            break
        # Mention only the cells that lie in a later run of the argument.
        count = 0
        for k in range(since, work.trail_size):
            changed, matters = work.trail[k] // MASKS, False
            for later in range(i + 1, state.used_count):
                matters |= state.used_runs[later] == run or state.used_runs[later] == crossing(work, changed, run)
            state.used_cells[count] = changed
            count += matters
        say(state, as_int(p.MAKES))
        for k in range(count):
            changed = as_int(state.used_cells[k])
            say(
                state, p.PLACE + _place(work, changed) + (p.FIRST if not k else p.COMMA if k < count - 1 else p.AND) * C
            )
            say(state, p.DIGITS_LEFT + work.candidates[changed] * A)
    undo(work, as_int(0))
    _close_step(work, state, cell, work.candidates[cell] & ~digit, as_int(work.candidates[cell]))


@helper
def explain_search(work: Work, state: State, cell: int, digit: int) -> None:
    _open_step(state, as_int(p.TRIAL_AND_ERROR))
    say(state, as_int(p.ONLY_SEARCH))
    _close_step(work, state, cell, digit, as_int(work.candidates[cell]))
