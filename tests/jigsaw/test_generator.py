from collections import Counter

import pytest

import pipeline
from pipeline.core.errors import UsageError
from pipeline.jigsaw.record import KIND
from tests.jigsaw.judge import judge, orientations
from tests.jigsaw.samples import answered, generated, parsed, solved


@pytest.mark.parametrize(
    ("rows", "cols", "tile_size", "monsters"),
    [(1, 1, 4, 0), (1, 1, 23, 7), (1, 7, 10, 4), (7, 1, 10, 4), (2, 3, 6, 0), (3, 4, 10, 10), (2, 2, 70, 1)],
)
def test_brute_force_finds_one_answer_with_the_chosen_monsters(rows, cols, tile_size, monsters):
    for text in generated(3, size=f"{rows}x{cols}", tile_size=tile_size, monsters=monsters).split("---\n"):
        answer = judge(parsed(text))
        assert (*answer[:3], answer[4]) == ("solved", min(rows, cols), max(rows, cols), monsters)
        assert {len(tile) for tile in parsed(text).values()} == {tile_size}


@pytest.mark.parametrize(("side", "tile_size"), [(12, 10), (15, 10), (40, 16)])
def test_edges_are_distinct_even_where_few_are_left(side, tile_size):
    tiles = parsed(generated(size=f"{side}x{side}", tile_size=tile_size))
    shared_by = Counter(Counter(pose[0] for rows in tiles.values() for pose in orientations(rows)).values())
    assert shared_by == {1: 8 * side, 2: 4 * side * (side - 1)}


def test_a_sea_full_of_monsters_holds_no_more_than_were_asked_for():
    assert {answer[4] for answer in answered(solved(generated(100, monsters=128)))} == {128}


@pytest.mark.parametrize(("size", "counts"), [("12x12", range(11, 35)), ("3x3", range(1, 4)), ("2x2", [0])])
def test_the_puzzles_of_a_set_differ_in_their_monsters(size, counts):
    found = [answer[4] for answer in answered(solved(generated(len(counts), size=size)))]
    assert sorted(found) == list(counts)


def test_generated_files_can_be_joined(tmp_path):
    for seed in 1, 2:
        pipeline.generate("jigsaw", tmp_path / f"{seed}.txt", seed, seed, size="2x2")
    tables = solved(b"".join(file.read_bytes() for file in tmp_path.iterdir()))
    assert (tables["answers"]["status"].tolist(), len(tables["rejects"])) == (["solved"] * 3, 0)


def test_a_puzzle_depends_on_the_seed_and_its_position_alone():
    options, make = KIND.generator.options(size="3x3"), KIND.generator.make
    assert make(options, 5, 0, 6) == make(options, 5, 0, 2) + make(options, 5, 2, 4)
    assert len({text for seed in (5, 6) for text in make(options, seed, 0, 6).split(b"---\n")[:-1]}) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "16x16"}, "need 544 distinct edges.*too small.*496.*tile size of 11"),
        ({"size": "1x1", "tile_size": 3}, "too small"),
        ({"size": "2x2", "monsters": 1}, "no monster fits in 2x2 tiles"),
        ({"monsters": 129}, "expected 0 to 128"),
        ({"monsters": -1}, "monsters"),
        ({"size": "0x4"}, "size"),
        ({"size": "big"}, "rows x columns"),
        ({"size": "501x500", "tile_size": 24}, "250,000"),
        ({"size": "400x400", "tile_size": 64}, "256 MB"),
        ({"tile_size": 2}, "tile size"),
    ],
)
def test_what_cannot_be_made_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        generated(**options)
