"""Convert bitmaps between the bytes that kernels use and the hex digits of the tables.

A bitmap is cut into *strips* of eight columns. A strip has one byte for each row, with its left pixel in the lowest
bit, so any eight bytes of it are a block. Pixels past the right border are 0.
"""

from string import hexdigits
from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import as_int, inlined, kernel
from pipeline.jigsaw.grammar import LOWER_CASE, SMALL_A, ZERO
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, reversed_bits, unchecked
from pipeline.jigsaw.kernels.poses import USUAL_SIZE

NOT_HEX = 0x100
HEX_DIGITS = np.frombuffer(b"084c2a6e195d3b7f", np.uint8)
"""The hex digit for four pixels of a strip. The order is bit-reversed, as a digit has its left pixel highest."""
HEX_PIXELS = np.full(256, NOT_HEX, np.int16)
HEX_PIXELS[list(hexdigits.encode())] = [HEX_DIGITS.tobytes().index(digit) for digit in hexdigits.lower().encode()]
HEX_PAIRS = (HEX_DIGITS + (HEX_DIGITS.astype(np.uint16) << 8)[:, None]).ravel()
"""The two hex digits for eight pixels, with the first digit in the low byte."""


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
    """Fill the bitmaps from their concatenated hex digits. Returns the first that has a wrong digit, or NONE."""
    digits, bitmaps, at = unchecked(text), unchecked(into), as_int(0)
    for i in range(len(into.height)):
        height, width, start = bitmaps.height[i], bitmaps.width[i], bitmaps.start[i]
        if width == USUAL_SIZE:
            is_hex = _read_usual_rows(digits, at, height, bitmaps.strips, start)
        else:
            is_hex = _read_rows(digits, at, height, width, bitmaps.strips, start)
        if not is_hex:
            return i
        at += height * ((width + 3) >> 2)
    return NONE


@inlined
def _read_rows(digits: Flat, at: int, height: int, width: int, strips: Flat, start: int) -> bool:
    length = (width + 3) >> 2
    for digit in range(0, length, 2):
        source, to = at + digit, start + (digit >> 1) * height
        is_pair, seen = digit + 1 < length, 0
        for r in range(height):
            pixels = as_int(HEX_PIXELS[digits[source + r * length]])
            if is_pair:
                pixels |= as_int(HEX_PIXELS[digits[source + r * length + 1]]) << 4
            strips[to + r], seen = pixels & 0xFF, seen | pixels
        if seen >> min(8, width - 4 * digit):
            return False
    return True


@inlined
def _read_usual_rows(digits: Flat, at: int, height: int, strips: Flat, start: int) -> bool:
    """Read rows of three digits. This uses only bytes and no lookup table, so that LLVM can vectorise it."""
    wrong = False
    for r in range(height):
        a, b, c = _value(digits[at + 3 * r]), _value(digits[at + 3 * r + 1]), _value(digits[at + 3 * r + 2])
        strips[start + r] = reversed_bits(np.uint8((a << 4 | b) & 0xFF))
        strips[start + height + r] = reversed_bits(np.uint8(c << 4 & 0xFF))
        wrong |= (a | b | c) & 0xF0 | c & 0xF >> USUAL_SIZE - 8 != 0
    return not wrong


@inlined
def _value(character: int) -> int:
    """The value of a hex digit, or 0xFF for any other character."""
    digit, letter = np.uint8(character - ZERO & 0xFF), np.uint8((character | LOWER_CASE) - SMALL_A & 0xFF)
    return as_int(digit if digit < 10 else np.uint8(letter + 10) if letter < 6 else np.uint8(0xFF))


@kernel
def write_hex(source: Bitmaps, into: Flat) -> None:
    bitmaps, digits, to = unchecked(source), unchecked(into), 0
    for i in range(len(source.height)):
        height, length = bitmaps.height[i], (bitmaps.width[i] + 3) >> 2
        for digit in range(0, length, 2):
            strip, is_pair = bitmaps.start[i] + (digit >> 1) * height, digit + 1 < length
            for r in range(height):
                pair = as_int(HEX_PAIRS[bitmaps.strips[strip + r]])
                digits[to + r * length + digit] = pair & 0xFF
                if is_pair:
                    digits[to + r * length + digit + 1] = pair >> 8
        to += height * length
