"""Empty lines inside a grid, which look like the end of a puzzle and are not."""

import numpy as np
from numpy.typing import NDArray

from pipeline.kakuro.formats import layout, spelling
from pipeline.kakuro.formats.layout import bodies_of
from pipeline.kakuro.formats.lines import Lines
from pipeline.kakuro.formats.rows import grid_rows, reported
from pipeline.text import Offsets


def without_cuts(lines: Lines, states: NDArray[np.uint8], starts: Offsets, fronts: Offsets) -> Offsets:
    """`starts`, which are lines, less those that only carry on the grid above.

    Such a line cannot be a top row, the grid above is unfinished without it, and together they read as one grid.
    """
    headless = (states[starts] == layout.START | layout.GRID) & ~np.isin(lines.begins[starts], fronts)
    rows = starts[headless]
    alone = np.arange(len(rows))[:, None] + np.arange(2)
    _, reports = reported(lines.data, lines.begins[rows], lines.begins[rows + 1] - 1, alone, spelling.LEARNED)
    headless[headless] = reports[:, spelling.FAULT] != spelling.NO_WHITE
    headless[1:] &= np.diff(np.searchsorted(fronts, lines.begins[starts], "right")) == 0
    headless[:1] = False
    if not headless.any():
        return starts

    offsets = lines.begins[starts]
    bodies, layouts = bodies_of(lines, offsets, np.append(offsets[1:], len(lines.data)))
    heads = np.flatnonzero(~headless)
    tails = np.append(heads[1:], len(starts)) - 1
    chained = (tails > heads) & np.isin(layouts[heads], (layout.GRID, layout.SIZED_GRID))
    tops, bottoms = heads[chained], tails[chained]
    _, whole = reported(lines.data, *grid_rows(lines, bodies.firsts[tops], bodies.ends[bottoms]), spelling.LEARNED)
    pairs, upper = reported(lines.data, *grid_rows(lines, bodies.firsts[tops], bodies.ends[tops]), spelling.LEARNED)

    # A down run that is cut short makes the down clues outweigh those across.
    is_read = upper[:, spelling.FAULT] == spelling.FINE
    cells = pairs[: upper[is_read, spelling.END].max(initial=0)]
    surplus = np.append(0, np.where(cells[:, 0] == spelling.WHITE, 0, cells[:, 0] - cells[:, 1]).cumsum())
    unfinished = ~is_read
    unfinished[is_read] = surplus[upper[is_read, spelling.END]] != surplus[upper[is_read, spelling.BEGIN]]
    only_a_top_row = (upper[:, spelling.FAULT] == spelling.NO_WHITE) & (upper[:, spelling.FOUND] == 1)
    joined = np.zeros(len(heads), np.bool_)
    joined[chained] = only_a_top_row | (unfinished & (whole[:, spelling.FAULT] == spelling.FINE))
    return starts[~(headless & joined[np.cumsum(~headless) - 1])]
