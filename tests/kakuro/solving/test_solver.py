import random
import re
from collections import Counter
from unittest.mock import Mock

import pandas as pd
import pytest

import pipeline
from benchmarks.peers import kakuro_cpsat
from pipeline.core.errors import UsageError
from pipeline.kakuro.solving import solver
from tests.kakuro import boards
from tests.kakuro.boards import SAMPLES, parse, solved


def check_solutions(grids, tables):
    """Each puzzle has as many different, valid solutions as its status promises."""
    found = [{} for _ in grids]
    for position, number, r, c, digit in (
        tables["solutions"][["position", "number", "r", "c", "digit"]].to_numpy().tolist()
    ):
        found[position - 1].setdefault(number, {})[r, c] = digit
    for grid, solutions, answer in zip(grids, found, tables["answers"].itertuples(), strict=True):
        assert list(solutions) == {"solved": [1], "ambiguous": [1, 2]}.get(answer.status, [])
        assert all(boards.is_solution(grid, digits) for digits in solutions.values())
        if answer.status == "solved":
            assert answer.solution == "".join(map(str, solutions[1].values()))
        else:
            assert pd.isna([answer.solution, answer.level, answer.rating]).all()
        assert (answer.rows, answer.cols) == (len(grid), len(grid[0]))
        if answer.status == "ambiguous":
            named = re.findall(r"\((\d+), (\d+)\) is (\d) or (\d)", answer.reason)
            assert named
            for r, c, one, other in (map(int, each) for each in named):
                assert solutions[1][r, c] == one != other == solutions[2][r, c]


def verdicts(answers):
    return list(zip(answers["status"], answers["solution"].fillna(""), strict=True))


def listed_in(folder, name):
    return verdicts(pd.read_csv(folder / f"kakuro/{name}.answers.csv", dtype=str))


def grids_in(folder, name):
    return kakuro_cpsat.read_grids((folder / f"kakuro/{name}.txt").read_text())


def test_the_example_has_two_solutions(tmp_path):
    grids = [parse((SAMPLES / "example.txt").read_text())]
    tables = solved(tmp_path, grids)
    assert tables["answers"]["status"].tolist() == ["ambiguous"]
    check_solutions(grids, tables)


@pytest.mark.parametrize("name", ["small", "levels", "large"])
def test_the_other_samples_are_well_made(tmp_path, name):
    grids = kakuro_cpsat.read_grids((SAMPLES / f"{name}.txt").read_text())
    tables = solved(tmp_path, grids)
    assert verdicts(tables["answers"]) == list(map(kakuro_cpsat.solve, grids))
    assert tables["violations"].empty


@pytest.mark.parametrize("name", ["janko", "grandgames"])
def test_published_puzzles(shared, name):
    answers = pipeline.solve(shared / f"kakuro/{name}.txt")["answers"]
    assert verdicts(answers) == listed_in(shared, name)


def test_published_solutions_pass_the_checker(shared, tmp_path):
    grids = grids_in(shared, "janko")
    check_solutions(grids, solved(tmp_path, grids))


@pytest.mark.parametrize("complement", [False, True])
@pytest.mark.parametrize("transpose", [False, True])
def test_hard_puzzles_are_all_decided(shared, tmp_path, transpose, complement):
    grids = grids_in(shared, "hard")
    grids = list(map(boards.transposed, grids)) if transpose else grids
    grids = list(map(boards.complemented, grids)) if complement else grids
    tables = solved(tmp_path, grids)
    assert tables["answers"]["status"].tolist() == [status for status, _ in listed_in(shared, "hard")]
    check_solutions(grids, tables)


def test_random_small_grids_agree_with_cp_sat(tmp_path):
    rng = random.Random(1)
    grids = [boards.random_grid(rng) for _ in range(1000)]
    tables = solved(tmp_path, grids)
    assert verdicts(tables["answers"]) == list(map(kakuro_cpsat.solve, grids))
    assert min(Counter(tables["answers"]["status"])[status] for status in ("solved", "ambiguous", "unsolvable")) > 100
    check_solutions(grids, tables)


def test_grids_that_need_search_agree_with_cp_sat(tmp_path):
    """Givens go in until a grid is only just unique. One more, a wrong one, then makes it only just unsolvable."""
    rng = random.Random(2)
    grids = []
    for _ in range(25):
        grid, digits = boards.random_filling(rng, 8, 8, 0.1)
        steps = []
        for r, c in rng.sample(list(digits), len(digits)):
            grid[r][c] = str(digits[r, c])
            steps.append([list(row) for row in grid])
        first = solved(tmp_path, steps)["answers"]["status"].tolist().index("solved")
        spoiled = [list(row) for row in steps[first]]
        r, c = next((r, c) for r, c in digits if spoiled[r][c] == ".")
        spoiled[r][c] = str(digits[r, c] % 9 + 1)
        grids += [steps[max(first - 1, 0)], steps[first], spoiled]
    answers = solved(tmp_path, grids)["answers"]
    assert verdicts(answers) == list(map(kakuro_cpsat.solve, grids))
    assert (answers["level"] == "expert").any()


def test_a_verdict_does_not_depend_on_the_puzzles_before_it(tmp_path):
    rng = random.Random(3)
    grids = [boards.random_grid(rng, 12) for _ in range(300)]
    forwards, backwards = (
        solved(tmp_path, each)["answers"][["status", "reason", "level"]] for each in (grids, grids[::-1])
    )
    assert forwards.astype("str").equals(backwards[::-1].reset_index(drop=True).astype("str"))


def test_large_grids_of_many_regions(tmp_path):
    *_, expert = kakuro_cpsat.read_grids((SAMPLES / "levels.txt").read_text())
    across = 200 // len(expert)
    example = [row + ["#"] * (len(expert) - 5) for row in parse((SAMPLES / "example.txt").read_text())]
    example += [["#"] * len(expert)] * (len(expert) - 5)
    broken = boards.with_clues(example, lambda clue, cells: clue + (clue == 12))
    grids = [boards.tiled([expert] * (across**2 - 1) + [last], across) for last in (expert, example, broken)]
    tables = solved(tmp_path, grids)
    assert tables["answers"]["status"].tolist() == ["solved", "ambiguous", "unsolvable"]
    check_solutions(grids, tables)


def test_a_large_open_grid(tmp_path):
    grids = [boards.random_filling(random.Random(4), 200, 200, 0.1)[0]]
    tables = solved(tmp_path, grids)
    assert tables["answers"]["status"].tolist() == ["ambiguous"]
    check_solutions(grids, tables)


def test_the_budget_ends_a_search_but_never_a_deduction(tmp_path):
    grids = kakuro_cpsat.read_grids((SAMPLES / "levels.txt").read_text())
    tables = solved(tmp_path, grids, budget=1)
    assert tables["answers"]["status"].tolist() == ["solved", "solved", "solved", "undecided"]
    assert "within the budget of 1 search step;" in tables["answers"]["reason"].iloc[-1]
    check_solutions(grids, tables)


def test_digits_are_counted_across_the_grid(tmp_path):
    """Each run of eight lacks one digit. The rows lack other digits than the columns, yet the totals agree."""
    top = ["#", *(f"{45 - lacking}\\" for lacking in (1, 2, 3, 4, 5, 6, 7, 8))]
    block = [top, *([f"\\{45 - lacking}", *"." * 8] for lacking in (2, 2, 3, 4, 5, 6, 7, 7))]
    grids = [block, parse((SAMPLES / "example.txt").read_text())]
    assert solved(tmp_path, grids, budget=10**6)["answers"]["status"].tolist() == ["unsolvable", "ambiguous"]
    assert solved(tmp_path, grids, budget=10**5)["answers"]["status"].tolist() == ["undecided", "ambiguous"]


@pytest.mark.parametrize("refutation_first", [False, True])
def test_miscopied_grids_are_decided_as_by_cp_sat(tmp_path, monkeypatch, refutation_first):
    """When refutation goes first, it meets the solvable grids too, and must let them pass."""
    monkeypatch.setattr(solver, "_refute_grid", refute := Mock(wraps=solver._refute_grid))
    if refutation_first:
        monkeypatch.setattr(solver, "FIRST_TURN", 1)
        monkeypatch.setattr(solver, "REFUTATION_TURNS", 100_000)
    rng = random.Random(6)
    grids = [boards.miscopied(rng, 7) for _ in range(200)]
    tables = solved(tmp_path, grids)
    assert verdicts(tables["answers"]) == list(map(kakuro_cpsat.solve, grids))
    check_solutions(grids, tables)
    if refutation_first:
        given_to_refutation = tables["answers"].iloc[[call.args[3] for call in refute.call_args_list]]
        assert (given_to_refutation["status"] == "ambiguous").sum() > 10


def test_larger_miscopied_grids_are_all_decided(tmp_path):
    rng = random.Random(7)
    grids = [boards.miscopied(rng) for _ in range(1000)]
    tables = solved(tmp_path, grids)
    assert "undecided" not in tables["answers"]["status"].tolist()
    check_solutions(grids, tables)


def test_a_small_budget_gives_the_right_status_or_none(tmp_path):
    rng = random.Random(5)
    grids = [boards.random_grid(rng, 10) for _ in range(300)]
    right = solved(tmp_path, grids)["answers"]["status"].astype("str")
    undecided = []
    for budget in 0, 30, 300, 3000:
        status = solved(tmp_path, grids, budget=budget)["answers"]["status"].astype("str")
        assert ((status == right) | (status == "undecided")).all()
        undecided.append((status == "undecided").sum())
    assert undecided[0] > undecided[2] > undecided[3]


@pytest.mark.parametrize("budget", [-1, 10**16, "many"])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(UsageError, match="budget"):
        pipeline.solve(SAMPLES / "example.txt", budget=budget)


SQUARE = "# {}\\ {}\\ \n \\{} {} {} \n \\{} . ."


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            SQUARE.format(4, 6, 2, ".", ".", 8),
            "row 1 across, clue 2, at (1, 0): 2 different digits add up to between 3",
        ),
        (SQUARE.format(4, 99, 3, ".", ".", 7), "column 2 down, clue 99, at (0, 2): 2 different digits"),
        ("# 1\\ " + "# " * 9 + "\n\\45" + " ." * 10, "row 1 across, clue 45, at (1, 0): it has 10 cells"),
        ("# 5\\ 5\\ #\n\\9 3 3 .", "row 1 across, clue 9, at (1, 0): the given digit 3 is repeated"),
        (SQUARE.format(12, 6, 4, 9, ".", 14), "row 1 across, clue 4, at (1, 0): no combination of 2 holds the given 9"),
        (SQUARE.format(10, 10, 9, ".", ".", 12), "the across clues add up to 21 and the down clues to 20"),
        ("# 4\\ 6\\ \n \\8 . . \n # . .", "leave 2 for row 2 across, no clue, at (2, 0), but 2 different digits"),
        (SQUARE.format(17, 3, 4, ".", ".", 16), "no digits fit both it and the runs that cross it"),
    ],
)
def test_an_unsolvable_puzzle_says_why(tmp_path, text, reason):
    answer = solved(tmp_path, [parse(text)])["answers"].iloc[0]
    assert answer["status"] == "unsolvable"
    assert reason in answer["reason"]


def test_a_region_whose_totals_differ_is_named(tmp_path):
    block = "# 15\\ 15\\ 15\\ \n \\15 . . . \n \\15 . . . \n \\{} . . ."
    grid = boards.tiled([parse(block.format(clue)) for clue in (15, 16, 14)], 3)
    reason = solved(tmp_path, [grid])["answers"]["reason"].iloc[0]
    assert re.fullmatch(r"the across and down totals differ by 1 in the region of .* at \(\d, ([4-9]|1[01])\)", reason)


def test_the_picture_is_the_solved_board(mill, tmp_path):
    (tmp_path / "a.txt").write_text("# # 16\\ 17\\\n# 4\\17 . .\n\\20 . . .\n")
    assert "2 |XX\\20|  4  |  7  |  9  |" in mill("solve", "a.txt", "--picture").stdout
