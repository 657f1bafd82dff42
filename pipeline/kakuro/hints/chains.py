"""The shortest chain of eliminations that leads to a digit.

Deductions are made breadth first. In one *round*, every run is examined with the same candidates. A *goal* is a cell
that a round leaves with one candidate. For each goal, the eliminations that led to it are traced back. Each elimination
keeps a minimal set of premises, found by undoing earlier eliminations one at a time (a deletion filter).
"""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.hints.explaining import explain_contradiction, explain_run, start_draft
from pipeline.kakuro.hints.revising import find_refutation, probe, refutes, revise, rules_out
from pipeline.kakuro.hints.state import LONGEST_CONTRADICTION, State, remaining, reset_candidates
from pipeline.kakuro.solving.masks import COUNT, MASKS, PER_SUM
from pipeline.kakuro.solving.propagation import HARD, is_open, undo
from pipeline.kakuro.solving.workspace import NONE, Work, cell_range

SHORTEST_STEP = 20
"""The fewest words in a step. A chain from round n has at least n steps, so this shows when to stop searching."""
GOALS_COMPARED = 32
"""The most goals that are traced back in one round, which limits the cost on a huge grid."""
FIRST_PROBE_LIMIT = 4


@helper
def search_chains(work: Work, state: State, level: int) -> None:
    """Draft a hint from each chain that may be shorter than the best so far.

    If hard deductions find no hint, each candidate is tried for a contradiction. Short contradictions are tried first.
    """
    state.round += 1
    state.elimination_count = 0
    for i in range(work.open_count):
        cell = uintp(work.open_cells[uintp(i)])
        state.narrowed[cell], state.latest[cell] = state.pencil_marks[cell], NONE
    depth, sound = 1, True
    while sound and depth * SHORTEST_STEP < state.best_length:
        first, limit = state.elimination_count, as_int(FIRST_PROBE_LIMIT)
        state.round += 1
        sound = _revise_runs(work, state, level, depth == 1)
        while level == HARD and not state.best_size and state.elimination_count == first:
            _probe_digits(work, state, limit)
            if limit == LONGEST_CONTRADICTION:
                break
            limit = min(3 * limit, LONGEST_CONTRADICTION)
        sound = sound and state.elimination_count > first and _apply(work, state, first)
        if sound and state.goal_count:
            reset_candidates(work, state.pencil_marks)
            for i in range(min(state.goal_count, GOALS_COMPARED)):
                _draft_chain(work, state, as_int(state.goals[i]), level)
            reset_candidates(work, state.narrowed)
        depth += 1
    reset_candidates(work, state.pencil_marks)


@helper
def _revise_runs(work: Work, state: State, level: int, every: bool) -> bool:
    for i in range(work.run_count):
        run = as_int(work.runs[uintp(i)])
        if remaining(work, state, run) % PER_SUM if every else state.changed_in[uintp(run)] == state.round - 1:
            sound = revise(work, run, level)
            for k in range(work.trail_size):
                cell = work.trail[uintp(k)] // MASKS
                _record(state, cell, state.narrowed[uintp(cell)] & ~work.candidates[uintp(cell)], run)
            undo(work, as_int(0))
            if not sound:
                return False
    return True


@helper
def _probe_digits(work: Work, state: State, limit: int) -> None:
    for i in range(work.open_count):
        cell = as_int(work.open_cells[i])
        untried = work.candidates[cell] * is_open(work.candidates[cell])
        while untried:
            digit = untried & -untried
            untried ^= digit
            if probe(work, state, cell, digit, limit):
                _record(state, cell, digit, as_int(NONE))


@helper
def _record(state: State, cell: int, removed: int, cause: int) -> None:
    at = uintp(state.elimination_count)
    state.cell[at], state.removed[at], state.cause[at], state.made_in[at] = cell, removed, cause, state.round
    state.previous[at], state.latest[uintp(cell)] = state.latest[uintp(cell)], at
    state.elimination_count += 1


@helper
def _apply(work: Work, state: State, first: int) -> bool:
    """Make the eliminations from `first` on, and list the goals. False if they leave a cell no candidate."""
    state.goal_count = 0
    for at in range(first, state.elimination_count):
        cell = state.cell[uintp(at)]
        before = state.narrowed[uintp(cell)]
        after = state.narrowed[uintp(cell)] = work.candidates[uintp(cell)] = before & ~state.removed[uintp(at)]
        if not after:
            return False
        for side in range(2):
            state.changed_in[uintp(work.run_of[uintp(2 * cell + side)])] = state.round
        state.goals[uintp(state.goal_count)] = cell
        state.goal_count += is_open(before) & (not is_open(after))
    return True


@helper
def _draft_chain(work: Work, state: State, goal: int, level: int) -> None:
    """Trace back the eliminations that leave `goal` one candidate, and put them into words as a draft hint."""
    chain, state.chain_length, traced = state.chain, 0, 0
    _require(state, goal, state.pencil_marks[goal] & ~state.narrowed[goal])
    # The latest elimination comes first, so that all that is needed of it is known by then.
    while traced < state.chain_length and state.chain_length * SHORTEST_STEP < state.best_length:
        for i in range(traced + 1, state.chain_length):
            if chain[i] > chain[traced]:
                chain[i], chain[traced] = chain[traced], chain[i]
        if state.made_in[chain[traced]] > state.made_in[0]:
            _require_premises(work, state, as_int(chain[traced]), level)
        traced += 1

    start_draft(state)
    last_run = NONE
    for i in range(traced - 1 if traced == state.chain_length else -1, -1, -1):
        cell, run = as_int(state.cell[chain[i]]), as_int(state.cause[chain[i]])
        removed = as_int(state.needed[chain[i]] & work.candidates[cell])
        if not removed:
            continue
        if run != NONE:
            explain_run(work, state, run, cell, removed, run == last_run)
        elif find_refutation(work, state, cell, removed):
            explain_contradiction(work, state, cell, removed)
        else:
            break
        work.candidates[cell] &= ~removed
        last_run = run
        if not is_open(work.candidates[cell]) or state.draft_length >= state.best_length:
            break
    for i in range(state.chain_length):
        cell = state.cell[chain[i]]
        state.needed[chain[i]], work.candidates[cell] = 0, state.pencil_marks[cell]


@helper
def _require(state: State, cell: int, digits: int) -> None:
    """Add to the chain a small set of eliminations that together remove `digits` from a cell (greedy set cover)."""
    while digits:
        best, best_score, at = NONE, 0, state.latest[cell]
        while at != NONE:
            covered = COUNT[state.removed[at] & digits]
            score = covered + PER_SUM * (covered > 0 and state.needed[at] > 0)
            if score >= best_score:
                best, best_score = at, score
            at = state.previous[at]
        state.chain[state.chain_length] = best
        state.chain_length += not state.needed[best]
        state.needed[best] |= state.removed[best] & digits
        digits &= ~state.removed[best]


@helper
def _restore_round(work: Work, state: State, cell: int, round_: int) -> None:
    """Give a cell the candidates that a round began with."""
    at = state.latest[cell]
    while at != NONE:
        work.candidates[cell] &= ~(state.removed[at] * (state.made_in[at] < round_))
        at = state.previous[at]


@helper
def _require_premises(work: Work, state: State, elimination: int, level: int) -> None:
    """Add to the chain the earlier eliminations that this one depends on."""
    cell, run, round_ = as_int(state.cell[elimination]), as_int(state.cause[elimination]), state.made_in[elimination]
    digits = as_int(state.needed[elimination])
    state.used_runs[0], state.used_count = run, 1
    if run == NONE:
        for i in range(work.open_count):
            _restore_round(work, state, as_int(work.open_cells[i]), round_)
        find_refutation(work, state, cell, digits)
        reset_candidates(work, state.pencil_marks)
    count = 0
    for i in range(state.used_count):
        other, end, stride = cell_range(work, as_int(state.used_runs[i]))
        while other != end:
            if not state.filled[other] and other != cell and work.candidates[other] == state.pencil_marks[other]:
                _restore_round(work, state, other, round_)
                state.used_cells[count] = other
                count += work.candidates[other] != state.pencil_marks[other]
            other += stride

    # The latest eliminations have the longest chains behind them, so try to do without them first.
    for earlier in range(round_ - 1, state.made_in[0] - 1, -1):
        for i in range(count):
            other, untried, free = state.used_cells[i], 0, 0
            at = state.latest[other]
            while at != NONE:
                untried |= state.removed[at] * (state.made_in[at] == earlier)
                free |= state.needed[at]
                at = state.previous[at]
            untried &= ~free
            while untried:
                digit = untried & -untried
                untried ^= digit
                work.candidates[other] |= digit
                if not (
                    refutes(work, state, cell, digits) if run == NONE else rules_out(work, run, level, cell, digits)
                ):
                    work.candidates[other] ^= digit
    for i in range(count):
        other = as_int(state.used_cells[i])
        _require(state, other, state.pencil_marks[other] & ~work.candidates[other])
        work.candidates[other] = state.pencil_marks[other]
