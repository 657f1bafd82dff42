"""The 676 positions of the grid, as tables."""

from string import ascii_uppercase

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.names.alphabet import SIDE, SYMBOL_AT

LETTERS = list(ascii_uppercase)
# melt repeats these labels for every cell, which is cheap only for categories.
GRID_COLUMNS = pd.CategoricalIndex(["puzzle", "r", *LETTERS])
POSITIONS = pd.DataFrame(
    {
        "symbol": pd.Categorical(SYMBOL_AT),
        "r": pd.Series(range(SIDE**2)).floordiv(SIDE).astype("int8"),
        "c": pd.Series(range(SIDE**2)).mod(SIDE).astype("int8"),
    }
)


def grid_table(puzzles: pd.Categorical, digits: NDArray[np.int8]) -> pd.DataFrame:
    """The table `grids` (puzzle, r, A to Z), from 676 digits for each puzzle."""
    keys = {"puzzle": puzzles.repeat(SIDE), "r": np.tile(np.arange(SIDE, dtype=np.int8), len(puzzles))}
    lines = pd.DataFrame(np.asfortranarray(digits.reshape(-1, SIDE)), copy=False)  # melt copies column by column
    return pd.concat([pd.DataFrame(keys, copy=False), lines], axis="columns").set_axis(GRID_COLUMNS, axis="columns")


def cell(table: pd.DataFrame) -> "pd.Series[int]":
    """(r, c) as one number, since a join on one key is faster than on two."""
    return table["r"].astype("int16") * SIDE + table["c"]


def letter_number(letters: "pd.Series[str]") -> "pd.Series[int]":
    """0 for A, 1 for B and so on."""
    return letters.astype("category").cat.set_categories(LETTERS).cat.codes
