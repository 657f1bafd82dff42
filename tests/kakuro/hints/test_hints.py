import os
import random
import subprocess
import sys
from collections import Counter

import pytest

import pipeline
from benchmarks.peers.kakuro_cpsat import read_grids
from pipeline.kakuro import stages
from pipeline.kakuro.formats.grid import Cell, filled, grids
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.hints import hint_path, next_hint
from pipeline.kakuro.hints.phrases import TECHNIQUES
from pipeline.kakuro.schemas import LEVELS
from tests.kakuro import boards
from tests.kakuro.boards import SAMPLES, parse, solved


def puzzles(tables):
    return [
        (grid, answer) for (_, grid), answer in zip(grids(tables["cells"]), tables["answers"].itertuples(), strict=True)
    ]


def grid_of(folder, text):
    [(grid, _)] = puzzles(solved(folder, [parse(text)]))
    return grid


def walk(grid, answer):
    """Follow a solved puzzle's hints: all are sound, they fill it, and the hardest is of its level."""
    solution, path = filled(grid, answer.solution), list(hint_path(grid))
    for hint in path:
        assert (hint.steps[-1].place, hint.steps[-1].digits) == (hint.place, (hint.digit,))
        assert all(solution[step.place[0]][step.place[1]].digit in step.digits for step in hint.steps)
    empty = [(r, c) for r, row in enumerate(grid) for c, cell in enumerate(row) if cell.white and not cell.digit]
    assert sorted(hint.place for hint in path) == empty
    assert max((hint.level for hint in path), key=LEVELS.index, default="easy") == answer.level
    return [step.technique for hint in path for step in hint.steps]


def test_the_sample_of_each_level():
    each = puzzles(pipeline.solve(SAMPLES / "levels.txt"))
    assert tuple(answer.level for _, answer in each) == LEVELS
    for puzzle in each:
        walk(*puzzle)


def test_a_crossing_in_words(tmp_path):
    hint = next_hint(grid_of(tmp_path, "# 17\\ 8\\ \n \\16 . . \n \\9 . ."))
    assert (hint.place, hint.digit, hint.technique, hint.level) == ((1, 1), 9, "unique combinations", "easy")
    assert set(hint.cells) == {(1, 1), (1, 2), (2, 1)}
    premise = (
        "Unique combinations: row 1 across needs 16 in two, which is 7+9; column 1 down needs 17 in two, which is 8+9; "
        "they have only one digit in common"
    )
    assert hint.lines == [f"{premise}, so (1, 1) holds 9."]
    assert hint.parts == (
        ("Look at (1, 1), by way of row 1 across and column 1 down.", hint.cells),
        (f"{premise}.", hint.cells),
        ("So (1, 1) holds 9.", ((1, 1),)),
    )


def test_a_last_cell_comes_before_a_crossing(tmp_path):
    hint = next_hint(grid_of(tmp_path, "# 17\\ 8\\ \n \\16 . . \n \\9 . 1"))
    assert hint.technique == "last cell"


@pytest.mark.parametrize(
    "text",
    [
        "# 17\\ 8\\ \n \\16 9 7 \n \\9 8 1",
        "# 17\\ 8\\ \n \\16 7 . \n \\9 . .",
        "# 17\\ 8\\ \n \\16 8 8 \n \\9 . .",
        "# 4\\ 4\\ \n \\4 . . \n \\4 . .",
        "# 1\\ " + "# " * 11 + "\n\\45" + " ." * 12,
    ],
    ids=["full", "wrong", "repeated", "ambiguous", "too long"],
)
def test_where_there_is_no_hint(tmp_path, text):
    assert next_hint(grid_of(tmp_path, text)) is None


def test_the_path_is_what_asking_again_and_again_gives():
    *_, (grid, _) = puzzles(pipeline.solve(SAMPLES / "levels.txt"))
    for hint in hint_path([list(row) for row in grid]):
        assert next_hint(grid) == hint
        grid[hint.place[0]][hint.place[1]] = Cell(True, hint.digit)
    assert all(cell.digit for row in grid for cell in row if cell.white)


def test_random_grids_of_any_status(tmp_path):
    rng = random.Random(1)
    tables = solved(tmp_path, [boards.random_grid(rng, 8) for _ in range(600)])
    solutions = tables["solutions"][["position", "r", "c", "digit"]].to_numpy()
    for grid, answer in puzzles(tables):
        if answer.status == "solved":
            walk(grid, answer)
        else:
            digits = {hint.place: hint.digit for hint in hint_path(grid)}
            known = solutions[solutions[:, 0] == answer.position, 1:].tolist()
            assert all(digits.get((r, c), digit) == digit for r, c, digit in known)


def test_published_and_hard_puzzles_use_every_technique(shared):
    used = Counter()
    for name, every in ("janko", 30), ("grandgames", 150), ("hard", 1):
        for i, (grid, answer) in enumerate(puzzles(pipeline.solve(shared / f"kakuro/{name}.txt"))):
            if answer.status == "solved" and i % (every // 10 or 1 if answer.level == "expert" else every) == 0:
                used.update(walk(grid, answer))
    assert set(used) == set(TECHNIQUES)


@pytest.mark.skipif(not os.environ.get("EVERY_HINT"), reason="takes half a minute; set EVERY_HINT=1")
@pytest.mark.parametrize("name", ["janko", "grandgames"])
def test_every_hint_of_every_published_puzzle(shared, name):
    for grid, answer in puzzles(pipeline.solve(shared / f"kakuro/{name}.txt")):
        if answer.status == "solved":
            walk(grid, answer)


def test_the_table_steps_holds_the_path_of_each_solved_puzzle(tmp_path):
    rng = random.Random(2)
    tables = solved(
        tmp_path, [*read_grids((SAMPLES / "levels.txt").read_text()), *(boards.random_grid(rng, 8) for _ in range(60))]
    )
    expected = [
        (answer.puzzle, step, *hint.place, hint.digit, hint.technique, hint.level, " ".join(hint.lines))
        for grid, answer in puzzles(tables)
        for step, hint in enumerate(hint_path(grid) if answer.status == "solved" else (), 1)
    ]
    steps = stages.steps(tables["cells"], stages.verdicts(tables["cells"]))
    assert list(steps.itertuples(index=False, name=None)) == expected
    assert set(steps["level"]) == set(LEVELS)


def test_a_path_that_outgrows_its_buffer_is_whole(monkeypatch):
    [(grid, _)] = puzzles(pipeline.solve(SAMPLES / "small.txt"))
    whole = list(hint_path(grid))
    monkeypatch.setattr("pipeline.kakuro.hints.paths.PHRASES_PER_CELL", 1)
    assert list(hint_path(grid)) == whole


def test_uncompiled_kernels_give_the_same_hints(tmp_path):
    pipeline.generate("kakuro", tmp_path / "many.txt", 200, 1, size="7x7", rating="3.4-4.3")
    tables = pipeline.solve(tmp_path / "many.txt", tables=["cells", "steps"])
    steps, grid_by_id = tables["steps"], dict(grids(tables["cells"]))
    wordings = "Contradiction:", "Region sum:", "cells must be", "that fit are", "Sum limits:", "Subset:"
    examples = [steps.loc[steps["text"].str.contains(wording), "puzzle"].iloc[0] for wording in wordings]
    (tmp_path / "a.txt").write_text("\n".join(tokens(grid_by_id[puzzle]) for puzzle in examples))
    code = (
        "import pipeline; from pipeline.kakuro import stages; cells = pipeline.solve('a.txt')['cells'];"
        "print(stages.steps(cells, stages.verdicts(cells)).to_csv())"
    )
    compiled, uncompiled = (
        subprocess.check_output(
            [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_DISABLE_JIT": setting},
            text=True,
        )
        for setting in "01"
    )
    assert compiled == uncompiled
    assert all(wording in compiled for wording in wordings)
