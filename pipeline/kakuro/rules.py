"""The nine rules of a well-made puzzle, each checked on its own. Each check gives (puzzle, rule, r, c, message)."""

from collections.abc import Iterator

import numpy as np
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
    unmatched = places[white & ~around["white_opposite"]]
    yield _breaking(1, unmatched, "this cell is white, but a half turn takes it to a black one")

    regions = places.assign(size=around["region_size"])[around["region_size"] > 0]
    regions = regions.sort_values("size", ascending=False, kind="stable")
    if len(cut_off := regions[regions["puzzle"].duplicated()]):
        yield _breaking(3, cut_off, "the white cells from here on are cut off from the rest")

    yield _breaking(4, places[white & (cells["r"] == 1) & (cells["c"] == 1)], "the upper left cell is white")

    for way, followed in ("across", around["white_right"]), ("down", around["white_below"]):
        if (stray := (cells[way] > 0) & ~followed).any():
            yield _breaking(8, places[stray], f"the {way} clue cannot be made: no white cell follows it")


def of_runs(runs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rules 2 and 5 to 8."""
    runs = runs.assign(possible=can_be_made(runs["clue"], runs["length"]))
    for direction, these in runs[~runs["possible"] | (runs["length"] == 1)].groupby("direction"):
        if (way := str(direction)) not in DIRECTIONS:
            raise UsageError(f"runs: expected across or down in the column direction, found {way!r}")
        if len(lone := these[these["length"] == 1]):
            # A run lies at its black cell, but rule 2 speaks of the white one after it.
            white = lone.assign(c=lone["c"] + 1) if way == "across" else lone.assign(r=lone["r"] + 1)
            yield _breaking(2, white, f"this white cell has no white neighbour {way}")
        if len(too_long := these[these["length"] > LONGEST_RUN]):
            yield _breaking(5, too_long, _with_why(f"the {way} run is too long", too_long))
        if len(unclued := these[these["clue"] == 0]):
            yield _breaking(6 if way == "across" else 7, unclued, f"the {way} run has no clue")
        if len(wrong := these[(these["clue"] > 0) & ~these["possible"]]):
            yield _breaking(8, wrong, _with_why(f"the {way} clue cannot be made", wrong))


def of_verdicts(verdicts: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rule 9."""
    if len(unsolved := verdicts[verdicts["reason"].notna()]):
        yield _breaking(9, unsolved, unsolved["reason"].tolist())


def _breaking(rule: int, places: pd.DataFrame, message: str | list[str]) -> pd.DataFrame:
    """One message for all the places, or one for each. As categories, they are cheap to sort and to store."""
    messages = pd.Categorical([message]).repeat(len(places)) if isinstance(message, str) else pd.Categorical(message)
    columns = {"puzzle": places["puzzle"], "rule": np.int32(rule), "r": places["r"], "c": places["c"]}
    return pd.DataFrame({**columns, "message": messages}, copy=False)


def _with_why(words: str, runs: pd.DataFrame) -> list[str]:
    return [f"{words}: {why}" for why in map(why_not_made, runs["clue"].tolist(), runs["length"].tolist())]
