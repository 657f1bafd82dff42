"""pzprv3 files: four lines (pzprv3, kakuro, height, width), the rows, the player's entries, and a trailer."""

import json
import re
from contextlib import suppress

import numpy as np

from pipeline.inputs.batch import Fault
from pipeline.inputs.lines import enumerated, matches
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.bodies import Bodies
from pipeline.kakuro.formats.line_types import BLANK, INSIDE, PZPR_HEAD, TypedLines, numbers_on
from pipeline.kakuro.formats.reading import Reading, quoted
from pipeline.kakuro.formats.rows import read_rows

HEADER_LINES = 4
ENTRIES = r"^\s*([^\s#xX\\](\[[\d,]*\])?\s+)+$"
TRAILER = re.compile(rb"(?:\s*(info|history):(\{.*\n(?:[ \t].*\n)*(?:\}.*\n)?)|http://.*\n)+")
INFO = re.compile(rb"^info:", re.MULTILINE)


def mark_pzpr(lines: TypedLines, breaks: Offsets) -> None:
    """Give the type INSIDE to all lines of each pzprv3 file but the first."""
    heads = lines.of_type(PZPR_HEAD)
    if not len(heads):
        return
    enders = np.union1d(lines.of_type(BLANK, PZPR_HEAD), breaks)
    stops = enders[np.searchsorted(enders, heads, "right")]
    values, count = numbers_on(lines, np.minimum(heads + 2, stops - 1))
    heights = np.where((count == 1) & (values[:, 0] > 0), values[:, 0], stops - heads)
    ends = np.minimum(heads + HEADER_LINES + heights + 1, stops)
    counts = np.minimum(heights, stops - ends)
    owner, place = enumerated(counts)
    strays = np.bincount(owner[~matches(lines.texts(ends[owner] + place), ENTRIES)], minlength=len(heads))
    ends += counts * (strays == 0)
    limits = breaks[np.searchsorted(breaks, heads, "right")]
    nexts = np.minimum(ends + (lines.type_at(ends) == BLANK), len(lines) - 1)
    for i in np.flatnonzero(matches(lines.texts(nexts), r"^\s*(info:|history:|http://)")):
        if trailer := TRAILER.match(lines.data.data, lines.begins[ends[i]], lines.begins[limits[i]]):
            ends[i] = np.searchsorted(lines.begins, trailer.end())
    owner, place = enumerated(ends - heads - 1)
    lines.types[heads[owner] + 1 + place] = INSIDE


def read_pzpr(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    genre, height, width = (np.minimum(bodies.firsts + line, bodies.ends - 1) for line in (1, 2, 3))
    is_kakuro = matches(lines.texts(genre), r"(?i)^\s*kakuro\s*$")
    (heights, one_height), (widths, one_width) = numbers_on(lines, height), numbers_on(lines, width)
    rows, cols, tops = heights[:, 0] + 1, widths[:, 0] + 1, bodies.firsts + HEADER_LINES
    has_head = is_kakuro & (one_height == 1) & (one_width == 1) & (rows > 1) & (cols > 1)
    good = has_head & (tops + rows <= bodies.ends)
    for i in np.flatnonzero(~good):
        line = genre[i] if not is_kakuro[i] else height[i] if one_height[i] != 1 or has_head[i] else width[i]
        message = f"expected the lines pzprv3, kakuro, height and width; found {quoted(lines.text(line))}"
        if has_head[i]:
            message = f"expected {rows[i]} rows after the width, found {max(bodies.ends[i] - tops[i], 0)}"
        reading.refuse(bodies.puzzles[i], Fault(lines.begins[line], "bad_header", message))
    bounds, puzzles = np.column_stack([tops, tops + rows])[good], bodies.puzzles[good]
    read_rows(lines.data, lines.begins[:-1], lines.begins[1:] - 1, bounds, spelling.PZPR, puzzles, reading)
    for i in np.flatnonzero(reading.cols[bodies.puzzles] != cols):
        message = f"expected rows of {cols[i]} cells as stated here, found {reading.cols[bodies.puzzles[i]]}"
        reading.refuse(bodies.puzzles[i], Fault(lines.begins[width[i]], "wrong_size", message))
    for i in np.flatnonzero(good & matches(lines.texts(bodies.ends - 1), r"\}|^http")):
        text = lines.data[lines.begins[tops[i]] : lines.begins[bodies.ends[i]]].tobytes()
        reading.metadata += [(bodies.puzzles[i], *field) for field in _info(text).items()]


def _info(text: bytes) -> dict[str, str]:
    """The metadata of a pzprv3 file: the strings in the JSON object after `info:`. Invalid JSON is ignored."""
    if start := INFO.search(text):
        with suppress(ValueError, RecursionError, AttributeError):
            info, _ = json.JSONDecoder().raw_decode(text[start.end() :].decode(errors="replace"))
            fields = info.get("metadata", info).items()
            return {_encodable(key): _encodable(value) for key, value in fields if value and isinstance(value, str)}
    return {}


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
