"""Paint each picture as one string of bits, row after row, and find the monsters in it."""

from typing import NamedTuple

import numpy as np

from pipeline.jigsaw.bands import USUAL_SIZE, Packed, inside_block, tile_set
from pipeline.jigsaw.machine import (
    WIDE,
    Flat,
    count_ones,
    inlined,
    is_zero,
    load_wide,
    load_word,
    lowest_one,
    shift_down,
    store,
    unchecked,
)
from pipeline.jit import helper, kernel

SIEVE = 8  # pixels of the pattern that are tested before the first look at the result
MARGIN = 2 * WIDE // 8  # words past a picture that a load may touch


class Shapes(NamedTuple):
    """The pattern in each orientation. Orientation o has the pixels first[o] .. first[o + 1] - 1, if any."""

    first: Flat
    r: Flat
    c: Flat


class Canvas(NamedTuple):
    """Working space for one picture."""

    planes: Flat
    """The picture, then copies that start 1 to 7 bits later, so that a load can start at any pixel."""
    covered: Flat
    offsets: Flat
    """By pixel of the pattern: where in `planes` it is found for a monster at the top left."""
    hits: Flat

    @classmethod
    def fitting(cls, packed: Packed, rows: Flat, shapes: Shapes) -> "Canvas":
        inside, cols = packed.size - 2, np.diff(packed.first) // np.maximum(rows, 1)
        words = (rows * inside * ((cols * inside + 7) // 8)).max(initial=0) // 8 + MARGIN + 1
        return cls(*(np.zeros(n, np.int64) for n in (8 * words, words, len(shapes.r) + SIEVE, WIDE // 8)))


@kernel
def find_monsters(
    tiles: Packed, rows: Flat, layouts: Flat, pattern: Shapes, space: Canvas, counts: Flat, places: Flat
) -> None:
    """For each puzzle that has rows, counts[:, puzzle] = (monsters, roughness).

    As far as there is room, places[:, monster] = (r, c, orientation).
    """
    packed, layout, shapes, canvas = unchecked(tiles), unchecked(layouts), unchecked(pattern), unchecked(space)
    total = np.int64(0)
    for p in range(len(rows)):
        if rows[p] == 0:
            continue
        puzzle = tile_set(packed, p)
        cols = puzzle.tiles // rows[p]
        height, width = rows[p] * (puzzle.size - 2), cols * (puzzle.size - 2)
        stride = (width + 7) >> 3
        words = (height * stride >> 3) + MARGIN
        for i in range(words):
            canvas.planes[i] = canvas.covered[i] = 0
        if puzzle.size == USUAL_SIZE:
            _paint(packed.bands, puzzle.start, USUAL_SIZE, layout, puzzle.first, rows[p], cols, canvas.planes)
        else:
            _paint(packed.bands, puzzle.start, puzzle.size, layout, puzzle.first, rows[p], cols, canvas.planes)
        for shift in range(1, 8):
            for i in range(words - 1):
                word = shift_down(canvas.planes[i], shift) | canvas.planes[i + 1] << 64 - shift
                canvas.planes[shift * words + i] = word
        before = total
        for orientation in range(8):
            total = _scan(canvas, words, height, width, shapes, orientation, places, total)
        roughness = 0
        for i in range(words):
            roughness += count_ones(canvas.planes[i] & ~canvas.covered[i])
        counts[0, p], counts[1, p] = total - before, roughness


@inlined
def _paint(bands: Flat, start: int, size: int, layout: Flat, first: int, rows: int, cols: int, picture: Flat) -> None:
    inside = size - 2
    stride = (cols * inside + 7) >> 3
    for row in range(rows):
        for col in range(cols):
            pose = layout[first + row * cols + col]
            for r in range(0, inside, 8):
                for c in range(0, inside, 8):
                    block, x = inside_block(bands, start, size, pose, r, c), col * inside + c
                    at = (row * inside + r) * stride + (x >> 3)
                    for _ in range(min(8, inside - r)):
                        if inside & 7:
                            store(picture, at, load_word(picture, at) | (block & 0xFF) << (x & 7))
                        else:
                            store(picture, at, np.uint8(block))
                        block, at = block >> 8, at + stride


@helper
def _scan(
    canvas: Canvas, words: int, height: int, width: int, shapes: Shapes, orientation: int, places: Flat, total: int
) -> int:
    """Find and cover the monsters of one orientation, and add them to `total`."""
    first, pixels = shapes.first[orientation], shapes.first[orientation + 1] - shapes.first[orientation]
    if pixels == 0:
        return total
    planes, offsets, stride = canvas.planes, canvas.offsets, (width + 7) >> 3
    last_r, last_c = height - 1, width - 1
    for i in range(max(pixels, SIEVE)):
        r, c = shapes.r[first + min(i, pixels - 1)], shapes.c[first + min(i, pixels - 1)]
        offsets[i] = (c & 7) * 8 * words + r * stride + (c >> 3)
        last_r, last_c = min(last_r, height - 1 - r), min(last_c, width - 1 - c)
    if last_c < 0:
        return total
    for at in range(0, (last_r + 1) * stride, WIDE):
        alive = load_wide(planes, at + offsets[0])
        for i in range(1, SIEVE):
            alive &= load_wide(planes, at + offsets[i])
        if is_zero(alive):
            continue
        for i in range(SIEVE, pixels):
            alive &= load_wide(planes, at + offsets[i])
        if is_zero(alive):
            continue
        store(canvas.hits, 0, alive)
        for k in range(WIDE // 8):
            hits, origin, monsters = canvas.hits[k], 8 * at + 64 * k, 0
            while hits:
                hit = lowest_one(hits)
                r, c = divmod(origin + hit, 8 * stride)
                # The string of bits knows no borders, so a hit may run over one.
                if r <= last_r and c <= last_c:
                    if total < places.shape[1]:
                        places[0, total], places[1, total], places[2, total] = r, c, orientation
                    monsters |= 1 << hit
                    total += 1
                hits ^= 1 << hit
            for i in range(first, first + pixels if monsters else first):
                bit = origin + 8 * stride * shapes.r[i] + shapes.c[i]
                canvas.covered[bit >> 6] |= monsters << (bit & 63)
                canvas.covered[(bit >> 6) + 1] |= shift_down(shift_down(monsters, 1), 63 - (bit & 63))
    return total
