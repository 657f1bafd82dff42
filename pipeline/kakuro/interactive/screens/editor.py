"""The screen for entering a puzzle: first the pattern of black cells, then the clues."""

from bisect import bisect_left
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from pipeline.core.errors import UsageError
from pipeline.core.schema import SOLVED, UNDECIDED
from pipeline.kakuro.formats.grid import BLACK, WHITE, Grid, Place
from pipeline.kakuro.interactive import draft
from pipeline.kakuro.interactive.draft import Slot
from pipeline.kakuro.interactive.line_commands import Editing
from pipeline.kakuro.interactive.rule_check import RuleCheck, Violation, check_rules
from pipeline.kakuro.interactive.runs import is_whole_clue, runs_of
from pipeline.kakuro.interactive.saves import Save
from pipeline.kakuro.interactive.screens.board import Board, Look
from pipeline.kakuro.interactive.screens.frame import ARROWS, Frame
from pipeline.kakuro.messages import RULES

if TYPE_CHECKING:
    from pipeline.kakuro.repair import Proposal

PATTERN_KEYS = "1-9 N white then a black, 0 black, space/click toggle, enter next row\ntab CLUES, m mirror {}"
CLUE_KEYS = "0-9 clue (on white: given), enter/space next, backspace back, del erase\ntab PATTERN, / other half"
LAST_CLUE = "That was the last clue. Backspace or an arrow goes back."
CLUE_RULES = (6, 7)
REPAIR_BUDGET = 5_000_000  # far less than the command's, because the panel searches again after every key
COMMON_KEYS = ", arrows move, u undo, r redo, w write, q quit"


class FilePrompt(ModalScreen[str]):
    CSS = "FilePrompt { align: center middle; } Label, Input { width: 70; background: $panel; } Label { padding: 1; }"
    BINDINGS = (("escape", "dismiss('')"),)  # type: ignore[assignment]

    def compose(self) -> ComposeResult:
        yield Label("A file, then tokens, list, board or url. Add --force to overwrite.\nEscape goes back.")
        yield Input(placeholder="puzzle.txt tokens")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Editor(Frame):
    def __init__(self, save: Save, mirror: bool = True) -> None:
        super().__init__(save)
        self.mirror = mirror
        self.on_clues = False
        self.half = "down"
        self.tens = 0
        """The first digit of a clue, while the second is awaited."""
        self.past_last_clue = False
        self.row_just_ended = False
        """Whether the last key completed a row of the pattern, and so moved the cursor to the next row."""
        self.rule_check: RuleCheck | None = None
        self.checked_grid = self.game.frozen().grid
        self.shown: list[Violation] = []
        self.faulty: set[Place] = set()
        self.proposals: list[Proposal] = []
        self.offered = 0
        """The index of the proposal that the panel shows."""
        self.lit: tuple[Place, ...] = ()
        runs_of(self.game.grid)  # loads the libraries before the first key needs them

    def on_mount(self) -> None:
        self._recheck()

    @property
    def slot(self) -> Slot | None:
        """The clue that digits go to."""
        here = draft.slots_at(self.game.grid, self.cursor) if self.on_clues else []
        return next((slot for slot in here if slot.direction == self.half), here[0] if here else None)

    def look(self, place: Place) -> Look:
        cell, grid = self.game.cells[place], self.game.grid
        wrong = place in self.faulty
        tone = "cursor" if place == self.cursor else "run" if place in self.lit else "wrong" if wrong else "plain"
        if cell.white:
            return Look(cell, tone)
        blanks = tuple(slot.direction for slot in draft.slots_at(grid, place) if self.on_clues)
        if place != self.cursor or not (slot := self.slot):
            return Look(cell, tone, blanks=blanks)
        if self.tens:
            cell = cell._replace(**{slot.direction: self.tens})  # type: ignore[arg-type]
        return Look(cell, tone, lit=slot.direction, blanks=blanks)

    def texts(self) -> tuple[str, list[Text], str]:
        slot = self.slot
        self.lit = self._run_after(slot) if slot else ()
        if not self.on_clues:
            top, keys = f"PATTERN   {self.cursor}", PATTERN_KEYS.format("on" if self.mirror else "off")
        else:
            top, keys = f"CLUES   {self.cursor} {slot.direction if slot else ''}", CLUE_KEYS
        return top, self._rules(), keys + COMMON_KEYS

    def _rules(self) -> list[Text]:
        if not self.rule_check:
            return [Text("Checking the rules…", "dim")]
        broken, lines = self.rule_check.violations, []
        for rule, words in RULES.items():
            count = sum(violation.rule == rule for violation in broken)
            unknown = rule == len(RULES) and (self.busy or self.rule_check.status == UNDECIDED)
            sign, style = ("?", "dim") if unknown else ("✗", "#ff8787") if count else ("✓", "#87d787")
            lines.append(Text(f"{sign} {rule} {words}{f' ({count})' if count > 1 and not unknown else ''}", style))
        # The later rules matter more: they decide whether the puzzle can be solved.
        told = max(self.shown, key=lambda each: (each.place == self.cursor, each.rule < 9, each.rule), default=None)
        paragraphs = [told.line] if told else []
        if self.rule_check.status == SOLVED and not self.busy:
            paragraphs.insert(0, self.rule_check.summary)
        if self.proposals and not self.busy:
            keys = f"f applies it{', n shows the next' * (len(self.proposals) > 1)}"
            paragraphs.insert(
                0, f"Repair {self.offered + 1} of {len(self.proposals)} ({keys}): {self.proposals[self.offered]}"
            )
        return [Text("\n").join(lines), *map(Text, paragraphs)]

    def pressed(self, key: str) -> None:
        is_digit = len(key) == 1 and key in "0123456789"
        if self.past_last_clue and is_digit:
            raise UsageError(f"{key} is left out. {LAST_CLUE}")
        stopped, self.past_last_clue = self.past_last_clue, False
        row_ended, self.row_just_ended = self.row_just_ended, False
        if (stopped and key == "backspace") or (row_ended and key == "enter"):
            return
        if self.tens and not is_digit:
            tens, self.tens = self.tens, 0
            if key in ("backspace", "delete", "u", "ctrl+z"):
                return
            self._set_clue(tens)
        match key:
            case "up" | "down" | "left" | "right":
                (r, c), (dr, dc), (rows, cols) = self.cursor, ARROWS[key], self.game.size
                self.cursor = min(max(r + dr, 0), rows - 1), min(max(c + dc, 0), cols - 1)
            case "tab" | "shift+tab":
                self._switch()
            case "m":
                self.mirror = not self.mirror
            case "u" | "ctrl+z" | "r" | "ctrl+y":
                with self.save.changing() as game:
                    self.cursor = game.cells.undo() if key in ("u", "ctrl+z") else game.cells.redo()
            case "n" if self.proposals:
                self.offered = (self.offered + 1) % len(self.proposals)
            case "f" if self.proposals and not self.busy:
                with self.save.changing() as game:
                    draft.apply_repair(game, self.proposals[self.offered])
            case "w":
                self.push_screen(FilePrompt(), lambda words: self.attempt(partial(self._write, words or "")))
            case _ if self.on_clues:
                self._clue_key(key, is_digit)
            case _:
                self._pattern_key(key, is_digit)
        self._recheck()

    def clicked(self, click: Board.Clicked) -> None:
        self.pressed("escape")
        self.cursor, self.half = click.place, "down" if click.lower else "across"
        if not self.on_clues:
            self.pressed(" ")

    def _pattern_key(self, key: str, is_digit: bool) -> None:
        (r, c), (rows, cols) = self.cursor, self.game.size
        if key in (" ", "#", "x"):
            with self.save.changing() as game:
                draft.toggle(game, self.cursor, self.mirror)
        elif is_digit:
            r, c = max(r, 1), max(c, 1)
            black = c + int(key)
            with self.save.changing() as game:
                draft.paint(game, {(r, at): at < black for at in range(c, min(black + 1, cols))}, self.mirror)
            self.row_just_ended = black + 1 >= cols
            self.cursor = (min(r + 1, rows - 1), 1) if self.row_just_ended else (r, black + 1)
        elif key == "enter":
            self.cursor = min(r + 1, rows - 1), 1

    def _clue_key(self, key: str, is_digit: bool) -> None:
        slot = self.slot
        if (is_digit or key == "delete") and self.game.cells[self.cursor].white:
            with self.save.changing() as game:
                draft.give(game, self.cursor, int(key) if is_digit else 0)
        elif is_digit and not slot:
            raise UsageError(f"no run starts at {self.cursor}; enter goes to the next clue")
        elif is_digit and slot:
            clue, self.tens = self.tens * 10 + int(key), 0
            if 0 < clue < 10 and not is_whole_clue(clue, len(self._run_after(slot))):
                self.tens = clue
            else:
                self._set_clue(clue)
                self._step(1)
        elif key in ("enter", " ", "backspace"):
            self._step(-1 if key == "backspace" else 1)
        elif key == "delete":
            self._set_clue(0)
        elif key in ("/", "\\") and slot:
            self.half = "across" if slot.direction == "down" else "down"

    def _set_clue(self, clue: int) -> None:
        if slot := self.slot:
            with self.save.changing() as game:
                draft.set_clues(game, {slot: clue})

    def _step(self, by: int) -> None:
        """To the next or the previous slot, if there is one."""
        if slots := draft.slots(self.game.grid):
            slot = self.slot
            at = slots.index(slot) + by if slot else bisect_left(slots, self.cursor, key=lambda s: s.place) + min(by, 0)
            self.cursor, self.half = slots[min(max(at, 0), len(slots) - 1)]
            if slot and at == len(slots):
                self.past_last_clue, self.note = True, Text(LAST_CLUE)

    def _switch(self) -> None:
        self.on_clues = not self.on_clues
        slots = draft.slots(self.game.grid)
        if self.on_clues and slots:
            self.cursor, self.half = next((slot for slot in slots if not draft.clue_in(self.game.grid, slot)), slots[0])
        elif not self.on_clues:
            self.cursor = max(self.cursor[0], 1), max(self.cursor[1], 1)

    def _run_after(self, slot: Slot) -> tuple[Place, ...]:
        # Leave out the clues, so that the cached runs stay valid while clues are typed.
        pattern = [[WHITE if cell.white else BLACK for cell in row] for row in self.game.grid]
        return next(run.places for run in runs_of(pattern).through[slot.place] if run.direction == slot.direction)

    def _write(self, words: str) -> None:
        if words.split()[:1] == ["-"]:
            raise UsageError("name a file; standard output is this screen")
        if words.strip():
            self.note = Text(Editing(self.save).obey(f"write {words}") or "", "#87d787")

    def _recheck(self) -> None:
        if self.game.grid != self.checked_grid or not (self.rule_check or self.busy):
            self.checked_grid = self.game.frozen().grid
            self.in_background(partial(_examined, self.checked_grid), self._show_findings)

    def _show_findings(self, findings: "tuple[RuleCheck, list[Proposal]]") -> None:
        rule_check, self.proposals = findings
        self.rule_check, self.offered = rule_check, 0
        # While clues are still being typed, do not highlight missing clues or a second solution.
        unfinished = _lacks_clues(rule_check)
        self.shown = [each for each in rule_check.violations if not (unfinished and each.rule in (*CLUE_RULES, 9))]
        self.faulty = {each.place for each in self.shown}


def _lacks_clues(rule_check: RuleCheck) -> bool:
    return any(each.rule in CLUE_RULES for each in rule_check.violations)


def _examined(grid: Grid) -> "tuple[RuleCheck, list[Proposal]]":
    from pipeline.kakuro.repair import repair

    rule_check = check_rules(grid)
    needs_repair = rule_check.status != SOLVED and not _lacks_clues(rule_check)
    return rule_check, repair(grid, REPAIR_BUDGET).proposals if needs_repair else []
