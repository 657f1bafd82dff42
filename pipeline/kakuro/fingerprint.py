"""A puzzle's fingerprint: the same however it is turned, mirrored, transposed or padded with black.

The *canonical form* is the smallest rectangle that holds the white cells, as little-endian 32-bit words: its height and
width, and then each cell in reading order. A black cell is 0. A white one holds the clues of its two runs and its given
digit, so that it does not matter at which end of a run the clue stands. Of the eight orientations it is the one whose
words come first. Users store fingerprints, so none of this may ever change.
"""

from itertools import pairwise

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.core.checksums import fingerprints
from pipeline.kakuro.formats.grid import MAX_SIDE, Grid
from pipeline.kakuro.grids import Grids, one_grid

HEADER_WORDS = 2
DIGIT_BITS, CLUE_BITS = 4, 14


def fingerprint(grid: Grid) -> str:
    return fingerprints_of(one_grid(grid))[0]


def fingerprints_of(grids: Grids) -> list[str]:
    count = len(grids.cols)
    forms, ends = np.empty(len(grids.white) + HEADER_WORDS * count, np.uint32), np.zeros(count + 1, np.int64)
    words = np.empty(2 * int(np.diff(grids.starts).max(initial=0)), np.uint32)
    _canonical_forms(grids, np.empty(MAX_SIDE, np.int64), words, forms, ends)
    data = forms.astype("<u4", copy=False).data
    return fingerprints(data[start:end] for start, end in pairwise(ends.tolist()))


@kernel
def _canonical_forms(
    grids: Grids,
    downs: NDArray[np.int64],
    words: NDArray[np.uint32],
    forms: NDArray[np.uint32],
    ends: NDArray[np.int64],
) -> None:
    """Form i is forms[ends[i] : ends[i + 1]]. Each cell has two `words`: as it is, and as it is when transposed."""
    for index in range(len(grids.cols)):
        start, cols = grids.starts[index], grids.cols[index]
        top = left = MAX_SIDE
        bottom = right = across = 0
        for r in range((grids.starts[index + 1] - start) // cols):
            for c in range(cols):
                cell = r * cols + c
                at = uintp(start + cell)
                white, given = as_int(grids.white[at]), as_int(grids.digit[at]) + 1
                down = downs[uintp(c)] = downs[uintp(c)] * white + grids.down[at]
                across = across * white + as_int(grids.across[at])
                words[uintp(2 * cell)] = white * ((across << CLUE_BITS | down) << DIGIT_BITS | given)
                words[uintp(2 * cell + 1)] = white * ((down << CLUE_BITS | across) << DIGIT_BITS | given)
                if white:
                    top, bottom = r if r < top else top, r
                    left, right = c if c < left else left, c if c > right else right
        height, width = (bottom - top + 1, right - left + 1) if bottom else (0, 0)
        short, long = (height, width) if height < width else (width, height)

        best = 0, 0, 0
        for orientation in range(8):
            transposed, upwards, leftwards = orientation >> 2, orientation >> 1 & 1, orientation & 1
            if (width if transposed else height) == short:
                first = 2 * ((bottom if upwards else top) * cols + (right if leftwards else left)) + transposed
                row_step, col_step = -2 * cols if upwards else 2 * cols, -2 if leftwards else 2
                other = (first, col_step, row_step) if transposed else (first, row_step, col_step)
                if not best[1] or _precedes(words, other, best, short, long):
                    best = other

        end = ends[index]
        forms[end], forms[end + 1] = short, long
        end += HEADER_WORDS
        for r in range(short):
            for c in range(long):
                forms[uintp(end + c)] = words[uintp(best[0] + r * best[1] + c * best[2])]
            end += long
        ends[index + 1] = end


@helper
def _precedes(
    words: NDArray[np.uint32], one: tuple[int, int, int], other: tuple[int, int, int], rows: int, cols: int
) -> bool:
    """Compare two orientations, each given as its first word and its steps to the next row and the next cell."""
    for r in range(rows):
        for c in range(cols):
            mine, theirs = words[one[0] + r * one[1] + c * one[2]], words[other[0] + r * other[1] + c * other[2]]
            if mine != theirs:
                return bool(mine < theirs)
    return False
