"""The text that a page of janko.at embeds: `begin`, lines with a key and a value, named sections, and `end`.

The grid is read from the section `problem`. If there is none, it is worked out from the section `solution`.
"""

import re
from itertools import pairwise

import numpy as np

from pipeline.inputs.batch import Fault
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import spelling
from pipeline.kakuro.formats.bodies import Bodies
from pipeline.kakuro.formats.line_types import PAGE_HEAD, TypedLines, mark_inside
from pipeline.kakuro.formats.reading import Reading, cut_short, quoted
from pipeline.kakuro.formats.rows import check_sizes, read_rows

SECTIONS = rb"problem|solution|moves|end"
# A page goes on to `end`. Without `end`, it stops at the next page, or at a blank line that no section follows.
PAGE = re.compile(
    rb".*\n(?:(?![ \t]*\[?(?:begin|end)\]?[ \t]*\n)(?:[ \t]*\S.*\n|\s*\n(?=[ \t]*\[?(?:%b)\]?[ \t]*\n)))*+"
    rb"(?:[ \t]*\[?end\]?[ \t]*\n)?" % SECTIONS
)
SECTION = re.compile(rb"\n[ \t]*\[?(%b)\]?[ \t]*(?=\n)" % SECTIONS)
FIELD = re.compile(r"\n[ \t]*(\w++)[ \t]++(.*\S)")
RULES = {"puzzle": "kakuro", "variant": "standard"}
SETTINGS = {*RULES, "unit", "rows", "cols", "size"}
"""These keys say how to read or draw the page. The other keys become metadata."""


def mark_pages(lines: TypedLines, breaks: Offsets) -> None:
    mark_inside(lines, breaks, PAGE_HEAD, PAGE)


def read_pages(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    # For each page: its dialect, the span of its grid, and its stated size.
    found = np.full((len(bodies.puzzles), 5), -1)
    spans = zip(lines.begins[bodies.firsts].tolist(), lines.begins[bodies.ends].tolist(), strict=True)
    for i, (puzzle, (begin, end)) in enumerate(zip(bodies.puzzles.tolist(), spans, strict=True)):
        text = lines.data[begin:end].tobytes()
        marks = list(SECTION.finditer(text))
        fields = dict(FIELD.findall(text[: marks[0].start() if marks else None].decode(errors="replace")))
        sections = {mark[1]: (mark.end(), after.start()) for mark, after in pairwise(marks)}
        first, last = sections.get(b"problem") or sections.get(b"solution") or (0, 0)
        if name := next((fields[key] for key, usual in RULES.items() if fields.get(key, usual).lower() != usual), ""):
            message = f"expected a page of a Kakuro with the usual rules, found {quoted(name.encode())}"
            reading.refuse(puzzle, Fault(begin + max(text.find(name.encode()), 0), "variant", message))
        elif not marks or marks[-1][1] != b"end":
            reading.refuse(puzzle, cut_short(end - 1, "the line 'end' after this one"))
        elif not (grid := text[first:last].rstrip()):
            reading.refuse(puzzle, Fault(begin, "no_grid", "expected a grid under 'problem' or 'solution', found none"))
        else:
            sides = (fields.get(side, fields.get("size", "")) for side in ("rows", "cols"))
            size = (int(side) if side.isdecimal() and len(side) < 10 else 0 for side in sides)
            dialect = spelling.PACKED if b"problem" in sections else spelling.LEARNED
            found[i] = dialect, begin + first + 1, begin + first + len(grid), *size
            reading.metadata += [(puzzle, key, value) for key, value in fields.items() if key not in SETTINGS]
    for dialect in (spelling.PACKED, spelling.LEARNED):
        pages = found[:, 0] == dialect
        bounds, puzzles = np.searchsorted(lines.begins, found[pages, 1:3]), bodies.puzzles[pages]
        read_rows(lines.data, lines.begins[:-1], lines.begins[1:] - 1, bounds, dialect, puzzles, reading)
        check_sizes(lines, puzzles, found[pages, 3:], bodies.firsts[pages], reading)
