"""The format with two matrices: the across sums under `Horizontal`, then the down sums under `Vertical`.

0 is a white cell. Lines such as `rows=6` and `columns=7` may come first.
"""

import re
from itertools import islice

import numpy as np

from pipeline.inputs.batch import Fault
from pipeline.inputs.lines import enumerated
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.bodies import Bodies
from pipeline.kakuro.formats.grid import MAX_SIDE
from pipeline.kakuro.formats.line_types import MATRIX_HEAD, TypedLines, mark_inside
from pipeline.kakuro.formats.reading import Reading, cut_short
from pipeline.kakuro.formats.rows import check_sizes, grid_rows, read_rows

PAD = rb'[ \t",;]*+'
EMPTY, KEYWORD = PAD + rb"\n", PAD + rb"(?:vertical|horizontal|rows *=)"
SIDE = rb"(?:(?:%b)*+%b%%b *= *(?P<%%b>\d{1,9})%b)?" % (EMPTY, PAD, EMPTY)
SIZE = SIDE % (b"rows", b"rows") + SIDE % (b"col(?:umn)?s", b"cols")
# Rows go on to a blank line, and past it if they hold nothing but a matrix's cells.
ROWS = rb"(?:(?!%b|%b).*\n|(?:%b)++[\d#x \t\",;]++\n){0,%d}+" % (EMPTY, KEYWORD, EMPTY, MAX_SIDE + 1)
MATRIX = rb"(?:%b)*+%b%%b%b(?P<%%b>%b)" % (EMPTY, PAD, EMPTY, ROWS)
MATRICES = re.compile(
    SIZE + b"(?:%b(?:%b)?)?" % (MATRIX % (b"horizontal", b"across"), MATRIX % (b"vertical", b"down")), re.IGNORECASE
)
FILLED_LINE = re.compile(rb'[^\s",;].*\n')


def mark_matrices(lines: TypedLines, breaks: Offsets) -> None:
    mark_inside(lines, breaks, MATRIX_HEAD, MATRICES, _end)


def _end(found: re.Match[bytes]) -> int:
    """The offset at which the puzzle ends. The second matrix takes at most as many rows as the first."""
    if not found["down"]:
        return found.end()
    count = len(FILLED_LINE.findall(found["across"]))
    ends = [row.end() for row in islice(FILLED_LINE.finditer(found["down"]), count)]
    return found.start("down") + max(ends, default=0)


def read_matrices(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    # For each puzzle: the spans of its two matrices, and its stated size.
    parts = np.zeros((len(bodies.puzzles), 6), np.int64)
    spans = zip(lines.begins[bodies.firsts].tolist(), lines.begins[bodies.ends].tolist(), strict=True)
    for i, (begin, end) in enumerate(spans):
        found = MATRICES.match(lines.data.data, begin, end)
        if found and all(FILLED_LINE.search(found[part] or b"") for part in ("across", "down")):
            size = (int(bytes(found[side] or b"0")) for side in ("rows", "cols"))
            parts[i] = *found.span("across"), *found.span("down"), *size
        else:
            expected = "a matrix under 'Horizontal' and then one under 'Vertical'"
            reading.refuse(bodies.puzzles[i], cut_short(end - 1, expected))
    bodies, parts = bodies.only(parts[:, 1] > 0), parts[parts[:, 1] > 0]
    upper, lower = (grid_rows(lines, *np.searchsorted(lines.begins, parts[:, at : at + 2].T)) for at in (0, 2))
    second = Reading(reading.count, reading.faults)
    good, pairs = read_rows(lines.data, *upper, spelling.MATRIX, bodies.puzzles, reading)
    _, downs = read_rows(lines.data, *lower, spelling.MATRIX, bodies.puzzles, second)
    check_sizes(lines, bodies.puzzles, parts[:, 4:], bodies.firsts, reading)

    sizes = np.where(good, (reading.rows * reading.cols)[bodies.puzzles], 0)
    alike = good & ((reading.rows == second.rows) & (reading.cols == second.cols))[bodies.puzzles]
    owner, place = enumerated(sizes * alike)
    cells, down = (np.cumsum(sizes) - sizes)[owner] + place, downs[second.places[bodies.puzzles][owner] + place]
    is_white = down[:, 0] == spelling.WHITE
    alike[owner[is_white != (pairs[cells, 0] == spelling.WHITE)]] = False
    pairs[cells[~is_white], 0] = down[~is_white, 1]
    for i in np.flatnonzero(~alike).tolist():
        message = "expected the same size and the same white cells as in the matrix above"
        reading.refuse(bodies.puzzles[i], Fault(parts[i, 2], "wrong_size", message))
