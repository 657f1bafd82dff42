"""What the editor and the player share: the board, the panel beside it, the keys below, and slow work in a thread."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from threading import Thread
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.geometry import Size
from textual.widgets import Static

from pipeline.core.errors import PuzzlemillError
from pipeline.core.escaping import printable_lines
from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.saves import Save
from pipeline.kakuro.interactive.screens.board import FLAT, TALL, Board, Look

T = TypeVar("T")
MOMENT_SECONDS = 0.015  # work done within this is drawn in the same frame as its key
BARS = 3  # lines above and below the board
NARROWEST_PANEL, USUAL_PANEL, WIDEST_PANEL, LOWEST_PANEL = 18, 26, 50, 4
ARROWS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Frame(App[None], inherit_bindings=False):
    CSS = """
    #top { height: 1; background: $panel; padding: 0 1; }
    #side { padding: 0 0 0 1; scrollbar-size: 1 1; }
    #side Static { min-height: 100%; }
    #keys { height: 2; background: $panel; }
    """
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [("ctrl+c,ctrl+q", "quit")]

    def __init__(self, save: Save) -> None:
        super().__init__()
        self.save = save
        self.cursor: Place = (1, 1)
        self.note = Text()
        """The answer to the last key."""
        self.board = Board(save.game.size, self.look)
        self.top, self.panel, self.keys = Static(id="top"), Static(), Static(id="keys")
        self.side = VerticalScroll(self.panel, id="side", can_focus=False)
        self.middle = Horizontal(self.board, self.side)
        self.chosen_height: int | None = None
        """The height of a cell, once the user has zoomed."""
        self.busy = False
        self._waiting: Thread | None = None

    @property
    def game(self) -> Game:
        return self.save.game

    def look(self, place: Place) -> Look:
        raise NotImplementedError

    def texts(self) -> tuple[str, list[Text], str]:
        """The top line after the name, the paragraphs of the panel, and the keys: "key does, key does"."""
        raise NotImplementedError

    def pressed(self, key: str) -> None:
        raise NotImplementedError

    def clicked(self, click: Board.Clicked) -> None:
        raise NotImplementedError

    def run_to_end(self) -> None:
        self.run()
        if self.return_code:
            raise PuzzlemillError(f"the screen failed; {self.save.name!r} is saved up to the last move")

    def compose(self) -> ComposeResult:
        yield self.top
        yield self.middle
        yield self.keys

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self, event: events.Resize) -> None:
        self._arrange(event.size)

    def _arrange(self, screen: Size) -> None:
        """Show the whole board if it fits, preferably with tall cells. The panel goes beside it, or else below it."""
        width, height = screen.width, screen.height - BARS

        def room(lines: int) -> tuple[int, int]:
            """The columns for a panel beside the whole board, and the lines for one below it; 0 if too few."""
            right, below = width - self.board.size_at(lines).width, height - self.board.size_at(lines).height
            fits = min(right, below) >= 0
            return right * (fits and right >= NARROWEST_PANEL), below * (fits and below >= LOWEST_PANEL)

        lines = self.chosen_height or next((lines for lines in (TALL, FLAT) if any(room(lines))), TALL)
        right, below = room(lines)
        beside = not below or right >= USUAL_PANEL or right * height >= below * width
        self.board.set_cell_height(lines)
        self.middle.styles.layout = "horizontal" if beside else "vertical"
        self.side.styles.width = min(right or USUAL_PANEL, WIDEST_PANEL) if beside else "100%"
        self.side.styles.height = "100%" if beside else below
        self.call_after_refresh(self.redraw)

    def on_key(self, event: events.Key) -> None:
        key = (event.character or "").lower() if event.is_printable else event.key
        if len(self.screen_stack) > 1:
            return
        event.prevent_default()
        if key in ("pageup", "pagedown"):
            self.side.scroll_relative(y=self.side.size.height * (-1 if key == "pageup" else 1), animate=False)
        elif key == "z":
            self.chosen_height = TALL + FLAT - self.board.cell_height
            self._arrange(self.size)
        elif key in ("q", "ctrl+c", "ctrl+q"):
            self.attempt(partial(self.pressed, "escape"))
            self.exit()
        else:
            self.attempt(partial(self.pressed, key))

    def on_board_clicked(self, click: Board.Clicked) -> None:
        self.attempt(partial(self.clicked, click))

    def attempt(self, action: Callable[[], object]) -> None:
        self.note = Text()
        try:
            action()
        except PuzzlemillError as error:
            self.note = Text(printable_lines(str(error)), "bold #ff8787")
        self.redraw()

    def redraw(self) -> None:
        top, paragraphs, keys = self.texts()
        self.board.show(self.cursor)
        panel, room = Text("\n\n").join(text for text in (self.note, *paragraphs) if text), self.side.size
        # A new layout costs two more frames, and is needed only where the panel scrolls, or did.
        lines = len(panel.wrap(self.console, max(room.width - 1, 1)))
        _update(self.panel, panel, layout=max(lines, self.panel.size.height) > room.height)
        more = "   pgdn: more text" * (lines > room.height > 0)
        _update(self.top, Text.assemble((self.save.name, "bold"), "   ", top, (more, "#ffd700")))
        _update(self.keys, Text("\n").join(Text(" ").join(_keys(line)) for line in keys.split("\n")))

    def in_background(self, work: Callable[[], T], then: Callable[[T], None]) -> None:
        """Run `work` in a thread, and pass its result to `then`. Of calls made meanwhile, only the last runs."""

        def run() -> None:
            try:
                outcome: Callable[[], Any] = partial(then, work())
            except Exception as error:  # raised again in the screen's own thread
                outcome = partial(_raise, error)
            with suppress(RuntimeError):  # the screen has closed
                self.call_later(self._finished, outcome)

        # A daemon, so that quitting never waits for a search.
        self._waiting = Thread(target=run, daemon=True)
        self._start_waiting()

    def _start_waiting(self) -> None:
        if self._waiting and not self.busy:
            thread, self._waiting, self.busy = self._waiting, None, True
            thread.start()
            thread.join(MOMENT_SECONDS)

    def _finished(self, outcome: Callable[[], Any]) -> None:
        self.busy = False
        if not self._waiting:
            outcome()
            self.redraw()
        self._start_waiting()


def _raise(error: Exception) -> None:
    raise error


def _keys(line: str) -> Iterable[Text]:
    for entry in line.split(", "):
        key, _, does = entry.partition(" ")
        yield Text.assemble(" ", (key, "bold #ffd700"), " ", does)


def _update(widget: Static, text: Text, layout: bool = False) -> None:
    if widget.content != text:
        widget.update(text, layout=layout)
