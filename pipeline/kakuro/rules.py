"""Checking the nine rules. Each function returns (puzzle, r, c, rule, message) for the places that break a rule."""

import numpy as np
import pandas as pd

from pipeline.core.errors import UsageError
from pipeline.kakuro.combinations import LONGEST_RUN, can_be_made
from pipeline.kakuro.messages import why_not_made
from pipeline.kakuro.ordering import PLACE
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.shapes import surroundings

LAST_OF_STYLE = 4
"""Rules 1 to 4 are only about the pattern. Published puzzles often break them, and can be solved just as well."""


def of_cells(cells: pd.DataFrame) -> pd.DataFrame:
    """Rules 1, 3 and 4, and rule 8 where a clue has no run."""
    white, around = cells["white"], surroundings(cells)
    no_run = "clue cannot be made: no white cell follows it"
    return _rows_that_break(
        cells,
        (1, white & ~around["white_opposite"], "this cell is white, but a half turn takes it to a black one"),
        (3, around["cut_off"], "the white cells from here on are cut off from the rest"),
        (4, white & (cells["r"] == 1) & (cells["c"] == 1), "the upper left cell is white"),
        (8, (cells["across"] > 0) & ~around["white_right"], f"the across {no_run}"),
        (8, (cells["down"] > 0) & ~around["white_below"], f"the down {no_run}"),
    )


def of_runs(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rule 2, and rules 5 to 8."""
    possible = can_be_made(runs["clue"], runs["length"])
    suspect = ~possible | (runs["length"] == 1)
    runs, possible = runs[suspect], possible[suspect]
    across, down = (runs["direction"] == way for way in DIRECTIONS)
    if not (across | down).all():
        other = runs.loc[~(across | down), "direction"].iloc[0]
        raise UsageError(f"runs: expected across or down in the column direction, found {other!r}")
    lone, unclued, too_long = runs["length"] == 1, runs["clue"] == 0, runs["length"] > LONGEST_RUN
    wrong = ~possible & ~unclued
    # A run's r and c are those of its black cell, but rule 2 is reported at the white cell after it.
    lone_cells = _rows_that_break(
        runs.assign(r=runs["r"] + down, c=runs["c"] + across),
        (2, lone & across, "this white cell has no white neighbour across"),
        (2, lone & down, "this white cell has no white neighbour down"),
    )
    faulty_runs = _rows_that_break(
        runs,
        (5, too_long, _with_reasons(runs, too_long, "run is too long")),
        (6, unclued & across, "the across run has no clue"),
        (7, unclued & down, "the down run has no clue"),
        (8, wrong, _with_reasons(runs, wrong, "clue cannot be made")),
    )
    return lone_cells, faulty_runs


def of_verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Rule 9."""
    return _rows_that_break(verdicts, (9, verdicts["reason"].notna(), verdicts["reason"].dropna().tolist()))


def _rows_that_break(table: pd.DataFrame, *checks: tuple[int, "pd.Series[bool]", str | list[str]]) -> pd.DataFrame:
    """Each check is (rule, a mask of the rows that break it, one message or a list with a message for each row)."""
    rules, masks, messages = zip(*checks, strict=True)
    rows = [np.flatnonzero(mask.to_numpy()) for mask in masks]
    texts: list[str] = []
    repeats: list[int] = []
    for text, found in zip(messages, rows, strict=True):
        texts += [text] if isinstance(text, str) else text
        repeats += [len(found)] if isinstance(text, str) else [1] * len(found)
    places = {name: table[name].array.take(np.concatenate(rows)) for name in PLACE}
    rule = np.array(rules, np.int32).repeat(list(map(len, rows)))
    message = pd.Categorical(pd.array(texts, dtype="str")).repeat(repeats)
    return pd.DataFrame({**places, "rule": rule, "message": message}, copy=False)


def _with_reasons(runs: pd.DataFrame, chosen: "pd.Series[bool]", fault: str) -> list[str]:
    if not chosen.any():
        return []
    rows = runs.loc[chosen, ["direction", "clue", "length"]].itertuples(index=False)
    return [f"the {direction} {fault}: {why_not_made(clue, length)}" for direction, clue, length in rows]
