"""Why a puzzle is not solved, and where."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.statuses import AMBIGUOUS, SOLVED, UNDECIDED
from pipeline.core.messages import counted
from pipeline.kakuro.combinations import LONGEST_RUN, combinations
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.messages import listed, run_name, why_not_made
from pipeline.kakuro.solving.solver import Solved

CELLS_NAMED = 4
Reason = tuple[int, int, str]
"""(r, c, words)"""


def reasons(grids: Grids, solved: Solved, budget: int) -> Iterator[Reason]:
    """One for each grid that is not solved."""
    for index in np.flatnonzero(solved.outcomes["status"] != SOLVED).tolist():
        start, end, cols = int(grids.starts[index]), int(grids.starts[index + 1]), int(grids.cols[index])
        outcome = solved.outcomes[index]
        if outcome["status"] == AMBIGUOUS:
            yield _difference(cols, solved.first[start:end], solved.second[start:end])
            continue
        cell, down = divmod(int(outcome["fault"]), 2)
        r, c = divmod(cell, cols)
        clue, stride = int((grids.down if down else grids.across)[start + cell]), cols if down else 1
        givens = grids.digit[start + cell + stride :: stride][: outcome["length"]].tolist()
        run = f"{run_name(r, c, bool(down), clue)}, at {r, c}"
        if outcome["status"] == UNDECIDED:
            yield r, c, f"not settled within the budget of {counted(budget, 'search step')}; the hardest part is {run}"
        else:
            yield r, c, _contradiction(outcome, run, clue, givens)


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


def _contradiction(outcome: np.void, run: str, clue: int, givens: list[int]) -> str:
    length, digits = len(givens), [digit for digit in givens if digit]
    if length > LONGEST_RUN or not combinations(clue or None, length):
        return f"{run}: {why_not_made(clue, length)}"
    if len(set(digits)) < len(digits):
        return f"{run}: the given digit {max(digits, key=digits.count)} is repeated"
    if not combinations(clue or None, length, digits):
        return f"{run}: no combination of {length} holds the given {listed(digits)}"
    across, down = outcome["totals"].tolist()
    if across != down:
        totals = f"the across clues add up to {across:,} and the down clues to {down:,}, but their totals must agree"
        return totals if outcome["imbalance"] or outcome["searched"] else f"{totals}; look near {run}"
    if outcome["imbalance"]:
        return f"the across and down totals differ by {outcome['imbalance']} in the region of {run}"
    if outcome["searched"]:
        return f"every way to fill the grid fails, most often at {run}"
    return f"{run}: no digits fit both it and the runs that cross it"
