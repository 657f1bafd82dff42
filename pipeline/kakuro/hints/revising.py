"""The solver's deductions, made one run at a time so that each can be explained. The caller undoes them."""

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.hints.state import LONGEST_CONTRADICTION, State
from pipeline.kakuro.solving.deduction import FEWEST_TO_FIT
from pipeline.kakuro.solving.fitting import fit_exactly
from pipeline.kakuro.solving.propagation import HARD, MEDIUM, enqueue, propagate, restrict, undo
from pipeline.kakuro.solving.workspace import NONE, Work


@helper
def revise(work: Work, run: int, level: int) -> bool:
    """Narrow the cells of one run by the deductions of `level`. False if it cannot be filled."""
    before = work.trail_size
    undo(work, before)
    enqueue(work, run, run != NONE)
    sound = propagate(work, as_int(MEDIUM), as_int(1))
    if sound and level == HARD and work.unfitted[run] >= FEWEST_TO_FIT:
        undo(work, before)
        fit_exactly(work, run)
    return sound


@helper
def rules_out(work: Work, run: int, level: int, cell: int, digits: int) -> bool:
    out = not revise(work, run, level) or not work.candidates[cell] & digits
    undo(work, as_int(0))
    return out


@helper
def probe(work: Work, state: State, cell: int, digit: int, limit: int) -> bool:
    """Whether supposing a digit leads to a contradiction within `limit` runs. It lists them in `state.used_runs`."""
    restrict(work, cell, digit)
    sound, state.used_count = True, 0
    while sound and work.queue_head != work.queue_tail and state.used_count < limit:
        sound = propagate(work, as_int(MEDIUM), as_int(1))
        state.used_runs[state.used_count] = work.conflict
        state.used_count += 1
    undo(work, as_int(0))
    return not sound


@helper
def refutes(work: Work, state: State, cell: int, digit: int) -> bool:
    """Whether supposing a digit leads to a contradiction through `state.used_runs` alone."""
    restrict(work, cell, digit)
    sound = True
    for i in range(state.used_count):
        run = as_int(state.used_runs[i])
        sound = sound and (run == NONE or revise(work, run, as_int(MEDIUM)))
    undo(work, as_int(0))
    return not sound


@helper
def find_refutation(work: Work, state: State, cell: int, digit: int) -> bool:
    """Like `probe`, but it keeps only the runs that the contradiction needs."""
    if not probe(work, state, cell, digit, as_int(LONGEST_CONTRADICTION)):
        return False
    for i in range(state.used_count - 1, -1, -1):
        run, state.used_runs[i] = state.used_runs[i], NONE
        if not refutes(work, state, cell, digit):
            state.used_runs[i] = run
    count = 0
    for i in range(state.used_count):
        run = state.used_runs[count] = state.used_runs[i]
        count += run != NONE
    state.used_count = count
    return True
