"""Tiles and pictures as arrays of pixels and as text, from the tables."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.errors import UsageError

Pixels: TypeAlias = NDArray[np.uint8]

WATER, WAVE, MONSTER = range(3)
MARKS = np.frombuffer(b".#O", np.uint8)


def oriented(pixels: Pixels, orientation: int) -> Pixels:
    """The last two axes of `pixels` in an orientation of the tables."""
    pixels = pixels.swapaxes(-1, -2) if orientation & 4 else pixels
    return pixels[..., :: -1 if orientation & 2 else 1, :: -1 if orientation & 1 else 1]


def tile_pixels(tiles: pd.DataFrame) -> Pixels:
    """Rows of `tiles` that have one size, as an array [tile, r, c] with 1 for `#`."""
    sizes = tiles["size"].unique()
    if len(sizes) != 1:
        raise UsageError(f"expected tiles of one size, found {len(sizes)} sizes")
    size, digits = int(sizes[0]), tiles["pixels"].str.cat()
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(digits + "0" * (len(digits) % 2)), np.uint8))
    return bits[: 4 * len(digits)].reshape(len(tiles), size, -1)[:, :, :size]


def picture_pixels(tables: Mapping[str, pd.DataFrame], puzzle: str | None = None) -> Pixels:
    """A solved puzzle's picture as an array: 0 for `.`, 1 for `#`, and 2 where a monster covers it.

    `tables` holds `tiles`, `placements`, `monsters` and `pattern`. Name the puzzle if they hold several.
    """
    tiles, placements, monsters = (
        table if puzzle is None else table[table["puzzle"] == puzzle]
        for table in (tables["tiles"], tables["placements"], tables["monsters"])
    )
    if (count := tiles["puzzle"].nunique()) > 1:
        raise UsageError(f"the tables hold {count:,} puzzles; name one, such as {tiles['puzzle'].iloc[0]!r}")
    if placements.empty:
        raise UsageError(
            f"only a solved puzzle has a picture, and the tables hold none{f' named {puzzle!r}' * bool(puzzle)}"
        )
    placed = placements.merge(tiles[["tile", "size", "pixels"]], on="tile").sort_values(["r", "c"])
    insides = tile_pixels(placed)[:, 1:-1, 1:-1]
    for orientation in range(1, 8):
        chosen = placed["orientation"].to_numpy() == orientation
        insides[chosen] = oriented(insides[chosen], orientation)
    rows, inside = int(placed["r"].max()) + 1, insides.shape[1]
    pixels = insides.reshape(rows, -1, inside, inside).swapaxes(1, 2).reshape(rows * inside, -1)
    for lying, places in monsters.groupby("orientation"):
        shape, top, left = tables["pattern"], places["r"].to_numpy(), places["c"].to_numpy()
        for r, c in shape[shape["orientation"] == lying][["r", "c"]].to_numpy():
            pixels[top + r, left + c] = MONSTER
    return pixels


def picture(tables: Mapping[str, pd.DataFrame], puzzle: str | None = None) -> str:
    """`picture_pixels` as lines of `.` and `#`, with `O` for the monsters."""
    marks = MARKS[picture_pixels(tables, puzzle)]
    return np.pad(marks, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes()[:-1].decode()
