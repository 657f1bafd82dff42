"""The 676 positions of the grid, as tables."""

from string import ascii_uppercase

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.core.tables import frame_of
from pipeline.names.alphabet import SIDE, SYMBOL_AT

LETTERS = pd.CategoricalIndex(list(ascii_uppercase))
"""The labels of a grid's rows. melt repeats them for every cell, which is cheap only for categories."""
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
    by_row = digits.reshape(-1, SIDE, SIDE).swapaxes(0, 1).reshape(SIDE, -1).astype(np.int32)
    keys = {"puzzle": puzzles.repeat(SIDE), "c": np.tile(np.arange(SIDE, dtype=np.int32), len(puzzles))}
    return frame_of(keys | dict(zip(ascii_uppercase, by_row, strict=True)))


def cell(table: pd.DataFrame) -> "pd.Series[int]":
    """(r, c) as one number, since a join on one key is faster than on two."""
    return table["r"].astype("int32") * SIDE + table["c"].astype("int32")
