"""Solved boards as text, from the tables."""

from collections.abc import Iterator

import pandas as pd

from pipeline.kakuro.formats.grid import filled, grids
from pipeline.kakuro.formats.writers import board


def pictures(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    """The board of each solved puzzle, with its digits."""
    for (_, grid), solution in zip(grids(tables["cells"]), tables["answers"]["solution"].tolist(), strict=True):
        if isinstance(solution, str):
            yield board(filled(grid, solution)).rstrip("\n")
