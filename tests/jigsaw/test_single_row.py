from collections import Counter, defaultdict
from random import Random

import numpy as np
import pytest

import pipeline
from pipeline.jigsaw.single_row import has_row
from tests.jigsaw.judge import assemblies, orientations
from tests.jigsaw.samples import cut, nasty, sheet, shuffled, solved, written


def has_row_by_brute_force(tiles):
    poses = defaultdict(list)
    for tile, rows in tiles.items():
        for pose in set(orientations(rows)):
            poses[None].append((tile, pose))
            poses[pose[0]].append((tile, pose))
    return any(assemblies(poses, len(tiles), 1))


def pixels_of(tiles):
    return np.array([[[mark == "#" for mark in row] for row in rows] for rows in tiles.values()], np.uint8)


def test_elimination_finds_a_row_just_where_brute_force_does():
    random = Random(1)
    puzzles = [nasty(random) for _ in range(500)]
    for size, count in [(4, 4), (5, 5), (5, 6), (6, 7)] * 100:
        puzzles.append({tile: cut(sheet(random, 1, 1, size), size)[1] for tile in range(count)})
    expected = list(map(has_row_by_brute_force, puzzles))
    assert [has_row(pixels_of(tiles), 10**9)[0] for tiles in puzzles] == expected
    assert min(Counter(expected).values()) > 200


def test_too_few_steps_leave_the_row_open():
    pixels = pixels_of(cut(sheet(Random(2), 1, 30, 10), 10))
    assert [has_row(pixels, steps)[0] for steps in (0, 1000, 10**6)] == [None, None, True]


@pytest.mark.parametrize(("side", "size", "count"), [(6, 8, 60), (12, 10, 40), (15, 10, 15)])
def test_no_jigsaw_with_random_edges_is_undecided(side, size, count):
    random = Random(side)
    puzzles = [shuffled(random, cut(sheet(random, side, side, size), size)) for _ in range(count)]
    answers = solved(written(*puzzles))["answers"]
    assert set(answers["status"]) <= {"solved", "ambiguous"}
    assert set(answers["corner_product"].dropna()) == {str(side * (side * side - side + 1) * side * side)}


def test_a_square_that_also_makes_a_long_row_is_ambiguous():
    random = Random(3)
    pixels = sheet(random, 8, 8, 9)
    for row in pixels:
        row[-1] = row[0] = "."
    for top in range(0, 56, 8):  # each row of tiles ends in the edge that the next one starts with
        for r in range(1, 8):
            pixels[top + r][-1] = pixels[top + 8 + r][0] = random.choice("#.")
    [reason] = solved(written(shuffled(random, cut(pixels, 9))))["answers"]["reason"]
    assert reason == "the tiles make a rectangle of 8 x 8 and one of 1 x 64"


@pytest.mark.parametrize("name", ["random_edges_6x6.txt", "random_edges_12x12.txt"])
def test_the_listed_cases_are_solved(shared, name):
    assert pipeline.solve(shared / "cases" / name)["answers"]["status"].tolist() == ["solved"]
