"""From the tables back to text."""

from collections.abc import Iterator

import pandas as pd

from pipeline.kakuro.formats.grid import filled, grids
from pipeline.kakuro.formats.writers import board, tokens


def texts(puzzles: list[str], cells: pd.DataFrame) -> list[str]:
    """The token grid of each of `puzzles`."""
    found = dict(grids(cells))
    return [tokens(found[puzzle]) for puzzle in puzzles]


def pictures(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    """The board of each solved puzzle, with its digits."""
    for (_, grid), solution in zip(grids(tables["cells"]), tables["answers"]["solution"].tolist(), strict=True):
        if isinstance(solution, str):
            yield board(filled(grid, solution)).rstrip("\n")
