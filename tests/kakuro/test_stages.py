import io
import random

import pandas as pd
import pytest

import pipeline
from pipeline.core.errors import UsageError
from pipeline.kakuro import stages
from pipeline.kakuro.record import KIND
from tests.kakuro import boards
from tests.kakuro.boards import SAMPLES

STAGES = "runs", "members", "verdicts", "solutions", "violations", "answers"
RUN = ["puzzle", "direction", "run_r", "run_c"]


@pytest.fixture(scope="module")
def grids():
    rng = random.Random(1)
    return [boards.random_grid(rng) for _ in range(40)]


@pytest.fixture(scope="module")
def tables(tmp_path_factory, grids):
    solved = boards.solved(tmp_path_factory.mktemp("stages"), grids)
    found = {name: table[KIND.schema(name).names] for name, table in solved.items()}
    puzzles = found["answers"][["puzzle", "source", "position", "line", "title", "fingerprint"]]
    verdicts = stages.verdicts(found["cells"])
    return found | {"puzzles": puzzles, "verdicts": verdicts, "steps": stages.steps(found["cells"], verdicts)}


def made(name, tables):
    stage = KIND.graph[name]
    return stage.function(**{need: tables[need] for need in stage.needs if need != "budget"})


def rows(table, *columns):
    return list(table[list(columns)].itertuples(index=False, name=None))


def assert_same(found, expected):
    assert set(found) == set(expected)
    found, expected = (each[list(expected)].astype("str").reset_index(drop=True) for each in (found, expected))
    pd.testing.assert_frame_equal(found, expected)


def test_runs_and_members(grids, tables):
    heads = [(f"a.txt#{i}", *head) for i, grid in enumerate(grids, 1) for head in boards.heads(grid) if head[-1]]
    runs = [(puzzle, r, c, direction, len(cells), clue) for puzzle, r, c, direction, clue, cells in heads]
    members = {(puzzle, *cell, direction, r, c) for puzzle, r, c, direction, _, cells in heads for cell in cells}
    short = {
        name: table.replace({"puzzle": r".*/"}, "", regex=True) for name, table in tables.items() if name in STAGES
    }
    assert rows(short["runs"], "puzzle", "r", "c", "direction", "length", "clue") == runs
    assert sorted(rows(short["members"], "puzzle", "r", "c", "direction", "run_r", "run_c")) == sorted(members)


def faults_in(tables):
    """The runs and givens that some solution breaks, found by joins alone."""
    digits = tables["solutions"].merge(tables["members"], on=["puzzle", "r", "c"])
    filled = digits.groupby([*RUN, "number"], as_index=False)["digit"].agg(["sum", "nunique"])
    runs = filled.merge(tables["runs"].rename(columns={"r": "run_r", "c": "run_c"}), on=RUN)
    givens = tables["solutions"].merge(tables["cells"].query("digit > 0"), on=["puzzle", "r", "c"])
    assert len(runs) == len(filled) > 0
    return len(runs.query("nunique != length or (clue > 0 and sum != clue)")) + len(givens.query("digit_x != digit_y"))


def test_joins_confirm_the_solutions(tables):
    assert faults_in(tables) == 0
    assert faults_in(tables | {"solutions": tables["solutions"].replace({"digit": {1: 2}})}) > 0


def test_joins_confirm_the_published_solutions(shared):
    assert faults_in(pipeline.solve(shared / "kakuro/grandgames.txt")) == 0


def shuffled(table):
    return table.sample(frac=1, random_state=1).sample(frac=1, axis="columns", random_state=2)


def through_parquet(table):
    return pd.read_parquet(io.BytesIO(table.to_parquet()))


def with_categories(table):
    return shuffled(table.astype({"puzzle": pd.CategoricalDtype(table["puzzle"].unique())}))


def with_wide_types(table):
    return table.astype({name: "int64" for name in table if table[name].dtype == "int32"} | {"puzzle": object})


def with_one_label(table):
    return table.set_axis([7] * len(table))


@pytest.mark.parametrize("change", [shuffled, through_parquet, with_categories, with_wide_types, with_one_label])
@pytest.mark.parametrize("name", STAGES)
def test_a_stage_goes_by_labels_and_values(tables, name, change):
    found = made(name, {each: change(table) for each, table in tables.items()})
    assert_same(found.sort_values("position") if name == "answers" else found, tables[name])


@pytest.mark.parametrize("kept", [slice(1, None, 3), slice(5, 6), slice(0)])
@pytest.mark.parametrize("name", STAGES)
def test_a_stage_takes_any_of_the_puzzles(tables, name, kept):
    some = {each: table[table["puzzle"].isin(tables["puzzles"]["puzzle"][kept])] for each, table in tables.items()}
    assert_same(made(name, some), some[name])
    assert_same(made(name, tables | {each: some[each] for each in ("cells", "puzzles")}), some[name])


@pytest.mark.parametrize("name", [*STAGES, "steps"])
def test_integers_have_at_least_32_bits(tables, name):
    for table in made(name, tables), tables.get(name), tables["cells"]:
        assert min(dtype.itemsize for dtype in table.select_dtypes("integer").dtypes) >= 4


@pytest.mark.parametrize("name", [name for name in (*STAGES, "steps") if name != "verdicts"])
def test_a_stage_returns_the_columns_of_its_schema(tables, name):
    assert sorted(made(name, tables)) == sorted(KIND.schema(name).names)


def test_an_edit_shows_in_what_follows():
    cells = pipeline.solve(SAMPLES / "levels.txt")["cells"]
    runs, verdicts = stages.runs(cells), stages.verdicts(cells)
    edited = cells.replace({"across": {17: 18}})
    assert (stages.runs(edited)["clue"] != runs["clue"]).sum() == (cells["across"] == 17).sum() > 0
    assert "unsolvable" in stages.verdicts(edited)["status"].tolist()
    assert set(stages.violations(cells, runs.assign(clue=0), verdicts)["rule"]) == {6, 7}
    nines = verdicts.assign(first=verdicts["first"].str.replace(".", "9", regex=True))
    assert set(stages.solutions(cells, nines)["digit"]) == {9}
    assert stages.answers(verdicts[["puzzle"]], nines)["solution"].equals(nines["first"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda cells: cells.drop(0), r"every cell of each grid, found no row for the cell at \(0, 0\) of .*#1$"),
        (lambda cells: cells.drop(cells.index[-2]), "found no row for the cell at .*#40$"),
        (lambda cells: cells[cells["white"]], "every cell of each grid"),
        (lambda cells: pd.concat([cells, cells[1:2]]), r"each cell once, found a second row for the cell at \(0, 1\)"),
        (lambda cells: pd.concat([cells, cells]), "each cell once"),
        (lambda cells: cells.assign(puzzle="one"), "each cell once"),
        (lambda cells: cells.drop(columns="down"), "expected the column down"),
        (lambda cells: cells.assign(digit=cells["digit"].where(cells["r"] > 0)), "a value in every row"),
        (lambda cells: cells.assign(digit=10), "from 0 to 9 in the column digit, found 10"),
        (lambda cells: cells.assign(across=70_000), "in the column across, found 70000"),
        (lambda cells: cells.assign(r=cells["r"] - 1), "in the column r, found -1"),
        (lambda cells: cells.assign(white="no"), "True or False in the column white"),
        (lambda cells: cells.assign(white=True), "a black top row and left column"),
        (lambda cells: cells.assign(down=3), "clues in black cells"),
        (lambda cells: cells.assign(digit=3), "digits in white cells"),
    ],
)
@pytest.mark.parametrize("name", ["runs", "members", "verdicts", "solutions", "violations", "steps"])
def test_cells_that_are_no_grids_are_refused(tables, name, spoil, message):
    with pytest.raises(UsageError, match=f"cells: .*{message}"):
        made(name, tables | {"cells": spoil(tables["cells"])})


@pytest.mark.parametrize(
    ("name", "table", "spoil", "message"),
    [
        ("solutions", "verdicts", lambda table: table.assign(first=table["first"] + "1"), "a digit from 1 to 9"),
        ("solutions", "verdicts", lambda table: table.replace({"first": "1"}, "0", regex=True), "a digit from 1 to 9"),
        ("solutions", "verdicts", lambda table: pd.concat([table, table]), "one row for each puzzle"),
        ("answers", "verdicts", lambda table: table.drop(columns="level"), "the column level"),
        ("violations", "runs", lambda table: table.assign(length=0), "in the column length"),
        ("violations", "runs", lambda table: table.assign(direction="up"), "in the column direction"),
    ],
)
def test_other_bad_tables_are_refused(tables, name, table, spoil, message):
    with pytest.raises(UsageError, match=f"{table}: .*{message}"):
        made(name, tables | {table: spoil(tables[table])})


def test_a_batch_of_only_bad_puzzles_has_every_table(tmp_path):
    (tmp_path / "a.txt").write_text("# 3\\ 4\\\n\\3 . ?\n")
    tables = pipeline.solve(tmp_path / "a.txt", kind="kakuro")
    expected = dict.fromkeys(KIND.default_tables, 0) | {"rejects": 1}
    assert {name: len(table) for name, table in tables.items()} == expected
