"""Puzzles of one line: puzz.link URLs, and pzprv3 and Kanpen files folded into a line."""

import re
from urllib.parse import unquote_to_bytes

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.compiled.jit import kernel
from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats.layout import Bodies
from pipeline.kakuro.formats.line_types import Lines
from pipeline.kakuro.formats.reading import Fault, Reading, quoted
from pipeline.kakuro.formats.spelling import WHITE, Pairs
from pipeline.kakuro.formats.writers import LINK_SUMS, LINK_WHITES

FOLDED = r"(?i)pzprv3[.\d]*/|kakuro\.html\?problem=|%[\da-f]{2}"
FOLD = re.compile(rb"(?i)(?=pzprv3[.\d]*/)|(?<=kakuro\.html\?problem=)")
UNFOLD = bytes.maketrans(b"/_", b"\n ")
URL = (
    r'(?i)^(?P<head>(?:[^?]*\?(?:[^&/]*&)*|[\s"]*)kakuro(?:_edit|_play)?/(?:v:[^/]*/)?(?:[^\d/][^/]*/)?'
    r'(?P<width>\d{1,9})/(?P<height>\d{1,9})(?:/|\b))(?P<body>[^/\s"&#>]*)'
)
PUZZLE = (
    r"(?i)(?:(?:kakuro\w{0,5}|\?[a-z]+)(?:/|%2F)(?:[^\s\d?/][^\s?/]{0,20}/){0,2}|problem=)(\d+(?:/|%2F)\d[\w/%.-]*)"
)
DECORATION = re.compile(rb"[.,;:!?'`*_|)\]]+|\]\(.*")  # of a sentence or of Markdown
CLOSING = re.compile(rb'[)>"][.,]?\s*$')
NO_SUM, DOT = -1, ord(".")
SUMS, WHITES = np.full(256, NO_SUM, np.int16), np.zeros(256, np.int16)
SUMS[list(LINK_SUMS.encode())], SUMS[ord("-")] = range(len(LINK_SUMS)), 0
WHITES[list(LINK_WHITES.encode())] = range(1, len(LINK_WHITES) + 1)


def refuse_crowded(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    """Refuse each line that holds different puzzles. Markdown and HTML may show one link twice."""
    crowded = bodies.only(pc.match_substring_regex(lines.texts(bodies.firsts), f"{PUZZLE}.*{PUZZLE}").to_numpy(False))
    for puzzle, line in zip(crowded.puzzles, crowded.firsts, strict=True):
        links = list(re.finditer(PUZZLE.encode(), lines.text(line)))
        if other := next((link for link in links if link[1] != links[0][1]), None):
            message = "expected one link a line, found a second one"
            reading.refuse(puzzle, Fault(lines.begins[line] + other.start(), "bad_link", message))


def unfolded(lines: Lines, links: Offsets) -> bytes | None:
    """The text with the folded files among these lines written out, each in its own place. None if there is none."""
    folded = links[pc.match_substring_regex(lines.texts(links), FOLDED).to_numpy(False)]
    if not len(folded):
        return None
    data = bytearray(lines.data.data)
    for begin, end in zip(lines.begins[folded].tolist(), (lines.begins[folded + 1] - 1).tolist(), strict=True):
        # The commonest escapes go first, which is much faster.
        text = unquote_to_bytes(bytes(data[begin:end].replace(b"%20", b" ").replace(b"%2C", b",")))
        if fold := FOLD.search(text):
            text = b" " * fold.start() + CLOSING.sub(b"", text[fold.start() :]).translate(UNFOLD)
        data[begin:end] = text.ljust(end - begin)
    return bytes(data)


def read_links(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    parts = pc.extract_regex(lines.texts(bodies.firsts), URL)
    is_url = parts.is_valid().to_numpy(False)
    for puzzle, line in zip(bodies.puzzles[~is_url], bodies.firsts[~is_url], strict=True):
        before, mark, query = lines.text(line).rpartition(b"?")
        message = f"expected a link that ends in ?kakuro/WIDTH/HEIGHT/CELLS, found {quoted(query)}"
        reading.refuse(puzzle, Fault(lines.begins[line] + len(before + mark), "bad_link", message))
    parts, bodies = parts.filter(is_url), bodies.only(is_url)
    rows, cols = (parts.field(side).cast(pa.int64()).to_numpy() + 1 for side in ("height", "width"))
    head, body = (pc.binary_length(parts.field(part)).to_numpy() for part in ("head", "body"))
    begins = lines.begins[bodies.firsts] + head
    good = reading.plausible(bodies.puzzles, begins - head, rows, cols, head + body)
    puzzles, rows, cols, begins, ends = (array[good] for array in (bodies.puzzles, rows, cols, begins, begins + body))
    pairs, stops = np.zeros(((rows * cols).sum(), 2), np.int16), begins.copy()
    _decode(lines.data, stops, ends, rows, cols, pairs)
    for i in np.flatnonzero(stops < ends):
        rest = lines.data[stops[i] : ends[i]].tobytes()
        if DECORATION.fullmatch(rest):
            continue
        found = quoted(rest)
        message = f"expected the cells and sums of a grid {cols[i] - 1} wide and {rows[i] - 1} high, found {found}"
        reading.refuse(puzzles[i], Fault(stops[i], "bad_link", message))
    reading.add_stated(puzzles, begins, rows, cols, pairs)


@kernel
def _decode(data: Bytes, cursors: Offsets, ends: Offsets, rows: Offsets, cols: Offsets, pairs: Pairs) -> None:
    """Move each cursor over as much of its link's body as makes sense. A body that stops early leaves white cells."""
    corner = 0
    for link in range(len(ends)):
        at, end, height, width = cursors[link], ends[link], rows[link], cols[link]
        whites = 0
        for r in range(1, height):
            for cell in range(corner + r * width + 1, corner + (r + 1) * width):
                if not whites and at < end:
                    if data[at] == DOT:
                        at += 1
                        continue
                    if at + 1 < end and SUMS[data[at]] != NO_SUM and SUMS[data[at + 1]] != NO_SUM:
                        pairs[cell, 0], pairs[cell, 1] = SUMS[data[at]], SUMS[data[at + 1]]
                        at += 2
                        continue
                    whites = WHITES[data[at]]
                    at, end = (at + 1, end) if whites else (at, at)
                pairs[cell, 0] = WHITE
                whites = max(whites - 1, 0)
        if whites:
            at = end = at - 1
        for edge in range(width + height):
            on_top = edge < width
            cell = corner + (edge if on_top else (edge - width) * width)
            if pairs[cell + (width if on_top else 1), 0] == WHITE and at < end and SUMS[data[at]] != NO_SUM:
                pairs[cell, 0 if on_top else 1] = SUMS[data[at]]
                at += 1
        cursors[link] = at
        corner += height * width
