"""Blocks: 8 x 8 pixels in a word, with pixel (r, c) in bit 8 * r + c, as in a chess program's bitboards."""

import numpy as np

from pipeline.compiled.jit import as_int, inlined
from pipeline.jigsaw.kernels.intrinsics import Flat, reversed_bits, times

FIRST_COLUMN = 0x0101010101010101
DIAGONAL = 0x0102040810204080  # a product with it gathers the first column in the last row
LEFT_COLUMNS = np.array([FIRST_COLUMN * ((1 << count) - 1) for count in range(9)], np.uint64).view(np.int64)
TOP_ROWS = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64).view(np.int64)
"""For each count from 0 to 8, the mask of that many columns, and of that many rows."""


@inlined
def load_word(data: Flat, at: int) -> int:
    """The eight bytes from `at` on, the first one lowest. LLVM makes this one load."""
    low = data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24
    return as_int(low | data[at + 4] << 32 | data[at + 5] << 40 | data[at + 6] << 48 | data[at + 7] << 56)


@inlined
def store_word(data: Flat, at: int, word: int) -> None:
    for i in range(8):
        data[at + i] = word >> 8 * i & 0xFF


@inlined
def first_column(block: int) -> int:
    """The lowest bit of each byte, as one byte."""
    return times(block & FIRST_COLUMN, DIAGONAL) >> 56 & 0xFF


@inlined
def transposed(block: int) -> int:
    """Three delta swaps: of single pixels, of squares of 2 x 2 and of squares of 4 x 4."""
    moved = (block ^ block >> 7) & 0x00AA00AA00AA00AA
    block ^= moved ^ moved << 7
    moved = (block ^ block >> 14) & 0x0000CCCC0000CCCC
    block ^= moved ^ moved << 14
    moved = (block ^ block >> 28) & 0x00000000F0F0F0F0
    return block ^ moved ^ moved << 28


@inlined
def upside_down(block: int) -> int:
    block = block >> 8 & 0x00FF00FF00FF00FF | (block & 0x00FF00FF00FF00FF) << 8
    block = block >> 16 & 0x0000FFFF0000FFFF | (block & 0x0000FFFF0000FFFF) << 16
    return as_int(block >> 32 & 0x00000000FFFFFFFF | block << 32)


@inlined
def mirrored(block: int) -> int:
    return upside_down(reversed_bits(block))
