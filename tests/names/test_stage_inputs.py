"""The stages go by labels and values, and refuse what they cannot take."""

import inspect
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.names import stages
from tests.projects import LETTERS, MENDELEEV, grid_with, grids

COLUMNS = ["puzzle", "r", "c", "digit"]


def in_order(table):
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))[sorted(table.columns)]
    return table.sort_values(list(table.columns), ignore_index=True)


@settings(max_examples=15)
@given(st.randoms(), st.sets(st.integers(0, 7)))
def test_a_stage_goes_by_labels_and_values(tmp_path_factory, random, kept):
    texts = [*grids(5), grid_with(A=2), grid_with(A=1, DE=1), grid_with()]
    (path := tmp_path_factory.mktemp("grids") / "a.txt").write_text("\n".join(texts))
    tables = pipeline.solve(path)
    ids = tables["answers"]["puzzle"]
    lines = [
        (puzzle, c, *map(int, line))
        for puzzle, text in zip(ids, texts, strict=True)
        for c, line in enumerate(zip(*text.split(), strict=True))
    ]
    tables["grids"] = pd.DataFrame(lines, columns=["puzzle", "c", *LETTERS], dtype=object).astype(
        dict.fromkeys(["c", *LETTERS], "int8")
    )
    tables["puzzles"] = tables["answers"].drop(columns=["status", "reason", "name"])

    def subset(name):
        return tables[name][tables[name]["puzzle"].isin(ids[list(kept)])] if "puzzle" in tables[name] else tables[name]

    def disturbed(name):
        table = subset(name).sample(frac=1, random_state=random.randrange(99))
        return pd.read_parquet(io.BytesIO(table[random.sample(list(table), table.shape[1])].to_parquet()))

    for stage in stages.circles, stages.valid, stages.answers:
        result = stage(*map(disturbed, inspect.signature(stage).parameters))
        pd.testing.assert_frame_equal(in_order(result), in_order(subset(stage.__name__)), check_dtype=False)


def test_an_edit_to_a_symbol_shows_in_the_name(project):
    tables = pipeline.solve(project.write("a.txt", MENDELEEV))
    edited = tables["valid"].replace({"symbol": {"EV": "IUM"}})
    assert stages.answers(tables["answers"][["puzzle"]], edited)["name"].tolist() == ["MENDELEIUM"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda circles: circles.drop(columns="c"), "circles: expected the column c"),
        (lambda circles: circles.assign(r=26), "from 0 to 25 in the column r, found 26"),
        (lambda circles: circles.assign(digit=None), "a value in every row of the column digit"),
        (lambda circles: circles.assign(digit="1"), "whole numbers from 1 to 9 in the column digit"),
    ],
)
def test_a_table_that_cannot_be_taken_is_a_clear_error(edit, message):
    with pytest.raises(pipeline.UsageError, match=message):
        stages.valid(edit(pd.DataFrame([("a", 1, 2, 3)], columns=COLUMNS)), stages.symbols(pd.Series(["H"])))


def test_stored_circles_are_in_the_order_of_the_puzzles_and_then_in_reading_order(project):
    project.write("a.txt", "\n".join(grids(11)))
    project.run()
    expected = [
        [f"a.txt#{position}", r, c, int(digit)]
        for position, grid in enumerate(grids(11), 1)
        for r, line in enumerate(grid.split())
        for c, digit in enumerate(line)
        if digit != "0"
    ]
    assert project.table("circles").values.tolist() == expected
