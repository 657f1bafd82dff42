"""The pattern of black cells, annealed toward the look of a published grid.

A pattern is an array of *lines*, one for each row, in which bit c is set if column c is white. At every step it is
symmetric and connected and has no run of one cell. So the cost function only has to judge long runs and density.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, popcount
from pipeline.compiled.rng import RandomState, below, tolerance
from pipeline.kakuro.combinations import LONGEST_RUN

Lines = NDArray[np.int64]

DENSE_FROM = 10
"""A grid with at least so many rows and columns meets the three figures below. A smaller one only aims at them."""
WHITE_PERCENT = 70
MEAN_RUN = 3.2
LONG_RUN = 6

STEPS_PER_CELL = 15
RESTART_FACTOR = 8
"""Annealing starts again if the pattern is not acceptable after this multiple of the usual steps."""
# Weighed so that run lengths and shapes come about as often as in published grids.
OFF_TARGET_COST, SHORTFALL_COST, LONG_COST, OVERLONG_COST = 0.7, 0.7, 0.3, 4.0
SQUARE_COST, OBLONG_COST, BLACK_BLOCK_COST = 0.8, 2.0, 1.0


@helper
def draw_layout(rng: RandomState, lines: Lines, reached: Lines, rows: int, cols: int) -> None:
    """Put a random pattern in `lines`, which is 0 outside the inner rows. `reached` is working space."""
    inner = (rows - 1) * (cols - 1)
    dense = min(rows, cols) >= DENSE_FROM
    wanted = inner * (WHITE_PERCENT + 1 + below(rng, as_int(3))) // 100
    while not _anneal(rng, lines, reached, rows, cols, wanted, dense):
        pass


@helper
def _anneal(rng: RandomState, lines: Lines, reached: Lines, rows: int, cols: int, wanted: int, dense: bool) -> bool:
    for r in range(1, rows):
        lines[r] = (1 << cols) - 2
    _flip(lines, rows, cols, as_int(1), as_int(2))
    cost, fine = _cost(lines, rows, cols, wanted, dense)
    steps = STEPS_PER_CELL * rows * cols
    for step in range(RESTART_FACTOR * steps):
        if fine and step >= steps:
            return True
        r, c = 1 + below(rng, rows // 2), 1 + below(rng, cols - 1)
        # One cell, or with its neighbour to the right or below: that moves a black cell, or adds or removes two.
        shape = below(rng, as_int(3))
        here, under = (3 if shape == 1 else 1) << c, (shape == 2) << c
        if here >> cols:
            continue
        _flip(lines, rows, cols, r, here)
        _flip(lines, rows, cols, r + 1, under)
        if not lines[1] & 2 and not _has_lone_cell(lines, r):
            new_cost, new_fine = _cost(lines, rows, cols, wanted, dense)
            if new_cost - cost <= tolerance(rng, 1.0) and _spans_grid(lines, reached, rows):
                cost, fine = new_cost, new_fine
                continue
        _flip(lines, rows, cols, r, here)
        _flip(lines, rows, cols, r + 1, under)
    return False


@helper
def _flip(lines: Lines, rows: int, cols: int, r: int, cells: int) -> None:
    """Change the colour of the `cells` of row `r`, and of the cells opposite them under a half turn."""
    while cells:
        cell = cells & -cells
        cells ^= cell
        opposite = 1 << cols - popcount(cell - 1)
        lines[r] ^= cell
        if 2 * r != rows or opposite != cell:
            lines[rows - r] ^= opposite


@helper
def _has_lone_cell(lines: Lines, changed: int) -> bool:
    """Whether a change in this row and the next left a run of one cell."""
    lone = 0
    for r in range(max(changed - 1, 1), changed + 3):
        line = lines[r]
        lone |= line & ~((line << 1 | line >> 1) & (lines[r - 1] | lines[r + 1]))
    return lone != 0


@helper
def _spans_grid(lines: Lines, reached: Lines, rows: int) -> bool:
    """Whether the white cells are connected and touch every side."""
    columns = 0
    for r in range(rows + 1):
        reached[r] = 0
        columns |= lines[r]
    reached[1] = lines[1] & -lines[1]
    r = 1
    while r < rows:
        line, before = lines[r], reached[r]
        now, wider = -1, before | (reached[r - 1] | reached[r + 1]) & line
        while wider != now:
            now, wider = wider, (wider | wider << 1 | wider >> 1) & line
        reached[r] = now
        r += -1 if now & lines[r - 1] & ~reached[r - 1] else 1
    for r in range(1, rows):
        if reached[r] != lines[r] or not lines[r]:
            return False
    return columns & 2 != 0


@helper
def _cost(lines: Lines, rows: int, cols: int, wanted: int, dense: bool) -> tuple[float, bool]:
    """How far a pattern is from the look that is wanted, and whether it is acceptable.

    A *square* is 3 by 3 white cells and an *oblong* 3 by 4: few sums make those unique. A *black block* is 2 by 2.
    """
    whites = pairs = long = overlong = oblongs = squares = black_blocks = 0
    for r in range(1, rows):
        line = lines[r]
        # Each of these has a bit for every place where so many white cells start, across in the low half of the word
        # and down in the high half.
        two = line & line >> 1 | (line & lines[r + 1]) << 32
        stretch = two
        for k in range(2, LONG_RUN):
            stretch &= line >> k | lines[r + k] << 32
        long += popcount(stretch)
        for k in range(LONG_RUN, LONGEST_RUN + 1):
            stretch &= line >> k | lines[r + k] << 32
        overlong += popcount(stretch)
        whites += popcount(line)
        pairs += popcount(two)
        tall = line & lines[r + 1] & lines[r + 2]
        square = tall & tall >> 1 & tall >> 2
        squares += popcount(square)
        oblongs += popcount(
            square & square >> 1 | (square & lines[r + 3] & lines[r + 3] >> 1 & lines[r + 3] >> 2) << 32
        )
        black = ~(line | lines[r + 1]) & (1 << cols) - 2 if r < rows - 1 else 0
        black_blocks += popcount(black & black >> 1)
    shortfall = max(MEAN_RUN * (2 * whites - pairs) - 2 * whites, 0.0) * dense
    cost = OFF_TARGET_COST * abs(whites - wanted) + SHORTFALL_COST * shortfall
    cost += LONG_COST * long + OVERLONG_COST * overlong
    cost += SQUARE_COST * squares + OBLONG_COST * oblongs + BLACK_BLOCK_COST * black_blocks
    like_published = 100 * whites >= WHITE_PERCENT * (rows - 1) * (cols - 1) and shortfall == 0 and long > 0
    return cost, overlong == 0 and (like_published or not dense)
