"""The widget that shows the board. It draws only the lines in view, so a large board is as fast as a small one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from pipeline.kakuro.formats.grid import BLACK, Cell, Place

WIDTH = 5
TALL, FLAT = 2, 1
"""The lines that a cell may take."""
RAISED = str.maketrans("123456789", "¹²³⁴⁵⁶⁷⁸⁹")
# Colours of the 256-colour palette, which every terminal shows alike. Neighbouring cells take turns at two shades.
PAPER = {
    "plain": ("#ffffff", "#dadada"),
    "run": ("#d7ffff", "#afd7ff"),
    "hint": ("#afffaf", "#87d787"),
    "wrong": ("#ffd7d7", "#ffafaf"),
    "cursor": ("#ffd700", "#ffd700"),
}
INK = {
    "plain": ("#262626", "#3a3a3a"),
    "run": ("#262626", "#3a3a3a"),
    "hint": ("#005f00", "#005f00"),
    "wrong": ("#870000", "#870000"),
    "cursor": ("#875f00", "#875f00"),
}
NUMBER, OWN_NUMBER = Style(color="#8a8a8a"), Style(color="#ffd700", bold=True)
LIT_CLUE = Style(color="#000000", bgcolor=PAPER["cursor"][0], bold=True)


class Look(NamedTuple):
    """All that decides how a cell is drawn."""

    cell: Cell
    tone: str = "plain"
    digit: int = 0
    marks: str = ""
    lit: str = ""
    """The half of a black cell that stands out: down or across."""
    blanks: tuple[str, ...] = ()
    """The halves that lack their clue."""
    guess: bool = False
    """Whether the digit was written since the latest checkpoint."""


@cache
def _drawn(look: Look, shade: int, line: int, height: int) -> tuple[Segment, ...]:
    cell = look.cell
    if cell.white:
        digit = cell.digit or look.digit
        if digit:
            text = ("" if line else f"  {digit}{'?' * look.guess}").ljust(WIDTH)
            colour = "#000000" if cell.digit else "#af00af" if look.guess else "#0000d7"
        else:
            text, colour = _marks(look.marks, line, height).translate(RAISED), "#444444"
        return (Segment(text, Style(color=colour, bgcolor=PAPER[look.tone][shade], bold=bool(digit))),)
    style = Style(color="#eeeeee", bgcolor=INK[look.tone][shade])
    if cell == BLACK and not look.blanks:
        return (Segment(" " * WIDTH, style),)
    down, across = (
        Segment(
            align(str(getattr(cell, half) or "?" * (half in look.blanks)), 2), LIT_CLUE if half == look.lit else style
        )
        for half, align in (("down", str.rjust), ("across", str.ljust))
    )
    before, after = [down] * (line == height - 1), [across] * (line == 0)
    diagonal = "╲".center(WIDTH - sum(len(clue.text) for clue in before + after))
    return *before, Segment(diagonal, style + Style(color="#808080")), *after


def _marks(marks: str, line: int, height: int) -> str:
    if height == FLAT:
        if len(marks) > WIDTH:
            stretches = "".join(digit if digit in marks else " " for digit in "123456789").split()
            marks = "".join(f"{each[0]}⁻{each[-1]}" if len(each) > 3 else each for each in stretches)
        return (marks if len(marks) <= WIDTH else f"{marks[: WIDTH - 1]}…").center(WIDTH)
    return "".join(mark if mark in marks else " " for mark in ("12345", "6789 ")[line])


class Board(ScrollView, can_focus=False):
    """Row and column numbers stay in view while the cells scroll."""

    DEFAULT_CSS = "Board { width: 1fr; height: 1fr; scrollbar-size: 1 1; scrollbar-color: #585858; }"

    @dataclass
    class Clicked(Message):
        place: Place
        lower: bool
        """Whether it hit the half that holds the down clue."""

    def __init__(self, size: tuple[int, int], look: Callable[[Place], Look]) -> None:
        super().__init__()
        (self.rows, self.cols), self.look = size, look
        self.cursor: Place = (0, 0)
        self.margin = len(str(self.rows - 1)) + 1
        self.set_cell_height(TALL)

    def size_at(self, cell_height: int) -> Size:
        return Size(self.margin + self.cols * WIDTH, 1 + self.rows * cell_height)

    def set_cell_height(self, lines: int) -> None:
        self.cell_height, self.virtual_size = lines, self.size_at(lines)

    @property
    def window(self) -> tuple[range, range]:
        """The rows and the columns in view. Only whole cells show: half of a clue would read as another."""
        (left, top), (width, height) = self.scroll_offset, self.scrollable_content_region.size
        r, c = ceil(top / self.cell_height), ceil(left / WIDTH)
        return range(r, r + (height - 1) // self.cell_height), range(c, c + (width - self.margin) // WIDTH)

    def show(self, cursor: Place) -> None:
        """Draw again, with the cursor and the cells around it in view."""
        self.cursor = cursor
        rows, columns = self.window
        if rows and columns:
            r, c = _first_to_show(cursor[0], rows), _first_to_show(cursor[1], columns)
            self.scroll_to(c * WIDTH, r * self.cell_height, animate=False, immediate=True, force=True)
        self.refresh()

    def on_resize(self) -> None:
        self.show(self.cursor)

    def render_line(self, y: int) -> Strip:
        (rows, columns), base = self.window, self.rich_style
        columns = range(columns.start, min(columns.stop, self.cols))
        r, line = divmod(y - 1 + rows.start * self.cell_height, self.cell_height)
        label, cells = "", []
        if y == 0:
            cells = [Segment(f"{c or '':^{WIDTH}}", base + self._number_style(c, 1)) for c in columns]
        elif r < min(rows.stop, self.rows):
            cells = [part for c in columns for part in _drawn(self.look((r, c)), (r + c) % 2, line, self.cell_height)]
            label = "" if line else str(r or "")
        margin = Segment(f"{label:>{self.margin - 1}} ", base + self._number_style(r, 0))
        return Strip([margin, *cells]).adjust_cell_length(self.scrollable_content_region.width, base)

    def _number_style(self, number: int, axis: int) -> Style:
        return OWN_NUMBER if number == self.cursor[axis] else NUMBER

    def on_click(self, click: events.Click) -> None:
        rows, columns = self.window
        down, line = divmod(click.y - 1, self.cell_height)
        right, x = divmod(click.x - self.margin, WIDTH)
        r, c = rows.start + down, columns.start + right
        if r in rows and c in columns and r < self.rows and c < self.cols:
            self.post_message(self.Clicked((r, c), x < WIDTH // 2 if self.cell_height == FLAT else bool(line)))


def _first_to_show(cursor: int, shown: range) -> int:
    around = min(2, (len(shown) - 1) // 2)
    return max(min(shown.start, cursor - around), cursor + around + 1 - len(shown), 0)
