"""The layouts that are rows of cells: grids in any spelling, lists of lists and pzprv3 files."""

import re

import numpy as np
import pyarrow.compute as pc

from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.layout import Bodies
from pipeline.kakuro.formats.line_types import BLANK, COMMENT, RULE, SIZE, Lines, numbers_on
from pipeline.kakuro.formats.reading import Fault, Reading, no_white, quoted, too_large

LIST_ROW = rb"\[[^\[\]]*\]"
LIST_START = re.compile(rb"[^\[]*(\[\s*(?:%b[\s,]*)*)" % LIST_ROW)
LIST_END = re.compile(rb"\][\s,;.]*")
OPEN, CLOSE = b"[]"


def grid_rows(lines: Lines, firsts: Offsets, ends: Offsets) -> tuple[Offsets, Offsets, Offsets]:
    """Where each row of cells begins and ends, and which of them lie between each pair of lines."""
    rows = np.flatnonzero((lines.sorts != BLANK) & (lines.sorts != COMMENT) & (lines.sorts != RULE))
    return lines.begins[rows], lines.begins[rows + 1] - 1, np.searchsorted(rows, np.column_stack([firsts, ends]))


def reported(
    data: Bytes, begins: Offsets, ends: Offsets, bounds: Offsets, dialect: int
) -> tuple[spelling.Pairs, Offsets]:
    """The cells and the reports of `spelling.read_grids`."""
    pairs = np.empty((len(data) + len(begins), 2), np.int16)
    reports = np.empty((len(bounds), len(spelling.REPORT)), np.int64)
    spelling.read_grids(data, begins, ends, bounds, dialect, pairs, reports)
    return pairs, reports


def read_grids(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    _read_rows(lines.data, *grid_rows(lines, bodies.firsts, bodies.ends), spelling.LEARNED, bodies.puzzles, reading)


def read_sized_grids(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    """Grids under their size. It may be in either order and may leave out the edge, but a lost row must show."""
    read_grids(lines, bodies, reading)
    sizes = np.flatnonzero(lines.sorts == SIZE)
    after = np.searchsorted(sizes, bodies.firsts)
    if not len(sizes):
        return
    last, before = sizes[np.maximum(after - 1, 0)], sizes[np.maximum(after - 2, 0)]
    (values, count), (earlier, earlier_count) = numbers_on(lines, last), numbers_on(lines, before)
    on_two_lines = (count == 1) & (earlier_count == 1) & (before >= bodies.heads) & (before == last - 1)
    stated = np.where(on_two_lines[:, None], np.column_stack([earlier[:, 0], values[:, 0]]), values[:, :2])
    found = np.column_stack([reading.rows[bodies.puzzles], reading.cols[bodies.puzzles]])
    low, high = (np.sort(found) - np.sort(stated)).T
    is_stated = (on_two_lines | (count == 2)) & (last >= bodies.heads) & (last < bodies.firsts)
    for i in np.flatnonzero(is_stated & ((low != high) | (low < 0) | (low > 1))):
        message = "expected a grid of {} x {} as stated here, found {} x {}".format(*stated[i], *found[i])
        reading.refuse(bodies.puzzles[i], Fault(lines.begins[last[i]], "wrong_size", message))


def read_lists(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    spans = np.zeros((len(bodies.puzzles), 2), np.int64)
    for i, (puzzle, _, first, end) in enumerate(zip(*(column.tolist() for column in bodies), strict=True)):
        begin, stop = lines.begins[first], lines.begins[end]
        start = LIST_START.match(lines.data.data, begin, stop)
        at = start.end() if start else begin
        closing = LIST_END.match(lines.data.data, at, stop)
        if start and closing and closing.end() == stop and OPEN in start[1][1:]:
            spans[i] = start.start(1) + 1, at
        elif at == stop:
            reading.refuse(puzzle, Fault(stop - 1, "bad_list", "expected a last ] to close the list, found its end"))
        else:
            at = min(closing.end() if closing and closing.end() < stop else at, stop - 1)
            found = quoted(lines.data[at:stop].tobytes().partition(b"\n")[0])
            message = f"expected rows in brackets inside one pair of brackets, as in [[0,3.0], [0.3,-1]]; found {found}"
            reading.refuse(puzzle, Fault(at, "bad_list", message))
    good = spans[:, 1] > 0
    opens, closes = np.flatnonzero(lines.data == OPEN), np.flatnonzero(lines.data == CLOSE)
    # An opening bracket of a row is closed by the next closing one. No other is looked at.
    ends = np.append(closes, len(lines.data))[np.searchsorted(closes, opens)]
    bounds = np.searchsorted(opens, spans[good])
    _read_rows(lines.data, opens + 1, ends, bounds, spelling.LIST, bodies.puzzles[good], reading)


def read_pzpr(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    """Four lines (pzprv3, kakuro, height, width), then the rows. The player's entries after them are left."""
    genre, height, width = (np.minimum(bodies.firsts + line, bodies.ends - 1) for line in (1, 2, 3))
    is_kakuro = pc.match_substring_regex(lines.texts(genre), r"(?i)^\s*kakuro\s*$").to_numpy(False)
    (heights, one_height), (widths, one_width) = numbers_on(lines, height), numbers_on(lines, width)
    rows, cols, tops = heights[:, 0] + 1, widths[:, 0] + 1, bodies.firsts + 4
    has_head = is_kakuro & (one_height == 1) & (one_width == 1) & (rows > 1) & (cols > 1)
    good = has_head & (tops + rows <= bodies.ends)
    for i in np.flatnonzero(~good):
        line = genre[i] if not is_kakuro[i] else height[i] if one_height[i] != 1 or has_head[i] else width[i]
        message = f"expected the lines pzprv3, kakuro, height and width; found {quoted(lines.text(line))}"
        if has_head[i]:
            message = f"expected {rows[i]} rows after the width, found {max(bodies.ends[i] - tops[i], 0)}"
        reading.refuse(bodies.puzzles[i], Fault(lines.begins[line], "bad_header", message))
    bounds, puzzles = np.column_stack([tops, tops + rows])[good], bodies.puzzles[good]
    _read_rows(lines.data, lines.begins[:-1], lines.begins[1:] - 1, bounds, spelling.PZPR, puzzles, reading)
    for i in np.flatnonzero(reading.cols[bodies.puzzles] != cols):
        message = f"expected rows of {cols[i]} cells as stated here, found {reading.cols[bodies.puzzles[i]]}"
        reading.refuse(bodies.puzzles[i], Fault(lines.begins[width[i]], "wrong_size", message))


def _read_rows(
    data: Bytes, begins: Offsets, ends: Offsets, bounds: Offsets, dialect: int, puzzles: Offsets, reading: Reading
) -> None:
    pairs, reports = reported(data, begins, ends, bounds, dialect)
    good = reports[:, spelling.FAULT] == spelling.FINE
    reading.add(puzzles[good], reports[good, spelling.FOUND], reports[good, spelling.COLS], pairs)
    for puzzle, (fault, begin, end, cols, found) in zip(puzzles[~good], reports[~good].tolist(), strict=True):
        reading.refuse(puzzle, _fault(fault, begin, data[begin:end].tobytes(), cols, found, dialect))


def _fault(fault: int, offset: int, text: bytes, cols: int, found: int, dialect: int) -> Fault:
    """A report of `spelling.read_grids` in words."""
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
            usual = quoted(b"-1" if found == spelling.ONE else bytes([found]))
            return Fault(offset, "bad_cell", f"expected {usual} for a white cell as before, found {token}")
        case spelling.NO_ORDER:
            message = f"cannot tell which sum of a clue such as 4{found:c}17 is down; write down\\across, as in 4\\17"
            return Fault(offset, "clue_order", message)
    if dialect == spelling.LIST:
        advice = ". Is a dot typed for a comma?" if text.count(b".") > 1 or b".-" in text or b"-1." in text else ""
        return Fault(offset, "bad_cell", f"expected 0, -1, a digit or a clue such as 4.17, found {token}{advice}")
    example = f"4{found or spelling.BACKSLASH:c}17"
    return Fault(
        offset, "bad_cell", f"expected a black or white cell, a digit or a clue such as {example}, found {token}"
    )
