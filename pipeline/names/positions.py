"""The 676 positions of the grid, as tables."""

from string import ascii_uppercase

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.core.tables import frame_of
from pipeline.names.alphabet import SIDE, SYMBOL_AT

LETTERS = list(ascii_uppercase)
# melt repeats these labels for every cell, which is cheap only for categories. A letter's code is its row.
LABELS = pd.Index([*LETTERS, "puzzle", "c"], dtype="object")
GRID_COLUMNS = pd.CategoricalIndex(["puzzle", "c", *LETTERS], categories=LABELS, ordered=True)
POSITIONS = pd.DataFrame(
    {
        "symbol": pd.Categorical(SYMBOL_AT),
        "r": pd.Series(range(SIDE**2)).floordiv(SIDE).astype("int32"),
        "c": pd.Series(range(SIDE**2)).mod(SIDE).astype("int32"),
    }
)


def grid_table(puzzles: pd.Categorical, digits: NDArray[np.int8]) -> pd.DataFrame:
    """The table `grids`, from 676 digits for each puzzle.

    melt goes through a table column by column. With a grid's rows as the columns, its cells come out in reading order.
    """
    by_row = digits.reshape(-1, SIDE, SIDE).swapaxes(0, 1).astype(np.int32, order="C").reshape(SIDE, -1)
    keys = {"puzzle": puzzles.repeat(SIDE), "c": np.tile(np.arange(SIDE, dtype=np.int32), len(puzzles))}
    halves = frame_of(keys), pd.DataFrame(by_row.T, copy=False)
    return pd.concat(halves, axis="columns").set_axis(GRID_COLUMNS, axis="columns")


def cell(table: pd.DataFrame) -> "pd.Series[int]":
    """(r, c) as one number, since a join on one key is faster than on two."""
    return pd.Series(table["r"].to_numpy(np.int16) * SIDE + table["c"].to_numpy(np.int8), table.index, copy=False)
