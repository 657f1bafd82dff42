import json
import random

import pytest

from pipeline.checks import duplicates
from tests.projects import grids


def counted(project):
    project.run()
    return json.loads((project.out / "names/_puzzlemill.json").read_text())["duplicates"]


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("keys_at_once", [7, 1000])
def test_the_count_follows_any_series_of_changes(project, monkeypatch, keys_at_once):
    monkeypatch.setattr(duplicates, "KEYS_AT_ONCE", keys_at_once)
    chance, files = random.Random(keys_at_once), {}
    project.write("empty.txt", "")
    for _ in range(10):
        name = f"{chance.randrange(4)}.txt"
        files[name] = chance.choices(grids(20), k=chance.randint(1, 12))
        project.write(name, "\n".join(files[name]))
        puzzles = [grid for grids in files.values() for grid in grids]
        assert counted(project) == len(puzzles) - len(set(puzzles))


def test_status_tells_the_count_where_there_are_answers(project, mill):
    project.write("a.txt", "\n".join(grids(2) * 3))
    project.run()
    assert mill("status").stdout.startswith("names: 6 solved, from 1 file; 4 duplicates\n")
    project.configure(tables="[circles]")
    project.run()
    assert json.loads(mill("status", "--json").stdout)["collections"][0]["duplicates"] is None
