from collections import Counter
from math import prod
from random import Random

import pandas as pd
import pytest

import pipeline
from pipeline.core.errors import UsageError
from pipeline.jigsaw import picture
from tests.jigsaw.judge import hunt, judge, orientations, picture_of
from tests.jigsaw.samples import answered, cut, flipped, generated, nasty, parsed, sheet, shuffled, solved, written

HOOK = ["##", "#."]


@pytest.mark.parametrize("listing", ["real.answers.csv", "hard.answers.csv"])
def test_listed_inputs_get_their_listed_answers(shared, listing):
    listed = pd.read_csv(shared / "jigsaw" / listing, dtype=str, keep_default_na=False)
    tables = pipeline.solve([shared / "jigsaw" / file for file in listed["file"]])
    columns = ["status", "corner_product", "monsters", "roughness"]
    got = pd.concat([tables["answers"], tables["rejects"].assign(status="rejected")]).set_index("source")
    got = got.loc[[str(shared / "jigsaw" / file) for file in listed["file"]], columns].astype("string").fillna("")
    assert got.to_numpy().tolist() == listed[columns].to_numpy().tolist()


def test_small_puzzles_get_the_answer_of_brute_force():
    random = Random(1)
    puzzles = [nasty(random) for _ in range(1200)]
    expected = [judge(tiles, HOOK) for tiles in puzzles]
    assert answered(solved(written(*puzzles), HOOK)) == expected
    assert min(Counter(answer[0] for answer in expected).values()) > 100


@pytest.mark.parametrize("budget", [0, 40, 300, 10**6])
def test_order_and_orientation_of_arrival_change_nothing(budget):
    random = Random(2)
    puzzles = [nasty(random) for _ in range(500)] + [cut(sheet(random, 4, 5, 8), 8) for _ in range(50)]
    puzzles += [parsed(generated(size=size)) for size in ("1x1", "1x6", "3x7", "5x5")]
    texts = [written(*(shuffled(random, tiles) for tiles in puzzles)) for _ in range(2)]
    one, other = (solved(text, HOOK, budget=budget) for text in texts)
    for table, unlike in {"answers": ["source"], "monsters": [], "placements": ["orientation"]}.items():
        pd.testing.assert_frame_equal(*(tables[table].drop(columns=["puzzle", *unlike]) for tables in (one, other)))


@pytest.mark.parametrize("size", [3, 4, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 18, 26, 32, 33, 63, 64, 65, 128, 131])
def test_any_tile_size(size):
    random = Random(size)
    shapes = [(1, 1), (1, 2), (2, 2)] if size < 10 or size > 60 else [(1, 1), (1, 3), (2, 3), (3, 3)]
    density = 0.6 if size < 60 else 0.15
    puzzles = [shuffled(random, cut(sheet(random, rows, cols, size, density), size)) for rows, cols in shapes]
    pattern = ["#.##", "###."]
    assert answered(solved(written(*puzzles), pattern)) == [judge(tiles, pattern) for tiles in puzzles]


def test_long_edges_that_differ_in_one_pixel_do_not_match():
    tiles = cut(sheet(Random(3), 2, 1, 150), 150)
    puzzles = [{1: tiles[1], 2: flipped(tiles[2], 0, c)} for c in range(150)]
    assert answered(solved(written(*puzzles))) == [("unsolvable",)] * 150


def test_search_proves_a_full_size_puzzle_whose_edges_are_left_to_chance():
    random = Random(4)
    puzzles = [cut(sheet(random, 12, 12, 11), 11) for _ in range(8)]
    pictures = [picture_of(list(tiles.items()), 12) for tiles in puzzles]
    expected = [("solved", 12, 12, str(12 * 133 * 144), *hunt(rows)) for rows in pictures]
    assert answered(solved(written(*(shuffled(random, tiles) for tiles in puzzles)))) == expected


def test_a_single_row_among_many_chance_matches_is_never_ruled_out():
    random = Random(11)
    shapes = [(random.randint(2, 14), random.randint(5, 8)) for _ in range(1500)]
    answers = solved(written(*(shuffled(random, cut(sheet(random, 1, n, size), size)) for n, size in shapes)))[
        "answers"
    ]
    assert set(answers["status"]) == {"solved", "ambiguous"}
    assert set(answers["rows"].dropna()) == {1}


def test_a_picture_that_wraps_around_is_ambiguous():
    pixels = [[*row[:-1], row[0]] for row in sheet(Random(5), 6, 6, 20)]
    [answer] = solved(written(cut(pixels, 20)))["answers"].itertuples()
    assert (answer.status, answer.reason[:23]) == ("ambiguous", "two assemblies of 6 x 6")


def test_another_rectangle_makes_a_puzzle_ambiguous():
    pixels = sheet(Random(6), 2, 3, 20)
    for r in range(1, 19):
        pixels[19 + r][0] = pixels[r][-1]
    pixels[19][0] = pixels[0][-1] = pixels[19][-1] = pixels[38][0]
    [answer] = solved(written(cut(pixels, 20)))["answers"].itertuples()
    assert (answer.status, answer.reason) == ("ambiguous", "the tiles make a rectangle of 2 x 3 and one of 1 x 6")


def test_many_identical_tiles_cost_no_search():
    pixels = sheet(Random(7), 9, 9, 20)
    for row in pixels[19:-19]:
        row[19:-19] = "." * len(row[19:-19])
    tables = solved(written(shuffled(Random(7), cut(pixels, 20))), budget=100_000)
    assert answered(tables)[0][:4] == ("solved", 9, 9, str(9 * 73 * 81))


def test_identical_tiles_in_and_out_of_a_corner_leave_the_product_open():
    blank = ["..."] * 3
    answers = solved(written(dict.fromkeys([2, 3], blank), dict.fromkeys([2, 3, 5], blank)))["answers"]
    assert answers["status"].tolist() == ["solved", "ambiguous"]
    assert "corner products" in answers["reason"][1]


def test_the_largest_ids_multiply_exactly():
    ids = [10**18 - k for k in (1, 2, 3, 4)]
    tiles = dict(zip(ids, parsed(generated(size="2x2")).values(), strict=True))
    assert solved(written(tiles))["answers"]["corner_product"][0] == str(prod(ids))


def test_reasons_name_the_tiles_at_fault():
    random = Random(8)
    tiles, foreign = cut(sheet(random, 5, 5, 30), 30), cut(sheet(random, 1, 1, 30), 30)[1]
    puzzles = [
        {tile: rows for tile, rows in tiles.items() if tile != 13},
        tiles | {13: flipped(tiles[13], 0, 4)},
        tiles | {99: foreign},
        tiles | {99: tiles[7]},
    ]
    answers = solved(written(*(shuffled(random, puzzle) for puzzle in puzzles)))["answers"]
    assert set(answers["status"]) == {"unsolvable"}
    named = ["tiles 8, 12, 14 and 18", "tiles 8 and 13", "tile 99", "tiles 7 and 99"]
    assert [name in reason for name, reason in zip(named, answers["reason"], strict=True)] == [True] * 4
    assert answers[["rows", "cols", "corner_product", "monsters", "roughness"]].isna().all(axis=None)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (3, 3)])
def test_puzzles_that_ran_together_get_a_hint(shape):
    one, other = (cut(sheet(Random(seed), *size, 30), 30) for seed, size in ((1, (4, 4)), (2, shape)))
    holed = {tile: rows for tile, rows in one.items() if tile != 6}
    joined = one | {100 + tile: rows for tile, rows in other.items()}
    assert solved(written(holed, joined))["answers"]["reason"].str.contains("a line ---").tolist() == [False, True]


def test_the_fullest_pattern_lies_everywhere_on_a_solid_tile():
    tables = solved(written({1: ["#" * 203] * 203}), ["#" * 100] * 10)
    assert answered(tables) == [("solved", 1, 1, "1", 2 * 102 * 192, 0)]


def test_a_small_budget_gives_undecided_and_never_another_answer():
    random = Random(9)
    text = written(*(nasty(random) for _ in range(300)))
    tables = solved(text, budget=30)
    pairs = list(zip(answered(tables), answered(solved(text)), strict=True))
    assert all(hurried in (full, ("undecided",)) for hurried, full in pairs)
    undecided = tables["answers"].query("status == 'undecided'")
    assert len(undecided) > 20
    assert undecided["reason"].str.contains("30 steps").all()
    assert not set(undecided["puzzle"]) & set(tables["placements"]["puzzle"])


def test_distinct_edges_need_no_budget():
    assert solved(generated(5, size="7x9"), budget=0)["answers"]["status"].tolist() == ["solved"] * 5


@pytest.mark.parametrize("pattern", [["#"], ["##", "##"], ["#.#"], ["#" * 9], ["#" + "." * 68 + "#", "." * 69 + "#"]])
def test_patterns_count_once_a_place_and_never_run_over_a_border(pattern):
    tiles = cut(sheet(Random(10), 2, 4, 21, 0.7), 21)
    rows = picture_of(list(tiles.items()), 4)
    tables = solved(written(tiles), pattern)
    monsters, roughness = hunt(rows, pattern)
    assert answered(tables)[0][4:] == (len(tables["monsters"]), picture(tables).count("#")) == (monsters, roughness)
    assert tuple(picture(tables).replace("O", "#").split("\n")) in orientations(rows)


def test_a_pattern_may_be_padded_and_saved_on_windows():
    text = generated(size="2x2")
    assert answered(solved(text, b"\xef\xbb\xbf\r\n   ## \r\n   #\t\r\n....\r\n")) == answered(solved(text, HOOK))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pattern": ["#", "#x"]}, "line 2.*found 'x'"),
        ({"pattern": [" . "]}, "no '#'"),
        ({"pattern": ["#" * 101]}, "at most 100 x 100"),
        ({"pattern": ["#" * 91] * 11}, "at most 1,000 '#', found 1,001"),
        ({"budget": -1}, "budget"),
        ({"budget": 2**63}, "budget"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        solved(generated(size="1x1"), **options)
