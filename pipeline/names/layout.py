"""Which lines make up which puzzle.

A *block* is rows that follow each other. One of 26 rows, or of a multiple, is whole. The others are mended where
the lines around them explain the count: an empty line inside a grid, or a row so garbled that it looks like a title.
"""

from typing import NamedTuple

import numpy as np

from pipeline.inputs.text import Offsets
from pipeline.names.alphabet import SIDE
from pipeline.names.line_counts import Lines

SLIP = 2  # a blank line this near the end of a grid may as well follow a grid with rows missing or extra


class Layout(NamedTuple):
    rows: Offsets
    """The lines that are rows of some puzzle."""
    firsts: Offsets
    """For each puzzle, its first place in `rows`."""
    block: Offsets
    """For each puzzle, its block."""
    sizes: Offsets
    """For each block, its number of rows."""


def layout(lines: Lines, bounds: Offsets) -> Layout:
    opens_file = np.zeros(len(lines.starts) + 1, np.bool_)
    opens_file[np.searchsorted(lines.starts, bounds)] = True
    is_row = lines.is_row.copy()
    rows = np.flatnonzero(is_row)
    gaps = np.diff(rows, prepend=-len(is_row))
    same_file = np.diff(opens_file.cumsum()[rows], prepend=-1) == 0
    follows = (gaps == 1) & same_file
    # In a double-spaced file every row stands alone, one blank line after the last.
    alone = ~follows & ~np.roll(follows, -1)
    follows |= (gaps == 2) & same_file & alone & np.roll(alone, 1) & lines.is_blank[rows - 1]

    firsts = np.flatnonzero(~follows)
    sizes = np.diff(firsts, append=len(rows))
    tops, bottoms = rows[firsts], rows[firsts + sizes - 1]
    if (sizes % SIDE).any():
        _mend(lines, opens_file, is_row, tops, bottoms, sizes)
        rows, kept = np.flatnonzero(is_row), sizes > 0
        firsts, sizes = np.searchsorted(rows, tops[kept]), sizes[kept]
    counts = np.maximum(1, (sizes + SIDE // 2) // SIDE)
    block = np.arange(len(counts)).repeat(counts)
    within = np.arange(len(block)) - (counts.cumsum() - counts)[block]
    return Layout(rows, firsts[block] + within * SIDE, block, sizes)


def _mend(
    lines: Lines, opens_file: np.ndarray, is_row: np.ndarray, tops: Offsets, bottoms: Offsets, sizes: Offsets
) -> None:
    """Join and complete the blocks that are not whole, in place. A block that is joined to another gets size 0."""

    def is_broken_row(line: int, seam: int) -> bool:
        return not opens_file[seam] and not is_row[line] and bool(lines.is_row_like[line])

    for block in np.flatnonzero(sizes % SIDE).tolist():
        if not sizes[block]:
            continue
        other = block + 1
        while sizes[block] % SIDE and other < len(sizes) and sizes[other] % SIDE:
            gap = slice(bottoms[block] + 1, tops[other])
            garbled = int((~lines.is_blank[gap]).sum())
            if opens_file[gap.start : gap.stop + 1].any() or 0 < garbled < gap.stop - gap.start:
                break
            total = sizes[block] + garbled + sizes[other]
            fits = total <= SIDE or (total % SIDE == 0 and SLIP < sizes[block] % SIDE < SIDE - SLIP)
            if not garbled and _breaks_off(lines, bottoms, tops, sizes, other):
                break
            if not (fits or lines.is_row_like[gap].all()):
                break
            is_row[gap] = garbled > 0
            sizes[block], sizes[other], bottoms[block] = total, 0, bottoms[other]
            other += 1
        if sizes[block] % SIDE == SIDE - 1:
            above, below = tops[block] - 1, bottoms[block] + 1
            if is_broken_row(below, seam=below):
                is_row[below], sizes[block] = True, sizes[block] + 1
            elif is_broken_row(above, seam=above + 1):
                is_row[above], sizes[block], tops[block] = True, sizes[block] + 1, above


def _breaks_off(lines: Lines, bottoms: Offsets, tops: Offsets, sizes: Offsets, block: int) -> bool:
    """Whether a block ends at a garbled row, and so is the top of a grid and not the rest of the one above."""
    following = block + 1
    if following == len(sizes) or not sizes[following] % SIDE:
        return False
    return not lines.is_blank[bottoms[block] + 1 : tops[following]].any()
