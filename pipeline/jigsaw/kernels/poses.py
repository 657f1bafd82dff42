"""Tiles as kernels hold them, and their orientations.

The tiles of a puzzle lie one below the other in one bitmap. Pose `8 * i + orientation` is tile i of its puzzle. A pose
stands for its top edge too, read from the left, so that `pose ^ MIRROR` is that edge reversed, `pose ^ UPSIDE_DOWN`
the bottom edge and `swapped(pose)` the left one.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import as_int, inlined
from pipeline.jigsaw.kernels.blocks import LEFT_COLUMNS, TOP_ROWS, load_word, mirrored, transposed, upside_down
from pipeline.jigsaw.kernels.intrinsics import Flat
from pipeline.jigsaw.schemas import MIRROR, SWAP, UPSIDE_DOWN

USUAL_SIZE = 10  # the busiest loops are compiled once more with this size as a constant, which unrolls them
SWAPPED = sum(after << 4 * before for before, after in enumerate((4, 6, 5, 7, 0, 2, 1, 3)))
"""Four bits for each orientation: what it becomes when rows and columns are swapped."""


class Packed(NamedTuple):
    """The tiles of many puzzles."""

    size: Flat
    first: Flat
    """Puzzle p has the tiles first[p] .. first[p + 1] - 1."""
    start: Flat
    """By puzzle: where its bitmap lies in `strips`."""
    ids: Flat
    by_id: Flat
    """The tiles of each puzzle, counted from its first, in the order of their ids."""
    strips: Flat


def order_by_id(ids: Flat, counts: Flat) -> tuple[Flat, Flat]:
    """Return `Packed.by_id`, and the tiles whose id an earlier tile of their puzzle has. `counts` is by puzzle."""
    keys = ids.astype(np.min_scalar_type(ids.max(initial=0)))  # numpy sorts narrow integers several times faster
    by_id, first = np.empty(len(ids), np.int32), np.cumulative_sum(counts, include_initial=True)
    repeated = [np.empty(0, np.int64)]
    # Consecutive puzzles with the same number of tiles are sorted in one call, as the rows of a matrix.
    for start, end in pairwise([*np.flatnonzero(np.diff(counts, prepend=-1)), len(counts)]):
        tiles = slice(first[start], first[end])
        order = keys[tiles].reshape(end - start, counts[start]).argsort(kind="stable")
        by_id[tiles] = order.ravel()
        order += first[start:end, None]
        repeated.append(order[:, 1:][np.diff(keys.take(order)) == 0])
    return by_id, np.sort(np.concatenate(repeated))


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
def of_usual_size(puzzle: TileSet) -> TileSet:
    """The same puzzle, with a size that the compiler knows."""
    return TileSet(as_int(USUAL_SIZE), puzzle.first, puzzle.tiles, puzzle.start)


@inlined
def swapped(pose: int) -> int:
    """The pose with rows and columns swapped."""
    return pose & -8 | SWAPPED >> 4 * (pose & 7) & 7


@inlined
def inside_block(strips: Flat, puzzle: TileSet, pose: int, r: int, c: int) -> int:
    """The block at (r, c) of a pose's inside. Pixels past the inside are 0."""
    size, strip_bytes = puzzle.size, puzzle.size * puzzle.tiles
    height, width = min(8, size - 2 - r), min(8, size - 2 - c)
    y = size - 1 - r - height if pose & UPSIDE_DOWN else 1 + r
    x = size - 1 - c - width if pose & MIRROR else 1 + c
    y, x = (x, y) if pose & SWAP else (y, x)
    at, shift = puzzle.start + (x >> 3) * strip_bytes + (pose >> 3) * size + y, x & 7
    left = as_int(LEFT_COLUMNS[8 - shift])
    block = as_int(load_word(strips, at) >> shift & left | load_word(strips, at + strip_bytes) << 8 - shift & ~left)
    # Masks choose the moves, since the processor cannot predict branches on random orientations.
    block ^= (block ^ transposed(block)) & -(pose >> 2 & 1)
    block ^= (block ^ upside_down(block) >> 64 - 8 * height) & -(pose >> 1 & 1)
    block ^= (block ^ mirrored(block) >> 8 - width) & -(pose & 1)
    return block & as_int(LEFT_COLUMNS[width]) & as_int(TOP_ROWS[height])
