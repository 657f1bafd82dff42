"""The next thing to tell a player: a mistake if there is one, or else the easiest deduction."""

from typing import NamedTuple

from pipeline.kakuro.byhand.check import Remark, check
from pipeline.kakuro.byhand.game import Game
from pipeline.kakuro.formats.grid import Place


class Hint(NamedTuple):
    lines: list[str]
    mistakes: list[Remark]
    places: tuple[Place, ...] = ()


def hint(game: Game) -> Hint:
    checked = check(game)
    return Hint(checked.lines, checked.mistakes)


def path(game: Game) -> list[str]:
    return check(game).lines
