import random

import pytest

from pipeline.kakuro import combinations
from tests.kakuro import boards
from tests.kakuro.boards import SAMPLES, parse, solved


def breaches(grid):
    """(rule, r, c) for rules 1, 2 and 4 to 8, straight from their wording."""
    white, rows, cols = set(boards.whites(grid)), len(grid), len(grid[0])
    for r, c in white:
        if (rows - r, cols - c) not in white:
            yield 1, r, c
        for dr, dc in (0, 1), (1, 0):
            if not {(r - dr, c - dc), (r + dr, c + dc)} & white:
                yield 2, r, c
    if (1, 1) in white:
        yield 4, 1, 1
    for r, c, direction, clue, cells in boards.heads(grid):
        if len(cells) > 9:
            yield 5, r, c
        if cells and not clue:
            yield 6 if direction == "across" else 7, r, c
        if clue and not combinations(clue, len(cells)):
            yield 8, r, c


def regions(grid):
    left, found = set(boards.whites(grid)), []
    while left:
        found.append([min(left)])
        left.remove(min(left))
        for r, c in found[-1]:
            near = {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)} & left
            found[-1] += near
            left -= near
    return found


def scribbled(rng):
    """Any pattern with any clues."""
    rows, cols, share = rng.randint(2, 13), rng.randint(2, 13), rng.choice([0.4, 0.7, 0.95])
    grid = [["." if r and c and rng.random() < share else "#" for c in range(cols)] for r in range(rows)]
    grid[-1][-1] = "."
    grid = boards.with_clues(grid, lambda _, cells: rng.choice([0, 5 * len(cells), rng.randint(1, 50)]))
    grid[0][-1] = grid[0][-1] if grid[1][-1] != "." else "5\\"
    return grid


def test_each_rule_agrees_with_its_wording(tmp_path):
    rng = random.Random(1)
    grids = [scribbled(rng) for _ in range(300)] + [boards.random_grid(rng) for _ in range(200)]
    tables = solved(tmp_path, grids, budget=10_000)
    found = tables["violations"]
    expected = [(i, *breach) for i, grid in enumerate(grids, 1) for breach in breaches(grid)]
    for i, grid in enumerate(grids, 1):
        expected += [(i, 3, *region[0]) for region in sorted(regions(grid), key=len, reverse=True)[1:]]
    rows = found.loc[found["rule"] < 9, ["position", "rule", "r", "c"]]
    assert list(rows.itertuples(index=False, name=None)) == sorted(expected)
    assert set(found["rule"]) == set(range(1, 10))
    unsolved = tables["answers"].query("status != 'solved'")
    ninth = found.query("rule == 9")
    assert list(zip(ninth["position"], ninth["message"], strict=True)) == list(
        zip(unsolved["position"], unsolved["reason"], strict=True)
    )


def test_the_example_breaks_only_rule_9(tmp_path):
    found = solved(tmp_path, [parse((SAMPLES / "example.txt").read_text())])["violations"]
    assert found["rule"].tolist() == [9]


def test_rules_that_are_matters_of_form_do_not_stop_a_solve(tmp_path):
    tables = solved(tmp_path, [parse("# 4\\ # # # \n \\3 . . # 7 \n \\3 . # # #")])
    assert tables["answers"]["solution"].tolist() == ["1273"]
    assert set(tables["violations"]["rule"]) == {1, 2, 3, 4, 6, 7}
    assert set(tables["violations"].query("style_only")["rule"]) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("# 1\\ 2\\ \n \\3 . .", (2, 1, 2, "this white cell has no white neighbour down")),
        ("# 1\\ 2\\ \n # . .", (6, 1, 0, "the across run has no clue")),
        ("# 12\\ 2\\ \n \\3 . .", (8, 0, 1, "the down clue cannot be made: one cell holds 1 to 9, not 12")),
        (
            "# 1\\ 2\\ \n \\18 . .",
            (8, 1, 0, "the across clue cannot be made: 2 different digits add up to between 3 and 17, not 18"),
        ),
        ("# 1\\ 2\\ # \n \\3 . . \\7", (8, 1, 3, "the across clue cannot be made: no white cell follows it")),
        (
            "# 1\\ " + "# " * 9 + "\n\\45" + " ." * 10,
            (5, 1, 0, "the across run is too long: it has 10 cells, and there are only 9 digits"),
        ),
    ],
)
def test_plain_words(tmp_path, text, row):
    found = solved(tmp_path, [parse(text)])["violations"]
    assert row in list(found[["rule", "r", "c", "message"]].itertuples(index=False, name=None))
