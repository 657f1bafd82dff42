"""The next thing to tell a player: a mistake if there is one, or else the easiest deduction."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.core.schema import AMBIGUOUS, UNSOLVABLE
from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.interactive.check import UNFINISHED, Remark, check, is_full
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.verdict import solutions_of


class Hint(NamedTuple):
    lines: list[str]
    mistakes: list[Remark]
    places: tuple[Place, ...] = ()
    """The cell that the hint fills, then the others that it speaks of."""


def hint(game: Game) -> Hint:
    return next(_hints(game))


def path(game: Game) -> list[str]:
    """Every hint from here to the end, numbered."""
    lines = []
    for count, each in enumerate(_hints(game), 1):
        first, *others = each.lines
        lines += [f"{count}. {first}", *(f"   {line}" for line in others)] if each.places else each.lines
    return lines


def _hints(game: Game) -> Iterator[Hint]:
    from pipeline.kakuro.hints import hint_path

    checked = check(game)
    if checked.status != UNFINISHED or solutions_of(game.grid).status == UNSOLVABLE:
        advice = ["Put that right first: nothing sound follows from a wrong digit."] if checked.mistakes else []
        yield Hint([*checked.lines, *advice], checked.mistakes)
        return
    game = game.frozen()
    for step in hint_path(game.state()):
        yield Hint(step.lines, [], (step.place, *step.cells))
        game.put(step.place, [step.digit])
    if not is_full(game):
        yield Hint([_why_stuck(game)], [])


def _why_stuck(game: Game) -> str:
    status, solutions = solutions_of(game.state())
    if status != AMBIGUOUS:
        return "No deduction was found, and the search gave up."
    first, second = solutions
    r, c = next((r, c) for r, c in game.places() if first[r][c] != second[r][c])
    choice = f"{r, c} may be {first[r][c].digit} or {second[r][c].digit}"
    return f"Nothing more follows, for the puzzle has several solutions from here: {choice}. Choose one and go on."
