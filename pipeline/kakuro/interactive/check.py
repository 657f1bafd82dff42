"""Whether a game is done, unfinished or wrong, and where."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pipeline.core.messages import counted, listed
from pipeline.core.schema import SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.kakuro.formats.grid import Cell, FrozenGrid, Grid, Place, cells_of, filled, frozen, rows_of
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.runs import Run, digits_in, fitting, open_combinations, runs_of

DONE, UNFINISHED, WRONG = "done", "unfinished", "wrong"


class Remark(NamedTuple):
    text: str
    places: tuple[Place, ...] = ()


class Check(NamedTuple):
    status: str
    summary: str
    mistakes: list[Remark]
    marks: list[Remark]
    """Pencil marks that cannot be right. They are only notes, so they do not make a game wrong."""

    @property
    def lines(self) -> list[str]:
        return [*(remark.text for remark in (*self.mistakes, *self.marks)), f"{self.status}: {self.summary}"]

    def as_json(self) -> dict[str, Any]:
        remarks = {"mistakes": self.mistakes, "marks": self.marks}
        lists = {key: [{"text": text, "cells": cells} for text, cells in each] for key, each in remarks.items()}
        return {"status": self.status, "summary": self.summary, **lists}


class Solutions(NamedTuple):
    status: str
    reason: str
    grids: list[Grid]
    """One if the puzzle is solved, two if it is ambiguous."""


def solutions_of(grid: Grid) -> Solutions:
    return _solutions(frozen(grid))


@lru_cache(maxsize=16)
def _solutions(grid: FrozenGrid) -> Solutions:
    from pipeline.kakuro import stages

    [(status, reason, *texts)] = rows_of(stages.verdicts(cells_of(grid)), "status", "reason", "first", "second")
    return Solutions(status, reason, [filled(grid, text) for text in texts if isinstance(text, str)])


def check(game: Game) -> Check:
    mistakes = broken_runs(game)
    if not mistakes and is_full(game):
        return Check(DONE, "every run adds up, and no digit is repeated", [], [])
    status = solutions_of(game.grid).status
    outlook = "; the puzzle itself has no solution" if status == UNSOLVABLE else ""
    marks = []
    # With several solutions, the player may be aiming at any. If a run is broken, report only that.
    if status == SOLVED or not (mistakes or outlook):
        dead_ends, sure = _dead_ends(game)
        mistakes += dead_ends
        # A wrong digit makes correct pencil marks look impossible, so check them only if no digit is wrong.
        if not mistakes:
            marks = list(_impossible_marks(game))
            outlook = f"; no {'wrong digit' if marks else 'mistake'} so far"
            outlook = outlook if sure else "; no run is broken, but the search gave up on the rest"
            outlook += f"; impossible marks in {counted(len(marks), 'cell')}" if marks else ""
    return Check(WRONG if mistakes else UNFINISHED, game.progress() + outlook, mistakes, marks)


def _impossible_marks(game: Game) -> Iterator[Remark]:
    """Find pencil marks that a cell's runs rule out, or that omit the cell's digit in the only solution."""
    status, _, solutions = solutions_of(game.grid)
    through = runs_of(game.grid).through
    for r, c in game.places():
        digit, marks = game.entries[r, c]
        if digit or not marks:
            continue
        if barred := sorted(set(marks) - set(fitting(game, through[r, c]))):
            yield Remark(f"{r, c} is marked {listed(barred)}, which its runs rule out", ((r, c),))
        elif status == SOLVED and str(solutions[0][r][c].digit) not in marks:
            yield Remark(f"{r, c} is marked {listed(marks)}, but holds another digit in the solution", ((r, c),))


def is_full(game: Game) -> bool:
    return all(map(game.digit, game.places()))


def broken_runs(game: Game) -> list[Remark]:
    """Find the mistakes that show without solving: repeated digits, and sums that cannot be reached."""
    return [remark for run in runs_of(game.grid).every for remark in _faults(game, run)]


def _faults(game: Game, run: Run) -> Iterator[Remark]:
    digits = digits_in(game, run)
    if not digits or open_combinations(game, run):
        return
    written = tuple(filter(game.digit, run.places))
    repeated = sorted({digit for digit in digits if digits.count(digit) > 1})
    for digit in repeated:
        places = tuple(place for place in written if game.digit(place) == digit)
        yield Remark(f"{run.name}: {digit} is repeated at {listed(places)}", places)
    empty, rest = len(run.places) - len(digits), run.clue - sum(digits)
    if not empty and run.clue and rest:
        yield Remark(f"{run.name}: the digits add up to {sum(digits)}", written)
    elif empty and not repeated:
        cells = "the empty cell" if empty == 1 else f"the {empty} empty cells"
        why = f"no unused digits make {rest} in {cells}" if rest > 0 else f"its digits already make {sum(digits)}"
        yield Remark(f"{run.name}: cannot be completed, as {why if run.clue else 'it is longer than nine'}", written)


def _dead_ends(game: Game) -> tuple[list[Remark], bool]:
    """The digits that lead to no solution, and whether the search could tell."""
    status, _, solutions = solutions_of(game.grid)
    written = list(filter(game.digit, game.places()))
    differences = [[(r, c) for r, c in written if each[r][c].digit != game.digit((r, c))] for each in solutions]
    suspects = min(differences, key=len, default=written)
    if status == SOLVED:
        return [Remark(f"{at} holds {game.digit(at)}, which is not in the solution", (at,)) for at in suspects], True

    def status_with(count: int) -> str:
        """The solver's status when only the first `count` suspect digits are kept."""
        state = game.state()
        for r, c in suspects[count:]:
            state[r][c] = Cell(True)
        return solutions_of(state).status

    outcome = status_with(len(suspects)) if suspects else status
    if outcome != UNSOLVABLE:
        return [], outcome != UNDECIDED
    at = suspects[bisect_left(range(1, len(suspects)), True, key=lambda count: status_with(count) == UNSOLVABLE)]
    return [Remark(f"{at} holds {game.digit(at)}, which no solution has together with the other digits", (at,))], True
