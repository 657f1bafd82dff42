"""The one reader of rows of cells. It learns each grid's spelling from the corner and the clues on the edge.

A cell is read into a pair: (down, across) if it is black, (WHITE, digit) if it is white.
"""

import numpy as np
from numba import int64
from numpy.typing import NDArray

from pipeline.compiled.jit import helper, kernel
from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats.grid import MAX_CLUE, MAX_SIDE

Pairs = NDArray[np.int16]
WHITE = -1

LEARNED, LIST, PZPR = range(3)  # dialects: the last two fix the mark inside a clue and the order of its sums
FINE, BAD_CELL, RAGGED, TOO_LARGE, BAD_CORNER, WHITE_EDGE, TWO_WHITES, NO_ORDER = range(8)
# No white cell was seen. A row alone may be surely a top row, or look like a lower one with empty white cells.
WHITELESS = NO_WHITE, TOP_ROW, LOWER_ROW = range(8, 11)
# What is reported of each grid. At a fault, BEGIN and END span the text at fault.
REPORT = FAULT, BEGIN, END, COLS, FOUND = range(5)

SPACE, TAB, COMMA, SEMICOLON, BAR, BACKSLASH, DOT, DASH, UNDERSCORE, ZERO, ONE = b" \t,;|\\.-_01"
IS_PAD, IS_TAB, IS_COMMA, IS_SEMICOLON, IS_BAR, IS_DIGIT, IS_BLACK, IS_FILLER, IS_MARK = (1 << n for n in range(9))
IS_GAP = IS_PAD | IS_COMMA | IS_SEMICOLON | IS_BAR
MARKS = b"-,:/\\"  # what may stand between the sums of a clue; a later one is surer
TRAITS, RANKS = np.zeros(256, np.int16), np.zeros(256, np.int8)
RANKS[list(MARKS)] = range(1, len(MARKS) + 1)
for _trait, _members in {
    IS_PAD: b' \t\n"\x0b\x0c\x1a\xc2\xa0',
    IS_TAB: b"\t",
    IS_COMMA: b",",
    IS_SEMICOLON: b";",
    IS_BAR: b"|",
    IS_DIGIT: b"0123456789",
    IS_BLACK: b"#xX",
    IS_FILLER: b"#xX-_*.",
    IS_MARK: b"-:/\\",
}.items():
    TRAITS[list(_members)] |= _trait


@helper
def _separator(data: Bytes, begin: int, end: int) -> int:
    """What splits the top row. That row has no white cell, so the separator is in every gap between its tokens."""
    everywhere, gap, gaps, later = -1, 0, -1, 0
    for at in range(begin, end):
        trait = TRAITS[data[at]]
        if trait & IS_BAR:
            return BAR
        if trait & IS_GAP:
            # Two tabs in a row only line up the columns.
            if gaps >= 0 and gap & trait & IS_TAB:
                trait |= IS_BAR
            gap |= trait
            continue
        if gaps < 0:
            gaps = 0
        elif gap:
            everywhere &= gap & ~IS_TAB if gap & IS_BAR else gap
            gaps += 1
        later |= trait if gaps else 0
        gap = 0
    if gaps <= 0:
        return SPACE
    if everywhere & IS_SEMICOLON:
        return SEMICOLON
    if everywhere & IS_COMMA and (later & IS_MARK or not later & IS_DIGIT):
        return COMMA
    return TAB if everywhere & IS_TAB else SPACE


@helper
def _mark(data: Bytes, begins: Offsets, ends: Offsets, first: int, last: int, separator: int) -> int:
    """What stands between the sums of a clue: the surest mark beside a digit in the first row that has one."""
    mark = 0
    for row in range(first, last):
        for at in range(begins[row] + 1, ends[row]):
            left, right = int64(data[at - 1]), int64(data[at])
            beside = right if TRAITS[left] & IS_DIGIT else left if TRAITS[right] & IS_DIGIT else mark
            if RANKS[beside] > RANKS[mark] and beside != separator:
                mark = beside
        if mark and mark != DASH:  # a dash may be the sign of -1
            break
    return mark or BACKSLASH


@helper
def _field(data: Bytes, at: int, end: int, separator: int) -> tuple[int, int, int]:
    """The span of the next field without its padding, and where the one after it begins."""
    while at < end and TRAITS[data[np.uint64(at)]] & IS_PAD and (separator == SPACE or data[at] != separator):
        at += 1
    begin = stop = at
    while at < end and data[np.uint64(at)] != separator:
        if not TRAITS[data[np.uint64(at)]] & IS_PAD:
            stop = at + 1
        elif separator == SPACE:
            break
        at += 1
    return begin, stop, at + 1


@helper
def _clue(data: Bytes, begin: int, stop: int, mark: int) -> tuple[int, int]:
    """The sums of a black cell in the order written; -1 for both if it is none, for the first if it is one number."""
    first, value, seen, black = -1, 0, 0, True
    for at in range(begin, stop):
        byte = data[np.uint64(at)]
        trait = TRAITS[byte]
        black &= trait & IS_BLACK != 0
        if byte == mark and first < 0:
            first, value, seen = value, 0, 0
        elif trait & IS_DIGIT and not seen & ~IS_DIGIT and value <= MAX_CLUE // 10:
            value, seen = value * 10 + byte - ZERO, IS_DIGIT
        elif trait & IS_PAD:
            seen |= IS_PAD if seen else 0
        elif trait & IS_FILLER and byte != mark and not seen & IS_DIGIT:
            seen |= IS_FILLER
        elif mark == COMMA and byte == ONE and seen == IS_FILLER and data[at - 1] == DASH:
            seen |= IS_DIGIT  # -1 is no sum
        else:
            return -1, -1
    if first < 0 and not seen & IS_DIGIT:
        return (0, 0) if black and stop > begin else (-1, -1)
    return first, value


@helper
def _white_spelling(data: Bytes, begin: int, stop: int, mark: int) -> int:
    """A number for the way in which a field spells an empty white cell, or 0 if it does not."""
    if stop - begin == 2 and data[begin] == DASH and data[begin + 1] == ONE and mark != DASH:
        return ONE
    if mark == DOT:  # a list of lists has no other spelling
        return 0
    if begin == stop:
        return SPACE
    byte = int64(data[begin])
    if stop - begin == 1 and (byte == DOT or byte == DASH or byte == ZERO):  # noqa: SIM109
        return byte
    for at in range(begin, stop):
        if data[at] != UNDERSCORE:
            return 0
    return UNDERSCORE


@helper
def _misfits(pairs: Pairs, at: int, rows: int, cols: int) -> tuple[int, int, bool]:
    """How many sums face no white cell, as read and with the two swapped, and whether swapping changes anything."""
    as_read = swapped = 0
    differ = False
    for r in range(rows):
        for c in range(cols):
            if pairs[at, 0] != WHITE:
                none_below = r + 1 == rows or pairs[at + cols, 0] != WHITE
                none_right = c + 1 == cols or pairs[at + 1, 0] != WHITE
                first, second = pairs[at, 0] > 0, pairs[at, 1] > 0
                as_read += (first & none_below) + (second & none_right)
                swapped += (second & none_below) + (first & none_right)
                differ |= pairs[at, 0] != pairs[at, 1]
            at += 1
    return as_read, swapped, differ


@helper
def _read_grid(
    data: Bytes, begins: Offsets, ends: Offsets, first: int, last: int, dialect: int, pairs: Pairs, out: int
) -> tuple[int, int, int, int, int]:
    """Read rows `first` to `last` into the pairs from `out` on, and report."""
    top, top_end, rows, corner_out = begins[first], ends[first], last - first, out
    separator = _separator(data, top, top_end) if dialect == LEARNED else COMMA if dialect == LIST else SPACE
    mark = (
        _mark(data, begins, ends, first, last, separator) if dialect == LEARNED else DOT if dialect == LIST else COMMA
    )

    # Empty fields around the top row are margins: outer bars, row numbers, or unused columns of a spreadsheet.
    margin = cols = fields = corner = corner_size = 0
    at = top
    while at <= top_end:
        begin, stop, at = _field(data, at, top_end, separator)
        fields += 1
        if stop > begin:
            if not cols:
                margin, corner, corner_size = fields - 1, begin, stop - begin
            cols = fields - margin
    closed = fields > margin + cols
    if rows > MAX_SIDE or cols > MAX_SIDE:
        return TOO_LARGE, top, top_end, cols, rows
    left, right = _clue(data, corner, corner + corner_size, mark)
    if left > 0 or right > 0:
        return BAD_CORNER, corner, corner + corner_size, cols, 0

    whites = spelling = down_on_top = across_on_top = 0
    for r in range(rows):
        at, end, c = begins[first + r], ends[first + r], -margin
        while at <= end:
            # Most cells of most files are one character and a space.
            while 0 < c < cols and at + 1 < end and data[np.uint64(at)] == spelling == DOT:
                if data[np.uint64(at + 1)] != separator:
                    break
                pairs[np.uint64(out), 0], pairs[np.uint64(out), 1] = WHITE, 0
                at, out, c = at + 2, out + 1, c + 1
            begin, stop, at = _field(data, at, end, separator)
            if begin == stop and at > end and (closed or separator == SPACE):
                break
            c += 1
            if c <= 0 or c > cols:
                if begin == stop or (c <= 0 and separator == BAR):
                    c = min(c, cols)
                    continue
                if c <= 0:
                    return BAD_CELL, begin, stop, cols, 0
                continue
            on_edge = r == 0 or c == 1
            like_corner = stop - begin == corner_size
            for offset in range(corner_size if like_corner else 0):
                like_corner &= data[begin + offset] == data[corner + offset]
            left = right = 0
            if not like_corner:
                bare = dialect == PZPR and on_edge
                white = 0 if bare else _white_spelling(data, begin, stop, mark)
                if white:
                    if spelling and white != spelling and not on_edge:
                        return TWO_WHITES, begin, stop, cols, spelling
                    left, spelling = WHITE, white
                else:
                    left, right = _clue(data, begin, stop, mark)
                    if left < 0 and right >= 0 and bare:
                        left, right = (right, 0) if r else (0, right)
                    elif left < 0 and (right <= 0 or stop - begin > 1):
                        return BAD_CELL, begin, stop, cols, mark
                if left == WHITE and on_edge:
                    return WHITE_EDGE, begin, stop, cols, r
                whites += left == WHITE
                if r == 0:
                    down_on_top, across_on_top = down_on_top + left, across_on_top + right
            pairs[out, 0], pairs[out, 1] = left, right
            out += 1
        if c != cols:
            return RAGGED, begins[first + r], end, cols, max(c, 0)
    if not whites:
        open_ended = separator != SPACE and fields > margin + cols + (separator == BAR and margin > 0)
        for at in range(top + 1, top_end):
            open_ended |= data[at - 1] == data[at] == TAB
        down, across, fault = down_on_top > 0, across_on_top > 0, NO_WHITE
        if rows == 1 and (cols == 1 or (down and across) or (open_ended and not down)):
            fault = LOWER_ROW
        elif rows == 1 and not open_ended and down != across:
            fault = TOP_ROW
        return fault, top, top_end, cols, rows

    swap = dialect == PZPR
    if dialect == LEARNED and (mark != BACKSLASH or across_on_top):
        as_read, swapped, differ = _misfits(pairs, corner_out, rows, cols)
        if mark != BACKSLASH and differ and as_read == swapped:
            return NO_ORDER, top, top_end, cols, mark
        # A backslash draws the diagonal, so only a grid that is wrong all over overrules it.
        swap = swapped < as_read and (mark != BACKSLASH or (swapped == 0 and as_read > 1))
    for at in range(corner_out, out if swap else 0):
        if pairs[at, 0] != WHITE:
            pairs[at, 0], pairs[at, 1] = pairs[at, 1], pairs[at, 0]
    return FINE, corner_out, out, cols, rows


@kernel
def read_grids(
    data: Bytes, begins: Offsets, ends: Offsets, bounds: Offsets, dialect: int, pairs: Pairs, reports: Offsets
) -> None:
    """Grid i has the rows bounds[i, 0] to bounds[i, 1], one at least, and row j is data[begins[j] : ends[j]].

    `pairs` needs room for a cell a byte and one more a row. If a grid is FINE, BEGIN and END span its pairs.
    """
    out = int64(0)
    for grid in range(len(bounds)):
        report = _read_grid(data, begins, ends, bounds[grid, 0], bounds[grid, 1], dialect, pairs, out)
        for column in range(len(report)):
            reports[grid, column] = report[column]
        if report[FAULT] == FINE:
            out = report[END]
