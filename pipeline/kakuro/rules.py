"""The nine rules of a well-made puzzle, each checked on its own."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.masks import ALL, FITS, PER_SUM
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.shapes import CUT_OFF, STRAY_ACROSS, STRAY_DOWN, UNMATCHED, flaws
from pipeline.kakuro.words import why_not_made, why_too_long

CAN_BE_MADE = np.pad(FITS[:, ALL].reshape(-1, PER_SUM)[: LARGEST_SUM + 1] != 0, (0, 1))
"""By sum and length, with a last row and column for all that are larger."""


class Breaches(NamedTuple):
    """The places at which one rule is broken in one way."""

    rule: int
    puzzle: Any
    r: NDArray[np.int16]
    c: NDArray[np.int16]
    messages: list[str]
    which: NDArray[np.intp]
    """The message of each place."""


def _at(rule: int, table: pd.DataFrame, rows: NDArray[np.intp], message: str) -> Breaches:
    r, c = (table[name].to_numpy()[rows] for name in "rc")
    return Breaches(rule, table["puzzle"].array.take(rows), r, c, [message], np.zeros(len(rows), np.intp))


def of_cells(cells: pd.DataFrame, grids: Grids) -> Iterator[Breaches]:
    """Rules 1, 3 and 4, and rule 8 where a clue has no run."""
    found = flaws(grids)
    flawed = np.flatnonzero(found != 0)
    for rule, flaw, message in (
        (1, UNMATCHED, "this cell is white, but a half turn takes it to a black one"),
        (3, CUT_OFF, "the white cells from here on are cut off from the rest"),
        (8, STRAY_ACROSS, "the across clue cannot be made: no white cell follows it"),
        (8, STRAY_DOWN, "the down clue cannot be made: no white cell follows it"),
    ):
        yield _at(rule, cells, flawed[found[flawed] & flaw != 0], message)
    corners = grids.starts[:-1] + grids.cols + 1
    corners = corners[corners < grids.starts[1:]]
    yield _at(4, cells, corners[grids.white[corners]], "the upper left cell is white")


def of_runs(runs: pd.DataFrame) -> Iterator[Breaches]:
    """Rules 2 and 5 to 8."""
    length, clue = runs["length"].to_numpy(), runs["clue"].to_numpy()
    key = clue.clip(0, LARGEST_SUM + 1) * CAN_BE_MADE.shape[1] + length.clip(0, LONGEST_RUN + 1)
    made = CAN_BE_MADE.take(key)
    suspects = np.flatnonzero(~made | (length == 1))
    runs, length, clue, made = runs.take(suspects), length[suspects], clue[suspects], made[suspects]

    def worded(rule: int, broken: NDArray[np.bool_], opening: str, why: Callable[[int, int], str]) -> Breaches:
        rows = np.flatnonzero(broken)
        which, cases = pd.factorize(clue[rows].astype(np.int64) << 16 | length[rows])
        messages = [opening + why(*divmod(case, 1 << 16)) for case in cases.tolist()]
        return _at(rule, runs, rows, "")._replace(messages=messages, which=which)

    for down, direction in enumerate(DIRECTIONS):
        these = (runs["direction"] == direction).to_numpy()
        lone = _at(
            2, runs, np.flatnonzero(these & (length == 1)), f"this white cell has no white neighbour {direction}"
        )
        yield lone._replace(r=lone.r + down, c=lone.c + (1 - down))
        too_long = these & (length > LONGEST_RUN)
        yield worded(5, too_long, f"the {direction} run is too long: ", lambda _, cells: why_too_long(cells))
        yield _at(6 + down, runs, np.flatnonzero(these & (clue == 0)), f"the {direction} run has no clue")
        yield worded(8, these & (clue != 0) & ~made, f"the {direction} clue cannot be made: ", why_not_made)


def of_verdicts(verdicts: pd.DataFrame) -> Iterator[Breaches]:
    """Rule 9."""
    rows = np.flatnonzero(verdicts["reason"].notna())
    messages = verdicts["reason"].array.take(rows).tolist()
    yield _at(9, verdicts, rows, "")._replace(messages=messages, which=np.arange(len(rows)))
