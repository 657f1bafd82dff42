"""The stages of hidden names. Each is named after the table that it returns, and its parameters after what it needs."""

import pandas as pd

from pipeline.core.joins import STATUS
from pipeline.core.schema import AMBIGUOUS, SOLVED, UNSOLVABLE
from pipeline.core.validation import require
from pipeline.names.alphabet import ONE_OR_TWO_LETTERS
from pipeline.names.positions import LETTERS, POSITIONS, cell
from pipeline.names.reasons import reasons


def symbols(elements: "pd.Series[str]") -> pd.DataFrame:
    """(symbol, r, c) for each symbol in `elements`, a column of the element table as `read_csv` gave it."""
    found = elements.str.strip()
    found = found[found.str.fullmatch(ONE_OR_TWO_LETTERS)].str.upper()
    found = found.where(found.str[0] != found.str[-1], found.str[0])  # XX is the diagonal's X
    return POSITIONS[POSITIONS["symbol"].isin(found)].astype({"symbol": "str"}).reset_index(drop=True)


def circles(grids: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, digit) for each digit but 0. `grids` is transposed: a row per (puzzle, c), and columns A to Z."""
    require(grids, "grids", ["puzzle", "c", *LETTERS])
    cells = grids.reindex(columns=LETTERS).melt(var_name="r", value_name="digit")
    filled = cells[cells["digit"] != 0]
    rows = filled.index.to_numpy() % len(grids)  # as id_vars, puzzle and c would be copied for each empty cell too
    r = filled["r"].cat.codes.to_numpy("int32")  # A is 0
    puzzle, c = (grids[column].array.take(rows) for column in ("puzzle", "c"))
    return pd.DataFrame({"puzzle": puzzle, "r": r, "c": c, "digit": filled["digit"].array}, copy=False)


def valid(circles: pd.DataFrame, symbols: pd.DataFrame) -> pd.DataFrame:
    """The circles that stand on none of `symbols` (an anti-join), each with the symbol of its own position."""
    require(circles, "circles", ["puzzle", "r", "c", "digit"], r=(0, 25), c=(0, 25), digit=(1, 9))
    require(symbols, "symbols", ["r", "c"], r=(0, 25), c=(0, 25))
    kept = circles[~cell(circles).isin(cell(symbols))].reset_index(drop=True)
    return kept[["puzzle", "r", "c", "digit"]].assign(symbol=POSITIONS["symbol"].iloc[cell(kept)].array)


def answers(puzzles: pd.DataFrame, valid: pd.DataFrame) -> pd.DataFrame:
    """`puzzles` with status, reason and name: the symbols of the valid circles, concatenated in order of digit."""
    require(puzzles, "puzzles", ["puzzle"])
    require(valid, "valid", ["puzzle", "r", "c", "digit", "symbol"], digit=(1, 9))
    ordered = valid.sort_values(["puzzle", "digit"])
    by_puzzle = ordered.assign(symbol=ordered["symbol"].astype(object)).groupby("puzzle", observed=False)
    found = by_puzzle["digit"].agg(["size", "nunique", "max"]).assign(name=by_puzzle["symbol"].sum())
    found = found.reindex(puzzles["puzzle"]).set_axis(puzzles.index)

    status = pd.Series(UNSOLVABLE, puzzles.index, STATUS)
    status = status.mask(found["max"] == found["size"], SOLVED).mask(found["nunique"] < found["size"], AMBIGUOUS)
    reason = reasons(puzzles.loc[status != SOLVED, "puzzle"], valid)
    return puzzles.assign(status=status, reason=reason, name=found["name"].astype("str").where(status == SOLVED))
