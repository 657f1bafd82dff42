from itertools import permutations, product
from random import Random

import pytest

from pipeline import UsageError
from pipeline.kakuro.formats.grid import filled
from pipeline.kakuro.interactive.check import check
from pipeline.kakuro.interactive.game import Game
from tests.kakuro.interactive.puzzles import SOLUTION, WELL_MADE
from tests.kakuro.spellings import EXAMPLE, only


def checked(text, digits):
    return check(Game.written_in(filled(only(text), digits.ljust(text.count("."), "0"))))


def example_solutions():
    """By brute force, a row at a time."""
    rows = [[p for p in permutations(range(1, 10), n) if sum(p) == s] for s, n in ((4, 2), (12, 4), (10, 4), (5, 2))]
    for a, b, c, d in product(*rows):
        columns = {3: (b[0], c[0]), 11: (a[0], b[1], c[1], d[0]), 10: (a[1], b[2], c[2], d[1]), 7: (b[3], c[3])}
        if all(sum(digits) == clue and len(set(digits)) == len(digits) for clue, digits in columns.items()):
            yield "".join(map(str, a + b + c + d))


@pytest.mark.parametrize(
    ("digits", "line"),
    [
        ("001256", "row 2 across, clue 12: the digits add up to 14"),
        ("003003", "row 2 across, clue 12: 3 is repeated at (2, 1) and (2, 4)"),
        ("0000001008", "row 3 across, clue 10: cannot be completed, as no unused digits make 1 in the 2 empty cells"),
        ("2", "row 1 across, clue 4: cannot be completed, as no unused digits make 2 in the empty cell"),
        ("003", "column 1 down, clue 3: cannot be completed, as its digits already make 3"),
    ],
)
def test_a_broken_run_is_named(digits, line):
    result = checked(EXAMPLE, digits)
    assert result.status == "wrong"
    assert line in result.lines


def test_a_digit_that_breaks_no_run_yet_is_found():
    assert checked(WELL_MADE, "8").lines == ["(1, 2) holds 8, which is not in the solution", "wrong: 1 of 16 filled"]
    assert checked(WELL_MADE, "7").lines == ["unfinished: 1 of 16 filled; no mistake so far"]
    assert checked(WELL_MADE, SOLUTION).status == "done"


def test_an_ambiguous_puzzle_is_judged_against_all_its_solutions():
    solutions, random = list(example_solutions()), Random(1)
    assert len(solutions) > 1
    assert {checked(EXAMPLE, solution).status for solution in solutions} == {"done"}
    seen = set()
    for _ in range(150):
        digits = [random.choice([*each, *"000000"]) for each in zip(*solutions, "1" * 12, strict=True)]
        leads_on = any(all(digit in ("0", own) for digit, own in zip(digits, s, strict=True)) for s in solutions)
        result = checked(EXAMPLE, "".join(digits))
        assert result.status == ("unfinished" if leads_on else "wrong"), digits
        seen.add(result.status)
    assert seen == {"unfinished", "wrong"}


def test_a_third_solution_is_no_mistake():
    for digit in "123456789":
        assert checked("# # #\n\\10 . .\n", digit).status == ("wrong" if digit == "5" else "unfinished")


def test_a_puzzle_with_no_solution_is_not_the_players_fault():
    assert checked("# 3\\\n\\4 .\n", "").lines == ["unfinished: 0 of 1 filled; the puzzle itself has no solution"]


def test_runs_of_one_name_are_told_apart():
    lines = checked("# # # # # #\n\\3 . . \\3 . .\n", "0013").lines
    assert lines[0] == "row 1 across, clue 3, at (1, 3): the digits add up to 4"


def test_impossible_marks_are_flagged_and_make_no_game_wrong():
    game = Game.of(only(WELL_MADE))
    game.mark((3, 1), [1, 3, 8, 9])
    game.mark((1, 2), [8, 9])
    game.mark((5, 3), [7])
    assert check(game).lines == [
        "(1, 2) is marked 8 and 9, but holds another digit in the solution",
        "(3, 1) is marked 8 and 9, which its runs rule out",
        "unfinished: 0 of 16 filled; no wrong digit so far; impossible marks in 2 cells",
    ]
    game.put((5, 4), [1])
    assert (check(game).status, check(game).marks) == ("wrong", [])


@pytest.mark.parametrize("digits", ["", SOLUTION[:-1], SOLUTION + "1"])
def test_a_solution_of_the_wrong_length_is_refused(digits):
    with pytest.raises(UsageError, match=f"expected 16 digits, one for each white cell; found {len(digits)}$"):
        filled(only(WELL_MADE), digits)
