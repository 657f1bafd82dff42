"""The stages of hidden names. Each is named after the table that it returns, and its parameters after what it needs."""

import pandas as pd

from pipeline.core.joins import STATUS
from pipeline.core.schema import AMBIGUOUS, SOLVED, UNSOLVABLE
from pipeline.core.validation import require
from pipeline.names.alphabet import ONE_OR_TWO_LETTERS
from pipeline.names.positions import LETTERS, POSITIONS, cell, letter_number
from pipeline.names.reasons import reasons


def symbols(elements: "pd.Series[str]") -> pd.DataFrame:
    """(symbol, r, c) for each symbol in `elements`, a column of the element table as `read_csv` gave it."""
    found = elements.str.strip()
    found = found[found.str.fullmatch(ONE_OR_TWO_LETTERS)].str.upper()
    found = found.where(found.str[0] != found.str[-1], found.str[0])  # XX is the diagonal's X
    return POSITIONS[POSITIONS["symbol"].isin(found)].astype({"symbol": "str"}).reset_index(drop=True)


def circles(grids: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, digit) for each digit but 0, from a row of `grids` (puzzle, r, A to Z) for each line of text."""
    require(grids, "grids", ["puzzle", "r", *LETTERS])
    cells = grids.melt(id_vars=["puzzle", "r"], value_vars=LETTERS, var_name="c", value_name="digit")
    filled = cells[cells["digit"] != 0]
    return filled.assign(c=letter_number(filled["c"])).sort_values(["puzzle", "r"], ignore_index=True)


def valid(circles: pd.DataFrame, symbols: pd.DataFrame) -> pd.DataFrame:
    """The circles that stand on none of `symbols` (an anti-join), each with the symbol of its own position."""
    require(circles, "circles", ["puzzle", "r", "c", "digit"], r=(0, 25), c=(0, 25), digit=(1, 9))
    require(symbols, "symbols", ["r", "c"], r=(0, 25), c=(0, 25))
    kept = circles[~cell(circles).isin(cell(symbols))]
    return kept[["puzzle", "r", "c", "digit"]].merge(POSITIONS, on=["r", "c"])


def answers(puzzles: pd.DataFrame, valid: pd.DataFrame) -> pd.DataFrame:
    """`puzzles` with status, reason and name: the symbols of the valid circles, concatenated in order of digit."""
    require(puzzles, "puzzles", ["puzzle"])
    require(valid, "valid", ["puzzle", "r", "c", "digit", "symbol"], digit=(1, 9))
    by_puzzle = valid.sort_values("digit").astype({"symbol": object}).groupby("puzzle", observed=False)
    found = by_puzzle["digit"].agg(["size", "nunique", "max"]).assign(name=by_puzzle["symbol"].sum())
    found = found.reindex(puzzles["puzzle"]).set_axis(puzzles.index)

    status = pd.Series(UNSOLVABLE, puzzles.index, STATUS)
    status = status.mask(found["max"] == found["size"], SOLVED).mask(found["nunique"] < found["size"], AMBIGUOUS)
    reason = reasons(puzzles.loc[status != SOLVED, "puzzle"], valid)
    return puzzles.assign(status=status, reason=reason, name=found["name"].astype("str").where(status == SOLVED))
