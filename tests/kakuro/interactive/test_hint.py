import re

from pipeline.kakuro.formats.grid import filled
from pipeline.kakuro.interactive.check import check
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.hint import hint, path
from tests.kakuro.interactive.puzzles import SOLUTION, WELL_MADE
from tests.kakuro.spellings import EXAMPLE, only


def test_following_the_hints_solves_the_puzzle():
    game, solution = Game.of(only(WELL_MADE)), filled(only(WELL_MADE), SOLUTION)
    whole = path(game)
    for count in range(1, len(SOLUTION) + 1):
        told = hint(game)
        r, c = told.place
        assert f"{count}. {told.lines[0]}" in whole
        assert re.search(rf"{re.escape(str((r, c)))}.* {solution[r][c].digit}\b", told.lines[-1])
        game.put((r, c), [solution[r][c].digit])
    assert check(game).status == "done"
    assert hint(game).lines[0].startswith("done")


def test_a_mistake_comes_before_any_deduction():
    game = Game.of(only(WELL_MADE))
    game.put((1, 2), [8])
    assert hint(game).lines[0] == path(game)[0] == "(1, 2) holds 8, which is not in the solution"
    assert hint(game).place is None


def test_where_nothing_follows_the_hint_says_why():
    assert "several solutions" in path(Game.of(only(EXAMPLE)))[-1]


def test_without_a_solution_the_hint_names_the_place_and_points_to_repair():
    game = Game.of(only(WELL_MADE.replace("\\23", "\\31")))
    game.put((1, 2), [7])
    reason, advice = hint(game).lines
    assert reason.startswith("The puzzle has no solution: row 4 across, clue 31, at (4, 1)")
    assert "puzzlemill kakuro repair" in advice
    assert path(game) == [reason, advice]
