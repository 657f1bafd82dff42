"""Bitmaps as kernels hold them, and as the tables do: in hex digits.

A bitmap is cut into *strips* of eight columns. A strip has one byte for each row, with its left pixel in the lowest
bit, so any eight bytes of it are a block. Pixels past the right border are 0.
"""

from string import hexdigits
from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import kernel
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, as_word, unchecked

NOT_HEX = 0x100
HEX_DIGITS = np.frombuffer(b"084c2a6e195d3b7f", np.uint8)
"""By four pixels of a strip. A hex digit has its left pixel in the highest bit, so the usual order is bit-reversed."""
HEX_PIXELS = np.full(256, NOT_HEX, np.int16)
HEX_PIXELS[list(hexdigits.encode())] = [HEX_DIGITS.tobytes().index(digit) for digit in hexdigits.lower().encode()]


class Bitmaps(NamedTuple):
    height: Flat
    width: Flat
    start: Flat
    """Bitmap i is strips[start[i] : start[i + 1]], a whole number of words."""
    strips: Flat

    @classmethod
    def blank(cls, height: Flat, width: Flat) -> "Bitmaps":
        start = np.cumulative_sum(height * ((width + 7) // 8) + 7 & -8, include_initial=True)
        # A block at the right border is loaded from two strips, and one at the bottom from eight rows.
        return cls(height, width, start, np.zeros(start[-1] + height.max(initial=0) + 8, np.uint8))


@kernel
def read_hex(text: Flat, into: Bitmaps) -> int:
    """Fill the bitmaps from their hex digits, end to end. Returns the first that has a wrong digit, or NONE."""
    digits, bitmaps, at = unchecked(text), unchecked(into), 0
    for i in range(len(into.height)):
        height, width = bitmaps.height[i], bitmaps.width[i]
        length = (width + 3) >> 2
        for digit in range(0, length, 2):
            source, to = at + digit, bitmaps.start[i] + (digit >> 1) * height
            is_pair, seen = digit + 1 < length, 0
            for r in range(height):
                pixels = as_word(HEX_PIXELS[digits[source + r * length]])
                if is_pair:
                    pixels |= as_word(HEX_PIXELS[digits[source + r * length + 1]]) << 4
                bitmaps.strips[to + r], seen = pixels & 0xFF, seen | pixels
            if seen >> min(8, width - 4 * digit):
                return i
        at += height * length
    return NONE


@kernel
def write_hex(source: Bitmaps, into: Flat) -> None:
    bitmaps, digits, to = unchecked(source), unchecked(into), 0
    for i in range(len(source.height)):
        height, length = bitmaps.height[i], (bitmaps.width[i] + 3) >> 2
        for digit in range(length):
            strip, shift = bitmaps.start[i] + (digit >> 1) * height, 4 * (digit & 1)
            for r in range(height):
                digits[to + r * length + digit] = HEX_DIGITS[bitmaps.strips[strip + r] >> shift & 0xF]
        to += height * length
