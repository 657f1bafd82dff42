"""The nine rules of a well-made puzzle, each checked on its own. Each check gives (puzzle, r, c, rule, message)."""

from collections.abc import Iterator

import pandas as pd

from pipeline.core.errors import UsageError
from pipeline.kakuro.combinations import LONGEST_RUN, can_be_made
from pipeline.kakuro.messages import why_not_made
from pipeline.kakuro.ordering import PLACE
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.shapes import surroundings

LAST_OF_STYLE = 4
"""Rules 1 to 4 are on the pattern alone. Published puzzles often break them, and are none the worse to solve."""


def of_cells(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rules 1, 3 and 4, and rule 8 where a clue has no run."""
    places, white, around = cells[PLACE], cells["white"], surroundings(cells)
    unmatched = white & ~around["white_opposite"]
    yield places[unmatched].assign(rule=1, message="this cell is white, but a half turn takes it to a black one")

    regions = places.assign(size=around["region_size"])[around["region_size"] > 0]
    regions = regions.sort_values("size", ascending=False, kind="stable")
    if len(cut_off := regions[regions["puzzle"].duplicated()]):
        yield cut_off[PLACE].assign(rule=3, message="the white cells from here on are cut off from the rest")

    upper_left = (cells["r"] == 1) & (cells["c"] == 1)
    yield places[white & upper_left].assign(rule=4, message="the upper left cell is white")

    for way, followed in ("across", around["white_right"]), ("down", around["white_below"]):
        if (stray := (cells[way] > 0) & ~followed).any():
            yield places[stray].assign(rule=8, message=f"the {way} clue cannot be made: no white cell follows it")


def of_runs(runs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rules 2 and 5 to 8."""
    suspects = runs[~can_be_made(runs["clue"], runs["length"]) | (runs["length"] == 1)]
    for way, these in suspects.groupby("direction"):
        if way not in DIRECTIONS:
            raise UsageError(f"runs: expected across or down in the column direction, found {way!r}")
        length, clue = these["length"], these["clue"]
        if len(lone := these[length == 1]):
            # A run lies at its black cell, but rule 2 speaks of the white one after it.
            white = lone.assign(c=lone["c"] + 1) if way == "across" else lone.assign(r=lone["r"] + 1)
            yield white[PLACE].assign(rule=2, message=f"this white cell has no white neighbour {way}")
        if len(too_long := these[length > LONGEST_RUN]):
            yield too_long[PLACE].assign(rule=5, message=_with_why(f"the {way} run is too long", too_long))
        if len(unclued := these[clue == 0]):
            yield unclued[PLACE].assign(rule=6 if way == "across" else 7, message=f"the {way} run has no clue")
        if len(wrong := these[(clue > 0) & ~can_be_made(clue, length)]):
            yield wrong[PLACE].assign(rule=8, message=_with_why(f"the {way} clue cannot be made", wrong))


def of_verdicts(verdicts: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rule 9."""
    if len(unsolved := verdicts.loc[verdicts["reason"].notna(), [*PLACE, "reason"]]):
        yield unsolved.rename(columns={"reason": "message"}).assign(rule=9)


def _with_why(words: str, runs: pd.DataFrame) -> list[str]:
    return [f"{words}: {why}" for why in map(why_not_made, runs["clue"].tolist(), runs["length"].tolist())]
