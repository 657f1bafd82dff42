"""Reading the file for --layout. It holds patterns of # and ., or puzzles whose clues are ignored."""

import io
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pipeline.core.errors import UsageError
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.options import LARGEST_LAYOUT

Layout = NDArray[np.bool_]
"""Rows by columns, true where white, with a black top row and left column."""
ROW = re.compile(r"""[#.\s,;"']*""")
TITLE = re.compile(r"[^#.\\]*$|.*[^\W\d_xX]{3}")
"""A line with no cell in it, or with a word."""


def layouts_in(name: str, content: bytes) -> list[Layout]:
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    rows = [line for line in lines if ROW.fullmatch(line)]
    is_pattern = "." in "".join(rows) and all(ROW.fullmatch(line) or TITLE.match(line) for line in lines)
    found = list(_patterns(name, lines) if is_pattern or rows == lines else _puzzles(name, content))
    if not found:
        raise UsageError(f"{name}: expected a layout, such as rows of # for black and . for white; found none")
    for line, layout in found:
        if fault := _fault(layout):
            raise UsageError(f"{name}:{line}: {fault}")
    return [layout for _, layout in found]


def _patterns(name: str, lines: list[str]) -> Iterator[tuple[int, Layout]]:
    """Yield each pattern's line number and layout. A blank line ends a pattern. A missing black border is added."""
    rows: list[list[bool]] = []
    for number, line in enumerate([*lines, ""], 1):
        row = [mark == "." for mark in line if mark in "#."]
        if row and not ROW.fullmatch(line):
            if rows:
                raise UsageError(f"{name}:{number}: expected a row of # and . alone, or a blank line before a title")
        elif row:
            if rows and len(row) != len(rows[0]):
                expected = f"expected {len(rows[0])} cells, as in the row above"
                raise UsageError(f"{name}:{number}: {expected}; found {len(row)}")
            rows.append(row)
        elif rows:
            white = np.array(rows)
            yield number - len(rows), np.pad(white, [(int(white[0].any()), 0), (int(white[:, 0].any()), 0)])
            rows = []


def _puzzles(name: str, content: bytes) -> Iterator[tuple[int, Layout]]:
    from pipeline.inputs.files import Input, surviving_batches
    from pipeline.kakuro.formats.grid import grids, rows_of
    from pipeline.kakuro.record import KIND

    for batch in surviving_batches(KIND, [Input(name, partial(io.BytesIO, content))]):
        tables = batch.read({"needs_clues": False})
        for line, message in rows_of(tables["rejects"], "line", "message"):
            raise UsageError(f"{name}:{line}: {message}")
        for line, (_, grid) in zip(tables["puzzles"]["line"], grids(tables["cells"]), strict=True):
            yield line, np.array([[cell.white for cell in row] for row in grid])


def _fault(layout: Layout) -> str | None:
    if max(layout.shape) > LARGEST_LAYOUT:
        return "expected a layout of at most {0}x{0} cells, found {1}x{2}".format(LARGEST_LAYOUT, *layout.shape)
    if not layout.any():
        return "expected a layout with white cells, written as dots; found none"
    for line, rows in ("row", layout), ("column", layout.T):
        for number, row in enumerate(rows):
            if b"\1" * (LONGEST_RUN + 1) in row.tobytes():
                return (
                    f"{line} {number} of the layout has a run of more than {LONGEST_RUN} cells, which cannot be filled"
                )
    return None
