"""Kanpen files: the rows, the columns, then a line "row column across down" for each black cell."""

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats.grid import MAX_CLUE
from pipeline.kakuro.formats.layout import Bodies
from pipeline.kakuro.formats.line_types import BLANK, COMMENT, DOTS, Lines, numbers_on
from pipeline.kakuro.formats.reading import Fault, Reading, quoted
from pipeline.kakuro.formats.spelling import WHITE


def read_kanpen(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    bodies, rows, cols = _sizes(lines, bodies, reading)
    # The player's grid, which opens with a row of dots, is not part of the puzzle.
    dots = np.append(np.flatnonzero(lines.sorts == DOTS), len(lines.sorts))
    owner, place = _members(np.minimum(bodies.ends, dots[np.searchsorted(dots, bodies.firsts)]) - bodies.firsts)
    listed = bodies.firsts[owner] + place
    kept = (lines.sorts[listed] != BLANK) & (lines.sorts[listed] != COMMENT)
    owner, listed = owner[kept], listed[kept]
    values, count = numbers_on(lines, listed)
    r, c, across, down = values.T
    good = (count == 4) & (r >= 0) & (r < rows[owner]) & (c >= 0) & (c < cols[owner])
    good &= (np.minimum(down, across) >= -1) & (np.maximum(down, across) <= MAX_CLUE)
    good &= (r + c > 0) | (np.maximum(down, across) <= 0)
    for i in _first_of_each(owner, ~good):
        size, found = f"{rows[owner[i]]} x {cols[owner[i]]}", quoted(lines.text(listed[i]))
        message = f"expected the row, column, across sum and down sum of a cell in a grid of {size}, found {found}"
        reading.refuse(bodies.puzzles[owner[i]], Fault(lines.begins[listed[i]], "bad_cell", message))

    corners = np.cumsum(rows * cols) - rows * cols
    pairs = np.zeros(((rows * cols).sum(), 2), np.int16)
    pairs[:, 0] = WHITE
    grid, row = _members(rows)
    pairs[corners[grid] + row * cols[grid], 0] = 0
    grid, col = _members(cols)
    pairs[corners[grid] + col, 0] = 0
    cell = (corners[owner] + r * cols[owner] + c)[good]
    down, across = np.maximum(down[good], 0), np.maximum(across[good], 0)
    pairs[cell, 0], pairs[cell, 1] = down, across
    owner, listed = owner[good], listed[good]
    for i in _first_of_each(owner, (pairs[cell, 0] != down) | (pairs[cell, 1] != across)):
        message = f"expected each cell once, found other sums for the cell of {quoted(lines.text(listed[i]))}"
        reading.refuse(bodies.puzzles[owner[i]], Fault(lines.begins[listed[i]], "bad_cell", message))
    reading.add_stated(bodies.puzzles, lines.begins[bodies.heads], rows, cols, pairs)


def _sizes(lines: Lines, bodies: Bodies, reading: Reading) -> tuple[Bodies, Offsets, Offsets]:
    """The puzzles that state a good size on the two lines before their cells, and those sizes."""
    first = np.maximum(bodies.firsts - 2, bodies.heads)
    (rows, one_row), (cols, one_col) = numbers_on(lines, first), numbers_on(lines, bodies.firsts - 1)
    stated = (one_row == 1) & (one_col == 1) & (first == bodies.firsts - 2)
    for puzzle, line in zip(bodies.puzzles[~stated], first[~stated], strict=True):
        message = (
            f"expected a top row, or the rows and then the columns of a Kanpen file; found {quoted(lines.text(line))}"
        )
        reading.refuse(puzzle, Fault(lines.begins[line], "bad_header", message))
    offsets = lines.begins[first]
    room = lines.begins[bodies.ends] - offsets
    good = stated & reading.plausible(bodies.puzzles, offsets, rows[:, 0], cols[:, 0], room)
    return bodies.only(good), rows[good, 0], cols[good, 0]


def _members(counts: Offsets) -> tuple[Offsets, Offsets]:
    """For groups of these sizes: the group of each member, and its place in it."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def _first_of_each(owner: Offsets, marked: NDArray[np.bool_]) -> Offsets:
    return np.flatnonzero(marked)[np.unique(owner[marked], return_index=True)[1]]
