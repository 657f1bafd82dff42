"""Placing text and figures on the pages of a book."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from reportlab.lib.utils import simpleSplit

from pipeline.drawing.book import MM, Figure
from pipeline.views.book.design import SMALLEST_TYPE, THINNEST_LINE, Area, Design
from pipeline.views.book.pdf import BOLD, REGULAR, Pdf, shortened, width_of

log = logging.getLogger("puzzlemill")

LEADING = 1.4


class Item(NamedTuple):
    """A puzzle or an answer, and its caption."""

    number: int
    title: str
    level: str
    credit: str
    figure: Figure


class Typesetter:
    def __init__(self, stream: IO[bytes], design: Design, title: str, author: str) -> None:
        self.design, self.title, self.author = design, title, author
        self.pdf = Pdf(stream, design.size)
        self.pdf.setTitle(title)
        self.pdf.setAuthor(author)
        self.pdf.setSubject("")
        self.pdf.setCreator("puzzlemill")

    @property
    def page(self) -> int:
        return self.pdf.getPageNumber()

    def title_page(self, subtitle: str) -> None:
        left, top, width, height = self.design.type_area(self.page)
        size, y = min(width, height) / 13, top - height / 4
        for text, font, share in (self.title, BOLD, 1), (self.author, REGULAR, 0.55), (subtitle, REGULAR, 0.4):
            widest_word = max((width_of(word, font, 1) for word in text.split()), default=0)
            fitted = max(SMALLEST_TYPE, min(size * share, 3 * width / max(width_of(text, font, 1), 1)))
            fitted = min(fitted, width / max(widest_word, 1))
            for line in simpleSplit(text, font, fitted, width):
                self.pdf.text(left + width / 2, y, line, font, fitted, 0.5)
                y -= LEADING * fitted
            y -= size / 3 * bool(text)
        self.pdf.showPage()

    def prose(self, heading: str, blocks: Iterable[str | Figure]) -> None:
        self._bookmark(heading)
        body = self.design.body(self.page)
        size, used = min(12, max(9, body.width / 36)), 0.0

        def room_for(height: float) -> tuple[float, float]:
            nonlocal used
            if used and used + height > body.height:
                self._end_page(heading)
                used = 0
            used += height
            return self.design.body(self.page).left, body.top - used + height

        for block in blocks:
            if isinstance(block, Figure):
                scale = _scale(block, body)
                left, top = room_for(block.panel.height * scale)
                self.pdf.panel(block.panel, left + (body.width - block.panel.width * scale) / 2, top, scale)
            else:
                for line in simpleSplit(block, REGULAR, size, body.width):
                    left, top = room_for(LEADING * size)
                    self.pdf.text(left, top - size, line, REGULAR, size)
            used += size
        self._end_page(heading)

    def listing(self, heading: str, rows: Iterator[tuple[int, str, str]], size: float) -> None:
        """Print a line for each (number, answer, title)."""
        self._bookmark(heading)
        pitch = 1.6 * size
        while on_page := list(islice(rows, int(self.design.body(self.page).height / pitch))):
            left, top, width, _ = self.design.body(self.page)
            indent = width_of(f"No. {on_page[-1][0]}", BOLD, size) + size
            widest = max(width_of(answer, REGULAR, 1) for _, answer, _ in on_page)
            fitted = min(size, (width - indent) / widest)
            title_indent = indent + widest * fitted + size
            for line, (number, answer, title) in enumerate(on_page, 1):
                y, title = top - pitch * line, shortened(title, REGULAR, size, width - title_indent)
                self._check_type(number, fitted)
                self.pdf.text(left, y, f"No. {number}", BOLD, size)
                self.pdf.text(left + indent, y, answer, REGULAR, fitted)
                self.pdf.text(left + title_indent, y, title, REGULAR, size)
            self._end_page(heading)

    def chapter(
        self, heading: str, items: Iterator[Item], choices: Sequence[int], size: float, one_sided: bool = False
    ) -> None:
        """Print figures. `choices` lists the allowed numbers of figures on a page, from most to fewest.

        Each page takes the first number at which all its figures are large enough, or else the last.
        """
        self._bookmark(heading)
        rooms = {count: self.design.places(count, self.page)[0] for count in choices}
        waiting: list[Item] = []
        while waiting := waiting + list(islice(items, max(choices) - len(waiting))):
            for count in choices:
                if all(_fits(item.figure, rooms[count]) for item in waiting[:count]):
                    break
            for item, place in zip(waiting, self.design.places(count, self.page), strict=False):
                self._item(item, place, size, is_alone=count == 1)
            self._end_page(heading)
            if one_sided:
                self.finish_leaf()
            waiting = waiting[count:]

    def finish_leaf(self) -> None:
        """In a book with a gutter, add an empty page if the next page would be a left-hand one."""
        if self.design.binding and self.page % 2 == 0:
            self.pdf.showPage()

    def _bookmark(self, heading: str) -> None:
        self.pdf.bookmarkPage(heading)
        self.pdf.addOutlineEntry(heading, heading)

    def _check_type(self, number: int, size: float) -> None:
        if size < SMALLEST_TYPE:
            found = f"type of {math.floor(10 * size) / 10} pt, below the {SMALLEST_TYPE} pt that print needs"
            advice = "fewer puzzles a page or larger paper" if (self.design.per_page or 1) > 1 else "larger paper"
            log.warning("No. %d on page %d has %s; choose %s", number, self.page, found, advice)

    def _item(self, item: Item, place: Area, size: float, is_alone: bool) -> None:
        figure, pdf = item.figure, self.pdf
        sideways = is_alone and _smallest_type(figure, place) < SMALLEST_TYPE <= _smallest_type(figure, place, True)
        self._check_type(item.number, _smallest_type(figure, place, sideways))
        scale = _scale(figure, place, sideways)
        figure_width = scale * (figure.panel.height if sideways else figure.panel.width)
        # A figure's own caption may be the answer, so it is set smaller and never cut short.
        number, small = f"No. {item.number}", min(0.8 * size, _caption_size(figure, place))
        indent = width_of(number, BOLD, size) + size / 2
        level_width = width_of(item.level, REGULAR, size) + size * bool(item.level)
        below = " \N{MIDDLE DOT} ".join(filter(None, [figure.caption, item.credit]))
        lines = indent + width_of(item.title, REGULAR, size) + level_width, width_of(below, REGULAR, small)
        # A caption is as wide as its figure, or wider if its words need that and the place allows it.
        width = min(place.width, max(figure_width, *lines)) + 0.01
        left, baseline = place.left + (place.width - width) / 2, place.top + 1.8 * MM
        pdf.text(left, baseline, shortened(below, REGULAR, small, width), REGULAR, small)
        baseline += 1.1 * size * bool(below)
        pdf.text(left, baseline, number, BOLD, size)
        room = width - indent - level_width
        title_size = max(SMALLEST_TYPE, min(size, room / max(width_of(item.title, REGULAR, 1), 1) - 0.001))
        pdf.text(left + indent, baseline, shortened(item.title, REGULAR, title_size, room), REGULAR, title_size)
        pdf.text(left + width, baseline, item.level, REGULAR, size, 1)
        pdf.panel(figure.panel, place.left + (place.width - figure_width) / 2, place.top, scale, sideways)

    def _end_page(self, heading: str) -> None:
        left, top, width, height = self.design.type_area(self.page)
        baseline, pdf = top - 4 * MM, self.pdf
        room = width - width_of(heading, REGULAR, 10) - 5 * MM
        pdf.text(left, baseline, shortened(self.title, BOLD, 12, room), BOLD, 12)
        pdf.text(left + width, baseline, heading, REGULAR, 10, 1)
        pdf.text(left + width / 2, top - height + MM, str(self.page), REGULAR, 10, 0.5)
        pdf.setLineWidth(THINNEST_LINE)
        pdf.line(left, baseline - 2.5 * MM, left + width, baseline - 2.5 * MM)
        pdf.showPage()


def _scale(figure: Figure, room: Area, sideways: bool = False) -> float:
    width, height = (room.height, room.width) if sideways else (room.width, room.height)
    return min(width / figure.panel.width, height / figure.panel.height, figure.largest)


def _caption_size(figure: Figure, room: Area) -> float:
    """The largest type size at which the figure's own caption fits."""
    return room.width / max(width_of(figure.caption, REGULAR, 1), 1)


def _smallest_type(figure: Figure, room: Area, sideways: bool = False) -> float:
    return min(_scale(figure, room, sideways) * figure.panel.smallest_font, _caption_size(figure, room))


def _fits(figure: Figure, room: Area) -> bool:
    return _scale(figure, room) >= figure.smallest and _smallest_type(figure, room) >= SMALLEST_TYPE
