"""Tiles and pictures as arrays of pixels and as text, from the tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.core.errors import UsageError
from pipeline.jigsaw.schemas import MIRROR, SWAP, UPSIDE_DOWN

Pixels: TypeAlias = NDArray[np.uint8]

WATER, WAVE, MONSTER = range(3)
PICTURED = "tiles", "placements", "monsters", "pattern"
MARKS = np.frombuffer(b".#O", np.uint8)


def oriented(pixels: Pixels, orientation: int) -> Pixels:
    """Turn or flip the last two axes of `pixels`, as the column `orientation` describes."""
    pixels = pixels.swapaxes(-1, -2) if orientation & SWAP else pixels
    return pixels[..., :: -1 if orientation & UPSIDE_DOWN else 1, :: -1 if orientation & MIRROR else 1]


def tile_pixels(tiles: pd.DataFrame) -> Pixels:
    """Rows of `tiles` that have one size, as an array [tile, r, c] with 1 for `#`."""
    sizes = tiles["size"].unique()
    if len(sizes) != 1:
        raise UsageError(f"expected tiles of one size, found {len(sizes)} sizes")
    return unpacked(tiles["pixels"].tolist(), int(sizes[0]))


def unpacked(hex_tiles: Sequence[str], size: int) -> Pixels:
    digits = "".join(hex_tiles)
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(digits + "0" * (len(digits) % 2)), np.uint8))
    return bits[: 4 * len(digits)].reshape(len(hex_tiles), size, -1)[:, :, :size]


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
    return next(assembled(tiles, placements, monsters, tables["pattern"]))[1]


def picture(tables: Mapping[str, pd.DataFrame], puzzle: str | None = None) -> str:
    """`picture_pixels` as lines of `.` and `#`, with `O` for the monsters."""
    return _text(picture_pixels(tables, puzzle))


def pictures(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """The `picture` of each solved puzzle in turn."""
    return (_text(pixels) for _, pixels in assembled(*(tables[name] for name in PICTURED)))


def texts(puzzles: list[str], tiles: pd.DataFrame) -> list[str]:
    """Write each of `puzzles` as text that the reader accepts."""
    written = {}
    for puzzle, own in tiles.groupby("puzzle", observed=True):
        pairs = zip(own["tile"].tolist(), _lines(tile_pixels(own)), strict=True)
        written[puzzle] = "\n".join(f"Tile {tile}:\n{lines.tobytes().decode()}" for tile, lines in pairs)
    return [written[puzzle] for puzzle in puzzles]


def assembled(
    tiles: pd.DataFrame, placements: pd.DataFrame, monsters: pd.DataFrame, pattern: pd.DataFrame
) -> Iterator[tuple[str, Pixels]]:
    """The id and the `picture_pixels` of each solved puzzle."""
    placed = placements.merge(tiles, on=["puzzle", "tile"])
    r, c, orientation, size, hex_tiles = (
        placed[name].to_numpy() for name in ("r", "c", "orientation", "size", "pixels")
    )
    top, left = monsters["r"].to_numpy(), monsters["c"].to_numpy()
    places = monsters.groupby(["puzzle", "orientation"]).indices
    shapes = {lying: shape[["r", "c"]].to_numpy().tolist() for lying, shape in pattern.groupby("orientation")}
    for puzzle, own in sorted(placed.groupby("puzzle").indices.items(), key=lambda item: item[1][0]):
        order = np.asarray(own)[np.lexsort((c[own], r[own]))]
        insides = unpacked(hex_tiles[order].tolist(), int(size[order[0]]))[:, 1:-1, 1:-1]
        for lying in range(1, 8):
            chosen = orientation[order] == lying
            insides[chosen] = oriented(insides[chosen], lying)
        rows, inside = int(r[order[-1]]) + 1, insides.shape[1]
        pixels = insides.reshape(rows, -1, inside, inside).swapaxes(1, 2).reshape(rows * inside, -1)
        for facing, shape in shapes.items():
            if (found := places.get((puzzle, facing))) is not None:
                for down, across in shape:
                    pixels[top[found] + down, left[found] + across] = MONSTER
        yield str(puzzle), pixels


def _text(pixels: Pixels) -> str:
    return _lines(pixels).tobytes()[:-1].decode()


def _lines(pixels: Pixels) -> Pixels:
    """Pixels as characters, with a line end after each row."""
    return np.insert(MARKS[pixels], pixels.shape[-1], ord("\n"), axis=-1)
