"""Reading the formats that are rows of cells: grids in any spelling, and lists of lists."""

import re

import numpy as np

from pipeline.inputs.batch import Fault
from pipeline.inputs.lines import Flags, Lines, matches
from pipeline.inputs.text import CONTINUATION_BYTES, Bytes, Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.bodies import SIZED_GRID, Bodies, stated_sizes
from pipeline.kakuro.formats.conventions import dropped_zeros, is_cut_short
from pipeline.kakuro.formats.fields import BACKSLASH, ONE
from pipeline.kakuro.formats.line_types import BLANK, COMMENT, RULE, TypedLines
from pipeline.kakuro.formats.reading import Reading, cut_short, down_minus_across, no_white, quoted, too_large

OPENING, LIST_ROW, CLOSING = r"[^\[]*\[\s*", r"(?:\[[^\[\]]*\][\s,]*)", r"\][\s,;.]*"
WHOLE_LIST = f"^{OPENING}{LIST_ROW}+{CLOSING}$"
LIST_START, LIST_END = re.compile(f"{OPENING}{LIST_ROW}*".encode()), re.compile(CLOSING.encode())
KEPT_ZERO = re.compile(rb"\.(\d0|0\d)")  # as in 4.20 or 4.02; such a list was not printed from floats
OPEN, CLOSE = b"[]"


def grid_rows(lines: TypedLines, firsts: Offsets, ends: Offsets) -> tuple[Offsets, Offsets, Offsets]:
    """Return the start offsets and end offsets of all rows of cells, and the bounds of each grid in those arrays.

    Grid i is on the lines from `firsts[i]` to just before `ends[i]`.
    """
    rows = np.flatnonzero((lines.types != BLANK) & (lines.types != COMMENT) & (lines.types != RULE))
    return lines.begins[rows], lines.begins[rows + 1] - 1, np.searchsorted(rows, np.column_stack([firsts, ends]))


def parse_grids(
    data: Bytes, begins: Offsets, ends: Offsets, bounds: Offsets, dialect: int
) -> tuple[spelling.Pairs, Offsets]:
    """Call `spelling.read_grids`, and return the arrays that it fills: the cells, and a report for each grid."""
    pairs = np.empty((len(data) + len(begins), 2), np.int16)
    reports = np.empty((len(bounds), len(spelling.REPORT)), np.int64)
    spelling.read_grids(data, begins, ends, bounds, dialect, pairs, reports)
    return pairs, reports


def read_grids(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    """Read grids that have one row on each line, and reject those that have the wrong size or are cut short."""
    rows = grid_rows(lines, bodies.firsts, bodies.ends)
    good, pairs = read_rows(lines.data, *rows, spelling.LEARNED, bodies.puzzles, reading)
    bodies = bodies.only(good)
    # A grid is taken to be complete if it has a stated size or a frame, or if a blank line follows it.
    is_open = (lines.types[bodies.ends - 1] != RULE) & (
        (bodies.ends == len(lines)) | (lines.type_at(bodies.ends) != BLANK)
    )
    if (bodies.formats == SIZED_GRID).any():
        stated, where = stated_sizes(lines, bodies.heads, bodies.firsts)
        check_sizes(lines, bodies.puzzles, stated, where, reading)
        is_open &= ~stated.all(axis=1)
    sizes = reading.rows[bodies.puzzles] * reading.cols[bodies.puzzles]
    ends, sizes, bodies = np.cumsum(sizes)[is_open], sizes[is_open], bodies.only(is_open)
    for i in np.flatnonzero(down_minus_across(pairs, ends - sizes, ends) > 0):
        if is_cut_short(pairs[ends[i] - sizes[i] : ends[i]].reshape(reading.rows[bodies.puzzles[i]], -1, 2)):
            fault = cut_short(lines.begins[bodies.ends[i] - 1], "more rows after this one, for the down clues above")
            reading.refuse(bodies.puzzles[i], fault)


def check_sizes(lines: TypedLines, puzzles: Offsets, stated: Offsets, where: Offsets, reading: Reading) -> None:
    """Refuse the grids that do not have the size stated on the lines `where`. A size of 0 means none.

    A size may be in either order. It may leave out both the top row and the left column, but not just one of them.
    """
    found = np.column_stack([reading.rows[puzzles], reading.cols[puzzles]])
    low, high = (np.sort(found) - np.sort(stated)).T
    for i in np.flatnonzero(stated.all(axis=1) & ((low != high) | (low < 0) | (low > 1))):
        message = "expected a grid of {} x {} as stated here, found {} x {}".format(*stated[i], *found[i])
        reading.refuse(puzzles[i], Fault(lines.begins[where[i]], "wrong_size", message))


def read_lists(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    spans = lines.begins[np.column_stack([bodies.firsts, bodies.ends])]
    good = matches(Lines(lines.data, spans.ravel()).texts(np.arange(0, spans.size, 2)), WHOLE_LIST)
    for puzzle, (begin, stop) in zip(bodies.puzzles[~good], spans[~good].tolist(), strict=True):
        reading.refuse(puzzle, _list_fault(lines.data, begin, stop))
    puzzles, spans = bodies.puzzles[good], spans[good]
    opens, closes = np.flatnonzero(lines.data == OPEN), np.flatnonzero(lines.data == CLOSE)
    # An opening bracket of a row is closed by the next closing one. The first of a puzzle opens no row.
    ends = np.append(closes, len(lines.data))[np.searchsorted(closes, opens)]
    bounds = np.searchsorted(opens, spans) + np.array([1, 0])
    good, pairs = read_rows(lines.data, opens + 1, ends, bounds, spelling.LIST, puzzles, reading)
    clues, spans = dropped_zeros(pairs), spans[good].tolist()
    grids = np.searchsorted(np.cumsum((reading.rows * reading.cols)[puzzles[good]]), clues, "right")
    as_numbers = [grid for grid in np.unique(grids).tolist() if not KEPT_ZERO.search(lines.data.data, *spans[grid])]
    pairs[clues[np.isin(grids, as_numbers)], 1] *= 10


def _list_fault(data: Bytes, begin: int, stop: int) -> Fault:
    start = LIST_START.match(data.data, begin, stop)
    at = start.end() if start else begin
    if at == stop:
        return Fault(stop - 1, "bad_list", "expected a last ] to close the list, found its end")
    closing = LIST_END.match(data.data, at, stop)
    at = closing.end() if closing and closing.end() < stop else at
    found = quoted(data[at:stop].tobytes().partition(b"\n")[0])
    message = f"expected rows in brackets inside one pair of brackets, as in [[0,3.0], [0.3,-1]]; found {found}"
    return Fault(at, "bad_list", message)


def read_rows(
    data: Bytes, begins: Offsets, ends: Offsets, bounds: Offsets, dialect: int, puzzles: Offsets, reading: Reading
) -> tuple[Flags, spelling.Pairs]:
    """Parse these grids and add each to `reading` or reject it. Returns flags for the good ones, and their cells."""
    pairs, reports = parse_grids(data, begins, ends, bounds, dialect)
    good = reports[:, spelling.FAULT] == spelling.FINE
    reading.add(puzzles[good], reports[good, spelling.FOUND], reports[good, spelling.COLS], pairs)
    for puzzle, (fault, begin, end, cols, found, _) in zip(puzzles[~good], reports[~good].tolist(), strict=True):
        # The bytes of a no-break space count as padding one by one, so a token may start or end inside a character.
        while begin > 0 and int(data[begin]) in CONTINUATION_BYTES:
            begin -= 1
        while end < len(data) and int(data[end]) in CONTINUATION_BYTES:
            end += 1
        reading.refuse(puzzle, _fault(fault, begin, data[begin:end].tobytes(), cols, found, dialect))
    return good, reading.pairs[-1]


def _fault(fault: int, offset: int, text: bytes, cols: int, found: int, dialect: int) -> Fault:
    """The message for a fault that `spelling.read_grids` reported."""
    token = quoted(text)
    no_top = "Is the top row missing, or is there a blank line inside the grid?"
    match fault:
        case spelling.TOO_LARGE:
            return too_large(offset, found, cols)
        case _ if fault in spelling.WHITELESS and found == 1:
            return Fault(offset, "one_row", f"expected rows with no blank line between them, found only {token}")
        case spelling.NO_WHITE:
            return no_white(offset)
        case spelling.RAGGED:
            return Fault(offset, "ragged", f"expected {cols} cells as in the top row, found {found}")
        case spelling.BAD_CORNER if dialect != spelling.LIST:
            return Fault(offset, "bad_corner", f"expected a black cell in the corner, found {token}. {no_top}")
        case spelling.WHITE_EDGE:
            edge, advice = ("left column", "") if found else ("top row", f". {no_top}")
            return Fault(offset, "white_edge", f"expected a black cell or a clue in the {edge}, found {token}{advice}")
        case spelling.TWO_WHITES:
            usual = quoted(b"-1" if found == ONE else bytes([found]))
            return Fault(offset, "bad_cell", f"expected {usual} for a white cell as before, found {token}")
        case spelling.NO_ORDER:
            message = f"cannot tell which sum of a clue such as 4{found:c}17 is down; write down\\across, as in 4\\17"
            return Fault(offset, "clue_order", message)
    if dialect == spelling.LIST:
        advice = ". Is a dot typed for a comma?" if text.count(b".") > 1 or b".-" in text or b"-1." in text else ""
        return Fault(offset, "bad_cell", f"expected 0, -1, a digit or a clue such as 4.17, found {token}{advice}")
    if b"\\\\" in text:
        advice = "Is the file a CSV that doubles its backslashes? In Spark, write it with the option escape='\"'"
        return Fault(offset, "bad_cell", f"expected one backslash in a clue, found {token}. {advice}")
    if len(text) > 1 and text.isdigit():
        message = f"expected a digit, or a clue with a mark between its sums as in 4\\17; found the number {token}"
        return Fault(offset, "bad_cell", message)
    example = f"4{found or BACKSLASH:c}17"
    return Fault(
        offset, "bad_cell", f"expected a black or white cell, a digit or a clue such as {example}, found {token}"
    )
