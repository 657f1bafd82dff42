"""Grids that do not mean what they say at first sight. Each function takes grids as `Reading` holds them."""

import numpy as np

from pipeline.compiled.jit import kernel
from pipeline.inputs.lines import Flags, members
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats.spelling import WHITE, Pairs
from pipeline.kakuro.formats.sums import greatest_sum, lacks_zero, least_sum


def clear_filled(pairs: Pairs, places: Offsets, rows: Offsets, cols: Offsets) -> None:
    """Empty the white cells of two sorts of full grid: one that spells white as 1, and a solution with no clues."""
    if len(places):
        # Most grids have an empty white cell in their second row, which settles it.
        grids, c = members(cols * (rows > 0))
        second = pairs[places[grids] + cols[grids] + c]
        hopeful = (rows > 0) & (np.bincount(grids[(second[:, 0] == WHITE) & (second[:, 1] == 0)], None, len(rows)) == 0)
        if hopeful.any():
            _clear_filled(pairs, places[hopeful], rows[hopeful], cols[hopeful])


@kernel
def _clear_filled(pairs: Pairs, places: Offsets, rows: Offsets, cols: Offsets) -> None:
    for grid in range(len(places)):
        first, end, width = places[grid], places[grid] + rows[grid] * cols[grid], cols[grid]
        is_full, all_ones, has_clue, has_run = True, True, False, False
        for at in range(first, end):
            if pairs[at, 0] == WHITE:
                is_full &= pairs[at, 1] > 0
                all_ones &= pairs[at, 1] == 1
                has_run |= pairs[at - 1, 0] == WHITE or pairs[at - width, 0] == WHITE
            else:
                has_clue |= pairs[at, 0] > 0 or pairs[at, 1] > 0
        spells_white = all_ones and has_run
        if not is_full or (has_clue and not spells_white):
            continue
        for at in range(first, end):
            if pairs[at, 0] == WHITE:
                pairs[at, 1] = 0
            elif not spells_white:  # the digits that follow this cell are still there
                for half, step in ((0, width), (1, np.int64(1))):
                    cell = at + step
                    while cell < end and pairs[cell, 0] == WHITE:
                        pairs[at, half] += pairs[cell, 1]
                        cell += step


def dropped_zeros(pairs: Pairs) -> Offsets:
    """The clues that may be 0.20 printed as the number 0.2, among whole grids end to end."""
    blacks = np.flatnonzero(pairs[:, 0] != WHITE)
    return blacks[lacks_zero(pairs[blacks, 1].astype(np.int64), np.diff(blacks, append=len(pairs)) - 1)]


def is_cut_short(grid: Pairs) -> bool:
    """Whether a grid [r, c, half] whose down clues outweigh those across lacks its last rows, and has no typing error.

    Then every clue fits its run, but for two or more down clues whose runs would have to go on below the grid.
    """
    (down, below, ends), (across, beside, _) = _runs(grid.transpose(1, 0, 2), 0), _runs(grid, 1)
    unfinished = ends & (down > greatest_sum(below))
    fit_down = unfinished | ((least_sum(below) <= down) & (down <= greatest_sum(below)))
    fit_across = (least_sum(beside) <= across) & (across <= greatest_sum(beside))
    return bool(fit_down.all() and fit_across.all() and unfinished.sum() >= 2)


def _runs(strips: Pairs, half: int) -> tuple[Offsets, Offsets, Flags]:
    """For each black cell of these rows or columns: its sum, the length of its run, and whether that ends the strip."""
    cells = strips.reshape(-1, 2)
    blacks = np.flatnonzero(cells[:, 0] != WHITE)
    ends = np.append(blacks[1:], len(cells))
    return cells[blacks, half].astype(np.int64), ends - blacks - 1, ends % strips.shape[1] == 0
