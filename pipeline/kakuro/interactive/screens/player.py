"""The screen for playing."""

from collections.abc import Callable
from functools import partial

from rich.text import Text

from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.interactive.check import WRONG, Check, Remark, check, is_full
from pipeline.kakuro.interactive.game import Game, Layer
from pipeline.kakuro.interactive.hint import PARTS, Advice, hint
from pipeline.kakuro.interactive.line_commands import Playing
from pipeline.kakuro.interactive.runs import combination_lines, fitting, runs_of
from pipeline.kakuro.interactive.saves import Save
from pipeline.kakuro.interactive.screens.board import Board, Look
from pipeline.kakuro.interactive.screens.frame import ARROWS, Frame

KEYS = (
    "arrows move, tab next empty, 1-9 {digits}, 0 clear, p pencil {pencil}, a auto marks {auto}\n"
    "c check, h hint, k checkpoint, b back, u undo, r redo, z zoom, q quit"
)
MOST_LINES = 40


class Player(Frame):
    def __init__(self, save: Save) -> None:
        super().__init__(save)
        self.pencil = self.automatic = False
        self.runs = runs_of(self.game.grid)
        self.cursor = next(self.game.places(), self.cursor)
        self.advice: list[Text] = []
        """The last check or hint. It stays until the next move."""
        self.tones: dict[Place, str] = {}
        self.hint: Advice | None = None
        self.parts_shown = 0
        self.moves = 0

    def on_mount(self) -> None:
        # Loads the solver, so that the first check or hint is as quick as the next.
        self.in_background(partial(hint, self.game.frozen()), lambda _: None)

    def look(self, place: Place) -> Look:
        cell, own = self.game.cells[place], self.runs.through.get(self.cursor, [])
        runs = self.runs.through.get(place, [])
        shared = [run for run in runs if run in own]
        tone = "cursor" if place == self.cursor else self.tones.get(place, "run" if shared else "plain")
        if not cell.white:
            return Look(cell, tone, lit=shared[0].direction if shared else "")
        digit, marks = self.game.entries[place]
        if self.automatic and not digit and not cell.digit:
            fit = fitting(self.game, runs)
            marks = "".join(mark for mark in marks or fit if mark in fit)
        return Look(cell, tone, digit, marks, guess=self.game.is_guess(place))

    def texts(self) -> tuple[str, list[Text], str]:
        lines = (combination_lines(self.game, run) for run in self.runs.through.get(self.cursor, []))
        combinations = [Text.assemble((name, "bold"), "\n", digits) for name, digits in lines]
        pencil, auto = ("on" if setting else "off" for setting in (self.pencil, self.automatic))
        keys = KEYS.format(digits="mark" if self.pencil else "digit", pencil=pencil, auto=auto)
        look, checkpoints = self.look(self.cursor), len(self.game.checkpoints)
        facts = [
            f"{self.cursor}{f' marked {look.marks}' if look.marks and not look.digit else ''}",
            self.game.progress(),
            *[f"checkpoint {checkpoints}"] * bool(checkpoints),
        ]
        return "   ".join(facts), [*self.advice, *combinations], keys

    def pressed(self, key: str) -> None:
        match key:
            case "up" | "down" | "left" | "right":
                self._walk(*ARROWS[key])
            case "tab" | "enter" | "shift+tab":
                empty = [place for place in self.game.places() if not self.game.digit(place)] or [self.cursor]
                before, after = [at for at in empty if at < self.cursor], [at for at in empty if at > self.cursor]
                self.cursor = (before or empty)[-1] if key == "shift+tab" else (after or empty)[0]
            case "0" | " " | "backspace" | "delete":
                self._move(lambda game: game.put(self.cursor, [0]))
            case _ if len(key) == 1 and key in "123456789":
                self._move(lambda game: self._write(game, int(key)))
            case "u" | "ctrl+z":
                self._move(lambda game: self._replay(Layer.undo, game))
            case "r" | "ctrl+y":
                self._move(lambda game: self._replay(Layer.redo, game))
            case "p":
                self.pencil = not self.pencil
            case "a":
                self.automatic = not self.automatic
            case "c":
                self._ask(check)
            case "h" | "?" if self.hint:
                self._show_part(self.hint, self.parts_shown % len(self.hint.parts))
            case "h" | "?":
                self._ask(hint)
            case "k":
                self.note = Text(f"{Playing(self.save).do_checkpoint()} b goes back to it, and x forgets it.")
            case "b":
                self.note = Text(Playing(self.save).do_back())
                self._moved()
            case "x":
                self.note = Text(Playing(self.save).do_forget())
            case "escape":
                self.advice, self.tones, self.hint = [], {}, None

    def clicked(self, click: Board.Clicked) -> None:
        if self.game.cells[click.place].white:
            self.cursor = click.place

    def _walk(self, dr: int, dc: int) -> None:
        """To the next white cell that way, if there is one."""
        (r, c), (rows, cols) = self.cursor, self.game.size
        while 0 < (r := r + dr) < rows and 0 < (c := c + dc) < cols:
            if self.game.cells[r, c].white:
                self.cursor = r, c
                return

    def _write(self, game: Game, digit: int) -> None:
        if not self.pencil:
            game.put(self.cursor, [digit])
        elif self.automatic and not game.entries[self.cursor][1]:
            # The marks on show become the player's own.
            game.mark(self.cursor, [*{*map(int, fitting(game, self.runs.through.get(self.cursor, [])))} ^ {digit}])
        else:
            game.mark(self.cursor, [digit])

    def _replay(self, step: Callable[[Layer[tuple[int, str]]], Place], game: Game) -> None:
        self.cursor = step(game.entries)

    def _move(self, move: Callable[[Game], None]) -> None:
        with self.save.changing() as game:
            move(game)
        self._moved()

    def _moved(self) -> None:
        self.runs = runs_of(self.game.grid)
        self.advice, self.tones, self.hint = [], {}, None
        self.moves += 1
        if is_full(self.game):
            self._ask(check)

    def _ask(self, question: Callable[[Game], Check | Advice]) -> None:
        game = self.save.refreshed().frozen()
        self.runs = runs_of(game.grid)
        self.advice, self.hint = [Text("Thinking…", "dim")], None
        self.in_background(partial(question, game), partial(self._answered, self.moves))

    def _answered(self, moves: int, answer: Check | Advice) -> None:
        if moves != self.moves:
            return
        if isinstance(answer, Check):
            *details, headline = answer.lines
            style = "bold #ff8787" if answer.status == WRONG else "bold #87d787"
            self.advice = [Text(headline, style), *map(Text, details[:MOST_LINES])]
            self.tones = _tones([*answer.mistakes, *answer.marks], "wrong")
            self.side.scroll_home(animate=False)
        else:
            self.hint = answer
            self._show_part(answer, 0)

    def _show_part(self, advice: Advice, index: int) -> None:
        part, self.parts_shown = advice.parts[index], index + 1
        style = "#ff8787" if advice.mistakes else "#87d787"
        self.advice = [Text(line, style) for line in part.text.splitlines()[:MOST_LINES]]
        if self.parts_shown < len(advice.parts):
            self.advice.append(Text(f"h again: {PARTS[self.parts_shown]}", "dim"))
        self.tones = _tones([part], "hint") | _tones(advice.mistakes, "wrong")
        # The last mistake is the most exact: it names a cell, where the others name runs.
        self.cursor = advice.mistakes[-1].places[0] if advice.mistakes else advice.place or self.cursor
        self.side.scroll_home(animate=False)


def _tones(remarks: list[Remark], tone: str) -> dict[Place, str]:
    return {place: tone for remark in remarks for place in remark.places}
