"""A linear relaxation that counts digits, for grids with large white areas that sums alone cannot refute.

Each open cell is a mixture of its candidates, and each run a mixture of its combinations. In a solution, a run's cells
hold each digit as often as its combination does. Coordinate descent lowers the squares of the differences, the
*residuals*. Where they cannot reach 0 they become a Farkas certificate: weights for the digits of each run under which
the cells always hold more than the combinations. "The rows hold eight 1s and the columns seven" is such a certificate.
"""

import math
from typing import Annotated, Protocol

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.records import Floats, Int16s, Int32s, record_dtype
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.solving.masks import COUNT, LOWEST, MASKS
from pipeline.kakuro.solving.propagation import is_open
from pipeline.kakuro.solving.workspace import Work

MOST_CELLS = 32 * 32
"""The size of the largest grid. On a larger one, descent takes too long to be useful."""
MOST_RUNS = 2 * MOST_CELLS
MOST_COMBINATIONS = math.comb(LONGEST_RUN, LONGEST_RUN // 2)
SWEEPS_PER_CHECK = 8
OVERRELAXATION = 1.5
SOLVED_BELOW = 1e-5
"""A sum of squared residuals that counts as 0."""
MARGIN = 1e-7
"""A certificate must hold by this much, which is far more than any rounding error."""
SEED_SHARE = 1e-9
"""Added to every share. If all the parts that had a share are ruled out, the others then get equal shares."""
COMBINATIONS_PER_STEP = 4


class Relaxation(Protocol):
    """The shares are kept from one call to the next, as a warm start."""

    combinations: Annotated[Int16s, (MOST_RUNS, MOST_COMBINATIONS)]  # those that each run has left
    combination_count: Annotated[Int32s, MOST_RUNS]
    combination_share: Annotated[Floats, (MOST_RUNS, MASKS)]
    digit_share: Annotated[Floats, (MOST_CELLS, LONGEST_RUN + 1)]
    residual: Annotated[Floats, (MOST_RUNS, LONGEST_RUN + 1)]  # how much more of a digit the cells hold

    # Branch and bound
    required: Annotated[Int16s, MOST_RUNS]  # the digits that a run is taken to hold
    branch_run: Annotated[Int32s, MOST_RUNS * LONGEST_RUN]
    branch_digit: Annotated[Int32s, MOST_RUNS * LONGEST_RUN]
    branch_trail_size: Annotated[Int32s, MOST_RUNS * LONGEST_RUN]


RELAXATION = record_dtype(Relaxation)


@helper
def counts_agree(work: Work, relaxation: Relaxation, checks: int) -> bool:
    """False if a certificate is found within `checks` checks. Each run must have its combinations listed."""
    _start(work, relaxation)
    for _ in range(checks):
        for _ in range(SWEEPS_PER_CHECK):
            _sweep(work, relaxation, OVERRELAXATION)
        if _sweep(work, relaxation, 0.0) > MARGIN:
            return False
        squares = 0.0
        for i in range(work.run_count):
            for digit in range(1, LONGEST_RUN + 1):
                squares += relaxation.residual[work.runs[i], digit] * relaxation.residual[work.runs[i], digit]
        if squares < SOLVED_BELOW:
            break
    return True


@helper
def _start(work: Work, relaxation: Relaxation) -> None:
    """Give no share to what has been ruled out, scale the other shares to add up to 1, and compute the residuals."""
    for i in range(work.run_count):
        run, total = as_int(work.runs[i]), 0.0
        for digit in range(1, LONGEST_RUN + 1):
            relaxation.residual[run, digit] = 0.0
        for k in range(relaxation.combination_count[run]):
            total += relaxation.combination_share[run, relaxation.combinations[run, k]] + SEED_SHARE
        for k in range(relaxation.combination_count[run]):
            digits = as_int(relaxation.combinations[run, k])
            share = (relaxation.combination_share[run, digits] + SEED_SHARE) / total
            relaxation.combination_share[run, digits] = share
            _add(relaxation, run, digits, -share)
    for i in range(work.white_count):
        cell, total = work.whites[i], 0.0
        for digit in range(1, LONGEST_RUN + 1):
            share = (relaxation.digit_share[cell, digit] + SEED_SHARE) * (work.candidates[cell] >> (digit - 1) & 1)
            relaxation.digit_share[cell, digit], total = share, total + share
        for digit in range(1, LONGEST_RUN + 1):
            relaxation.digit_share[cell, digit] /= total
            for side in range(2):
                relaxation.residual[work.run_of[2 * cell + side], digit] += relaxation.digit_share[cell, digit]


@helper
def _sweep(work: Work, relaxation: Relaxation, pace: float) -> float:
    """In each mixture, move share from the part with the largest gradient to that with the smallest.

    Returns the sum of the smallest gradients. If `pace` is 0 and that sum is positive, the residuals are a certificate.
    """
    least = 0.0
    for i in range(work.white_count):
        least += _mix_cell(work, relaxation, as_int(work.whites[uintp(i)]), pace)
    for i in range(work.run_count):
        least += _mix_run(work, relaxation, as_int(work.runs[uintp(i)]), pace)
    return least


@helper
def _mix_cell(work: Work, relaxation: Relaxation, cell: int, pace: float) -> float:
    across, down = uintp(work.run_of[uintp(2 * cell)]), uintp(work.run_of[uintp(2 * cell + 1)])
    residual, share, at = relaxation.residual, relaxation.digit_share, uintp(cell)
    best, worst, least, most = uintp(0), uintp(0), math.inf, -math.inf
    digits = as_int(work.candidates[at])
    work.steps += is_open(digits)
    while digits:
        digit = uintp(LOWEST[uintp(digits)])
        digits &= digits - 1
        slope = residual[across, digit] + residual[down, digit]
        if slope < least:
            best, least = digit, slope
        if slope > most and share[at, digit] > 0:
            worst, most = digit, slope
    # An exact line search: the move changes two digits in each of two runs.
    moved = min(share[at, worst], pace * (most - least) / 4)
    share[at, best] += moved
    share[at, worst] -= moved
    for run in (across, down):
        residual[run, best] += moved
        residual[run, worst] -= moved
    return least


@helper
def _mix_run(work: Work, relaxation: Relaxation, run: int, pace: float) -> float:
    share, at = relaxation.combination_share, uintp(run)
    best, worst, least, most = 0, 0, math.inf, -math.inf
    work.steps += 1 + relaxation.combination_count[at] // COMBINATIONS_PER_STEP
    for i in range(relaxation.combination_count[at]):
        digits = combination = as_int(relaxation.combinations[at, uintp(i)])
        slope = 0.0
        while digits:
            slope -= relaxation.residual[at, uintp(LOWEST[uintp(digits)])]
            digits &= digits - 1
        if slope < least:
            best, least = combination, slope
        if slope > most and share[at, uintp(combination)] > 0:
            worst, most = combination, slope
    if best != worst:
        moved = min(share[at, worst], pace * (most - least) / float(COUNT[best ^ worst]))
        share[at, best] += moved
        share[at, worst] -= moved
        _add(relaxation, run, best & ~worst, -moved)
        _add(relaxation, run, worst & ~best, moved)
    return least


@helper
def _add(relaxation: Relaxation, run: int, digits: int, amount: float) -> None:
    while digits:
        relaxation.residual[uintp(run), uintp(LOWEST[uintp(digits)])] += amount
        digits &= digits - 1
