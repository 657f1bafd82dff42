"""Write the table `tiles` as puzzle text."""

import numpy as np
import pandas as pd

from pipeline.jigsaw.pictures import MARKS, tile_pixels


def texts(puzzles: list[str], tiles: pd.DataFrame) -> list[str]:
    written = {puzzle: _text(own) for puzzle, own in tiles.groupby("puzzle", observed=True)}
    return [written[puzzle] for puzzle in puzzles]


def _text(tiles: pd.DataFrame) -> str:
    rows = np.pad(MARKS[tile_pixels(tiles)], ((0, 0), (0, 0), (0, 1)), constant_values=ord("\n"))
    return "\n".join(
        f"Tile {tile}:\n{own.tobytes().decode()}" for tile, own in zip(tiles["tile"].tolist(), rows, strict=True)
    )
