import json
from random import Random

import pandas as pd
import pytest

import pipeline
from pipeline.core.errors import UsageError
from pipeline.jigsaw import picture, tile_pixels
from tests.jigsaw.judge import fits, judge, picture_of
from tests.jigsaw.samples import EXAMPLE, answered, cut, generated, nasty, parsed, sheet, shuffled, solved, written


@pytest.fixture(scope="module")
def puzzles():
    random = Random(1)
    large = [shuffled(random, cut(sheet(random, 2, 3, size), size)) for size in (13, 70)]
    return [*(nasty(random) for _ in range(60)), *large, parsed(generated(size="4x5"))]


@pytest.fixture(scope="module")
def tables(puzzles):
    return solved(written(*puzzles))


def rows_of(table, position):
    return table[table["puzzle"].str.endswith(f"#{position}")]


def moved(rows, orientation):
    rows = list(map("".join, zip(*rows, strict=True))) if orientation & 4 else rows
    rows = rows[::-1] if orientation & 2 else rows
    return [row[::-1] if orientation & 1 else row for row in rows]


def test_tiles_hold_the_pixels_as_they_came(puzzles, tables):
    assert solved("Tile 7:\n#....\n.####\n.....\n....#\n#.#.#\n")["tiles"]["pixels"][0] == "80780008a8"
    for position, tiles in enumerate(puzzles, 1):
        mine = rows_of(tables["tiles"], position)
        drawn = [["".join(".#"[pixel] for pixel in row) for row in tile] for tile in tile_pixels(mine)]
        assert list(zip(mine["tile"], drawn, strict=True)) == [(tile, list(rows)) for tile, rows in tiles.items()]


def test_edges_are_numbered_as_they_come_by_id(puzzles, tables):
    for position, tiles in enumerate(puzzles, 1):
        sides = {t: [rows[0], rows[-1], moved(rows, 4)[0], moved(rows, 4)[-1]] for t, rows in sorted(tiles.items())}
        numbers = {}
        own = {t: [numbers.setdefault(min(e, e[::-1]), len(numbers)) for e in edges] for t, edges in sides.items()}
        lone = {t: sum(all(edge not in own[other] for other in own if other != t) for edge in own[t]) for t in own}
        got = rows_of(tables["edges"], position)[["tile", "top", "bottom", "left", "right", "lone"]]
        assert sorted(got.to_numpy().tolist()) == [[tile, *own[tile], lone[tile]] for tile in own]


def test_placements_are_an_assembly_that_gives_the_picture(puzzles, tables):
    for answer in tables["answers"].query("status == 'solved'").itertuples():
        tiles, mine = puzzles[answer.position - 1], rows_of(tables["placements"], answer.position)
        placed = [(row.tile, moved(tiles[row.tile], row.orientation)) for row in mine.itertuples()]
        assert list(zip(mine["r"], mine["c"], strict=True)) == [divmod(i, answer.cols) for i in range(len(tiles))]
        assert sorted(mine["tile"]) == sorted(tiles)
        assert all(fits(placed[:i], answer.cols, rows) for i, (_, rows) in enumerate(placed))
        assert picture(tables, answer.puzzle).replace("O", "#").split("\n") == picture_of(placed, answer.cols)


def test_a_picture_needs_one_solved_puzzle(tables):
    with pytest.raises(UsageError, match="name one"):
        picture(tables)
    with pytest.raises(UsageError, match="only a solved puzzle"):
        picture(tables, tables["answers"].query("status != 'solved'")["puzzle"].iloc[0])


def test_the_sample_is_solved_and_drawn_by_the_command(mill):
    tables = pipeline.solve(EXAMPLE)
    assert answered(tables) == [judge(parsed(EXAMPLE.read_text()))]
    assert picture(tables) in mill("solve", EXAMPLE, "--picture").stdout
    assert picture(tables).count("O") == 15 * tables["answers"]["monsters"][0] > 0


def test_a_collection_takes_a_pattern_and_a_choice_of_tables(mill, tmp_path):
    (tmp_path / "a.txt").write_text(EXAMPLE.read_text())
    (tmp_path / "bar.txt").write_text("####\n")
    collection = "{kind: jigsaw, files: a.txt, pattern: bar.txt, tables: [answers]}"
    (tmp_path / "config.yaml").write_text(f"raw: .\nprocessed: out\ncollections:\n  j: {collection}\n")
    assert mill("run").returncode == 0
    expected = judge(parsed(EXAMPLE.read_text()), ["####"])
    assert answered({"answers": pd.read_parquet(tmp_path / "out/j/answers")}) == [expected]
    assert not (tmp_path / "out/j/tiles").exists()
    assert json.loads(mill("solve", "a.txt", "--pattern", "bar.txt", "--json").stdout)["monsters"] == expected[4]
