"""Solve grids and prove their status, in three phases: deduction, search and refutation.

A grid that deductions fill has exactly one solution. Search and refutation take the other grids.
Each phase is a kernel of its own, so it is compiled only when some puzzle needs it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.compiled.records import record
from pipeline.core.parallel import in_slices
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving import AMBIGUOUS, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.kakuro.solving.counting import MOST_CELLS, RELAXATION
from pipeline.kakuro.solving.deduction import deduce, list_open, rating_of
from pipeline.kakuro.solving.masks import LOWEST
from pipeline.kakuro.solving.propagation import HARD, undo
from pipeline.kakuro.solving.refutation import refute
from pipeline.kakuro.solving.search import search
from pipeline.kakuro.solving.workspace import Work, load, workspace

FIRST_TURN, TURN_GROWTH = 200_000, 5
"""The steps that search gets in its first turn, and the factor by which each later turn is longer."""
REFUTATION_TURNS = 2
"""Refutation gets this many steps for each step of search."""
OUTCOME = np.dtype(
    [
        ("status", "i1"),
        ("level", "i1"),
        ("rating", "f8"),
        ("searched", "?"),
        ("steps", "i8"),
        # Where there is no solution, or none is known
        ("conflict", "i4"),  # the run at which deduction failed, or search failed most
        ("imbalance", "i8"),  # by how much the sums of that run's region differ
    ],
    align=True,
)
Outcomes = NDArray[np.void]
Indexes = NDArray[np.intp]
Masks = NDArray[np.int16]
Digits = NDArray[np.int8]


class Solved(NamedTuple):
    outcomes: Outcomes
    """An `OUTCOME` for each grid."""
    first: Digits
    """For each cell, its digit in the first solution. 0 if the cell is black or there is no such solution."""
    second: Digits


def solve_grids(grids: Grids, budget: int) -> Solved:
    """`budget` is the most steps that search and refutation may spend on one grid."""
    outcomes = np.zeros(len(grids.cols), OUTCOME)
    candidates, (first, second) = np.empty(len(grids.white), np.int16), np.zeros((2, len(grids.white)), np.int8)

    def advance(phase: Callable[..., None], chosen: Indexes, *more: object) -> None:
        in_slices(lambda some: phase(workspace(), grids, chosen[some], candidates, outcomes, *more), len(chosen))

    def undecided(among: NDArray[np.bool_], limit: int) -> Indexes:
        return np.flatnonzero(among & (outcomes["status"] == UNDECIDED) & (outcomes["steps"] < limit))

    _deduce_grids(workspace(), grids, candidates, outcomes, first)
    countable = np.diff(grids.starts) <= MOST_CELLS
    advance(_search_grids, undecided(~countable, budget), budget, first, second)
    # Search is quick to find solutions, and refutation to show that there are none. They take ever longer turns.
    turn, limit = FIRST_TURN, 0
    while len(undecided(countable, budget)) and limit < budget:
        limit = min(limit + turn, budget)
        advance(_search_grids, undecided(countable, limit), limit, first, second)
        limit = min(limit + REFUTATION_TURNS * turn, budget)
        advance(_refute_grids, undecided(countable, limit), limit)
        turn *= TURN_GROWTH
    return Solved(outcomes, first, second)


@kernel
def _deduce_grids(space: NDArray[np.void], grids: Grids, candidates: Masks, outcomes: Outcomes, first: Digits) -> None:
    work: Work = record(space)
    for index in range(len(outcomes)):
        load(work, grids, index)
        outcome, start = outcomes[index], grids.starts[index]
        if not deduce(work, as_int(HARD)):
            outcome["status"], outcome["conflict"], outcome["imbalance"] = UNSOLVABLE, work.conflict, work.imbalance
            continue
        outcome["level"], outcome["rating"] = work.level, int(100 * rating_of(work)) / 100
        if work.open_count:
            outcome["status"], outcome["conflict"] = UNDECIDED, work.run_of[2 * work.open_cells[0]]
            _suspend(work, candidates, start)
        else:
            outcome["status"] = SOLVED
            _write(work, work.candidates, first, start)


@kernel
def _search_grids(
    space: NDArray[np.void],
    grids: Grids,
    chosen: Indexes,
    candidates: Masks,
    outcomes: Outcomes,
    limit: int,
    first: Digits,
    second: Digits,
) -> None:
    work: Work = record(space)
    for i in range(len(chosen)):
        outcome, start = outcomes[chosen[i]], grids.starts[chosen[i]]
        _resume(work, grids, chosen[i], candidates)
        status = outcome["status"] = search(work, limit - outcome["steps"])
        outcome["searched"] = True
        outcome["steps"] += work.steps
        if status in (SOLVED, AMBIGUOUS):
            _write(work, work.solution, first, start)
        if status == AMBIGUOUS:
            _write(work, work.candidates, second, start)
        for k in range(work.run_count):
            if work.weight[work.runs[k]] > work.weight[outcome["conflict"]]:
                outcome["conflict"] = work.runs[k]


def _refute_grids(
    space: NDArray[np.void], grids: Grids, chosen: Indexes, candidates: Masks, outcomes: Outcomes, limit: int
) -> None:
    """Each grid starts from a blank relaxation, so that its steps do not depend on the grids before it."""
    for index in chosen.tolist():
        _refute_grid(space, np.zeros(1, RELAXATION), grids, index, limit, candidates, outcomes)


@kernel
def _refute_grid(
    space: NDArray[np.void],
    relaxation: NDArray[np.void],
    grids: Grids,
    index: int,
    limit: int,
    candidates: Masks,
    outcomes: Outcomes,
) -> None:
    work: Work = record(space)
    outcome = outcomes[index]
    _resume(work, grids, index, candidates)
    if refute(work, record(relaxation), limit - outcome["steps"]):
        outcome["status"] = UNSOLVABLE
    outcome["steps"] += work.steps


@helper
def _suspend(work: Work, candidates: Masks, start: int) -> None:
    for i in range(work.white_count):
        candidates[start + work.whites[i]] = work.candidates[work.whites[i]]


@helper
def _resume(work: Work, grids: Grids, index: int, candidates: Masks) -> None:
    load(work, grids, index)
    undo(work, work.trail_size)
    for i in range(work.white_count):
        cell = work.open_cells[i] = work.whites[i]
        work.candidates[cell] = int(candidates[grids.starts[index] + cell])
    work.open_count = work.white_count
    list_open(work)


@helper
def _write(work: Work, masks: Masks, digits: Digits, start: int) -> None:
    for i in range(work.white_count):
        cell = work.whites[uintp(i)]
        digits[uintp(start + cell)] = LOWEST[uintp(masks[uintp(cell)])]
