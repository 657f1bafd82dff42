"""Editing and playing by line commands, for scripts, pipes and screen readers."""

import logging
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import signature
from typing import ClassVar

from pipeline.core.errors import BadInput, PuzzlemillError, UsageError, unknown
from pipeline.core.escaping import printable_lines
from pipeline.core.messages import counted
from pipeline.kakuro.formats.grid import BLACK, Cell, Grid, Place
from pipeline.kakuro.formats.writers import board
from pipeline.kakuro.interactive import draft
from pipeline.kakuro.interactive.check import broken_runs, check, is_full
from pipeline.kakuro.interactive.export import export
from pipeline.kakuro.interactive.hint import PARTS, hint
from pipeline.kakuro.interactive.rule_check import check_rules
from pipeline.kakuro.interactive.runs import combination_lines, fitting, runs_of
from pipeline.kakuro.interactive.saves import Save

log = logging.getLogger("puzzlemill")


def number(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", word):
        raise UsageError(f"expected a number, found {word!r}")
    return int(word)


def place(row: str, column: str) -> Place:
    return number(row), number(column)


@dataclass
class Commands:
    """A command is a method `do_NAME` whose docstring is its help. A line that starts with a number is `do_put`."""

    save: Save
    OPENING: ClassVar[str]

    def run(self) -> None:
        """Run each line of standard input. A bad line is reported and changes nothing; the others still count."""
        typed, bad = sys.stdin.isatty(), 0
        log.info("Saved as %r. %s; help lists the commands.", self.save.name, self.OPENING)
        for count, raw in enumerate(sys.stdin.buffer, 1):
            line = raw.decode("utf-8-sig", errors="replace").strip()
            if line.lower() in ("quit", "exit", "q"):
                break
            try:
                if reply := self.obey(line):
                    print(printable_lines(reply.rstrip("\n")), flush=True)
            except PuzzlemillError as error:
                bad += 1
                log.error("%s%s", "" if typed else f"line {count}: ", error)
        if bad and not typed:
            raise BadInput(f"{counted(bad, 'line')} failed")

    def obey(self, line: str) -> str | None:
        words = self._words(line)
        if not words or words[0].startswith("#"):
            return None
        name, *arguments = ["put", *words] if words[0][0].isdigit() else words
        commands = self._commands()
        if (name := name.lower()) not in commands:
            raise unknown("command", name, [*commands, "quit"])
        try:
            signature(commands[name]).bind(*arguments)
        except TypeError:
            raise UsageError(f"expected {(commands[name].__doc__ or '').partition(':')[0]}") from None
        return commands[name](*arguments)

    @staticmethod
    def _words(line: str) -> list[str]:
        if not line.lower().startswith("write"):
            return re.findall(r"[^\s,;()]+", line)
        lexer = shlex.shlex(line, posix=True)
        lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
        try:
            return list(lexer)
        except ValueError as error:
            raise UsageError(str(error).lower()) from None

    def _commands(self) -> dict[str, Callable[..., str | None]]:
        names = [name for kind in type(self).__mro__ for name in vars(kind) if name.startswith("do_")]
        return {name.removeprefix("do_"): getattr(self, name) for name in names}

    def do_help(self) -> str:
        """help: list the commands"""
        helps = [command.__doc__ or "" for command in self._commands().values()] + ["quit: leave; all is saved"]
        return "\n".join("{0:<26}{2}".format(*text.partition(":")) for text in helps)


@dataclass
class Playing(Commands):
    hinted: tuple[Grid, int] | None = None
    """The grid at the time of the last hint, and how many parts of that hint have been shown."""
    OPENING = "Type a row, a column and digits"

    def do_put(self, row: str, column: str, digit: str, *more: str) -> str | None:
        """ROW COL DIGIT...: fill cells from there to the right; 0 clears"""
        with self.save.changing() as game:
            game.put(place(row, column), [number(word) for word in (digit, *more)])
        if is_full(game):
            return "The board is full, but check finds mistakes." if broken_runs(game) else check(game).lines[-1]
        return None

    def do_mark(self, row: str, column: str, digit: str, *more: str) -> str:
        """mark ROW COL DIGIT...: turn pencil marks on or off; 0 removes all"""
        at = place(row, column)
        with self.save.changing() as game:
            game.mark(at, [int(each) for word in (digit, *more) for each in str(number(word))])
        return f"{at} is marked {' '.join(game.entries[at][1]) or 'with nothing'}"

    def do_cell(self, row: str, column: str) -> str:
        """cell ROW COL: tell what a cell holds, and the combinations still open for its runs"""
        at, game = place(row, column), self.save.refreshed()
        white, runs = game.cell(at).white, runs_of(game.grid).through.get(at, [])
        if not white:
            holds = "is black"
        elif game.digit(at):
            holds = f"holds {'the given ' * bool(game.cells[at].digit)}{game.digit(at)}"
        else:
            marks, fit = (" ".join(digits) or "none" for digits in (game.entries[at][1], fitting(game, runs)))
            holds = f"is empty; pencil marks: {marks}; digits that fit: {fit}"
        return "\n".join([f"{at} {holds}", *(": ".join(combination_lines(game, run)) for run in runs)])

    def do_check(self) -> str:
        """check: tell whether the game is done, unfinished or wrong, and where"""
        return "\n".join(check(self.save.refreshed()).lines)

    def do_hint(self, extent: str = "next") -> str:
        """hint [all]: say where to look; again, why; again, the digit. With all, say everything at once"""
        if extent.lower() not in ("next", "all"):
            raise UsageError(f"expected hint or hint all, found hint {extent}")
        game = self.save.refreshed()
        advice, state = hint(game), game.state()
        if extent.lower() == "all":
            return "\n".join(advice.lines)
        given = self.hinted[1] % len(advice.parts) if self.hinted and self.hinted[0] == state else 0
        self.hinted = state, given + 1
        more = f" Type hint again for {PARTS[given + 1]}." if given + 1 < len(advice.parts) else ""
        return advice.parts[given].text + more

    def do_checkpoint(self) -> str:
        """checkpoint: remember the board, before a guess"""
        with self.save.changing() as game:
            return f"Checkpoint {game.set_checkpoint()} is set."

    def do_back(self) -> str:
        """back: return to the latest checkpoint; from there, to the one before"""
        with self.save.changing() as game:
            return f"Back at checkpoint {game.go_back()}, with {game.progress()}."

    def do_forget(self) -> str:
        """forget: drop the latest checkpoint, and keep the board as it is"""
        with self.save.changing() as game:
            return f"Checkpoint {game.forget_checkpoint()} is forgotten."

    def do_print(self) -> str:
        """print: show the board"""
        return board(self.save.refreshed().state())

    def do_undo(self) -> None:
        """undo: take back the last move"""
        with self.save.changing() as game:
            game.entries.undo()

    def do_redo(self) -> None:
        """redo: make that move again"""
        with self.save.changing() as game:
            game.entries.redo()

    def do_restart(self) -> None:
        """restart: clear every entry, as one move"""
        with self.save.changing() as game:
            game.restart()


@dataclass
class Editing(Commands):
    mirror: bool = True
    OPENING = "Type a row, a column and cells, such as 1 0 # 4\\17 . ."

    def do_put(self, row: str, column: str, cell: str, *more: str) -> None:
        """ROW COL CELL...: set cells from there to the right, unmirrored: # black, . white, 5 given, 4\\17 clue"""
        with self.save.changing() as game:
            draft.write(game, place(row, column), [_cell(word) for word in (cell, *more)])

    def do_black(self, row: str, column: str, *more: str) -> None:
        """black ROW COL...: make these cells of a row black, and their mirror images"""
        self._paint(row, (column, *more), white=False)

    def do_white(self, row: str, column: str, *more: str) -> None:
        """white ROW COL...: make them white"""
        self._paint(row, (column, *more), white=True)

    def _paint(self, row: str, columns: Iterable[str], white: bool) -> None:
        with self.save.changing() as game:
            draft.paint(game, {place(row, column): white for column in columns}, self.mirror)

    def do_mirror(self, setting: str) -> None:
        """mirror on|off: whether black and white keep the pattern symmetric"""
        if setting.lower() not in ("on", "off"):
            raise unknown("setting", setting, ["on", "off"])
        self.mirror = setting.lower() == "on"

    def do_clues(self, clue: str, *more: str) -> None:
        """clues SUM...: fill in the missing clues in reading order, down before across; 0 skips one"""
        clues = [number(word) for word in (clue, *more)]
        with self.save.changing() as game:
            missing = [slot for slot in draft.slots(game.grid) if not draft.clue_in(game.grid, slot)]
            if len(clues) > len(missing):
                raise UsageError(f"expected at most {counted(len(missing), 'clue')}, found {len(clues)}")
            draft.set_clues(game, dict(zip(missing, clues, strict=False)))

    def do_across(self, row: str, column: str, clue: str) -> None:
        """across ROW COL SUM: set the across clue of a black cell; 0 removes it"""
        with self.save.changing() as game:
            draft.set_clues(game, {draft.Slot(place(row, column), "across"): number(clue)})

    def do_down(self, row: str, column: str, clue: str) -> None:
        """down ROW COL SUM: set its down clue"""
        with self.save.changing() as game:
            draft.set_clues(game, {draft.Slot(place(row, column), "down"): number(clue)})

    def do_rules(self) -> str:
        """rules: check the nine rules"""
        return "\n".join(check_rules(self.save.refreshed().grid).lines)

    def do_check(self) -> str:
        """check: the same"""
        return self.do_rules()

    def do_repair(self, choice: str = "0") -> str:
        """repair [N]: list the smallest changes that leave one solution, or make those of proposal N"""
        from pipeline.kakuro.repair import repair

        found = repair(self.save.refreshed().grid)
        if not (chosen := number(choice)):
            return "\n".join(found.lines)
        with self.save.changing() as game:
            draft.apply_repair(game, found.proposal(chosen))
        return f"Changed: {found.proposal(chosen)}"

    def do_print(self) -> str:
        """print: show the board"""
        return board(self.save.refreshed().grid)

    def do_write(self, file: str, *words: str) -> str:
        """write FILE [FORMAT] [--force]: write the puzzle as tokens, list, board or url"""
        name = " ".join(word for word in words if word != "--force") or "tokens"
        export(self.save.name, self.save.refreshed().grid, name, file, "--force" in words)
        return "" if file == "-" else f"Wrote {file}."

    def do_undo(self) -> None:
        """undo: take back the last edit"""
        with self.save.changing() as game:
            game.cells.undo()

    def do_redo(self) -> None:
        """redo: make that edit again"""
        with self.save.changing() as game:
            game.cells.redo()


def _cell(word: str) -> Cell:
    if word in ("#", "x", "X"):
        return BLACK
    if re.fullmatch(r"[.0-9]", word):
        return Cell(True, int(word.replace(".", "0")))
    if clue := re.fullmatch(r"([0-9]{0,2})\\([0-9]{0,2})", word):
        return Cell(down=int(clue[1] or 0), across=int(clue[2] or 0))
    raise UsageError(f"expected #, ., a digit or a clue such as 4\\17, found '{word}'")
