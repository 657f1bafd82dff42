"""Generated Kakuro, judged from their text: the rules by plain Python, and uniqueness by CP-SAT."""

import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from contextlib import suppress

import pandas as pd
import pytest

import pipeline
from benchmarks.peers.kakuro_cpsat import read_grids, runs, solve
from pipeline.core.registry import KINDS
from pipeline.kakuro import COMBINATIONS
from pipeline.kakuro.formats.grid import grids
from pipeline.kakuro.hints import hint_path
from tests.kakuro.boards import SAMPLES

LEVELS = ["easy", "medium", "hard", "expert"]
MAKER = KINDS["kakuro"].generator


def made(size, level="any", count=1, seed=0, first=0):
    settings, _ = MAKER.prepare(MAKER.options(size, level), {}, count)
    return MAKER.make(settings, seed, first, count)[0].decode()


def answers_of(folder, count, **options):
    pipeline.generate("kakuro", folder / "new.txt", count, force=True, **options)
    return pipeline.solve(folder / "new.txt")["answers"]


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
    found = read_grids((tmp_path / "new.txt").read_text())
    assert set(zip(answers["rows"], answers["cols"], strict=True)) == {(10, 10)}
    assert set(answers["level"]) == set(LEVELS)
    assert len({frozenset(whites_of(grid)) for grid in found}) > 280
    digits = pd.Series(list("".join(answers["solution"]))).value_counts(normalize=True)
    assert digits.between(0.07, 0.17).tolist() == [True] * 9
    clues = Counter((clue, len(cells)) for grid in found for clue, cells in runs(grid))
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
        ("--rating", "hard", "expected a range such as 3.4-3.6"),
        ("--rating", "5-", "go from 1.00 to 4.99"),
        ("--rating", "3-2", "holds none"),
        ("--layout", "missing.txt", "cannot read missing.txt"),
    ],
)
def test_a_wrong_option_is_refused_and_nothing_is_written(mill, tmp_path, flag, value, message):
    done = mill("generate", "kakuro", flag, value, "--out", "new.txt")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr


def test_a_spent_budget_ends_with_the_size_and_level_and_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.kakuro.generator.BUDGET_CELLS", 50)
    with pytest.raises(pipeline.UsageError, match="found no expert puzzle of 5x5 in 2 attempts"):
        pipeline.generate("kakuro", tmp_path / "new.txt", 100, size="5x5", level="expert")
    assert list(tmp_path.iterdir()) == []


def test_solving_loads_none_of_the_generator(tmp_path):
    (tmp_path / "new.txt").write_text(made("5x5"))
    code = "import sys, pipeline; pipeline.solve('new.txt'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "pipeline.kakuro.solving.solver" in loaded
    assert not {"pipeline.kakuro.generator", "pipeline.kakuro.hints"}.intersection(loaded)


@pytest.mark.parametrize(
    ("options", "low", "high", "levels"),
    [
        ({"rating": "-1.4"}, 1, 1.4, {"easy"}),
        ({"rating": "2.35"}, 2.35, 2.35, {"medium"}),
        ({"rating": "2.3 - 3.6"}, 2.3, 3.6, {"medium", "hard"}),
        ({"rating": "3.55-", "level": "hard"}, 3.55, 3.99, {"hard"}),
        ({"rating": "4.6-", "size": "12x9"}, 4.6, 4.99, {"expert"}),
    ],
)
def test_every_rating_lies_in_the_range(tmp_path, options, low, high, levels):
    answers = answers_of(tmp_path, 12, **options)
    assert answers["rating"].astype(float).round(2).between(low, high).tolist() == [True] * 12
    assert set(answers["level"]) == levels
    assert solve(read_grids((tmp_path / "new.txt").read_text())[0])[0] == "solved"


def test_a_higher_rating_takes_more_hard_moves(tmp_path):
    def hard_moves(**options):
        answers_of(tmp_path, 20, level="hard", **options)
        paths = (hint_path(grid) for _, grid in grids(pipeline.solve(tmp_path / "new.txt")["cells"]))
        return statistics.median(sum(hint.level == "hard" for hint in path) for path in paths)

    assert hard_moves(rating="3.6-") >= hard_moves() + 2


def test_ratings_go_beyond_the_hardest_published_puzzle_of_each_size(tmp_path, shared):
    published = pipeline.solve(shared / "kakuro/janko.txt")["answers"].groupby(["rows", "cols"])["rating"]
    for (rows, cols), hardest in published.max()[published.size() >= 10].items():
        if max(rows, cols) <= 30:
            answers = answers_of(tmp_path, 1, size=f"{rows}x{cols}", rating=f"{hardest + 0.01:.2f}-")
            assert answers["rating"].item() > hardest


def test_no_puzzle_comes_twice_on_any_number_of_cores(tmp_path):
    assert answers_of(tmp_path, 1500, size="5x5", level="easy", jobs=1)["fingerprint"].nunique() == 1500
    text = (tmp_path / "new.txt").read_text()
    assert text != made("5x5", "easy", 1500), "these positions hold no repeat to pass over"
    answers_of(tmp_path, 1400, size="5x5", level="easy", jobs=3)
    assert text.startswith((tmp_path / "new.txt").read_text())


PATTERN = "..##\n....\n#...\n##..\n"
WHITES = {(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (2, 4), (3, 2), (3, 3), (3, 4), (4, 3), (4, 4)}


@pytest.mark.parametrize(
    "text",
    [
        PATTERN,
        "# Monday, no. 1\n" + "".join(",".join(f'"{mark}"' for mark in row) + "\n" for row in PATTERN.split()),
        "\ufeff\r\n" + PATTERN.replace("\n", "  \r\n"),
        "# # # # #\n" + "".join(f"# {' '.join(row)}\n" for row in PATTERN.split()),
        "A title\n# 3\\ 7\\ # #\n\\4 . 1 # #\n# . . . .\n# # . . .\n# # # . .\n",
    ],
    ids=["bare", "titled CSV", "from Windows", "with a border", "a puzzle"],
)
def test_a_layout_of_ones_own(tmp_path, text):
    (tmp_path / "layout.txt").write_bytes(text.encode())
    answers = answers_of(tmp_path, 5, layout=str(tmp_path / "layout.txt"), level="medium")
    found = read_grids((tmp_path / "new.txt").read_text())
    assert [(whites_of(grid), solve(grid)[0]) for grid in found] == [(WHITES, "solved")] * 5
    assert (set(answers["level"]), answers["fingerprint"].nunique()) == ({"medium"}, 5)


def test_the_layouts_of_a_file_take_turns(tmp_path):
    answers_of(tmp_path, 6, layout=str(SAMPLES / "levels.txt"), rating="3.3-3.6")
    layouts, found = (read_grids(file.read_text()) for file in (SAMPLES / "levels.txt", tmp_path / "new.txt"))
    assert list(map(whites_of, found)) == list(map(whites_of, layouts * 2))[:6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a layout, .* found none"),
        ("..\n...\n", "layout.txt:2: expected 2 cells"),
        ("..\n.. oops\n..\n", "layout.txt:2: expected a row of # and . alone"),
        ("##\n##\n", "layout.txt:1: expected a layout with white cells"),
        ("..\n..\n\n" + "..\n" * 10, "layout.txt:4: column 1 of the layout has a run of more than 9"),
        (".#" * 26, "at most 50x50"),
        ("# 3\\ 4\\\n\\3 . .\n\\4 . what\n", "layout.txt:3: expected"),
        (".\n", "found only 9 different puzzles"),
    ],
)
def test_a_layout_that_will_not_do_is_refused(tmp_path, text, message):
    (tmp_path / "layout.txt").write_text(text)
    with pytest.raises(pipeline.UsageError, match=message):
        answers_of(tmp_path, 10, layout=str(tmp_path / "layout.txt"), level="easy")


def test_any_pattern_gives_a_proven_puzzle_or_a_refusal(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.kakuro.generator.BUDGET_CELLS", 2000)
    rng, statuses = random.Random(1), []
    for _ in range(40):
        cols = rng.randint(1, 7)
        rows = ["".join(rng.choices("#.", [1, 2], k=cols + (rng.random() < 0.03))) for _ in range(rng.randint(1, 7))]
        (tmp_path / "layout.txt").write_text("\n".join(rows))
        with suppress(pipeline.UsageError):
            pipeline.generate("kakuro", tmp_path / "new.txt", force=True, layout=str(tmp_path / "layout.txt"))
            statuses += [solve(grid)[0] for grid in read_grids((tmp_path / "new.txt").read_text())]
    assert len(statuses) > 20
    assert set(statuses) == {"solved"}


def test_one_seed_gives_each_level_and_each_range_of_ratings_its_own_layouts(tmp_path):
    choices = [*({"level": level} for level in [*LEVELS, "any"]), {"rating": "2.2-2.4"}, {"rating": "2.4-2.6"}]
    layouts = []
    for options in choices:
        pipeline.generate("kakuro", tmp_path / "a.txt", 4, seed=1, force=True, **options)
        layouts += pipeline.solve(tmp_path / "a.txt")["cells"].groupby("puzzle")["white"].agg(tuple).tolist()
    assert len(set(layouts)) == 4 * len(choices)
