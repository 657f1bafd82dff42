"""Each stage goes by labels and values, shows an edit to its input, and refuses what it cannot take."""

import io
from random import Random

import pandas as pd
import pytest

from pipeline.core.errors import UsageError
from pipeline.core.graph import evaluate
from pipeline.inputs.batch import Batch
from pipeline.jigsaw import picture_pixels, stages, tile_pixels
from pipeline.jigsaw.record import KIND
from tests.jigsaw.judge import hunt, picture_of
from tests.jigsaw.samples import cut, generated, nasty, parsed, sheet, shuffled, solved, written

STAGES = [name for name in KIND.graph if hasattr(stages, name)]
HOOK = pd.DataFrame({"r": [0, 0, 1], "c": [0, 1, 0]})


def made_from(known):
    return known | dict(evaluate(KIND.graph, known, KIND.graph))


def tables_of(*puzzles):
    return made_from(KIND.read(Batch.of_text(KIND, written(*puzzles).encode(), "a")) | {"marks": HOOK})


@pytest.fixture(scope="module")
def tables():
    random = Random(1)
    large = [shuffled(random, cut(sheet(random, 2, 3, size), size)) for size in (13, 40)]
    made = tables_of(*(nasty(random) for _ in range(80)), *large, parsed(generated(size="4x5")))
    assert set(made["answers"]["status"]) == {"solved", "ambiguous", "unsolvable"}
    return made


@pytest.fixture(scope="module")
def tiles():
    """In reading order, with the ids 1 to 6."""
    return cut(sheet(Random(2), 2, 3, 21), 21)


@pytest.fixture(scope="module")
def one(tiles):
    return tables_of(tiles)


def called(name, tables):
    stage = KIND.graph[name]
    return stage.function(**{need: tables[need] for need in stage.needs if need in tables})


def rows_of(table):
    """With no regard to order or types."""
    return sorted(table[sorted(table)].astype(object).fillna("").map(str).to_numpy().tolist())


def jumbled(table):
    return table.sample(frac=1, random_state=1).sample(frac=1, axis="columns", random_state=2)


def through_parquet(table):
    plain = table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))
    return pd.read_parquet(io.BytesIO(plain.to_parquet()))


def of_some_puzzles(table):
    return table[table["puzzle"].str.contains("[02579]$")] if "puzzle" in table else table


def of_no_puzzle(table):
    return table.iloc[:0] if "puzzle" in table else table


def with_one_label(table):
    return table.set_axis([7] * len(table))


@pytest.mark.parametrize("change", [jumbled, through_parquet, of_some_puzzles, of_no_puzzle, with_one_label])
@pytest.mark.parametrize("name", STAGES)
def test_a_stage_goes_by_labels_and_values(tables, name, change):
    inputs = {need: change(tables[need]) for need in KIND.graph[name].needs if need in tables}
    before = {need: table.copy() for need, table in inputs.items()}
    assert len(tables[name])
    assert rows_of(called(name, inputs)) == rows_of(change(tables[name]))
    for need, table in inputs.items():
        pd.testing.assert_frame_equal(table, before[need])


@pytest.mark.parametrize("name", STAGES)
def test_a_missing_column_is_named_unless_it_is_not_needed(tables, name):
    for need in {*KIND.graph[name].needs} & {*tables} - {"puzzles"}:
        for column in tables[need]:
            try:
                result = called(name, tables | {need: tables[need].drop(columns=column)})
            except UsageError as error:
                result = str(error)
            if isinstance(result, str):
                assert result.startswith(f"{need}: expected the column {column},")
            else:
                pd.testing.assert_frame_equal(result, tables[name])


def answer_from(tables, **edited):
    known = {name: tables[name] for name in ("tiles", "puzzles", "marks")} | edited
    return made_from(known)["answers"].iloc[0]


def test_pictures_hold_what_the_placements_show(tables):
    for row in tables["pictures"].itertuples():
        bits = "".join(f"{int(digit, 16):04b}" for digit in row.pixels)
        rows = [bits[at:][: row.width] for at in range(0, len(bits), len(bits) // row.height)]
        assert rows == ["".join("011"[pixel] for pixel in line) for line in picture_pixels(tables, row.puzzle)]


def test_the_numbers_follow_from_the_placements(tiles, one):
    swapped = one["placements"].replace({"tile": {1: 5, 5: 1}})
    answer = answer_from(one, placements=swapped)
    expected = hunt(picture_of([(tile, tiles[tile]) for tile in (5, 2, 3, 4, 1, 6)], 3), ["##", "#."])
    assert (answer["corner_product"], answer["monsters"], answer["roughness"]) == (str(5 * 3 * 4 * 6), *expected)
    assert answer["monsters"] != one["answers"]["monsters"][0]
    cropped = answer_from(one, placements=one["placements"].query("r == 0"))
    assert cropped[["rows", "cols", "corner_product"]].tolist() == [1, 3, "3"]


def test_roughness_follows_from_the_monsters(one):
    marked = tile_pixels(one["tiles"])[:, 1:-1, 1:-1].sum()
    for count in 0, 1:
        answer = answer_from(one, monsters=one["monsters"].head(count))
        assert (answer["monsters"], answer["roughness"]) == (count, marked - count * len(HOOK))


def test_an_edit_to_the_tiles_shows_in_the_answer_and_the_suspects(one):
    renamed = answer_from(one, tiles=one["tiles"].replace({"tile": {6: 100}}))
    assert renamed["corner_product"] == str(1 * 3 * 4 * 100)
    blanked = one["tiles"].assign(pixels=lambda tiles: tiles["pixels"].mask(tiles["tile"] == 2, "0" * 126))
    assert rows_of(stages.suspects(stages.assemblies(blanked))) == [["stray", "a#1", "2"]]


def test_the_reason_names_the_suspects(one):
    assemblies = stages.assemblies(one["tiles"].query("tile != 2"))
    suspects = pd.DataFrame({"puzzle": "a#1", "tile": [9, 4], "fault": "stray"})
    assert stages.verdicts(assemblies, suspects)["reason"][0].endswith("no other tile has an edge of tiles 4 and 9")


def edited(table, column, value):
    """With another value in the second row, or in the only one."""
    values = table[column].tolist()
    values[len(values) > 1] = value(values[len(values) > 1]) if callable(value) else value
    return table.assign(**{column: values})


@pytest.mark.parametrize("name", ["assemblies", "pictures"])
@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("tile", 1, "puzzle a#1, tile 1: expected each tile id once"),
        ("tile", -1, "whole numbers from 0"),
        ("tile", 1.5, "whole numbers"),
        ("tile", None, "a value in every row"),
        ("puzzle", None, "a value in every row"),
        ("size", 22, "tile 2: expected the size of the puzzle's other tiles"),
        ("size", 2, "from 3 to 4,096"),
        ("pixels", None, "a value in every row"),
        ("pixels", "", "tile 2: expected in pixels"),
        ("pixels", lambda digits: digits + "0", "tile 2: expected in pixels"),
        ("pixels", lambda digits: "x" + digits[1:], "tile 2: expected in pixels"),
        ("pixels", lambda digits: digits[:-2] + "é", "tile 2: expected in pixels"),
        ("pixels", lambda digits: digits[:-1] + "1", "tile 2: expected in pixels"),
    ],
)
def test_bad_tiles_are_refused(one, name, column, value, message):
    with pytest.raises(UsageError, match=f"^tiles: .*{message}"):
        called(name, one | {"tiles": edited(one["tiles"], column, value)})


@pytest.mark.parametrize("size", [9, 10, 11])
def test_pixels_take_hex_digits_in_either_case_and_no_other_character(size):
    made = tables_of(cut(sheet(Random(3), 2, 3, size), size))
    upper = made["tiles"].assign(pixels=made["tiles"]["pixels"].str.upper())
    assert stages.pictures(made["placements"], upper).equals(made["pictures"])
    for at, wrong in [*((at, wrong) for at in (3, 4, 5) for wrong in "/:@G`g\x10"), (5, "1")]:
        pixels = made["tiles"]["pixels"][1]
        with pytest.raises(UsageError, match="expected in pixels"):
            stages.assemblies(edited(made["tiles"], "pixels", pixels[:at] + wrong + pixels[at + 1 :]))


@pytest.mark.parametrize(
    ("name", "table", "column", "value", "message"),
    [
        ("pictures", "placements", "tile", 99, "tile 99: expected one of the puzzle's tiles"),
        ("pictures", "placements", "tile", 1, "expected each tile id once"),
        ("pictures", "placements", "c", 0, "alone in its cell"),
        ("pictures", "placements", "r", 2, "one tile in each cell"),
        ("pictures", "placements", "orientation", 8, "from 0 to 7"),
        ("pictures", "placements", "puzzle", "b", "puzzle b: expected a puzzle that has tiles"),
        ("monsters", "pictures", "height", 39, "expected in pixels"),
        ("monsters", "pictures", "height", 10**8, "expected in pixels"),
        ("monsters", "pictures", "width", 0, "from 1"),
        ("monsters", "pattern", "r", -1, "from 0 to 99"),
        ("roughness", "monsters", "r", 37, "inside the picture"),
        ("roughness", "monsters", "c", 56, "inside the picture"),
        ("roughness", "monsters", "orientation", 7, "an orientation that the pattern has"),
        ("roughness", "monsters", "puzzle", "b", "expected a puzzle that has a picture"),
    ],
)
def test_other_bad_tables_are_refused(one, name, table, column, value, message):
    with pytest.raises(UsageError, match=f"^{table}: .*{message}"):
        called(name, one | {table: edited(one[table], column, value)})


def test_every_integer_column_has_at_least_32_bits(tables):
    columns = {f"{name}.{column}": dtype for name, table in tables.items() for column, dtype in table.dtypes.items()}
    columns |= {
        f"stored {t.name}.{field.name}": field.type.to_pandas_dtype() for t in KIND.schemas for field in t.arrow
    }
    integers = {name: pd.api.types.pandas_dtype(t) for name, t in columns.items() if pd.api.types.is_integer_dtype(t)}
    assert {"tiles.size", "assemblies.rows", "stored edges.lone"} <= set(integers)
    assert [name for name in integers if integers[name].itemsize < 4] == []


def test_ordinary_arithmetic_does_not_overflow():
    text = written(shuffled(Random(4), cut(sheet(Random(4), 2, 2, 200), 200)))
    for made in made_from(KIND.read(Batch.of_text(KIND, text.encode())) | {"marks": HOOK}), solved(text, ["##", "#"]):
        assert (made["tiles"]["size"] * made["tiles"]["size"]).tolist() == [40_000] * 4
        assert (made["edges"]["lone"] * 100 * 200).tolist() == [40_000] * 4
        for orientations in (made[name]["orientation"] for name in ("pattern", "placements", "monsters")):
            assert (orientations * 100 * 100).tolist() == [each * 10_000 for each in orientations.tolist()]


def test_assemblies_has_nulls_where_no_assembly_was_found(one):
    found, missing = stages.assemblies(one["tiles"]), stages.assemblies(one["tiles"].query("tile != 2"))
    assert found[["r", "c", "orientation", "rows"]].notna().all(axis=None)
    assert found["other_rows"].isna().all()
    assert missing[["r", "c", "orientation", "rows", "other_rows"]].isna().all(axis=None)
    framed = tables_of({tile: ["...", ".#.", "..."] for tile in (0, 1, 2, 3)})["assemblies"]
    assert framed[["rows", "other_rows"]].to_numpy().tolist() == [[2, 1]] * 4
