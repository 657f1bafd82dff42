"""Proving that a grid has no solution, by branch and bound over the linear relaxation in `counting.py`.

It branches on whether a run holds a digit, and not on which cell holds it. So unlike search, it does not have to try
every arrangement of the digits in a large white area.
"""

import numpy as np

from pipeline.compiled.jit import as_int, helper
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.solving.counting import Relaxation, counts_agree
from pipeline.kakuro.solving.flows import balance_flows, start_flows
from pipeline.kakuro.solving.masks import COUNT, PER_SUM, SHARE
from pipeline.kakuro.solving.propagation import MEDIUM, NO_LIMIT, is_open, propagate, restrict, undo
from pipeline.kakuro.solving.regions import has_clue
from pipeline.kakuro.solving.workspace import NONE, Work, cell_range

BY_COUNT = np.argsort(COUNT, kind="stable")
FIRST_WITH = np.searchsorted(COUNT[BY_COUNT], np.arange(LONGEST_RUN + 2))
"""The sets of k digits are BY_COUNT[FIRST_WITH[k] : FIRST_WITH[k + 1]]."""
ROOT_CHECKS, CHECKS = 500, 30
LEAST_VARIANCE = 0.02
"""Below this, the relaxation is taken to have decided whether a run holds a digit."""


@helper
def refute(work: Work, relaxation: Relaxation, budget: int) -> bool:
    """True if it is proven within the budget that there is no solution."""
    start_flows(work)
    depth = since = as_int(0)
    while work.steps < budget:
        if _narrow(work, relaxation, since) and counts_agree(work, relaxation, CHECKS if depth else ROOT_CHECKS):
            run, digit = _most_fractional(work, relaxation)
            if run == NONE:
                return False
            since = relaxation.branch_trail_size[depth] = work.trail_size
            relaxation.branch_run[depth], relaxation.branch_digit[depth] = run, digit
            depth += 1
            _restrict_run(work, run, ~digit)
            continue
        # Each branch is first tried without its digit. Go back to the last that has not been tried with it.
        while depth:
            run, digit = as_int(relaxation.branch_run[depth - 1]), as_int(relaxation.branch_digit[depth - 1])
            relaxation.required[run] ^= digit
            if relaxation.required[run] & digit:
                break
            depth -= 1
        if not depth:
            return True
        since = as_int(relaxation.branch_trail_size[depth - 1])
        undo(work, since)
    return False


@helper
def _narrow(work: Work, relaxation: Relaxation, since: int) -> bool:
    """Propagate, and list the combinations of each run, until neither rules out more."""
    while propagate(work, as_int(MEDIUM), as_int(NO_LIMIT)) and balance_flows(work, since):
        since, unknown_sums, last = work.trail_size, 0, as_int(NONE)
        for i in range(work.run_count):
            run = as_int(work.runs[i])
            _list_combinations(work, relaxation, run, as_int(work.target[run] if has_clue(work, run) else NONE))
            if not has_clue(work, run) and relaxation.combination_count[run] > 1:
                unknown_sums, last = unknown_sums + 1, run
        if unknown_sums == 1 and work.trail_size == since:
            # The totals across and down agree, so the flows give the last sum.
            _list_combinations(work, relaxation, last, work.flow_total[last] * PER_SUM + work.length[last])
        if work.trail_size == since:
            return True
    return False


@helper
def _list_combinations(work: Work, relaxation: Relaxation, run: int, target: int) -> None:
    """List the combinations that suit the target, the required digits and the candidates. Rule out other digits."""
    first, end, stride = cell_range(work, run)
    needed, offered = as_int(relaxation.required[run]), 0
    for cell in range(first, end, stride):
        offered |= work.candidates[cell]
        needed |= 0 if is_open(work.candidates[cell]) else work.candidates[cell]
    count = used = 0
    for i in range(FIRST_WITH[work.length[run]], FIRST_WITH[work.length[run] + 1]):
        digits = as_int(BY_COUNT[i])
        if (SHARE[digits] == target or target == NONE) and digits & offered | needed == digits:
            for cell in range(first, end, stride):
                if not work.candidates[cell] & digits:
                    break
            else:
                relaxation.combinations[run, count] = digits
                count, used = count + 1, used | digits
    relaxation.combination_count[run] = count
    work.steps += work.length[run]
    _restrict_run(work, run, used)


@helper
def _restrict_run(work: Work, run: int, allowed: int) -> None:
    cell, end, stride = cell_range(work, run)
    while cell != end:
        restrict(work, cell, allowed)
        cell += stride


@helper
def _most_fractional(work: Work, relaxation: Relaxation) -> tuple[int, int]:
    """The run and the digit, as a mask, on which the relaxation is least decided.

    Runs with no clue come first: their mixtures can average out to a sum that none of their combinations has.
    """
    best_run, best_digit, best = as_int(NONE), 0, 0.0
    for i in range(work.run_count):
        run = as_int(work.runs[i])
        for bit in range(LONGEST_RUN):
            share = 0.0
            for k in range(relaxation.combination_count[run]):
                combination = relaxation.combinations[run, k]
                share += relaxation.combination_share[run, combination] * (combination >> bit & 1)
            variance = share * (1 - share)
            score = variance + (not has_clue(work, run))
            if variance > LEAST_VARIANCE and score > best:
                best_run, best_digit, best = run, 1 << bit, score
    return best_run, best_digit
