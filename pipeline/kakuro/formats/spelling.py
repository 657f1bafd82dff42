"""Parsing rows of cells, for every format that has them. Each grid's spelling is detected from its first rows.

A cell is parsed into a *pair*: (down, across) if it is black, and (WHITE, digit) if it is white. The result for a grid
is its *report*, a row of numbers with the columns `REPORT`.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats.fields import (
    BACKSLASH,
    BAR,
    COMMA,
    DASH,
    DOT,
    ONE,
    SPACE,
    TAB,
    clue_in,
    mark_of,
    next_field,
    separator_of,
    white_in,
)
from pipeline.kakuro.formats.grid import MAX_SIDE

Pairs = NDArray[np.int16]
WHITE = -1

(  # Dialects. All but the first fix the mark inside a clue and the order of its sums.
    LEARNED,
    LIST,
    PZPR,  # across first; a number on the edge is a sum
    PACKED,  # a number is 100 * down + across
    MATRIX,  # a number is a sum, and is read as the second of a pair
) = range(5)
FINE, BAD_CELL, RAGGED, TOO_LARGE, BAD_CORNER, WHITE_EDGE, TWO_WHITES, NO_ORDER = range(8)
# Faults of a grid with no white cell. For a single row, the last two tell whether it is a top row or a lower one.
WHITELESS = NO_WHITE, TOP_ROW, LOWER_ROW = range(8, 11)
# For a good grid, BEGIN and END span its pairs and FOUND is its rows. For a fault, they are its text and a detail.
REPORT = FAULT, BEGIN, END, COLS, FOUND, IS_OPEN = range(6)


class Spelling(NamedTuple):
    dialect: int
    separator: int
    mark: int
    corner: int  # where the top left cell's text starts; the grid spells black like that cell
    corner_end: int
    margin: int  # the empty fields before that cell: an outer bar, room for row numbers, or unused columns
    cols: int
    spare: int  # the empty fields after the top row's last cell


@helper
def _learn(data: Bytes, begins: Offsets, ends: Offsets, first: int, last: int, dialect: int) -> Spelling:
    """Detect the spelling of the grid whose rows are `first` to just before `last`."""
    at, end = begins[first], ends[first]
    separator = COMMA if dialect == LIST else SPACE
    if dialect != LIST and dialect != PZPR:
        separator = separator_of(data, at, end, dialect == LEARNED)
    mark = DOT if dialect == LIST else COMMA if dialect == PZPR else BACKSLASH
    margin = cols = fields = corner = corner_end = 0
    while at <= end:
        begin, stop, at = next_field(data, at, end, separator)
        fields += 1
        if stop > begin:
            if not cols:
                margin, corner, corner_end = fields - 1, begin, stop
            cols = fields - margin
    if dialect == LEARNED:
        mark = mark_of(data, begins, ends, first, last, separator)
        if mark == DASH and corner_end == corner + 2 and data[corner] == DASH and data[corner + 1] == ONE:
            mark = BACKSLASH  # the dash is the sign of -1
    return Spelling(dialect, separator, mark, corner, corner_end, margin, cols, fields - margin - cols)


@helper
def _cell(data: Bytes, begin: int, stop: int, spelling: Spelling, r: int, on_edge: bool) -> tuple[int, int, int]:
    """Return a field's pair, followed by the result of `white_in`. If the field is invalid, the second value is -1."""
    like_corner = stop - begin == spelling.corner_end - spelling.corner
    for offset in range(stop - begin if like_corner else 0):
        like_corner &= data[begin + offset] == data[spelling.corner + offset]
    if like_corner:
        return 0, 0, 0
    edge_sum = spelling.dialect == PZPR and on_edge
    white = 0 if edge_sum else white_in(data, begin, stop, spelling.mark, spelling.corner)
    if white:
        return WHITE, 0, white
    left, right = clue_in(data, begin, stop, spelling.mark)
    if left >= 0 or right < 0:
        return left, right, 0
    # One number.
    if edge_sum:
        return (right, 0, 0) if r else (0, right, 0)
    if spelling.dialect == PACKED:
        return right // 100, right % 100, 0
    if spelling.dialect == MATRIX:
        return 0, right, 0
    return WHITE, right if right and stop - begin == 1 else -1, 0


@helper
def _read_row(
    data: Bytes, start: int, end: int, spelling: Spelling, r: int, white: int, pairs: Pairs, out: int
) -> tuple[int, int, int, int]:
    """Parse row `r` into `pairs`. `white` is the spelling of the empty white cells so far, or 0.

    Returns a fault or FINE, the start and end of the text at fault, and a detail. For FINE, that is the new `white`.
    """
    separator, cols = spelling.separator, spelling.cols
    at, c = start, -spelling.margin
    while at <= end:
        # Most cells of most files are one character and a space.
        while 0 < c < cols and at + 1 < end and data[uintp(at)] == white == DOT:
            if data[uintp(at + 1)] != separator:
                break
            pairs[uintp(out + c), 0], pairs[uintp(out + c), 1] = WHITE, 0
            at, c = at + 2, c + 1
        begin, stop, at = next_field(data, at, end, separator)
        if begin == stop and at > end and (spelling.spare or separator == SPACE):
            break
        if not 0 <= c < cols:
            if c < 0 and stop > begin and separator != BAR:
                return BAD_CELL, begin, stop, 0
            c = c + 1 if stop > begin else min(c + 1, cols)
            continue
        on_edge = r == 0 or c == 0
        left, right, spelled = _cell(data, begin, stop, spelling, r, on_edge)
        if right < 0:
            return BAD_CELL, begin, stop, spelling.mark
        if left == WHITE and on_edge:
            return WHITE_EDGE, begin, stop, r
        if spelled and white and spelled != white:
            return TWO_WHITES, begin, stop, white
        white = spelled or white
        pairs[uintp(out + c), 0], pairs[uintp(out + c), 1] = left, right
        c += 1
    return (FINE, start, end, white) if c == cols else (RAGGED, start, end, max(c, 0))


@helper
def _lone_row(data: Bytes, begin: int, end: int, spelling: Spelling, down: bool, across: bool) -> tuple[int, int]:
    """Classify a row without white cells as one of `WHITELESS`. Also returns whether it has empty fields."""
    separator = spelling.separator
    is_open = separator != SPACE and spelling.spare > (separator == BAR and spelling.margin > 0)
    for at in range(begin + 1, end):
        is_open |= data[at - 1] == TAB and data[at] == TAB
    if spelling.cols == 1 or (down and across) or (is_open and not down):
        return LOWER_ROW, as_int(is_open)
    return TOP_ROW if not is_open and down != across else NO_WHITE, as_int(is_open)


@helper
def _misfits(pairs: Pairs, at: int, rows: int, cols: int) -> tuple[int, int, bool]:
    """Count the sums that have no white cell after them: first as read, then with down and across swapped.

    The third value says whether swapping would change any cell.
    """
    as_read = swapped = 0
    differ = False
    for r in range(rows):
        for c in range(cols):
            if pairs[at, 0] != WHITE:
                none_below = r + 1 == rows or pairs[at + cols, 0] != WHITE
                none_right = c + 1 == cols or pairs[at + 1, 0] != WHITE
                first, second = pairs[at, 0] > 0, pairs[at, 1] > 0
                as_read += as_int(first & none_below) + as_int(second & none_right)
                swapped += as_int(second & none_below) + as_int(first & none_right)
                differ |= pairs[at, 0] != pairs[at, 1]
            at += 1
    return as_read, swapped, differ


@helper
def _put_down_first(pairs: Pairs, out: int, rows: int, spelling: Spelling, across_on_top: bool) -> bool:
    """Swap the sums of each clue if they are written across first. False if the order cannot be determined."""
    swap, is_diagonal = spelling.dialect == PZPR, spelling.mark == BACKSLASH
    if spelling.dialect == LEARNED and (across_on_top or not is_diagonal):
        as_read, swapped, differ = _misfits(pairs, out, rows, spelling.cols)
        if not is_diagonal and differ and as_read == swapped:
            return False
        # A backslash draws the diagonal, so the sums are swapped only if every clue then fits.
        swap = swapped < as_read and (not is_diagonal or (swapped == 0 and as_read > 1))
    for at in range(out, out + rows * spelling.cols if swap else 0):
        if pairs[at, 0] != WHITE:
            pairs[at, 0], pairs[at, 1] = pairs[at, 1], pairs[at, 0]
    return True


@helper
def _read_grid(
    data: Bytes, begins: Offsets, ends: Offsets, first: int, last: int, dialect: int, pairs: Pairs, out: int
) -> tuple[int, int, int, int, int, int]:
    """Parse one grid into `pairs`, starting at index `out`, and return its report."""
    spelling = _learn(data, begins, ends, first, last, dialect)
    top, top_end, rows, cols = begins[first], ends[first], last - first, spelling.cols
    if rows > MAX_SIDE or cols > MAX_SIDE:
        return TOO_LARGE, top, top_end, cols, rows, 0
    left, right = clue_in(data, spelling.corner, spelling.corner_end, spelling.mark)
    if left > 0 or right > 0:
        return BAD_CORNER, spelling.corner, spelling.corner_end, cols, 0, 0
    white = as_int(0)
    for r in range(rows):
        fault, begin, stop, white = _read_row(
            data, begins[first + r], ends[first + r], spelling, r, white, pairs, out + r * cols
        )
        if fault != FINE:
            return fault, begin, stop, cols, white, 0
    down = across = pairs[out, 0] > 0  # the corner has no sum
    for at in range(out, out + cols):
        down, across = down | (pairs[at, 0] > 0), across | (pairs[at, 1] > 0)
    at, end = out + cols, out + rows * cols
    while at < end and pairs[at, 0] != WHITE:
        at += 1
    if at == end:
        fault, is_open = _lone_row(data, top, top_end, spelling, down, across)
        return fault if rows == 1 else NO_WHITE, top, top_end, cols, rows, is_open
    if not _put_down_first(pairs, out, rows, spelling, across):
        return NO_ORDER, top, top_end, cols, spelling.mark, 0
    return FINE, out, end, cols, rows, 0


@kernel
def read_grids(
    data: Bytes, begins: Offsets, ends: Offsets, bounds: Offsets, dialect: int, pairs: Pairs, reports: Offsets
) -> None:
    """Parse many grids into `pairs`, and write a report for each.

    Row j is data[begins[j] : ends[j]]. Grid i has the rows from bounds[i, 0] to just before bounds[i, 1], at least one.
    `pairs` must have room for one cell for each byte of `data`, plus one for each row.
    """
    out = as_int(0)
    for grid in range(len(bounds)):
        report = _read_grid(data, begins, ends, bounds[grid, 0], bounds[grid, 1], dialect, pairs, out)
        for column in range(len(report)):
            reports[grid, column] = report[column]
        if report[FAULT] == FINE:
            out = report[END]
