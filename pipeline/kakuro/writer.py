"""From cells back to text."""

import pandas as pd

from pipeline.kakuro.formats.grid import grids
from pipeline.kakuro.formats.writers import tokens


def texts(puzzles: list[str], cells: pd.DataFrame) -> list[str]:
    found = dict(grids(cells))
    return [tokens(found[puzzle]) for puzzle in puzzles]
