"""Find the pattern in pictures, 64 places at a time, and count the `#` that it leaves."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import as_int, inlined, kernel, popcount
from pipeline.jigsaw.kernels.bitmaps import Bitmaps
from pipeline.jigsaw.kernels.blocks import load_word
from pipeline.jigsaw.kernels.intrinsics import Flat, unchecked

LOW_63_BITS = (1 << 63) - 1
SIEVE = 8  # this many marks of the pattern are tested without a branch; they rule out nearly every place


class Shapes(NamedTuple):
    """The pattern in each orientation."""

    first: Flat
    """Orientation o has the marks first[o] .. first[o + 1] - 1, if any."""
    height: Flat
    width: Flat
    r: Flat
    c: Flat


class Monsters(NamedTuple):
    picture: Flat
    r: Flat
    c: Flat
    orientation: Flat

    @classmethod
    def empty(cls, room: int) -> "Monsters":
        return cls._make(np.empty((len(cls._fields), room), np.int32))


@kernel
def find_monsters(source: Bitmaps, pattern: Shapes, shifted_space: Flat, offset_space: Flat, into: Monsters) -> int:
    """Count the monsters, and list as many as there is room for.

    `shifted_space` holds a picture eight times, moved left by 0 to 7 columns, so that a block can start at any pixel.
    """
    pictures, shapes, monsters = unchecked(source), unchecked(pattern), unchecked(into)
    shifted, offsets, total = unchecked(shifted_space), unchecked(offset_space), 0
    for p in range(len(source.height)):
        height, start, length = pictures.height[p], pictures.start[p], pictures.start[p + 1] - pictures.start[p]
        for shift in range(8):
            for at in range(length):
                pair = pictures.strips[start + at] | pictures.strips[start + height + at] << 8
                shifted[shift * length + at] = pair >> shift & 0xFF
        for orientation in range(8):
            first, marks = shapes.first[orientation], shapes.first[orientation + 1] - shapes.first[orientation]
            last_r, last_c = height - shapes.height[orientation], pictures.width[p] - shapes.width[orientation]
            if marks == 0 or last_r < 0 or last_c < 0:
                continue
            for i in range(max(marks, SIEVE)):
                mark = first + min(i, marks - 1)
                offsets[i] = (shapes.c[mark] & 7) * length + (shapes.c[mark] >> 3) * height + shapes.r[mark]
            at, end = as_int(0), (last_c >> 3) * height + last_r + 1
            while True:
                at, hits = _next_hits(shifted, offsets, marks, at, end)
                if at >= end:
                    break
                while hits:
                    bit = popcount(~hits & (hits & LOW_63_BITS) - 1)  # the lowest that is set
                    hits ^= as_int(1 << bit)
                    byte = at + (bit >> 3)
                    r, c = byte % height, byte // height * 8 + (bit & 7)
                    if r <= last_r and c <= last_c:  # a block may reach past the end of its strip
                        if total < len(into.r):
                            monsters.picture[total], monsters.orientation[total] = p, orientation
                            monsters.r[total], monsters.c[total] = r, c
                        total += 1
                at += 8
    return total


@inlined
def _next_hits(shifted: Flat, offsets: Flat, marks: int, at: int, end: int) -> tuple[int, int]:
    """The offset of the next block of 64 places that holds a monster, and a bit mask of those places."""
    while at < end:
        hits = load_word(shifted, at + offsets[0])
        for i in range(1, SIEVE):
            hits &= load_word(shifted, at + offsets[i])
        if hits:
            for i in range(SIEVE, marks):
                hits &= load_word(shifted, at + offsets[i])
            if hits:
                return at, hits
        at += 8
    return at, 0


@kernel
def count_uncovered(source: Bitmaps, pattern: Shapes, table: Monsters, into: Flat) -> None:
    """Erase the monsters from the pictures, and count the `#` left in each."""
    pictures, shapes, monsters = unchecked(source), unchecked(pattern), unchecked(table)
    for i in range(len(table.r)):
        p, r, c, orientation = monsters.picture[i], monsters.r[i], monsters.c[i], monsters.orientation[i]
        start, height = pictures.start[p], pictures.height[p]
        for mark in range(shapes.first[orientation], shapes.first[orientation + 1]):
            x = c + shapes.c[mark]
            pictures.strips[start + (x >> 3) * height + r + shapes.r[mark]] &= ~(1 << (x & 7))
    for p in range(len(into)):
        count = 0
        for at in range(pictures.start[p], pictures.start[p + 1], 8):
            count += popcount(load_word(pictures.strips, at))
        into[p] = count
