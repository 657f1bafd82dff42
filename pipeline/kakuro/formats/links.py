"""Puzzles written on one line: puzz.link URLs, and pzprv3 or Kanpen files with slashes for their line ends."""

import re
from itertools import compress
from urllib.parse import unquote_to_bytes

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.compiled.jit import kernel
from pipeline.inputs.batch import Fault
from pipeline.inputs.lines import Flags, Lines, matches
from pipeline.inputs.text import Bytes, Offsets
from pipeline.kakuro.formats.bodies import Bodies
from pipeline.kakuro.formats.line_types import BLANK, LINK, TypedLines
from pipeline.kakuro.formats.reading import Reading, cut_short, quoted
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
DECORATION = re.compile(rb"[.,;:!?'`*_|)\]]+|\]\(.*")  # punctuation or Markdown after a link
CLOSING = re.compile(rb'[)>"][.,]?\s*$')
TAIL = re.compile(rb"^\s*[0-9A-Za-z.-]+/?\s*$")
WRAP_WIDTH, WRAP_LINES = 40, 200  # no program wraps shorter lines, and no link of a real puzzle takes more
NO_SUM, DOT = -1, ord(".")
SUMS, WHITES = np.full(256, NO_SUM, np.int16), np.zeros(256, np.int16)
SUMS[list(LINK_SUMS.encode())], SUMS[ord("0")] = range(len(LINK_SUMS)), 0
WHITES[list(LINK_WHITES.encode())] = range(1, len(LINK_WHITES) + 1)


def refuse_several_links(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    """Reject each line with links to different puzzles. One link may appear twice, as in Markdown and HTML."""
    crowded = bodies.only(pc.match_substring_regex(lines.texts(bodies.firsts), f"{PUZZLE}.*{PUZZLE}").to_numpy(False))
    for puzzle, line in zip(crowded.puzzles, crowded.firsts, strict=True):
        links = list(re.finditer(PUZZLE.encode(), lines.text(line)))
        if other := next((link for link in links if link[1] != links[0][1]), None):
            message = "expected one link a line, found a second one"
            reading.refuse(puzzle, Fault(lines.begins[line] + other.start(), "bad_link", message))


def unfolded(lines: TypedLines, links: Offsets) -> bytes | None:
    """Expand each file that was written on one line back into its lines. Returns the new text, or None if unchanged.

    The text keeps its length, so that the offsets in error messages stay right.
    """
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


def unwrapped(lines: TypedLines, breaks: Offsets) -> bytes | None:
    """Rejoin each link that was wrapped over several lines. Returns text of the same length, or None if unchanged."""
    links = lines.of_type(LINK)
    if not len(links):
        return None
    links = links[(np.diff(lines.begins)[links] > WRAP_WIDTH) & ~np.isin(lines.type_at(links + 1), (BLANK, LINK))]
    links = links[~np.isin(links + 1, breaks)]
    links = links[matches(lines.texts(links + 1), TAIL.pattern.decode())]
    if not len(links):
        return None
    data, links = bytearray(lines.data.data), links[_are_cut(lines, links)]
    ends, texts = links + 1, [lines.text(line).rstrip() for line in links]
    limits, growing = breaks[np.searchsorted(breaks, links, "right")], list(range(len(links)))
    while growing:
        growing = [i for i in growing if ends[i] < limits[i] and TAIL.match(lines.text(ends[i]))]
        for i in growing:
            texts[i], ends[i] = texts[i] + lines.text(ends[i]).strip(), ends[i] + 1
        # A line that is shorter than the rest ends a link, and so does the link's last sum.
        growing = [i for i in growing if len(lines.text(ends[i] - 1)) >= WRAP_WIDTH and ends[i] - links[i] < WRAP_LINES]
        joined = Lines.of(np.frombuffer(b"".join(texts[i] + b"\n" for i in growing), np.uint8))
        growing = list(compress(growing, _are_cut(joined, np.arange(len(joined)))))
    for text, begin, end in zip(texts, lines.begins[links].tolist(), (lines.begins[ends] - 1).tolist(), strict=True):
        data[begin:end] = text.ljust(end - begin)
    return bytes(data) if len(links) else None


def _are_cut(lines: Lines, links: Offsets) -> Flags:
    """Flag the links that end before their grid is complete."""
    trial, places = Reading(len(links)), np.arange(len(links))
    if len(links):
        _read_urls(lines, places, links, trial)
    return np.array([i in trial.faults and trial.faults[i].code == "cut_short" for i in places.tolist()], np.bool_)


def read_links(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    _read_urls(lines, bodies.puzzles, bodies.firsts, reading)


def _read_urls(lines: Lines, puzzles: Offsets, links: Offsets, reading: Reading) -> None:
    parts = pc.extract_regex(lines.texts(links), URL)
    is_url = parts.is_valid().to_numpy(False)
    for puzzle, line in zip(puzzles[~is_url], links[~is_url], strict=True):
        before, mark, query = lines.text(line).rpartition(b"?")
        message = f"expected a link that ends in ?kakuro/WIDTH/HEIGHT/CELLS, found {quoted(query)}"
        reading.refuse(puzzle, Fault(lines.begins[line] + len(before + mark), "bad_link", message))
    parts, puzzles, offsets = parts.filter(is_url), puzzles[is_url], lines.begins[links[is_url]]
    flags = pc.find_substring(parts.field("head"), "/v:").to_numpy()
    for i in np.flatnonzero(flags >= 0):
        message = "expected a Kakuro with the usual rules, found a link with the flag v: for variant rules"
        reading.refuse(puzzles[i], Fault(offsets[i] + flags[i] + 1, "variant", message))
    rows, cols = (parts.field(side).cast(pa.int64()).to_numpy() + 1 for side in ("height", "width"))
    head, body = (pc.binary_length(parts.field(part)).to_numpy() for part in ("head", "body"))
    begins = offsets + head
    good = reading.accept_sizes(puzzles, offsets, rows, cols, head + body)
    puzzles, rows, cols, begins, ends = (array[good] for array in (puzzles, rows, cols, begins, begins + body))
    pairs, stops, whole = np.zeros(((rows * cols).sum(), 2), np.int16), begins.copy(), np.empty(len(rows), np.bool_)
    _decode(lines.data, stops, ends, rows, cols, pairs, whole)
    for i in np.flatnonzero((stops < ends) | ~whole):
        rest = lines.data[stops[i] : ends[i]].tobytes()
        expected = f"the cells and sums of a grid {cols[i] - 1} wide and {rows[i] - 1} high"
        if not whole[i] and len(rest) <= 1:
            reading.refuse(puzzles[i], cut_short(ends[i], f"{expected}, found the end of the link"))
        elif not (whole[i] and DECORATION.fullmatch(rest)):
            reading.refuse(puzzles[i], Fault(stops[i], "bad_link", f"expected {expected}, found {quoted(rest)}"))
    reading.add_stated(puzzles, begins, rows, cols, pairs)


@kernel
def _decode(
    data: Bytes, cursors: Offsets, ends: Offsets, rows: Offsets, cols: Offsets, pairs: Pairs, whole: Flags
) -> None:
    """Decode each link into `pairs`. `cursors` moves to the first byte not used, and `whole` flags complete grids."""
    corner = 0
    for link in range(len(ends)):
        at, end, height, width = cursors[link], ends[link], rows[link], cols[link]
        whites, whole[link] = 0, True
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
                whole[link] &= whites > 0
                whites = max(whites - 1, 0)
        if whites:
            at = end = at - 1
        for edge in range(width + height):
            on_top = edge < width
            cell = corner + (edge if on_top else (edge - width) * width)
            if pairs[cell + (width if on_top else 1), 0] != WHITE:
                continue
            if at < end and SUMS[data[at]] != NO_SUM:
                pairs[cell, 0 if on_top else 1] = SUMS[data[at]]
                at += 1
            else:
                whole[link] = False
        cursors[link] = at
        corner += height * width
