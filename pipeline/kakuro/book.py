"""A printable book: numbered puzzles with their levels, and the answers at the back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import IO, NamedTuple

import pandas as pd
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from pipeline.core.drawing import Box, Font, Ink, Label, Panel, Stroke
from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.core.escaping import printable
from pipeline.core.schema import SOLVED
from pipeline.kakuro.drawing import CELL, grid_panel
from pipeline.kakuro.formats.grid import Grid, filled, grids

PAPERS = {"a4": A4, "letter": LETTER}
PLACES = {1: (1, 1), 2: (1, 2), 3: (1, 3), 4: (2, 2), 5: (2, 3), 6: (2, 3), 12: (3, 4)}
"""The columns and rows of a page, by how many grids it holds."""
MOST_A_PAGE = 6
TITLE_CHARACTERS = 60
MARGIN, HEADER, FOOTER, GAP, CAPTION = 15 * mm, 12 * mm, 6 * mm, 8 * mm, 6 * mm
REGULAR, BOLD = "Helvetica", "Helvetica-Bold"
GREYS = {Ink.SOLID: 0.8, Ink.FAINT: 0.25}
"""Every other ink is black. Grey clue cells save toner, and a pencil shows on them."""


@dataclass(frozen=True)
class Design:
    title: str = "Kakuro"
    paper: str = "a4"
    per_page: int | None = None
    """None takes as many as leave room to write in."""

    def __post_init__(self) -> None:
        if self.paper.lower() not in PAPERS:
            raise unknown("paper", self.paper, PAPERS)
        if self.per_page is not None and not 1 <= self.per_page <= MOST_A_PAGE:
            raise UsageError(f"expected 1 to {MOST_A_PAGE} puzzles a page, found {self.per_page}")
        if len(self.title) > TITLE_CHARACTERS:
            raise UsageError(f"expected a title of at most {TITLE_CHARACTERS} characters")
        for character in self.title:
            if not character.encode("cp1252", "ignore") or printable(character) != character:
                raise UsageError(f"the book's font has no {character!r}; keep the title to Western European letters")


class Entry(NamedTuple):
    number: int
    level: str
    grid: Grid
    solution: str


class Chapter(NamedTuple):
    heading: str
    is_solved: bool
    choices: Sequence[int]
    """How many grids a page may hold, the most first."""
    smallest_cell: float
    largest_cell: float


def entries_of(cells: pd.DataFrame, answers: pd.DataFrame) -> list[Entry]:
    """The puzzles that have exactly one solution, numbered from 1."""
    sound = answers[answers["status"] == SOLVED]
    grid_of = dict(grids(cells))
    rows = zip(sound["puzzle"], sound["level"].fillna(""), sound["solution"], strict=True)
    return [Entry(n, level, grid_of[puzzle], solution) for n, (puzzle, level, solution) in enumerate(rows, 1)]


def write_book(entries: Sequence[Entry], stream: IO[bytes], design: Design) -> int:
    """Write the PDF, and return its number of pages. The same puzzles give the same bytes."""
    if not entries:
        raise PuzzlemillError("no puzzle has exactly one solution, so there is no book")
    paper = PAPERS[design.paper.lower()]
    canvas = Canvas(stream, pagesize=paper, invariant=True, pageCompression=1)
    canvas.setTitle(design.title)
    canvas.setAuthor("")
    canvas.setSubject("")
    canvas.setCreator("puzzlemill")
    for chapter in (
        Chapter("Puzzles", False, [design.per_page] if design.per_page else [6, 4, 2, 1], 8 * mm, 16 * mm),
        Chapter("Answers", True, [12, 6, 4, 2, 1], 3.8 * mm, 7 * mm),
    ):
        canvas.bookmarkPage(chapter.heading)
        canvas.addOutlineEntry(chapter.heading, chapter.heading)
        for places, on_page in _pages(entries, chapter, paper):
            _frame(canvas, paper, design.title, chapter.heading)
            for place, entry in zip(places, on_page, strict=False):
                _entry(canvas, entry, place, chapter)
            canvas.showPage()
    pages = canvas.getPageNumber() - 1
    canvas.save()
    return pages


class _Place(NamedTuple):
    """The room for one grid, under its caption. PDF measures from the foot of the page."""

    left: float
    top: float
    width: float
    height: float

    def cell_size(self, grid: Grid) -> float:
        return min(self.width / len(grid[0]), self.height / len(grid))


def _places(count: int, paper: tuple[float, float]) -> list[_Place]:
    columns, rows = PLACES[count]
    across = (paper[0] - 2 * MARGIN + GAP) / columns
    down = (paper[1] - 2 * MARGIN - HEADER - FOOTER + GAP) / rows
    top = paper[1] - MARGIN - HEADER - CAPTION
    return [
        _Place(MARGIN + across * (at % columns), top - down * (at // columns), across - GAP, down - GAP - CAPTION)
        for at in range(count)
    ]


def _pages(
    entries: Sequence[Entry], chapter: Chapter, paper: tuple[float, float]
) -> Iterator[tuple[list[_Place], Sequence[Entry]]]:
    """Each page takes the most grids whose cells stay large enough, or else the fewest."""
    first = 0
    while first < len(entries):
        for count in chapter.choices:
            places, on_page = _places(count, paper), entries[first : first + count]
            if all(places[0].cell_size(entry.grid) >= chapter.smallest_cell for entry in on_page):
                break
        yield places, on_page
        first += len(on_page)


def _frame(canvas: Canvas, paper: tuple[float, float], title: str, heading: str) -> None:
    right, baseline = paper[0] - MARGIN, paper[1] - MARGIN - 4 * mm
    room = right - MARGIN - 25 * mm
    canvas.setFont(BOLD, min(14, room / max(canvas.stringWidth(title, BOLD, 1), 1)))
    canvas.drawString(MARGIN, baseline, title)
    canvas.setFont(REGULAR, 10)
    canvas.drawRightString(right, baseline, heading)
    canvas.drawCentredString(paper[0] / 2, MARGIN - 3 * mm, str(canvas.getPageNumber()))
    canvas.setLineWidth(0.6)
    canvas.line(MARGIN, baseline - 2.5 * mm, right, baseline - 2.5 * mm)


def _entry(canvas: Canvas, entry: Entry, place: _Place, chapter: Chapter) -> None:
    panel = grid_panel(entry.grid, filled(entry.grid, entry.solution) if chapter.is_solved else None)
    scale = min(place.cell_size(entry.grid), chapter.largest_cell) / CELL
    width = panel.width * scale
    left, baseline = place.left + (place.width - width) / 2, place.top + 2 * mm
    number, size = f"No. {entry.number}", 9 if chapter.is_solved else 11
    canvas.setFont(BOLD, size)
    canvas.drawString(left, baseline, number)
    canvas.setFont(REGULAR, size)
    canvas.drawRightString(left + max(width, canvas.stringWidth(f"{number}    {entry.level}")), baseline, entry.level)
    canvas.saveState()
    canvas.transform(scale, 0, 0, scale, left, place.top)
    _paint(canvas, panel)
    canvas.restoreState()


def _paint(canvas: Canvas, panel: Panel) -> None:
    """A panel's boxes, strokes and labels, hanging down from the origin."""
    for style, shapes in groupby(panel.shapes, lambda shape: shape.style):
        path = canvas.beginPath()
        if isinstance(style, Font):
            canvas.setFont(BOLD if style.bold else REGULAR, style.size)
            canvas.setFillGray(GREYS.get(style.ink, 0))
        for shape in shapes:
            match shape:
                case Label(_, x, _, text):
                    canvas.drawCentredString(x, -shape.baseline, text)
                case Box(_, x, y, width, height):
                    path.rect(x, -y, width, -height)
                case Stroke(_, x, y, to_x, to_y):
                    path.moveTo(x, -y)
                    path.lineTo(to_x, -to_y)
        if not isinstance(style, Font):
            canvas.setFillGray(GREYS.get(style.fill or Ink.PLAIN, 0))
            canvas.setStrokeGray(GREYS.get(style.stroke or Ink.PLAIN, 0))
            canvas.setLineWidth(style.weight)
            canvas.drawPath(path, stroke=bool(style.stroke), fill=bool(style.fill))
