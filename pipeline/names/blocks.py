"""Finding which lines make up which hidden-name puzzle.

A *block* is consecutive rows. It is whole if it has 26 rows or a multiple of 26. Other blocks are merged if the
lines between them explain the count: an empty line inside a grid, or a row so garbled that it looks like a title.
Cells of any other sort make blocks of their own, which end as rejects.
"""

from typing import NamedTuple

import numpy as np

from pipeline.inputs.lines import BLANK, CELLS, TEXT, Flags, enumerated, stray_labels
from pipeline.inputs.text import Offsets
from pipeline.names.alphabet import SIDE
from pipeline.names.line_counts import LineCounts

SLIP = 2  # a block within this many rows of a whole grid is taken for a grid with rows missing or extra


class Blocks(NamedTuple):
    rows: Offsets
    """The lines that are rows of some puzzle."""
    firsts: Offsets
    """For each puzzle, the index in `rows` of its first row."""
    block: Offsets
    """For each puzzle, its block."""
    sizes: Offsets
    """For each block, its number of rows."""


def find_blocks(counts: LineCounts, bounds: Offsets, files_end: bool) -> Blocks:
    """Find the rows of each puzzle. A file begins at each of the offsets `bounds`.

    With `files_end`, a number on a file's last line counts as a row that was cut short.
    """
    fronts = np.searchsorted(counts.lines.begins, bounds)
    opens_file = np.zeros(len(counts.lines) + 1, np.bool_)
    opens_file[fronts] = True
    is_row = counts.classes == CELLS
    is_row[stray_labels(counts.classes, fronts[1:] if files_end else fronts[:0])] = True
    sort = is_row.view(np.int8) + counts.is_row
    seams = opens_file | np.diff(sort, prepend=np.int8(0), append=np.int8(0)).astype(np.bool_)
    tops, bottoms = np.flatnonzero(seams[:-1] & is_row), np.flatnonzero(seams[1:] & is_row)
    sizes = bottoms - tops + 1
    if (sizes % SIDE).any():
        tops, bottoms, sizes = _single_spaced(counts, opens_file, tops, bottoms, sizes)
        _merge_blocks(counts, opens_file, is_row, tops, bottoms, sizes)
        tops, sizes = tops[sizes > 0], sizes[sizes > 0]
    block, within = enumerated(np.maximum(1, (sizes + SIDE // 2) // SIDE))
    return Blocks(np.flatnonzero(is_row), (np.cumsum(sizes) - sizes)[block] + within * SIDE, block, sizes)


def _single_spaced(
    counts: LineCounts, opens_file: Flags, tops: Offsets, bottoms: Offsets, sizes: Offsets
) -> tuple[Offsets, Offsets, Offsets]:
    """Merge the rows of a double-spaced file, which have one blank line between them, into one block."""
    alone = sizes == 1
    follows = alone & np.roll(alone, 1) & (np.diff(tops, prepend=-3) == 2) & (counts.classes[tops - 1] == BLANK)
    follows &= ~opens_file[tops] & ~opens_file[tops - 1] & (counts.is_row[tops] == np.roll(counts.is_row[tops], 1))
    firsts = np.flatnonzero(~follows)
    return tops[firsts], bottoms[np.append(firsts[1:], len(tops)) - 1], np.add.reduceat(sizes, firsts)


def _merge_blocks(
    counts: LineCounts, opens_file: Flags, is_row: Flags, tops: Offsets, bottoms: Offsets, sizes: Offsets
) -> None:
    """Merge and complete the blocks that are not whole, in place. A block that is merged into another gets size 0."""
    is_blank, is_ours = counts.classes == BLANK, counts.is_row[tops]
    # These lines count as rows where a grid lacks one, and otherwise as titles.
    is_row_like = (counts.classes > TEXT) | (counts.digits > counts.strays) | (counts.digits + counts.strays == SIDE)

    def merges(block: int, other: int, gap: slice, garbled: int) -> bool:
        size, total = sizes[block], sizes[block] + garbled + sizes[other]
        if opens_file[gap.start : gap.stop + 1].any() or 0 < garbled < gap.stop - gap.start:
            return False
        if gap.start == gap.stop:  # after a short block, even a whole one may be shifted
            return bool(is_ours[block] or (is_ours[other] and sizes[other] % SIDE))
        if not sizes[other] % SIDE or not (is_ours[block] or is_ours[other]):
            return False
        if not garbled and goes_on_garbled(other):
            return False
        fits = total <= SIDE or (total % SIDE == 0 and SLIP < size % SIDE < SIDE - SLIP)
        return bool((fits and is_ours[block] == is_ours[other]) or is_row_like[gap].all())

    def goes_on_garbled(block: int) -> bool:
        """Whether garbled rows link this block to the next. If so, it starts a new grid."""
        following = block + 1
        if following == len(sizes) or not sizes[following] % SIDE:
            return False
        return not is_blank[bottoms[block] + 1 : tops[following]].any()

    def is_broken_row(line: int, seam: int) -> bool:
        return not opens_file[seam] and not is_row[line] and bool(is_row_like[line])

    for block in np.flatnonzero(sizes % SIDE).tolist():
        other = block + 1
        while sizes[block] % SIDE and other < len(sizes):
            gap = slice(bottoms[block] + 1, tops[other])
            garbled = int((~is_blank[gap]).sum())
            if not merges(block, other, gap, garbled):
                break
            is_row[gap] = garbled > 0
            sizes[block], sizes[other], bottoms[block] = sizes[block] + garbled + sizes[other], 0, bottoms[other]
            is_ours[block] |= is_ours[other]
            other += 1
        if sizes[block] % SIDE == SIDE - 1:
            above, below = tops[block] - 1, bottoms[block] + 1
            if is_broken_row(below, seam=below):
                is_row[below], sizes[block] = True, sizes[block] + 1
            elif is_broken_row(above, seam=above + 1):
                is_row[above], sizes[block], tops[block] = True, sizes[block] + 1, above
