"""The messages that say why a puzzle is not solved, and the cell that each is about."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.core.messages import counted, listed
from pipeline.kakuro.combinations import LONGEST_RUN, can_be_made, combinations
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.messages import run_name, why_not_made
from pipeline.kakuro.shapes import list_runs
from pipeline.kakuro.solving import AMBIGUOUS, SOLVED, UNDECIDED
from pipeline.kakuro.solving.solver import Solved
from pipeline.kakuro.solving.workspace import NONE

CELLS_NAMED = 4
Reason = tuple[int, int, str]
"""(r, c, message)"""


class Clues(NamedTuple):
    """What can be seen in a grid's clues without solving it. Runs are numbered as in `workspace.py`."""

    impossible: int  # the first run that no digits can fill, or NONE
    unclued_count: int
    unclued: int  # the first run with no clue, or NONE
    across: int  # the total of the across clues
    down: int


def reasons(grids: Grids, solved: Solved, budget: int) -> Iterator[Reason]:
    """One reason for each grid that is not solved."""
    statuses = solved.outcomes["status"]
    if (statuses > AMBIGUOUS).any():
        clues = iter(_clues(grids, statuses > AMBIGUOUS))
    for index in np.flatnonzero(statuses != SOLVED).tolist():
        start, end, cols = int(grids.starts[index]), int(grids.starts[index + 1]), int(grids.cols[index])
        if statuses[index] == AMBIGUOUS:
            yield _difference(cols, solved.first[start:end], solved.second[start:end])
        else:
            yield _failure(partial(_run, grids, start, end, cols), solved.outcomes[index], next(clues), budget)


def _clues(grids: Grids, chosen: NDArray[np.bool_]) -> list[Clues]:
    runs, count = list_runs(grids), len(chosen)
    grid = np.arange(count).repeat(np.diff(np.searchsorted(runs[0], grids.starts)))
    kept = np.flatnonzero(chosen[grid])
    grid = grid[kept]
    cell, down, length, clue = (column[kept] for column in runs)
    run = 2 * (cell - grids.starts[grid]) + down

    def first(these: NDArray[np.bool_]) -> NDArray[np.int64]:
        found = np.full(count, NONE)
        having, firsts = np.unique(grid[these], return_index=True)
        found[having] = run[these][firsts]
        return found

    impossible = (length > LONGEST_RUN) | ((clue > 0) & ~can_be_made(clue, length))
    totals = np.bincount(2 * grid + down, clue, 2 * count).astype(np.int64).reshape(count, 2)
    columns = first(impossible), np.bincount(grid[clue == 0], minlength=count), first(clue == 0), totals
    return list(map(Clues._make, np.column_stack(columns)[chosen].tolist()))


class Run(NamedTuple):
    r: int
    c: int
    name: str
    clue: int
    givens: list[int]
    """For each cell its digit, or 0."""


def _run(grids: Grids, start: int, end: int, cols: int, run: int) -> Run:
    cell, down = divmod(run, 2)
    r, c = divmod(cell, cols)
    clue, stride = int((grids.down if down else grids.across)[start + cell]), cols if down else 1
    line = slice(start + cell + stride, end if down else start + (r + 1) * cols, stride)
    givens = grids.digit[line][: [*grids.white[line].tolist(), False].index(False)].tolist()
    return Run(r, c, f"{run_name(r, c, bool(down), clue)}, at {r, c}", clue, givens)


def _failure(run_at: Callable[[int], Run], outcome: np.void, clues: Clues, budget: int) -> Reason:
    run = run_at(int(outcome["conflict"]) if clues.impossible == NONE else clues.impossible)
    if outcome["status"] == UNDECIDED:
        steps = counted(budget, "search step")
        return run.r, run.c, f"not settled within the budget of {steps}; the hardest part is {run.name}"
    if fault := _own_fault(run):
        return run.r, run.c, f"{run.name}: {fault}"
    if clues.unclued_count == 1:
        unclued = run_at(clues.unclued)
        rest = clues.across - clues.down if clues.unclued & 1 else clues.down - clues.across
        if not can_be_made(rest, len(unclued.givens)):
            why = why_not_made(rest, len(unclued.givens))
            return unclued.r, unclued.c, f"the totals across and down leave {rest:,} for {unclued.name}, but {why}"
    return run.r, run.c, _shared_fault(run.name, outcome, clues)


def _difference(cols: int, first: NDArray[np.int8], second: NDArray[np.int8]) -> Reason:
    differing = np.flatnonzero(first != second)
    named = differing[:CELLS_NAMED]
    places = [divmod(cell, cols) for cell in named.tolist()]
    choices = zip(places, first[named].tolist(), second[named].tolist(), strict=True)
    items = [f"{place} is {one} or {other}" for place, one, other in choices]
    if len(differing) > len(named):
        items.append(f"{len(differing) - len(named):,} more")
    r, c = places[0]
    return r, c, f"two solutions differ in {counted(len(differing), 'cell')}: {listed(items)}"


def _own_fault(run: Run) -> str | None:
    length, digits = len(run.givens), [digit for digit in run.givens if digit]
    if length > LONGEST_RUN or (run.clue and not can_be_made(run.clue, length)):
        return why_not_made(run.clue, length)
    if len(set(digits)) < len(digits):
        return f"the given digit {max(digits, key=digits.count)} is repeated"
    if digits and not combinations(run.clue or None, length, digits):
        return f"no combination of {length} holds the given {listed(digits)}"
    return None


def _shared_fault(run: str, outcome: np.void, clues: Clues) -> str:
    if not clues.unclued_count and clues.across != clues.down:
        totals = f"the across clues add up to {clues.across:,} and the down clues to {clues.down:,}"
        near = "" if outcome["imbalance"] or outcome["searched"] else f"; look near {run}"
        return f"{totals}, but their totals must agree{near}"
    if outcome["imbalance"]:
        return f"the across and down totals differ by {outcome['imbalance']} in the region of {run}"
    if outcome["searched"]:
        return f"every way to fill the grid fails, most often at {run}"
    return f"{run}: no digits fit both it and the runs that cross it"
