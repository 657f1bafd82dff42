"""The nine rules of a well-made puzzle, each checked on its own."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.messages import why_not_made
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.solving.masks import ALL, FITS, PER_SUM
from pipeline.kakuro.solving.shapes import CUT_OFF, STRAY_ACROSS, STRAY_DOWN, UNMATCHED, flaws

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


def _at(
    rule: int, table: pd.DataFrame, rows: NDArray[np.intp], messages: list[str], which: NDArray[np.intp] | None = None
) -> Breaches:
    r, c = (table[name].to_numpy()[rows] for name in "rc")
    which = np.zeros(len(rows), np.intp) if which is None else which
    return Breaches(rule, table["puzzle"].array.take(rows), r, c, messages, which)


def of_cells(cells: pd.DataFrame, grids: Grids) -> Iterator[Breaches]:
    """Rules 1, 3 and 4, and rule 8 where a clue has no run."""
    found = flaws(grids)
    flawed = np.flatnonzero(found != 0)
    found = found[flawed]
    for rule, flaw, message in (
        (1, UNMATCHED, "this cell is white, but a half turn takes it to a black one"),
        (3, CUT_OFF, "the white cells from here on are cut off from the rest"),
        (8, STRAY_ACROSS, "the across clue cannot be made: no white cell follows it"),
        (8, STRAY_DOWN, "the down clue cannot be made: no white cell follows it"),
    ):
        if len(rows := flawed[found & flaw != 0]):
            yield _at(rule, cells, rows, [message])
    corners = grids.starts[:-1] + grids.cols + 1
    corners = corners[corners < grids.starts[1:]]
    yield _at(4, cells, corners[grids.white[corners]], ["the upper left cell is white"])


def of_runs(runs: pd.DataFrame) -> Iterator[Breaches]:
    """Rules 2 and 5 to 8."""
    length, clue = runs["length"].to_numpy(), runs["clue"].to_numpy()
    made = CAN_BE_MADE.take(clue.clip(0, LARGEST_SUM + 1) * CAN_BE_MADE.shape[1] + length.clip(0, LONGEST_RUN + 1))
    if not len(suspects := np.flatnonzero(~made | (length == 1))):
        return
    runs, length, clue, made = runs.take(suspects), length[suspects], clue[suspects], made[suspects]
    for down, way in enumerate(DIRECTIONS):
        these = (runs["direction"] == way).to_numpy()
        for rule, broken, words in (
            (2, length == 1, "this white cell has no white neighbour {way}"),
            (5, length > LONGEST_RUN, "the {way} run is too long: {why}"),
            (6 + down, clue == 0, "the {way} run has no clue"),
            (8, (clue != 0) & ~made, "the {way} clue cannot be made: {why}"),
        ):
            if len(rows := np.flatnonzero(these & broken)):
                which, cases = pd.factorize(clue[rows].astype(np.int64) << 16 | length[rows])
                messages = [words.format(way=way, why=why_not_made(*divmod(case, 1 << 16))) for case in cases.tolist()]
                found = _at(rule, runs, rows, messages, which)
                # A run lies at its black cell, but rule 2 speaks of the white one after it.
                yield found._replace(r=found.r + down, c=found.c + (1 - down)) if rule == 2 else found


def of_verdicts(verdicts: pd.DataFrame) -> Iterator[Breaches]:
    """Rule 9."""
    rows = np.flatnonzero(verdicts["reason"].notna())
    yield _at(9, verdicts, rows, verdicts["reason"].array.take(rows).tolist(), np.arange(len(rows)))
