"""The nine rules of a well-made puzzle, each checked on its own. Each check gives (puzzle, r, c, rule, message)."""

from collections.abc import Iterator

import pandas as pd

from pipeline.kakuro.combinations import LONGEST_RUN, can_be_made
from pipeline.kakuro.messages import why_not_made
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.shapes import layout, run_lengths
from pipeline.kakuro.tables import PLACE

OF_STYLE = 1, 2, 3, 4
"""The rules on the pattern of black cells. Published puzzles often break them, and are none the worse to solve."""


def of_cells(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rules 1, 3 and 4, and rule 8 where a clue has no run."""
    places, white, shape, lengths = cells[PLACE], cells["white"], layout(cells), run_lengths(cells)
    unmatched = places[white & ~shape["opposite_white"]]
    yield unmatched.assign(rule=1, message="this cell is white, but a half turn takes it to a black one")

    regions = places.assign(size=shape["region_size"])[shape["region_size"] > 0]
    cut_off = regions.drop(regions.groupby("puzzle")["size"].idxmax())
    yield cut_off[PLACE].assign(rule=3, message="the white cells from here on are cut off from the rest")

    corners = places[white & (cells["r"] == 1) & (cells["c"] == 1)]
    yield corners.assign(rule=4, message="the upper left cell is white")

    for way in DIRECTIONS:
        stray = places[(cells[way] > 0) & (lengths[way] == 0)]
        yield stray.assign(rule=8, message=f"the {way} clue cannot be made: no white cell follows it")


def of_runs(runs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rules 2 and 5 to 8."""
    runs = runs.assign(possible=can_be_made(runs["clue"], runs["length"]))
    suspects = runs[~runs["possible"] | (runs["length"] == 1)]
    for way, these in suspects.groupby("direction"):
        # A run lies at its black cell, but rule 2 speaks of the white one after it.
        lone = these.loc[these["length"] == 1, PLACE]
        lone["c" if way == "across" else "r"] += 1
        yield lone.assign(rule=2, message=f"this white cell has no white neighbour {way}")

        too_long = these[these["length"] > LONGEST_RUN]
        yield too_long[PLACE].assign(rule=5, message=f"the {way} run is too long: " + _why_not_made(too_long))

        unclued = these.loc[these["clue"] == 0, PLACE]
        yield unclued.assign(rule=6 if way == "across" else 7, message=f"the {way} run has no clue")

        impossible = these[(these["clue"] > 0) & ~these["possible"]]
        yield impossible[PLACE].assign(rule=8, message=f"the {way} clue cannot be made: " + _why_not_made(impossible))


def of_verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Rule 9."""
    unsolved = verdicts.dropna(subset="reason")
    return unsolved[PLACE].assign(rule=9, message=unsolved["reason"].astype("str"))


def _why_not_made(runs: pd.DataFrame) -> "pd.Series[str]":
    return pd.Series(map(why_not_made, runs["clue"].tolist(), runs["length"].tolist()), runs.index, "str")
