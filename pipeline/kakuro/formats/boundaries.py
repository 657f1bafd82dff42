"""Splitting grids that have no blank line between them, and joining the parts of a grid that has one inside."""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel
from pipeline.inputs.lines import Flags, matches
from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.bodies import GAP, GRID, SIZED_GRID, START, Bodies, block_starts, stated_sizes
from pipeline.kakuro.formats.fields import CLASSES, COMMA, DASH, DOT, IS_GAP, RANKS, SPACE, ZERO
from pipeline.kakuro.formats.line_types import BLANK, COMMENT, DOTS, LABEL, NUMBERS, ROW, RULE, TOP, WORDS, TypedLines
from pipeline.kakuro.formats.reading import down_minus_across
from pipeline.kakuro.formats.rows import grid_rows, parse_grids

NINE = ord("9")
BLOCK = ROW, DOTS, NUMBERS, RULE
LOOSE_BYTES = 4 << 20
"""Rows with no top row are kept together until more text is read. After this much text, they are split anyway."""


def mark_top_rows(lines: TypedLines, breaks: Offsets, more: bool) -> None:
    """Give the type TOP to the rows that start a grid. `more` says that the text continues after these lines.

    Such a row has no white cells, and either has clues or is followed by a lower row. Where several rows without white
    cells follow each other, the top row is the first one whose width differs from the grid above, or else the last.
    """
    rows, reports = _whiteless_rows(lines, breaks)
    in_block = np.isin(lines.type_at(rows - 1), BLOCK) & ~np.isin(rows, breaks)
    if not len(rows):
        return

    opens = (np.diff(rows, prepend=-2) > 1) | ~in_block
    firsts, run = np.flatnonzero(opens), np.cumsum(opens) - 1
    lasts, cols = np.append(firsts[1:], len(rows)) - 1, reports[:, spelling.COLS]
    is_new = (cols != cols[firsts - 1][run]) | ~in_block
    is_new[lasts] = True
    tops = np.flatnonzero(is_new)[np.searchsorted(np.flatnonzero(is_new), firsts)]
    below = rows[lasts] + 1
    goes_on = np.isin(lines.type_at(below), (ROW, DOTS, NUMBERS))
    goes_on |= (lines.type_at(below) == RULE) & (lines.type_at(below + 1) == ROW)
    is_top = (goes_on & ~np.isin(below, breaks)) | (reports[lasts, spelling.FAULT] == spelling.TOP_ROW)
    lines.types[rows[tops[is_top & ~(more & (below + 1 >= len(lines)))]]] = TOP


def _whiteless_rows(lines: TypedLines, breaks: Offsets) -> tuple[Offsets, Offsets]:
    """The line numbers and the parser's reports of the rows without white cells. Rows in a boxed grid are left out."""
    rows = lines.of_type(ROW)
    suspect = np.empty(len(rows), np.bool_)
    _may_lack_white(lines.data, lines.begins[rows], lines.begins[rows + 1] - 1, suspect)
    rows = rows[suspect]
    reports = _read_alone(lines, rows)
    faults, is_open = reports[:, spelling.FAULT], reports[:, spelling.IS_OPEN] > 0
    kept = (faults == spelling.NO_WHITE) | (faults == spelling.TOP_ROW)
    ruled = np.flatnonzero(kept & (lines.type_at(rows - 1) == RULE) & (lines.type_at(rows + 1) == RULE))
    kept[ruled] = ~matches(lines.texts(rows[ruled] - 1), r"^\s*\+")
    rows, reports, is_open = rows[kept], reports[kept], is_open[kept]

    # Empty fields may be white cells or unused columns. They are white if the row parses under the last top row.
    kept = np.ones(len(rows), np.bool_)
    doubtful = np.flatnonzero(is_open & np.isin(lines.type_at(rows - 1), BLOCK) & ~np.isin(rows, breaks))
    if len(doubtful):
        firsts = block_starts(np.isin(lines.types, BLOCK), breaks, rows[doubtful])
        top = -1
        for i, first in zip(doubtful.tolist(), firsts.tolist(), strict=True):
            top = rows[i - 1] if i and kept[i - 1] else top
            if top >= first:
                _, [report] = _read_together(lines, np.array([[top, rows[i]]]))
                kept[i] = report[spelling.FAULT] not in (spelling.FINE, spelling.NO_ORDER)
            else:
                kept[i] = lines.types[first] != ROW
    return rows[kept], reports[kept]


@kernel
def _may_lack_white(data: Bytes, begins: Offsets, ends: Offsets, found: Flags) -> None:
    """Flag the rows that could be top rows. This quick test rules out most rows, so that they need not be parsed."""
    for row in range(len(begins)):
        at, end = begins[row], ends[row]
        while at < end and CLASSES[data[uintp(at)]] & IS_GAP:
            at += 1
        corner, is_lower = data[at], False
        while at < end and not CLASSES[data[uintp(at)]] & IS_GAP:  # a sum in the first cell
            is_lower |= ZERO + (corner == DASH) < data[uintp(at)] <= NINE
            at += 1
        while at < end - 1 and not is_lower:
            before, byte, after = data[uintp(at)], data[uintp(at + 1)], data[uintp(at + 2)]
            if before == SPACE:
                is_lower = byte != corner and byte in (DOT, ZERO) and after <= SPACE
            elif byte == COMMA:
                is_lower = before == COMMA and not CLASSES[after] & IS_GAP
            else:  # a clue with both sums
                is_lower = ZERO < before <= NINE and ZERO < after <= NINE and RANKS[byte] > 0
            at += 1
        found[row] = not is_lower


def tops_past_stated_size(lines: TypedLines, states: NDArray[np.uint8]) -> Offsets:
    """Find the TOP rows that start a new grid because the grid above already has all the rows of its stated size."""
    tops = np.flatnonzero((states == SIZED_GRID) & (lines.types == TOP))
    if not len(tops):
        return tops
    starts = np.append(0, np.flatnonzero(states & START))
    place = np.searchsorted(starts, tops) - 1
    stated, _ = stated_sizes(lines, starts[place - 1], starts[place])
    low, high = np.sort(stated).T
    rows, cols = tops - starts[place], _read_alone(lines, starts[place])[:, spelling.COLS]
    # A size may be in either order, and may leave out the top row and the left column.
    return tops[rows >= np.where(cols >= high, low + cols - high, high + cols - low) * (high > 0)]


def puzzle_openers(lines: TypedLines, bodies: Bodies, breaks: Offsets) -> tuple[Flags, Flags]:
    """Return two flags for each body: whether it starts a puzzle, and whether that is certain without more text.

    A body is the rest of the grid above if it has no top row, that grid is unfinished, and the two parse as one grid.
    It must have no title. If the two are unfinished even together, its first row must have an across clue.
    """
    firsts, ends, formats = bodies.firsts, bodies.ends, bodies.formats
    sure = formats != GAP
    follows = np.diff(np.searchsorted(breaks, bodies.heads, "right"), prepend=0) == 0
    bare = follows & (formats == GRID) & (lines.types[firsts] != TOP)
    faults = np.full(len(firsts), spelling.TOP_ROW)
    faults[bare] = _read_alone(lines, firsts[bare])[:, spelling.FAULT]
    headless = (faults != spelling.TOP_ROW) & (faults != spelling.NO_WHITE)
    if not headless.any():
        return ~headless, sure

    # A body that parses as a finished grid has a top row after all. The last body may continue in later text.
    doubtful = np.flatnonzero(faults == spelling.LOWER_ROW)
    sure[-1] &= ~headless[-1]
    headless[doubtful] = ~_read(lines, firsts[doubtful], ends[doubtful])[1]
    heads = np.flatnonzero(~headless)
    tails = np.append(heads[1:], len(firsts)) - 1
    chained = (tails > heads) & np.isin(formats[heads], (GRID, SIZED_GRID))
    tops, bottoms = heads[chained], tails[chained]
    whole, is_whole = _read(lines, firsts[tops], ends[bottoms])
    upper, finished = _read(lines, firsts[tops], ends[tops])
    only_a_top_row = np.isin(upper[:, spelling.FAULT], spelling.WHITELESS) & (upper[:, spelling.FOUND] == 1)
    at_fault = np.searchsorted(lines.begins, whole[:, spelling.BEGIN], "right") - 1
    is_one_grid = (whole[:, spelling.FAULT] == spelling.FINE) | np.isin(lines.type_at(at_fault), (WORDS, LABEL))
    continued = np.zeros(len(heads), np.bool_)
    continued[chained] = only_a_top_row | (~finished & is_one_grid)
    chain = np.cumsum(~headless) - 1
    joins = headless & continued[chain]
    # As within a block, a row without white cells starts a grid, even if a stray clue hides that it is a top row.
    doubtful = np.flatnonzero(joins & ~np.isin(heads[chain], tops[only_a_top_row]))
    has_white, has_across = _read_below(lines, firsts[heads[chain[doubtful]]], firsts[doubtful])
    # A miscopied grid is unfinished too. The next grid is no part of it, even if that has a slip in its top row.
    gaps = np.column_stack([ends[doubtful - 1], firsts[doubtful]])
    comments = lines.of_type(COMMENT)
    titles = comments[matches(lines.texts(comments), "(?i)title:")]
    texts = np.union1d(titles, np.flatnonzero(np.isin(lines.types, (WORDS, LABEL))))
    has_title = (_counts_within(lines.of_type(BLANK), gaps) > 0) & (_counts_within(texts, gaps) > 0)
    joins[doubtful] = has_white & ~has_title & (has_across | np.isin(heads[chain[doubtful]], tops[is_whole]))
    return ~joins, (sure & ~headless) | (lines.begins[firsts] > LOOSE_BYTES)


def _read_below(lines: TypedLines, tops: Offsets, rows: Offsets) -> tuple[Flags, Flags]:
    """Read each row directly below the top row of its grid. Tell if it may have a white cell, and an across clue."""
    cells, reports = _read_together(lines, np.column_stack([tops, rows]))
    has_across = reports[:, spelling.FAULT] != spelling.FINE
    spans = reports[~has_across][:, [spelling.BEGIN, spelling.END]]
    down, across = cells[: spans.max(initial=0)].T
    has_across[~has_across] = _counts_within(np.flatnonzero((down != spelling.WHITE) & (across > 0)), spans) > 0
    return ~np.isin(reports[:, spelling.FAULT], spelling.WHITELESS), has_across


def _counts_within(places: Offsets, spans: Offsets) -> Offsets:
    """How many of the sorted `places` lie in each span, which is a start and an end."""
    return np.diff(np.searchsorted(places, spans))[:, 0]


def _read_alone(lines: TypedLines, rows: Offsets) -> Offsets:
    """Parse each of these rows as a grid of one row, and return the parser's reports."""
    return _read_together(lines, rows[:, None])[1]


def _read_together(lines: TypedLines, grids: Offsets) -> tuple[spelling.Pairs, Offsets]:
    """Parse each row of `grids`, which holds line numbers, as one grid. Returns the cells and the reports."""
    count, height = grids.shape
    rows, bounds = grids.ravel(), height * (np.arange(count)[:, None] + np.arange(2))
    return parse_grids(lines.data, lines.begins[rows], lines.begins[rows + 1] - 1, bounds, spelling.LEARNED)


def _read(lines: TypedLines, firsts: Offsets, ends: Offsets) -> tuple[Offsets, Flags]:
    """Parse each range of lines as a grid. Returns the reports, and flags for the grids whose clue totals agree."""
    pairs, reports = parse_grids(lines.data, *grid_rows(lines, firsts, ends), spelling.LEARNED)
    finished = reports[:, spelling.FAULT] == spelling.FINE
    finished[finished] = (
        down_minus_across(pairs, reports[finished, spelling.BEGIN], reports[finished, spelling.END]) == 0
    )
    return reports, finished
