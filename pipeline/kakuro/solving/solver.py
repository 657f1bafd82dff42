"""Solve and prove: deductions first, which are their own proof where they finish a grid, and then search."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.compiled.records import record
from pipeline.compiled.statuses import AMBIGUOUS, SOLVED, UNSOLVABLE
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.deduction import deduce
from pipeline.kakuro.solving.masks import ALL, LOWEST, PER_SUM
from pipeline.kakuro.solving.propagation import HARD
from pipeline.kakuro.solving.regions import has_clue
from pipeline.kakuro.solving.search import search
from pipeline.kakuro.solving.workspace import NONE, Work, load, workspace

OUTCOME = np.dtype(
    [
        ("status", "i1"),
        ("level", "i1"),
        ("searched", "?"),
        ("whites", "i4"),
        ("steps", "i8"),
        # Where there is no solution, or none is known
        ("fault", "i4"),  # the run most to blame
        ("length", "i4"),  # of that run
        ("imbalance", "i8"),  # by how much the sums of that run's region differ
        ("totals", "i8", 2),  # of all clues across and down, or 0 if a run has none
    ],
    align=True,
)


class Solved(NamedTuple):
    outcomes: NDArray[np.void]
    """An `OUTCOME` for each grid."""
    first: NDArray[np.int8]
    """For each cell, its digit in the first solution. 0 if the cell is black or there is no such solution."""
    second: NDArray[np.int8]


def solve_grids(grids: Grids, budget: int) -> Solved:
    first, second = np.zeros((2, len(grids.white)), np.int8)
    solved = Solved(np.zeros(len(grids.cols), OUTCOME), first, second)
    _solve_grids(workspace(), grids, budget, *solved)
    return solved


@kernel
def _solve_grids(
    space: NDArray[np.void],
    grids: Grids,
    budget: int,
    outcomes: NDArray[np.void],
    first: NDArray[np.int8],
    second: NDArray[np.int8],
) -> None:
    work: Work = record(space)
    for index in range(len(outcomes)):
        load(work, grids, index)
        outcome = outcomes[index]
        status = SOLVED if deduce(work, as_int(HARD)) else UNSOLVABLE
        if status == SOLVED and work.open_count:
            status = search(work, budget)
            outcome["searched"], outcome["steps"] = True, work.steps
        outcome["status"], outcome["level"], outcome["whites"] = status, work.level, work.white_count
        if status == AMBIGUOUS:
            _write(work, work.solution, first, grids.starts[index])
            _write(work, work.candidates, second, grids.starts[index])
        elif status == SOLVED:
            _write(work, work.candidates, first, grids.starts[index])
        else:
            _diagnose(work, outcome)


@helper
def _diagnose(work: Work, outcome: Any) -> None:
    fault, impossible, all_clued = work.conflict, NONE, True
    for i in range(work.run_count - 1, -1, -1):
        run = work.runs[i]
        if not work.fits[work.target[run], ALL]:
            impossible = run
        if outcome["searched"] and work.weight[run] >= work.weight[fault]:
            fault = run
        all_clued &= has_clue(work, run)
        outcome["totals"][run & 1] += work.target[run] // PER_SUM
    outcome["fault"] = fault if impossible == NONE else impossible
    outcome["length"], outcome["imbalance"] = work.length[outcome["fault"]], work.imbalance
    outcome["totals"][0] *= all_clued
    outcome["totals"][1] *= all_clued


@helper
def _write(work: Work, masks: NDArray[np.int16], digits: NDArray[np.int8], start: int) -> None:
    for i in range(work.white_count):
        cell = work.whites[uintp(i)]
        digits[uintp(start + cell)] = LOWEST[uintp(masks[uintp(cell)])]
