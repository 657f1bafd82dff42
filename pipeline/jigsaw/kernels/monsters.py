"""Paint each picture in bits, and find the monsters in it.

A picture is cut into *strips* of eight columns. A strip has one byte for each row, its left pixel in the lowest bit.
"""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.bits import popcount
from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.jigsaw.kernels.bands import USUAL_SIZE, Packed, inside_block, tile_bytes, tile_set
from pipeline.jigsaw.kernels.intrinsics import (
    WIDE,
    Flat,
    first_bits,
    inlined,
    is_zero,
    load_wide,
    load_word,
    lowest_one,
    prefetch,
    shift_down,
    store,
    unchecked,
)

SIEVE = 8  # pixels of the pattern that are tested before the first look at the result


class Shapes(NamedTuple):
    """The pattern in each orientation. Orientation o has the pixels first[o] .. first[o + 1] - 1, if any."""

    first: Flat
    r: Flat
    c: Flat


class Canvas(NamedTuple):
    """Working space for one picture."""

    planes: Flat
    """The picture, then copies that start 1 to 7 columns later, so that a load can start at any pixel."""
    covered: Flat
    offsets: Flat
    """By pixel of the pattern: where in `planes` it lies for a monster at the top left."""
    hits: Flat

    @classmethod
    def fitting(cls, packed: Packed, rows: Flat, shapes: Shapes) -> "Canvas":
        inside, cols = packed.size - 2, np.diff(packed.first) // np.maximum(rows, 1)
        plane = np.max(_plane_bytes(rows * inside, cols * inside), initial=0)
        offsets = np.empty(len(shapes.r) + SIEVE, np.int64)
        return cls(np.empty(8 * plane, np.uint8), np.empty(plane, np.uint8), offsets, np.empty(WIDE, np.uint8))


@kernel
def find_monsters(
    tiles: Packed, rows: Flat, layouts: Flat, pattern: Shapes, space: Canvas, counts: Flat, places: Flat
) -> None:
    """For each puzzle that has rows, counts[:, puzzle] = (monsters, roughness).

    As far as there is room, places[:, monster] = (r, c, orientation).
    """
    packed, layout, shapes, canvas = unchecked(tiles), unchecked(layouts), unchecked(pattern), unchecked(space)
    total = as_int(0)
    for p in range(len(rows)):
        if rows[p] == 0:
            continue
        puzzle = tile_set(packed, p)
        cols = puzzle.tiles // rows[p]
        height, width = rows[p] * (puzzle.size - 2), cols * (puzzle.size - 2)
        plane = _plane_bytes(height, width)
        for at in range(plane):
            canvas.planes[at] = canvas.covered[at] = 0
        if puzzle.size == USUAL_SIZE:
            _paint(packed.bands, puzzle.start, USUAL_SIZE, layout, puzzle.first, rows[p], cols, canvas.planes)
        else:
            _paint(packed.bands, puzzle.start, puzzle.size, layout, puzzle.first, rows[p], cols, canvas.planes)
        for shift in range(1, 8):
            for at in range(plane - height):
                canvas.planes[shift * plane + at] = canvas.planes[at] >> shift | canvas.planes[at + height] << 8 - shift
        before = total
        for orientation in range(8):
            total = _scan(canvas, height, width, shapes, orientation, places, total)
        roughness = 0
        for at in range(0, plane, 8):
            roughness += popcount(load_word(canvas.planes, at) & ~load_word(canvas.covered, at))
        counts[0, p], counts[1, p] = total - before, roughness


@inlined
def _plane_bytes(height: int, width: int) -> int:
    """The picture, an empty strip, and what a wide load may touch past them."""
    return height * ((width + 15) >> 3) + 2 * WIDE & -WIDE


@inlined
def _paint(bands: Flat, start: int, size: int, layout: Flat, first: int, rows: int, cols: int, picture: Flat) -> None:
    inside = size - 2
    height = rows * inside
    for row in range(rows):
        for col in range(cols):
            pose = layout[first + row * cols + col]
            prefetch(bands, start + (rows * cols + row * cols + col) * tile_bytes(size))  # of the next puzzle
            for r in range(0, inside, 8):
                for c in range(0, inside, 8):
                    block, x = inside_block(bands, start, size, pose, r, c), col * inside + c
                    if inside & 7:
                        _add_block(picture, row * inside + r, x, height, block)
                    else:
                        store(picture, (x >> 3) * height + row * inside + r, block)


@helper
def _scan(canvas: Canvas, height: int, width: int, shapes: Shapes, orientation: int, places: Flat, total: int) -> int:
    """Find and cover the monsters of one orientation, and add them to `total`."""
    first, pixels = shapes.first[orientation], shapes.first[orientation + 1] - shapes.first[orientation]
    if pixels == 0:
        return total
    planes, offsets, plane = canvas.planes, canvas.offsets, _plane_bytes(height, width)
    last_r, last_c = height - 1, width - 1
    for i in range(max(pixels, SIEVE)):
        r, c = shapes.r[first + min(i, pixels - 1)], shapes.c[first + min(i, pixels - 1)]
        offsets[i] = (c & 7) * plane + (c >> 3) * height + r
        last_r, last_c = min(last_r, height - 1 - r), min(last_c, width - 1 - c)
    if last_r < 0 or last_c < 0:
        return total
    end = (last_c >> 3) * height + last_r + 1
    for at in range(0, end, WIDE):
        alive = load_wide(planes, at + offsets[0])
        for i in range(1, SIEVE):
            alive &= load_wide(planes, at + offsets[i])
        if is_zero(alive):
            continue
        for i in range(SIEVE, pixels):
            alive &= load_wide(planes, at + offsets[i])
        store(canvas.hits, 0, alive)
        filled = 0
        for k in range(0, WIDE, 8):
            filled |= (load_word(canvas.hits, k) != 0) << k
        while filled:
            k, filled = lowest_one(filled), filled & filled - 1
            hits = unseen = load_word(canvas.hits, k)
            while unseen:
                bit, unseen = lowest_one(unseen), unseen & unseen - 1
                strip, r = divmod(at + k + (bit >> 3), height)
                # Past the right border are only zeros, but below a strip comes the next one.
                if r > last_r or strip > last_c >> 3:
                    hits ^= 1 << bit
                    continue
                if total < places.shape[1]:
                    places[0, total], places[1, total], places[2, total] = r, 8 * strip + (bit & 7), orientation
                total += 1
            for i in range(first, first + pixels if hits else first):
                _add_block(canvas.covered, at + k + shapes.r[i], shapes.c[i], height, hits)
    return total


@inlined
def _add_block(picture: Flat, at: int, x: int, height: int, block: int) -> None:
    """Set the pixels of an 8 x 8 block that starts `x` columns to the right of byte `at`."""
    at, staying = at + (x >> 3) * height, block & first_bits(8 - (x & 7))
    store(picture, at, load_word(picture, at) | staying << (x & 7))
    store(picture, at + height, load_word(picture, at + height) | shift_down(block ^ staying, 8 - (x & 7)))
