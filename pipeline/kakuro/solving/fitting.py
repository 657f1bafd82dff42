"""The exact fit of one run: a candidate stays only if some complete filling of the run uses it.

This finds every subset, naked or hidden, within each combination.
"""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.solving.masks import COUNT, SHARE
from pipeline.kakuro.solving.propagation import is_open, restrict
from pipeline.kakuro.solving.workspace import Work, cell_range

UNSEEN, REACHED, COMPLETES = range(3)


@helper
def fit_exactly(work: Work, run: int) -> None:
    """Restrict the cells of a run in which `propagate` has found no contradiction.

    A state is the set of digits that the placed cells and the first few open ones use. The states are listed
    forwards, and then marked backwards from those that fill the run.
    """
    members, offered, states, reached = work.run_cells, work.offered_later, work.states, work.state_marks
    cell, end, stride = cell_range(work, run)
    placed = count = 0
    while cell != end:
        digits = as_int(work.candidates[uintp(cell)])
        members[uintp(count)] = cell
        count += is_open(digits)
        placed |= 0 if is_open(digits) else digits
        cell += stride
    later = 0
    for i in range(count - 1, -1, -1):
        offered[i], work.supported[i] = later, 0
        later |= work.candidates[uintp(members[i])]

    target, base = work.target[uintp(run)], COUNT[uintp(placed)]
    states[0], listed, done = placed, 1, 0
    while done < listed:
        used = states[uintp(done)]
        i = COUNT[uintp(used)] - base
        if i == count:
            reached[uintp(used)] = COMPLETES
            moves = 0
        else:
            allowed = work.fits[uintp(target - SHARE[uintp(used)]), uintp(offered[i] & ~used)]
            moves = work.candidates[uintp(members[i])] & allowed & ~used
        work.state_digits[uintp(done)] = moves
        done += 1
        while moves:
            following = uintp(used | moves & -moves)
            moves &= moves - 1
            states[uintp(listed)] = following
            listed += reached[following] == UNSEEN
            reached[following] = REACHED

    for done in range(listed - 1, -1, -1):
        used, moves, good = states[uintp(done)], work.state_digits[uintp(done)], 0
        while moves:
            move = moves & -moves
            moves ^= move
            good |= move if reached[uintp(used | move)] == COMPLETES else 0
        work.supported[COUNT[uintp(used)] - base] |= good
        reached[uintp(used)] = COMPLETES if good else reached[uintp(used)]
    for done in range(listed):
        reached[uintp(states[uintp(done)])] = UNSEEN
    for i in range(count):
        restrict(work, as_int(members[i]), as_int(work.supported[i]))
