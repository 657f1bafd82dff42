"""Tiles as kernels hold them, and their orientations.

A tile is cut into *bands* of eight rows. A band has one byte for each column, with its top row in the lowest bit.
Pose `8 * i + orientation` is tile i of its puzzle. A pose stands for its top edge too, read from the left, so
that `pose ^ MIRROR` is that edge reversed, `pose ^ UPSIDE_DOWN` the bottom edge and `swapped(pose)` the left one.
"""

from typing import NamedTuple

from pipeline.jigsaw.kernels.intrinsics import (
    Flat,
    first_bits,
    gathered,
    inlined,
    load_word,
    pick,
    reversed_bits,
    reversed_bytes,
    shift_down,
)

MIRROR, UPSIDE_DOWN, SWAP = 1, 2, 4
USUAL_SIZE = 10  # hot loops are compiled once more with this size as a constant
SLACK = 32  # bytes past the last band that a load may touch, besides one more band


class Packed(NamedTuple):
    """The tiles of many puzzles."""

    size: Flat
    first: Flat
    """Puzzle p has the tiles first[p] .. first[p + 1] - 1."""
    start: Flat
    """Where a puzzle's first tile lies in `bands`."""
    ids: Flat
    bands: Flat


class TileSet(NamedTuple):
    """Where one puzzle is in `Packed`."""

    size: int
    first: int
    tiles: int
    start: int


@inlined
def tile_set(packed: Packed, puzzle: int) -> TileSet:
    first = packed.first[puzzle]
    return TileSet(packed.size[puzzle], first, packed.first[puzzle + 1] - first, packed.start[puzzle])


@inlined
def tile_bytes(size: int) -> int:
    return size * ((size + 7) >> 3)


@inlined
def swapped(pose: int) -> int:
    """The pose with rows and columns swapped."""
    return pose & -8 | 0x31207564 >> 4 * (pose & 7) & 7


@inlined
def row_byte(bands: Flat, tile_at: int, size: int, r: int, c: int) -> int:
    """Eight pixels of row r from column c on, the first in the lowest bit. Those past the row's end are noise."""
    return gathered(load_word(bands, tile_at + (r >> 3) * size + c) >> (r & 7))


@inlined
def inside_block(bands: Flat, start: int, size: int, pose: int, r: int, c: int) -> int:
    return block_at(bands, start, size, pose, 1 + r, 1 + c, size - 1)


@inlined
def block_at(bands: Flat, start: int, size: int, pose: int, r: int, c: int, end: int) -> int:
    """Up to 8 x 8 pixels of a pose from (r, c) to before row and column `end`: pixel (i, j) is bit 8 * i + j."""
    height, width = min(8, end - r), min(8, end - c)
    y = pick(pose & UPSIDE_DOWN, size - r - height, r)
    x = pick(pose & MIRROR, size - c - width, c)
    y, x = pick(pose & SWAP, x, y), pick(pose & SWAP, y, x)
    at, down = start + (pose >> 3) * tile_bytes(size) + (y >> 3) * size + x, y & 7
    upper = first_bits(8 - down)
    block = load_word(bands, at) >> down & upper | load_word(bands, at + size) << 8 - down & ~upper
    # A band has a byte a column, so it is the swapped poses that need no transposing.
    block = pick(pose & SWAP, block, _transposed(block))
    block = pick(pose & UPSIDE_DOWN, reversed_bytes(block) >> 64 - 8 * height, block)
    block = pick(pose & MIRROR, reversed_bytes(reversed_bits(block)) >> 8 - width, block)
    return block & shift_down(first_bits(width), 64 - 8 * height)


@inlined
def _transposed(block: int) -> int:
    moved = (block ^ block >> 7) & 0x00AA00AA00AA00AA
    block ^= moved ^ moved << 7
    moved = (block ^ block >> 14) & 0x0000CCCC0000CCCC
    block ^= moved ^ moved << 14
    moved = (block ^ block >> 28) & 0x00000000F0F0F0F0
    return block ^ moved ^ moved << 28
