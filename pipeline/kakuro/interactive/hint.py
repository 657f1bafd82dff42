"""The next thing to tell a player: a mistake if there is one, or else the easiest deduction."""

from typing import NamedTuple

from pipeline.core.schema import AMBIGUOUS, UNSOLVABLE
from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.interactive.check import DONE, Remark, check, is_full, solutions_of
from pipeline.kakuro.interactive.game import Game

PARTS = "where to look", "the reason", "the digit"


class Advice(NamedTuple):
    lines: list[str]
    """The whole hint."""
    parts: list[Remark]
    """The same hint split into `PARTS`, to show one at a time. A message with no deduction has one part."""
    mistakes: list[Remark]
    place: Place | None = None
    """The cell that the hint fills."""


def hint(game: Game) -> Advice:
    from pipeline.kakuro.hints import next_hint

    if obstacle := _obstacle(game):
        return obstacle
    if found := next_hint(game.state()):
        return Advice(found.lines, [Remark(*part) for part in found.parts], [], found.place)
    return _plain([_why_stuck(game)], [])


def path(game: Game) -> list[str]:
    """Every hint from here to the end, numbered."""
    from pipeline.kakuro.hints import hint_path

    if obstacle := _obstacle(game):
        return obstacle.lines
    game, lines = game.frozen(), []
    for count, found in enumerate(hint_path(game.state()), 1):
        first, *others = found.lines
        lines += [f"{count}. {first}", *(f"   {line}" for line in others)]
        game.put(found.place, [found.digit])
    return lines if is_full(game) else [*lines, _why_stuck(game)]


def _obstacle(game: Game) -> Advice | None:
    """What to say in place of a hint if the game is done, the puzzle has no solution, or a digit is wrong."""
    checked = check(game)
    if checked.status == DONE:
        return _plain(checked.lines, [])
    status, reason, _ = solutions_of(game.grid)
    if status == UNSOLVABLE:
        advice = "`puzzlemill kakuro repair` lists the changes that would fix it."
        return _plain([f"The puzzle has no solution: {reason}.", advice], [])
    if checked.mistakes:
        return _plain([*checked.lines, "Fix that first: a hint cannot build on a wrong digit."], checked.mistakes)
    return None


def _plain(lines: list[str], mistakes: list[Remark]) -> Advice:
    return Advice(lines, [Remark("\n".join(lines))], mistakes)


def _why_stuck(game: Game) -> str:
    status, _, solutions = solutions_of(game.state())
    if status != AMBIGUOUS:
        return "No deduction was found, and the search gave up."
    first, second = solutions
    r, c = next((r, c) for r, c in game.places() if first[r][c] != second[r][c])
    choice = f"{r, c} may be {first[r][c].digit} or {second[r][c].digit}"
    return f"Nothing more follows, for the puzzle has several solutions from here: {choice}. Choose one and go on."
