"""Special cases: solutions without clues, 1 for white, sums that lost a zero, and grids that lost their last rows."""

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.inputs.lines import Flags
from pipeline.inputs.text import Offsets
from pipeline.kakuro.combinations import greatest_sum, lacks_zero, least_sum
from pipeline.kakuro.formats.spelling import WHITE, Pairs

Numbers = NDArray[np.int32]


def clear_filled(white: Flags, digit: Numbers, down: Numbers, across: Numbers, sizes: Offsets, cols: Offsets) -> None:
    """Remove the digits from two sorts of grid that have a digit in every white cell. The arrays change in place.

    If every digit is 1, then 1 spells an empty cell. If there are no clues, the grid is a solution, and its sums become
    the clues. The arguments are columns of the table `cells`, and each grid's number of cells and of columns.
    """
    if digit.any():
        firsts = np.cumsum(sizes) - sizes
        is_full = ~np.logical_or.reduceat(white & (digit == 0), firsts)
        if is_full.any():
            _clear_full(digit, down, across, firsts[is_full], sizes[is_full], cols[is_full])


@kernel
def _clear_full(digit: Numbers, down: Numbers, across: Numbers, firsts: Offsets, sizes: Offsets, cols: Offsets) -> None:
    for grid in range(len(firsts)):
        first, end, width = firsts[grid], firsts[grid] + sizes[grid], cols[grid]
        all_ones, has_clue, has_run = True, False, False
        for at in range(first, end):
            all_ones &= digit[at] <= 1
            has_clue |= down[at] > 0 or across[at] > 0
            has_run |= digit[at] > 0 and (digit[at - 1] > 0 or digit[at - width] > 0)
        spells_white = all_ones and has_run
        if has_clue and not spells_white:
            continue
        for at in range(first, end):
            if digit[at]:
                digit[at] = 0
            elif not spells_white:  # the digits after this black cell are still there
                down[at], across[at] = _total(digit, at + width, end, width), _total(digit, at + 1, end, as_int(1))


@helper
def _total(digit: Numbers, at: int, end: int, step: int) -> int:
    total = 0
    while at < end and digit[at]:
        total, at = total + as_int(digit[at]), at + step
    return total


def dropped_zeros(pairs: Pairs) -> Offsets:
    """The indexes of the across clues that lost a trailing zero, as when Python prints the clue 0.20 as 0.2."""
    is_black = pairs[:, 0] != WHITE
    small = np.flatnonzero(is_black & (pairs[:, 1] > 0) & (pairs[:, 1] < 5))
    following = np.append(is_black, np.ones(10, np.bool_))[small[:, None] + np.arange(1, 11)]
    return small[lacks_zero(pairs[small, 1], following.argmax(axis=1))]


def is_cut_short(grid: Pairs) -> bool:
    """Whether a grid has lost its last rows. `grid` has the shape (rows, columns, 2).

    It has if two or more down clues are too large for runs that reach the last row, and all other clues are possible.
    """
    (down, below, ends), (across, beside, _) = _runs(grid.transpose(1, 0, 2), 0), _runs(grid, 1)
    unfinished = ends & (down > greatest_sum(below))
    fit_down = unfinished | ((least_sum(below) <= down) & (down <= greatest_sum(below)))
    fit_across = (least_sum(beside) <= across) & (across <= greatest_sum(beside))
    return bool(fit_down.all() and fit_across.all() and unfinished.sum() >= 2)


def _runs(strips: Pairs, half: int) -> tuple[Offsets, Offsets, Flags]:
    """For each black cell in these rows or columns: its clue, its run's length, and whether the run reaches the end."""
    cells = strips.reshape(-1, 2)
    blacks = np.flatnonzero(cells[:, 0] != WHITE)
    ends = np.append(blacks[1:], len(cells))
    return cells[blacks, half].astype(np.int64), ends - blacks - 1, ends % strips.shape[1] == 0
