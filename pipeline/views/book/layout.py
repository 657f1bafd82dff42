"""The pages of a book: title, rules, and chapters of figures under their captions."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from reportlab.lib.utils import simpleSplit

from pipeline.drawing.book import MM, Figure
from pipeline.views.book.design import Area, Design
from pipeline.views.book.pdf import BOLD, REGULAR, Pdf, shortened, width_of

log = logging.getLogger("puzzlemill")

LEADING = 1.4
SMALLEST_TYPE = 7


class Item(NamedTuple):
    """A figure and its caption."""

    number: int
    title: str
    level: str
    credit: str
    figure: Figure


class Layout:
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
            fitted = min(size * share, width / max(widest_word, 1), 3 * width / max(width_of(text, font, 1), 1))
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
                scale = min(_scale(block, body), block.largest)
                left, top = room_for(block.panel.height * scale)
                self.pdf.panel(block.panel, left + (body.width - block.panel.width * scale) / 2, top, scale)
            else:
                for line in simpleSplit(block, REGULAR, size, body.width):
                    left, top = room_for(LEADING * size)
                    self.pdf.text(left, top - size, line, REGULAR, size)
            used += size
        self._end_page(heading)

    def chapter(
        self, heading: str, items: Iterator[Item], choices: Sequence[int], size: float, one_sided: bool = False
    ) -> None:
        """Each page holds the first of `choices` at which all its figures stay large enough, or else the last."""
        self._bookmark(heading)
        rooms = {count: self.design.places(count, self.page)[0] for count in choices}
        waiting: list[Item] = []
        while waiting := waiting + list(islice(items, max(choices) - len(waiting))):
            for count in choices:
                if all(_scale(item.figure, rooms[count]) >= item.figure.smallest for item in waiting[:count]):
                    break
            for item, place in zip(waiting, self.design.places(count, self.page), strict=False):
                self._item(item, place, size)
            self._end_page(heading)
            if one_sided:
                self.finish_leaf()
            waiting = waiting[count:]

    def finish_leaf(self) -> None:
        """In a book to be bound, go on with a right-hand page."""
        if self.design.binding and self.page % 2 == 0:
            self.pdf.showPage()

    def _bookmark(self, heading: str) -> None:
        self.pdf.bookmarkPage(heading)
        self.pdf.addOutlineEntry(heading, heading)

    def _item(self, item: Item, place: Area, size: float) -> None:
        figure, pdf = item.figure, self.pdf
        scale = min(_scale(figure, place), figure.largest)
        if scale < figure.smallest / 2:
            log.warning("No. %d on page %d is too small to use; choose larger paper", item.number, self.page)
        # A figure's own caption may be the answer, so it shrinks where a title would be cut short.
        number, small = (
            f"No. {item.number}",
            min(0.8 * size, place.width / max(width_of(figure.caption, REGULAR, 1), 1)),
        )
        indent = width_of(number, BOLD, size) + size / 2
        level_width = width_of(item.level, REGULAR, size) + size * bool(item.level)
        below = " \N{MIDDLE DOT} ".join(filter(None, [figure.caption, item.credit]))
        lines = indent + width_of(item.title, REGULAR, size) + level_width, width_of(below, REGULAR, small)
        # A caption is as wide as its figure, or wider if its words need that and the place allows it.
        width = min(place.width, max(figure.panel.width * scale, *lines)) + 0.01
        left, baseline = place.left + (place.width - width) / 2, place.top + 1.8 * MM
        pdf.text(left, baseline, shortened(below, REGULAR, small, width), REGULAR, small)
        baseline += 1.1 * size * bool(below)
        pdf.text(left, baseline, number, BOLD, size)
        room = width - indent - level_width
        title_size = max(SMALLEST_TYPE, min(size, room / max(width_of(item.title, REGULAR, 1), 1) - 0.001))
        pdf.text(left + indent, baseline, shortened(item.title, REGULAR, title_size, room), REGULAR, title_size)
        pdf.text(left + width, baseline, item.level, REGULAR, size, 1)
        pdf.panel(figure.panel, place.left + (place.width - figure.panel.width * scale) / 2, place.top, scale)

    def _end_page(self, heading: str) -> None:
        left, top, width, height = self.design.type_area(self.page)
        baseline, pdf = top - 4 * MM, self.pdf
        room = width - width_of(heading, REGULAR, 10) - 5 * MM
        pdf.text(left, baseline, shortened(self.title, BOLD, 12, room), BOLD, 12)
        pdf.text(left + width, baseline, heading, REGULAR, 10, 1)
        pdf.text(left + width / 2, top - height + MM, str(self.page), REGULAR, 10, 0.5)
        pdf.setLineWidth(0.6)
        pdf.line(left, baseline - 2.5 * MM, left + width, baseline - 2.5 * MM)
        pdf.showPage()


def _scale(figure: Figure, room: Area) -> float:
    return min(room.width / figure.panel.width, room.height / figure.panel.height)
