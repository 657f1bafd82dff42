"""Where empty lines mislead: a grid with one inside, and grids with only a title between them."""

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import layout, spelling
from pipeline.kakuro.formats.layout import GRID, START, bodies_of
from pipeline.kakuro.formats.line_types import ROW, WORDS, Lines
from pipeline.kakuro.formats.rows import grid_rows, reported

Flags = NDArray[np.bool_]
LOOSE_BYTES = 4 << 20  # loose rows further on than this are many bad puzzles, and not one that is too large


def titled_tops(lines: Lines, states: NDArray[np.uint8]) -> Offsets:
    """The top rows that only a title parts from the grid above."""
    rows = np.flatnonzero((lines.sorts[:-1] == WORDS) & (states[:-1] == GRID) & (lines.sorts[1:] == ROW)) + 1
    return rows[_faults_alone(lines, rows) == spelling.TOP_ROW] if len(rows) else rows


def without_cuts(lines: Lines, states: NDArray[np.uint8], starts: Offsets, fronts: Offsets) -> tuple[Offsets, Flags]:
    """`starts`, which are lines, less those that only carry on the grid above; and which no further text can change.

    Such a line cannot be a top row, the grid above is unfinished without it, and together they read as one grid.
    """
    rows = starts + (states[starts] == START | layout.FRAME)
    sure, rows = rows < len(states), np.minimum(rows, len(states) - 1)
    follows = np.diff(np.searchsorted(fronts, lines.begins[starts], "right"), prepend=0) == 0
    bare = follows & (states[rows] | START == GRID | START)
    faults = np.full(len(starts), spelling.TOP_ROW)
    faults[bare] = _faults_alone(lines, rows[bare])
    headless = (faults != spelling.TOP_ROW) & (faults != spelling.NO_WHITE)
    if not headless.any():
        return starts, sure

    offsets = lines.begins[starts]
    bodies, layouts = bodies_of(lines, offsets, np.append(offsets[1:], len(lines.data)))
    # What looks like a lower row is a top row after all if it heads a whole grid. The last grid may yet go on.
    doubtful = np.flatnonzero(faults == spelling.LOWER_ROW)
    sure[-1] &= ~headless[-1]
    headless[doubtful] = ~_read(lines, bodies.firsts[doubtful], bodies.ends[doubtful])[1]
    heads = np.flatnonzero(~headless)
    tails = np.append(heads[1:], len(starts)) - 1
    chained = (tails > heads) & np.isin(layouts[heads], (GRID, layout.SIZED_GRID))
    tops, bottoms = heads[chained], tails[chained]
    whole, _ = _read(lines, bodies.firsts[tops], bodies.ends[bottoms])
    upper, finished = _read(lines, bodies.firsts[tops], bodies.ends[tops])
    only_a_top_row = np.isin(upper[:, spelling.FAULT], spelling.WHITELESS) & (upper[:, spelling.FOUND] == 1)
    joined = np.zeros(len(heads), np.bool_)
    joined[chained] = only_a_top_row | (~finished & (whole[:, spelling.FAULT] == spelling.FINE))
    kept = ~(headless & joined[np.cumsum(~headless) - 1])
    return starts[kept], ((sure & ~headless) | (offsets > LOOSE_BYTES))[kept]


def _faults_alone(lines: Lines, rows: Offsets) -> Offsets:
    alone = np.arange(len(rows))[:, None] + np.arange(2)
    _, reports = reported(lines.data, lines.begins[rows], lines.begins[rows + 1] - 1, alone, spelling.LEARNED)
    return reports[:, spelling.FAULT]


def _read(lines: Lines, firsts: Offsets, ends: Offsets) -> tuple[Offsets, Flags]:
    """The report on each of these stretches of lines, and whether it is a finished grid."""
    pairs, reports = reported(lines.data, *grid_rows(lines, firsts, ends), spelling.LEARNED)
    finished = reports[:, spelling.FAULT] == spelling.FINE
    begins, stops = reports[finished, spelling.BEGIN], reports[finished, spelling.END]
    # A down run that is cut short makes the down clues outweigh those across.
    cells = pairs[: stops.max(initial=0)]
    surplus = np.append(0, np.where(cells[:, 0] == spelling.WHITE, 0, cells[:, 0] - cells[:, 1]).cumsum())
    finished[finished] = surplus[stops] == surplus[begins]
    return reports, finished
