import random

import pandas as pd
import pytest

import pipeline
from pipeline.core.errors import UsageError
from pipeline.kakuro import stages
from pipeline.kakuro.record import KIND
from tests.kakuro import boards


@pytest.fixture
def grids():
    rng = random.Random(1)
    return [boards.random_grid(rng) for _ in range(40)]


def test_runs(tmp_path, grids):
    runs = boards.solved(tmp_path, grids)["runs"][["position", "r", "c", "direction", "length", "clue"]]
    expected = [
        (position, r, c, direction, len(cells), clue)
        for position, grid in enumerate(grids, 1)
        for r, c, direction, clue, cells in boards.heads(grid)
        if cells
    ]
    assert list(runs.itertuples(index=False, name=None)) == expected


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("kept", [range(1, 41), range(2, 41, 3), []])
def test_each_stage_works_alone_on_some_puzzles(tmp_path, grids, kept, as_text):
    whole = boards.solved(tmp_path, grids)
    if as_text:
        whole = {name: table.astype({"puzzle": "str"}) for name, table in whole.items()}
    some = {name: table[table["position"].isin(kept)] for name, table in whole.items()}
    cells, verdicts = some["cells"], stages.verdicts(whole["cells"])
    made = {
        "runs": stages.runs(cells),
        "solutions": stages.solutions(cells, verdicts),
        "violations": stages.violations(cells, whole["runs"], verdicts),
        "answers": stages.answers(whole["answers"][["puzzle", "source", "position"]], stages.verdicts(cells)),
    }
    for name, table in made.items():
        expected = some[name][KIND.schema(name).names].reset_index(drop=True)
        pd.testing.assert_frame_equal(table.astype("str"), expected.astype("str"))


def test_parts_of_grids_are_refused(tmp_path, grids):
    cells = boards.solved(tmp_path, grids)["cells"]
    for part in cells[cells["white"]], cells[1:], cells.sort_values("c"), cells.assign(white=True):
        with pytest.raises(UsageError, match="every cell of each grid in reading order"):
            stages.verdicts(part)


def test_a_batch_of_only_bad_puzzles_has_every_table(tmp_path):
    (tmp_path / "a.txt").write_text("# 3\\ 4\\\n\\3 . ?\n")
    tables = pipeline.solve(tmp_path / "a.txt", kind="kakuro")
    assert {name: len(table) for name, table in tables.items()} == dict.fromkeys(KIND.table_names, 0) | {"rejects": 1}
