"""The next thing to tell a player: a mistake if there is one, or else the easiest deduction."""

from typing import TYPE_CHECKING, NamedTuple

from pipeline.core.schema import AMBIGUOUS, UNSOLVABLE
from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.interactive.check import UNFINISHED, Remark, check, is_full
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.verdict import solutions_of

if TYPE_CHECKING:
    from pipeline.kakuro.hints import Hint

PARTS = "where to look", "the reason", "the digit"


class Advice(NamedTuple):
    lines: list[str]
    """All of it at once."""
    parts: list[Remark]
    """The same, as the `PARTS` to give one at a time. Without a deduction there is one part."""
    mistakes: list[Remark]
    place: Place | None = None
    """The cell that it fills."""


def hint(game: Game) -> Advice:
    from pipeline.kakuro.hints import next_hint

    if obstacle := _obstacle(game):
        return obstacle
    return _deduction(found) if (found := next_hint(game.state())) else _plain([_why_stuck(game)], [])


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
    """Why no deduction is to be sought: the game is done or wrong, or the puzzle has no solution."""
    checked = check(game)
    if checked.status == UNFINISHED and solutions_of(game.grid).status != UNSOLVABLE:
        return None
    warning = ["Put that right first: nothing sound follows from a wrong digit."] if checked.mistakes else []
    return _plain([*checked.lines, *warning], checked.mistakes)


def _deduction(found: "Hint") -> Advice:
    return Advice(found.lines, [Remark(*part) for part in found.parts], [], found.place)


def _plain(lines: list[str], mistakes: list[Remark]) -> Advice:
    return Advice(lines, [Remark("\n".join(lines))], mistakes)


def _why_stuck(game: Game) -> str:
    status, solutions = solutions_of(game.state())
    if status != AMBIGUOUS:
        return "No deduction was found, and the search gave up."
    first, second = solutions
    r, c = next((r, c) for r, c in game.places() if first[r][c] != second[r][c])
    choice = f"{r, c} may be {first[r][c].digit} or {second[r][c].digit}"
    return f"Nothing more follows, for the puzzle has several solutions from here: {choice}. Choose one and go on."
