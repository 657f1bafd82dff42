import random

import pandas as pd

import pipeline
from benchmarks.peers.kakuro_cpsat import read_grids
from tests.kakuro import boards
from tests.kakuro.boards import SAMPLES, parse, solved


def test_the_formula_on_a_grid_worked_by_hand(tmp_path):
    """The clues place the 1, and leave 12 beside it and 13 and 1245 below: five steps.

    The sweep across places the 2, the sweep down both lower cells, and a last one across checks their row.
    """
    [rating] = solved(tmp_path, [parse("# 4\\ 6\\ \n \\3 . . \n \\7 . .")])["answers"]["rating"]
    effort = (5 * 3) ** 0.5
    assert rating == int(100 * (1 + effort / (effort + 60))) / 100


def test_the_whole_part_is_the_level_and_only_solved_puzzles_have_one(tmp_path):
    rng = random.Random(1)
    grids = read_grids((SAMPLES / "levels.txt").read_text()) + [boards.random_grid(rng) for _ in range(200)]
    answers = solved(tmp_path, grids)["answers"]
    assert answers["rating"].notna().equals(answers["status"] == "solved")
    rated = answers.dropna(subset="rating")
    assert rated["rating"].astype(int).tolist() == (rated["level"].cat.codes + 1).tolist()


def test_it_hardly_moves_when_a_grid_is_turned(tmp_path):
    grids = [grid for name in ("levels", "large") for grid in read_grids((SAMPLES / f"{name}.txt").read_text())]
    ratings = solved(tmp_path, grids)["answers"]["rating"]
    for turned in boards.mirrored, boards.transposed:
        assert (solved(tmp_path, list(map(turned, grids)))["answers"]["rating"] - ratings).abs().max() < 0.035


def test_no_value_holds_a_twentieth_of_the_published(shared):
    answers = pd.concat(pipeline.solve(shared / f"kakuro/{name}.txt")["answers"] for name in ("janko", "grandgames"))
    assert answers["rating"].value_counts(normalize=True).max() < 0.05
