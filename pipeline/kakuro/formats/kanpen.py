"""Kanpen files: the rows, the columns, then a line "row column across down" for each black cell."""

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.batch import Fault
from pipeline.inputs.lines import enumerated
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats.bodies import Bodies, stated_sizes
from pipeline.kakuro.formats.grid import MAX_CLUE
from pipeline.kakuro.formats.line_types import BLANK, COMMENT, DOTS, TypedLines, numbers_on
from pipeline.kakuro.formats.reading import Reading, cut_short, quoted
from pipeline.kakuro.formats.spelling import WHITE


def read_kanpen(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    bodies, rows, cols = _sizes(lines, bodies, reading)
    # The player's grid, which opens with a row of dots, is not part of the puzzle.
    dots = np.append(np.flatnonzero(lines.types == DOTS), len(lines.types))
    owner, place = enumerated(np.minimum(bodies.ends, dots[np.searchsorted(dots, bodies.firsts)]) - bodies.firsts)
    listed = bodies.firsts[owner] + place
    kept = (lines.types[listed] != BLANK) & (lines.types[listed] != COMMENT)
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

    # A complete file that lists the corner also lists the rest of the left column.
    lists_corner, lists_last = (
        np.bincount(owner[(c == 0) & (r == row)], None, len(rows)) for row in (0, rows[owner] - 1)
    )
    for i in np.flatnonzero((lists_corner > 0) & (lists_last == 0)):
        reading.refuse(
            bodies.puzzles[i], cut_short(lines.begins[bodies.ends[i] - 1], f"cells down to row {rows[i] - 1}")
        )

    corners = np.cumsum(rows * cols) - rows * cols
    pairs = np.zeros(((rows * cols).sum(), 2), np.int16)
    pairs[:, 0] = WHITE
    grid, row = enumerated(rows)
    pairs[corners[grid] + row * cols[grid], 0] = 0
    grid, col = enumerated(cols)
    pairs[corners[grid] + col, 0] = 0
    cell = (corners[owner] + r * cols[owner] + c)[good]
    down, across = np.maximum(down[good], 0), np.maximum(across[good], 0)
    pairs[cell, 0], pairs[cell, 1] = down, across
    owner, listed = owner[good], listed[good]
    for i in _first_of_each(owner, (pairs[cell, 0] != down) | (pairs[cell, 1] != across)):
        message = f"expected each cell once, found other sums for the cell of {quoted(lines.text(listed[i]))}"
        reading.refuse(bodies.puzzles[owner[i]], Fault(lines.begins[listed[i]], "bad_cell", message))
    reading.add_stated(bodies.puzzles, lines.begins[bodies.firsts], rows, cols, pairs)


def _sizes(lines: TypedLines, bodies: Bodies, reading: Reading) -> tuple[Bodies, Offsets, Offsets]:
    """Reject the puzzles with a missing or impossible size. Returns the other puzzles, and their rows and columns."""
    sizes, first = stated_sizes(lines, bodies.heads, bodies.firsts)
    (rows, cols), stated = sizes.T, first < bodies.firsts
    for puzzle, line in zip(bodies.puzzles[~stated], first[~stated], strict=True):
        message = (
            f"expected a top row, or the rows and then the columns of a Kanpen file; found {quoted(lines.text(line))}"
        )
        reading.refuse(puzzle, Fault(lines.begins[line], "bad_header", message))
    offsets = lines.begins[first]
    good = stated & reading.accept_sizes(bodies.puzzles, offsets, rows, cols, lines.begins[bodies.ends] - offsets)
    return bodies.only(good), rows[good], cols[good]


def _first_of_each(owner: Offsets, marked: NDArray[np.bool_]) -> Offsets:
    """The index of each puzzle's first marked line. `owner` gives the puzzle of each line."""
    return np.flatnonzero(marked)[np.unique(owner[marked], return_index=True)[1]]
