"""Two matrices, under the lines `Horizontal` and `Vertical`, with the sums of one direction each and 0 for white.

The lines `rows=6` and `columns=7` may come first.
"""

import re

import numpy as np

from pipeline.inputs.lines import members
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.layout import Bodies
from pipeline.kakuro.formats.line_types import MATRIX_HEAD, TypedLines, claim
from pipeline.kakuro.formats.reading import Fault, Reading, cut_short
from pipeline.kakuro.formats.rows import check_sizes, read_rows

MATRICES = re.compile(
    rb"""(?: PAD rows\ *=\ *(?P<rows>\d{1,9}) PAD\n  (?: PAD col(?:umn)?s\ *=\ *(?P<cols>\d{1,9}) PAD\n )? )?
    (?: EMPTY PAD horizontal PAD\n (?P<across>ROWS) (?: EMPTY PAD vertical PAD\n (?P<down>ROWS) )? )?
    """.replace(b"EMPTY", rb"(?:PAD\n)*+")
    .replace(b"ROWS", rb"(?:(?!PAD(?:vertical|horizontal|rows\ *=.*)?PAD\n).*\n)*+")
    .replace(b"PAD", rb'[\ \t",;]*+'),
    re.IGNORECASE | re.VERBOSE,
)


def claim_matrices(lines: TypedLines, fronts: Offsets) -> None:
    claim(lines, fronts, MATRIX_HEAD, MATRICES, _end)


def _end(found: re.Match[bytes]) -> int:
    """The second matrix has no more rows than the first."""
    if not found["down"]:
        return found.end()
    down = bytes(found["down"]).splitlines(keepends=True)
    return found.start("down") + sum(map(len, down[: bytes(found["across"]).count(b"\n")]))


def read_matrices(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    # For each puzzle: the spans of its two matrices, and its stated size.
    parts = np.zeros((len(bodies.puzzles), 6), np.int64)
    spans = zip(lines.begins[bodies.firsts].tolist(), lines.begins[bodies.ends].tolist(), strict=True)
    for i, (begin, end) in enumerate(spans):
        found = MATRICES.match(lines.data.data, begin, end)
        if found and found["across"] and found["down"]:
            size = (int(bytes(found[side] or b"0")) for side in ("rows", "cols"))
            parts[i] = *found.span("across"), *found.span("down"), *size
        else:
            expected = "a matrix under 'Horizontal' and then one under 'Vertical'"
            reading.refuse(bodies.puzzles[i], cut_short(end - 1, expected))
    bodies, parts = bodies.only(parts[:, 1] > 0), parts[parts[:, 1] > 0]
    bounds = np.searchsorted(lines.begins, parts[:, :4])
    rows = lines.data, lines.begins[:-1], lines.begins[1:] - 1
    second = Reading(reading.count, reading.faults)
    good, pairs = read_rows(*rows, bounds[:, :2].copy(), spelling.MATRIX, bodies.puzzles, reading)
    _, downs = read_rows(*rows, bounds[:, 2:].copy(), spelling.MATRIX, bodies.puzzles, second)
    check_sizes(lines, bodies.puzzles, parts[:, 4:], bodies.firsts, reading)

    sizes = np.where(good, (reading.rows * reading.cols)[bodies.puzzles], 0)
    alike = good & ((reading.rows == second.rows) & (reading.cols == second.cols))[bodies.puzzles]
    owner, place = members(sizes * alike)
    cells, down = (np.cumsum(sizes) - sizes)[owner] + place, downs[second.places[bodies.puzzles][owner] + place]
    is_white = down[:, 0] == spelling.WHITE
    alike[owner[is_white != (pairs[cells, 0] == spelling.WHITE)]] = False
    pairs[cells[~is_white], 0] = down[~is_white, 1]
    for i in np.flatnonzero(~alike):
        message = "expected the same size and the same white cells as in the matrix above"
        reading.refuse(bodies.puzzles[i], Fault(parts[i, 2], "wrong_size", message))
