"""The record of what a run changed, and `diff`."""

import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.checks import changes
from tests.projects import MENDELEEV, Project, grid_with, grids, judged


def changed(project):
    return project.table("changes")[["change", "puzzle"]].values.tolist()


def test_a_puzzle_inserted_at_the_top_is_one_addition(project, small_batches):
    project.write("a.txt", "\n".join([*grids(12), MENDELEEV[1:]]))
    project.run()
    assert changed(project)[:2] == [["added", "a.txt#1"], ["added", "a.txt#2"]]
    project.write("a.txt", "\n".join([MENDELEEV, *grids(12), MENDELEEV[1:]]))
    figures = project.run()
    assert changed(project) == [["added", "a.txt#1"]]
    assert (figures["puzzles_added"], figures["source_changes"]) == (1, {"changed": ["a.txt"]})


def test_diff_shows_old_and_new_values(project, mill):
    project.write("a.txt", "\n".join([grid_with(A=1), grid_with(D=1), MENDELEEV]))
    project.write("b.txt", grid_with(E=1))
    project.run()
    project.write("a.txt", "\n".join([grid_with(A=2), grid_with(D=1)[1:], MENDELEEV]))
    (project.raw / "b.txt").unlink()
    assert "1 removed, 2 changed; for these, run: puzzlemill diff names" in mill("run").stdout
    lines = mill("diff").stdout.splitlines()
    assert lines[1] == "  removed  b.txt#1  solved  name=E"
    assert lines[2].startswith("  changed  a.txt#1  status: solved -> unsolvable  reason: (none) -> no circle holds 1")
    assert lines[3].startswith("  changed  a.txt#2  status: solved -> rejected")
    rows = [json.loads(line) for line in mill("diff", "names", "--format", "json").stdout.splitlines()]
    assert [(row["change"], row["old_name"], row["new_name"]) for row in rows] == [
        ("removed", "E", None),
        ("changed", "A", None),
        ("changed", "D", None),
    ]
    assert mill("sql", "select count(*) from names.changes").stdout.split()[-1] == "3"


def test_a_changed_option_shows_just_the_answers_that_moved(project):
    project.write("a.txt", "\n".join([grid_with(A=1, H=2), grid_with(D=1)]))
    project.run()
    project.write("few.csv", "symbol\nNa\n")
    project.configure(elements="few.csv")
    project.run()
    assert project.table("changes")[["puzzle", "old_name", "new_name"]].values.tolist() == [["a.txt#1", "A", "AH"]]


def test_the_record_outlives_runs_that_change_no_puzzle(project):
    project.write("a.txt", MENDELEEV)
    project.run()
    project.write("b.txt", grid_with(A=1))
    project.run()
    (project.raw / "a.txt").rename(project.raw / "c.txt")
    for flags in {}, {}, {"force": True}:
        assert project.run(**flags)["puzzles_added"] == 0
        assert changed(project) == [["added", "b.txt#1"]]


def test_diff_without_a_collection_tells_of_the_last_run_that_changed_any(project, mill):
    project.config.write_text("raw: raw\ncollections:\n  a: {kind: names, files: a*}\n  b: {kind: names, files: b*}")
    project.write("a.txt", MENDELEEV)
    project.write("b.txt", MENDELEEV)
    assert "puzzlemill run" in mill("diff").stderr
    project.run()
    assert mill("diff").stdout.count("1 added") == 2
    project.write("b2.txt", grid_with(A=1))
    project.run()
    assert [line.split()[:2] for line in mill("diff").stdout.splitlines()] == [["b:", "1"], ["added", "b2.txt#1"]]


def test_the_table_is_complete_or_absent_and_diff_is_complete(project, mill, monkeypatch):
    monkeypatch.setattr(changes, "MOST_ROWS", 4)
    for name, some in ("a.txt", grids(24)[:10]), ("b.txt", grids(24)[10:20]):
        project.write(name, "\n".join(some))
        assert project.run()["puzzles_added"] == 10
        assert not (project.out / "names/changes").exists()
        assert pipeline.diff("names", project.config)["new_name"].tolist() == [judged(grid)[1] for grid in some]
    assert mill("diff").stdout.count("added    b.txt") == 10
    assert "puzzlemill diff names" in mill("show", "names", "changes").stderr
    project.write("c.txt", "\n".join(grids(24)[20:]))
    project.run()
    assert len(changed(project)) == 4


def test_only_the_batches_that_changed_are_compared(project, small_batches, monkeypatch):
    project.write("a.txt", "\n".join(grids(30)))
    project.run()
    project.write("b.txt", MENDELEEV)
    compared, as_answers = [], changes.as_answers
    monkeypatch.setattr(
        changes, "as_answers", lambda rows, schema: compared.append(len(rows)) or as_answers(rows, schema)
    )
    assert (project.run()["puzzles_added"], compared) == (1, [1])


@settings(max_examples=12)
@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=8)] * 2)
def test_the_changes_turn_the_old_answers_into_the_new(tmp_path_factory, before, after):
    project = Project(tmp_path_factory.mktemp("changes"))
    for chosen in before, after:
        project.write("a.txt", "\n".join(grids(6)[at] for at in chosen))
        figures = project.run()
    old, new = (Counter(judged(grids(6)[at])[1] for at in chosen) for chosen in (before, after))
    rows = pipeline.read_table("names", "changes", project.config)
    if not any(figures[f"puzzles_{change}"] for change in ("added", "removed", "changed")):
        rows = pd.DataFrame(columns=rows.columns)
    assert (Counter(rows["old_name"].dropna()), Counter(rows["new_name"].dropna())) == (old - new, new - old)


def test_read_table_keeps_the_status_of_a_reject(project):
    project.write("a.txt", f"{MENDELEEV}\n{MENDELEEV[1:]}")
    project.run()
    assert pipeline.read_table("names", "changes", project.config)["new_status"].tolist() == ["solved", "rejected"]


def test_naming_changes_in_tables_brings_the_answers_that_it_compares(project):
    project.write("a.txt", MENDELEEV)
    project.configure(tables="[rejects]")
    project.run()
    with pytest.raises(pipeline.UsageError, match="add it to `tables`"):
        pipeline.read_table("names", "metadata", project.config)
    project.configure(tables="[changes]")
    project.run()
    assert changed(project) == [["added", "a.txt#1"]]


def test_two_rejects_with_one_message_are_not_taken_for_one_moved_puzzle(project):
    first, second = grid_with(AB=1), grid_with(AD=1)
    for texts in [first, second.replace("0", "q", 1)], [first.replace("0", "q", 1), second]:
        project.write("a.txt", "\n".join(texts))
        project.run()
    assert sorted(changed(project)) == [["changed", "a.txt#1"], ["changed", "a.txt#2"]]


def test_with_the_earlier_answers_lost_removals_still_count_and_no_wrong_table_is_stored(project, mill):
    project.write("a.txt", "\n".join(grids(5)[:3]))
    project.write("b.txt", "\n".join(grids(5)[3:]))
    project.run()
    next((project.out / "names/answers").iterdir()).unlink()
    (project.raw / "a.txt").unlink()
    done = mill("run", "--fail-on", "removed")
    assert (done.returncode, "failed on removed: 3 puzzles" in done.stderr) == (4, True)
    assert not (project.out / "names/changes").exists()
