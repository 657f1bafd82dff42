"""The options of a book, and the dimensions of its pages."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.core.errors import UsageError
from pipeline.drawing.book import MM, Size

PAPERS = {
    "a3": "297x420mm",
    "a4": "210x297mm",
    "a5": "148x210mm",
    "a6": "105x148mm",
    "b5": "176x250mm",
    "letter": "8.5x11in",
    "legal": "8.5x14in",
}
UNITS = {"mm": MM, "cm": 10 * MM, "in": 72, "pt": 1}
NUMBER, UNIT = r"\s*([0-9]{1,5}(?:\.[0-9]+)?|\.[0-9]+)\s*", f"({'|'.join(UNITS)})"
LENGTH = re.compile(rf"{NUMBER}{UNIT}\s*")
SIZE = re.compile(rf"{NUMBER}{UNIT}?\s*[x\N{{MULTIPLICATION SIGN}}]{NUMBER}{UNIT}\s*")
SMALLEST_SIDE, LARGEST_SIDE = 90, 2000
"""The limits on the paper's sides, without the gutter, in mm."""

# The minimums in the paperback guidelines of Kindle Direct Publishing (KDP).
SMALLEST_TYPE, THINNEST_LINE = 7, 0.75
"""In points."""
INNER_MARGINS = {1: 0.375, 151: 0.5, 301: 0.625, 501: 0.75, 701: 0.875}
"""In inches, by the page count from which each applies."""

ARRANGEMENTS = {1: (1, 1), 2: (1, 2), 3: (1, 3), 4: (2, 2), 5: (2, 3), 6: (2, 3), 12: (3, 4)}
"""The columns and rows of an upright page, by how many figures it holds."""
MOST_A_PAGE = 6
HEADER, FOOTER, GAP, CAPTION = 10 * MM, 6 * MM, 6 * MM, 9 * MM


class Area(NamedTuple):
    """A rectangle in points. As usual in PDF, `top` is measured from the bottom of the page."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Design:
    title: str | None = None
    author: str = ""
    paper: str = "a4"
    gutter: str = "0mm"
    per_page: int | None = None
    """With None, a page holds as many puzzles as leave room to write in."""
    keep_order: bool = False

    def __post_init__(self) -> None:
        if self.per_page is not None and self.per_page not in range(1, MOST_A_PAGE + 1):
            raise UsageError(f"expected 1 to {MOST_A_PAGE} puzzles a page, found {self.per_page}")
        width, height = self.size
        if not all(SMALLEST_SIDE <= round(side / MM) <= LARGEST_SIDE for side in (width - self.binding, height)):
            sides = f"sides of {SMALLEST_SIDE} to {LARGEST_SIDE:,} mm"
            raise UsageError(f"expected paper with {sides} beside its gutter, found {self.paper} less {self.gutter}")

    @cached_property
    def size(self) -> Size:
        paper = str(self.paper).strip().lower()
        if not (match := SIZE.fullmatch(PAPERS.get(paper, paper))):
            expected = f"{', '.join(PAPERS)}, or width x height such as 6x9in or 150x220mm"
            raise UsageError(f"paper: expected {expected}; found {self.paper!r}")
        width, width_unit, height, unit = match.groups()
        return float(width) * UNITS[width_unit or unit], float(height) * UNITS[unit]

    @cached_property
    def binding(self) -> float:
        """The gutter in points."""
        if not (match := LENGTH.fullmatch("0mm" if str(self.gutter) == "0" else str(self.gutter).lower())):
            raise UsageError(f"gutter: expected a length such as 8mm or 0.375in, found {self.gutter!r}")
        return float(match[1]) * UNITS[match[2]]

    @property
    def margin(self) -> float:
        return min(15 * MM, max(10 * MM, min(self.size) / 14))

    def gutter_needed(self, pages: int) -> float:
        """The gutter, in points, that makes the inner margin wide enough for a book of this many pages."""
        return UNITS["in"] * max(inches for first, inches in INNER_MARGINS.items() if pages >= first) - self.margin

    def type_area(self, page: int) -> Area:
        """The area inside the margins of this page. Odd pages are bound on their left."""
        (width, height), margin = self.size, self.margin
        left = margin + self.binding * (page % 2)
        return Area(left, height - margin, width - 2 * margin - self.binding, height - 2 * margin)

    def body(self, page: int) -> Area:
        left, top, width, height = self.type_area(page)
        return Area(left, top - HEADER, width, height - HEADER - FOOTER)

    def places(self, count: int, page: int) -> list[Area]:
        """The room for each of `count` figures, under its caption."""
        left, top, width, height = self.body(page)
        columns, rows = ARRANGEMENTS[count][:: -1 if self.size[0] > self.size[1] else 1]
        across, down = (width + GAP) / columns, (height + GAP) / rows
        return [
            Area(left + across * column, top - CAPTION - down * row, across - GAP, down - GAP - CAPTION)
            for row, column in (divmod(at, columns) for at in range(count))
        ]
