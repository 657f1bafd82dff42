"""From tiles back to text."""

import numpy as np
import pandas as pd


def texts(puzzles: list[str], tiles: pd.DataFrame) -> list[str]:
    written = {puzzle: _text(own) for puzzle, own in tiles.groupby("puzzle", observed=True)}
    return [written[puzzle] for puzzle in puzzles]


def _text(tiles: pd.DataFrame) -> str:
    size, digits = int(tiles["size"].iloc[0]), "".join(tiles["pixels"].tolist())
    bits = np.unpackbits(
        np.frombuffer(bytes.fromhex(digits + "0" * (len(digits) % 2)), np.uint8), count=4 * len(digits)
    )
    rows = np.full((len(tiles), size, size + 1), ord("\n"), np.uint8)
    rows[:, :, :size] = np.frombuffer(b".#", np.uint8)[bits.reshape(len(tiles), size, -1)[:, :, :size]]
    return "\n".join(
        f"Tile {tile}:\n{own.tobytes().decode()}" for tile, own in zip(tiles["tile"].tolist(), rows, strict=True)
    )
