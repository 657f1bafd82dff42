"""Generated Kakuro, judged from their text: the rules by plain Python, and uniqueness by CP-SAT."""

import re
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest

import pipeline
from benchmarks.peers.kakuro_cpsat import read_grids, runs, solve
from pipeline.core.registry import KINDS
from pipeline.kakuro import COMBINATIONS

LEVELS = ["easy", "medium", "hard", "expert"]
MAKER = KINDS["kakuro"].generator


def made(size, level="any", count=1, seed=0, first=0):
    return MAKER.make(MAKER.options(size, level), seed, first, count).decode()


def whites_of(grid):
    return {(r, c) for r, row in enumerate(grid) for c, token in enumerate(row) if token == "."}


def connected(cells):
    waiting, left = [min(cells)], set(cells)
    while waiting:
        r, c = waiting.pop()
        near = left & {(r, c), (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)}
        left -= near
        waiting += near
    return not left


@pytest.mark.parametrize("rows", range(5, 31))
def test_every_size_keeps_the_rules_of_shape_and_looks_published(rows):
    for cols in range(5, 31):
        (grid,) = read_grids(made(f"{rows}x{cols}", LEVELS[(rows + cols) % 4], seed=rows * cols))
        whites, found = whites_of(grid), list(runs(grid))
        lengths = [len(cells) for _, cells in found]
        assert [len(row) for row in grid] == [cols] * rows
        assert all(re.fullmatch(r"[.#]|\d*\\\d*", token) for row in grid for token in row)
        assert {r for r, _ in whites} == set(range(1, rows))
        assert {c for _, c in whites} == set(range(1, cols))
        assert whites == {(rows - r, cols - c) for r, c in whites}
        assert connected(whites)
        assert (1, 1) not in whites
        assert 2 <= min(lengths) <= max(lengths) <= 9
        assert all((clue, len(cells)) in COMBINATIONS for clue, cells in found)
        assert len(re.findall(r"\d+", str(grid))) == len(found), "a clue has no run"
        if min(rows, cols) >= 10:
            assert 10 * len(whites) >= 7 * (rows - 1) * (cols - 1)
            assert 10 * sum(lengths) >= 32 * len(lengths)
            assert max(lengths) >= 6


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("size", "count"), [("5x5", 20), ("6x9", 8), ("10x10", 6), ("5x30", 2), ("21x16", 1)])
def test_cp_sat_finds_exactly_one_solution(size, count, level):
    assert [solve(grid)[0] for grid in read_grids(made(size, level, count, seed=1))] == ["solved"] * count


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("size", "count"), [("5x5", 50), ("10x10", 100), ("13x20", 20), ("30x30", 7)])
def test_answers_have_the_level_that_was_asked_for(tmp_path, size, count, level):
    pipeline.generate("kakuro", tmp_path / "new.txt", count, 2, size=size, level=level)
    tables = pipeline.solve(tmp_path / "new.txt")
    assert tables["answers"][["status", "level"]].to_numpy().tolist() == [["solved", level]] * count
    assert tables["violations"].empty


def test_any_level_gives_a_mix_with_varied_layouts_digits_and_sums(tmp_path):
    pipeline.generate("kakuro", tmp_path / "new.txt", 300)
    answers = pipeline.solve(tmp_path / "new.txt")["answers"]
    grids = read_grids((tmp_path / "new.txt").read_text())
    assert set(zip(answers["rows"], answers["cols"], strict=True)) == {(10, 10)}
    assert set(answers["level"]) == set(LEVELS)
    assert len({frozenset(whites_of(grid)) for grid in grids}) > 280
    digits = pd.Series(list("".join(answers["solution"]))).value_counts(normalize=True)
    assert digits.between(0.07, 0.17).tolist() == [True] * 9
    clues = Counter((clue, len(cells)) for grid in grids for clue, cells in runs(grid))
    assert clues.keys() >= {key for key in COMBINATIONS if 2 <= key[1] <= 5}
    assert 0.35 < sum(count for key, count in clues.items() if len(COMBINATIONS[key]) == 1) / clues.total() < 0.55


@pytest.mark.parametrize("level", ["any", "expert"])
def test_a_puzzle_depends_on_the_seed_and_its_number_alone(level):
    together = made("9x12", level, 12, seed=5).strip().split("\n\n")
    made("30x30", "expert")
    apart = [made("9x12", level, seed=5, first=i) for i in reversed(range(12))]
    assert [text.strip() for text in together] == [text.strip() for text in reversed(apart)]
    assert len({*apart, *(made("9x12", level, seed=6, first=i) for i in range(12))}) == 24


def test_the_command_writes_the_same_file_on_any_number_of_cores(mill):
    flags = "generate", "kakuro", "--size", "20 X 15", "--level", "Hard", "--count", 35, "--seed", 2**63 - 1
    assert [mill(*flags, "--jobs", jobs).stdout for jobs in (1, 3)] == [made("20x15", "hard", 35, 2**63 - 1)] * 2


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--size", "4x10", "expected 5 to 30 rows and columns"),
        ("--size", "10x31", "expected 5 to 30 rows and columns"),
        ("--size", "ten", "such as 10x12"),
        ("--level", "exprt", "Did you mean 'expert'?"),
    ],
)
def test_a_wrong_option_is_refused_and_nothing_is_written(mill, tmp_path, flag, value, message):
    done = mill("generate", "kakuro", flag, value, "--out", "new.txt")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr


def test_a_spent_budget_ends_with_the_size_and_level_and_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.kakuro.generator.BUDGET_CELLS", 50)
    with pytest.raises(pipeline.UsageError, match="found no expert puzzle of 5x5 in 2 layouts"):
        pipeline.generate("kakuro", tmp_path / "new.txt", 100, size="5x5", level="expert")
    assert list(tmp_path.iterdir()) == []


def test_solving_loads_none_of_the_generator(tmp_path):
    (tmp_path / "new.txt").write_text(made("5x5"))
    code = "import sys, pipeline; pipeline.solve('new.txt'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "pipeline.kakuro.solving.solver" in loaded
    assert not {f"pipeline.kakuro.{name}" for name in ("generator", "making")}.intersection(loaded)
