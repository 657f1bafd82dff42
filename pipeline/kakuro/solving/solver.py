"""Solve and prove: deductions first, which are their own proof where they finish a grid, and then search."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.deductions import HARD
from pipeline.kakuro.solving.ladder import climb
from pipeline.kakuro.solving.masks import ALL, LOWEST, PER_SUM
from pipeline.kakuro.solving.regions import has_clue
from pipeline.kakuro.solving.search import AMBIGUOUS, SOLVED, UNSOLVABLE, search
from pipeline.kakuro.solving.workspace import NONE, Work, load, workspace

ZERO = ord("0")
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
    solutions: list[tuple[NDArray[np.int64], NDArray[np.uint8]]]
    """(offsets, text) for the first and the second: grid i has the digits text[offsets[i] : offsets[i + 1]]."""


def solve_grids(grids: Grids, budget: int) -> Solved:
    outcomes = np.zeros(len(grids.cols), OUTCOME)
    first, second = np.empty((2, np.count_nonzero(grids.white)), np.uint8)
    _solve_grids(workspace(), grids, budget, outcomes, first, second)
    written = (outcomes["status"] <= AMBIGUOUS, first), (outcomes["status"] == AMBIGUOUS, second)
    return Solved(outcomes, [(np.append(0, np.cumsum(outcomes["whites"] * has)), text) for has, text in written])


@kernel
def _solve_grids(
    space: NDArray[np.void],
    grids: Grids,
    budget: int,
    outcomes: NDArray[np.void],
    first: NDArray[np.uint8],
    second: NDArray[np.uint8],
) -> None:
    work: Work = space[0]
    firsts = seconds = 0
    for index in range(len(outcomes)):
        load(work, grids, index)
        outcome = outcomes[index]
        status = SOLVED if climb(work, as_int(HARD)) else UNSOLVABLE
        if status == SOLVED and work.open_count:
            status = search(work, budget)
            outcome["searched"], outcome["steps"] = True, work.steps
        outcome["status"], outcome["level"], outcome["whites"] = status, work.level, work.white_count
        if status == AMBIGUOUS:
            firsts = _write(work, work.first, first, firsts)
            seconds = _write(work, work.candidates, second, seconds)
        elif status == SOLVED:
            firsts = _write(work, work.candidates, first, firsts)
        else:
            _diagnose(work, outcome)


@helper
def _diagnose(work: Work, outcome: Any) -> None:
    fault, impossible, all_clued = work.fault, NONE, True
    for i in range(work.run_count - 1, -1, -1):
        run = work.runs[i]
        if not work.fits[work.target[run], ALL]:
            impossible = run
        if outcome["searched"] and work.blame[run] >= work.blame[fault]:
            fault = run
        all_clued &= has_clue(work, run)
        outcome["totals"][run & 1] += work.target[run] // PER_SUM
    outcome["fault"] = fault if impossible == NONE else impossible
    outcome["length"], outcome["imbalance"] = work.length[outcome["fault"]], work.imbalance
    outcome["totals"][0] *= all_clued
    outcome["totals"][1] *= all_clued


@helper
def _write(work: Work, masks: NDArray[np.int16], text: NDArray[np.uint8], at: int) -> int:
    for i in range(work.white_count):
        text[uintp(at + i)] = ZERO + LOWEST[uintp(masks[uintp(work.whites[uintp(i)])])]
    return at + work.white_count
