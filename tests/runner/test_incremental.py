import gzip
import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from tests.conftest import ROOT
from tests.projects import ELEMENT_TABLE, MENDELEEV, Project, grids, judged

pytestmark = pytest.mark.usefixtures("small_batches")

NAME = st.sampled_from([f"{letter}.txt" for letter in "abcdefgh"])
EDIT = st.one_of(
    st.tuples(st.just("write"), NAME, st.integers(0, 14)),
    st.tuples(st.sampled_from(["append", "spoil", "disguise", "touch", "delete", "compress"]), NAME, st.none()),
    st.tuples(st.just("rename"), NAME, NAME),
    st.tuples(st.just("elements"), st.none(), st.integers(100, 119)),
    st.tuples(
        st.just("tables"),
        st.none(),
        st.sampled_from(["[]", "[answers]", "[valid, symbols]", "[top]", "[priced, texts]"]),
    ),
    st.tuples(st.sampled_from(["stages", "helper", "lookup"]), st.none(), st.integers(1, 3)),
)
STAGES = """
from pathlib import Path

import pandas as pd

import helper
import pipeline

def prices():
    return pd.read_csv(Path(__file__).with_name("prices.csv"))

@pipeline.per_puzzle
def letters(answers):
    return answers[["puzzle"]].assign(letters=helper.count(answers["name"]).astype("Int64") * {factor})

@pipeline.per_puzzle
def priced(letters, prices, valid):
    return letters.assign(price=letters["letters"] * prices["price"].sum()).merge(valid[["puzzle"]].drop_duplicates())

def top(priced):
    return priced.dropna().nlargest({factor}, "price")
"""


def apply(project, action, name, value):
    path = project.raw / str(name)
    if action == "write":
        project.write(name, "\n".join(grids(30)[value : 2 * value]))
    elif action == "elements":
        project.write("t.csv", "\n".join(ELEMENT_TABLE.split("\n")[:value]))
    elif action == "tables":
        project.configure(elements="t.csv", stages="mine.py", tables=value)
    elif action == "stages":
        (project.root / "mine.py").write_text(STAGES.format(factor=value))
    elif action == "helper":
        (project.root / "helper.py").write_text(f"def count(names): return names.str.len() + {value}")
    elif action == "lookup":
        (project.root / "prices.csv").write_text(f"price\n{value}\n")
    elif not path.exists():
        return
    elif action in ("append", "spoil"):
        project.write(name, path.read_text() + "\n" + MENDELEEV[action == "spoil" :])
    elif action == "disguise":
        before = path.stat()
        project.write(name, path.read_text().translate(str.maketrans("12", "21")))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif action == "touch":
        path.touch()
    elif action == "rename":
        path.rename(project.raw / value)
    else:
        if action == "compress":
            project.write(name + ".gz", gzip.compress(path.read_bytes()))
        path.unlink()


@settings(max_examples=25)
@given(rounds=st.lists(st.lists(EDIT, min_size=1, max_size=4), min_size=1, max_size=4))
def test_after_any_edits_the_files_are_those_of_a_run_from_nothing(tmp_path_factory, rounds):
    project = Project(tmp_path_factory.mktemp("edits"), elements="t.csv", stages="mine.py")
    for action in "stages", "helper", "lookup":
        apply(project, action, None, 1)
    for name, content in {"t.csv": ELEMENT_TABLE, "z.txt": MENDELEEV, "a.txt": "\n".join(grids(12))}.items():
        project.write(name, content)
    for name in "bcdf":
        project.write(f"{name}.txt", MENDELEEV)
    project.run()
    for edits in rounds:
        for edit in edits:
            apply(project, *edit)
        project.run()
    incremental, folders = project.parts(), sorted(os.listdir(project.out / "names"))
    shutil.rmtree(project.out)
    assert project.run()["batches_reused"] == 0
    assert (project.parts(), sorted(os.listdir(project.out / "names"))) == (incremental, folders)


def built(figures):
    return figures["batches"] - figures["batches_reused"]


def test_only_what_changed_is_built(project):
    for index, grid in enumerate(grids(60)):
        project.write(f"{index:02d}.txt", grid)
    large = project.write("large.txt", "\n".join(grids(60)))
    assert built(project.run()) > 20
    before = project.snapshot()
    assert not project.run()["changed"]
    assert project.snapshot() == before
    large.touch()
    assert built(project.run()) == 0
    project.write("30.txt", MENDELEEV)
    assert built(project.run()) == 1
    project.write("large.txt", large.read_text() + "\n" + MENDELEEV)
    assert built(project.run()) <= 2
    expected = [*grids(60)[:30], MENDELEEV, *grids(60)[31:], *grids(60), MENDELEEV]
    assert project.table("answers")["name"].tolist() == [judged(grid)[1] for grid in expected]
    assert project.run(force=True)["batches_reused"] == 0


def test_adding_a_table_writes_only_that_one_and_dropping_one_writes_none(project):
    project.write("a.txt", "\n".join(grids(12)))
    project.configure(tables="[answers]")
    project.run()
    inodes = {path.name: path.stat().st_ino for path in (project.out / "names/answers").iterdir()}
    project.configure(tables="[answers, circles]")
    assert project.run()["stage_seconds"].keys() == {"read", "circles", "write"}
    assert len(project.table("circles")) == sum(digit in "123456789" for digit in "".join(grids(12)))
    project.configure(tables="[answers]")
    assert built(project.run()) == 0
    assert {path.name: path.stat().st_ino for path in (project.out / "names/answers").iterdir()} == inodes


def test_an_inbox_may_be_emptied(project):
    project.configure(allow_empty="true")
    project.write("a.txt", MENDELEEV)
    project.run()
    (project.raw / "a.txt").unlink()
    assert (project.run()["puzzles_removed"], len(project.table("answers"))) == (1, 0)


def test_daily_additions_leave_few_parts(project):
    for day in range(24):
        project.write(f"{day:03d}.txt", MENDELEEV)
        figures = project.run()
    assert figures["batches"] < 16
    assert (
        sum(not name.startswith(("cache", "kept")) for name in project.state_files()) <= 3
    )  # the lock, and a log or two


def test_new_code_redoes_everything(mill, project):
    project.write("a.txt", MENDELEEV)
    shutil.copytree(ROOT / "pipeline", project.root / "pipeline", ignore=shutil.ignore_patterns("__pycache__"))
    mill("run")  # `python -m` finds the copy first
    for file, effect in (
        ("views/terminal/summary.py", "up to date"),
        ("names/elements.csv", "the code"),
        ("names/stages.py", "the code"),
    ):
        with (project.root / "pipeline" / file).open("a") as source:
            source.write("\n")
        assert effect in mill("run", "--dry-run").stdout
        mill("run")


def test_dry_run_says_why_and_changes_nothing(mill, project):
    for name in "abc":
        project.write(f"{name}.txt", MENDELEEV)
    assert "no output yet" in mill("run", "--dry-run").stdout
    assert sorted(os.listdir(project.root)) == ["config.yaml", "raw"]
    mill("run")
    before = project.snapshot()
    (project.raw / "a.txt").rename(project.raw / "d.txt")
    project.write("b.txt", "")
    reasons = json.loads(mill("run", "--dry-run", "--json").stdout)["collections"][0]["reasons"]
    assert reasons == ["new: d.txt", "changed: b.txt", "deleted: a.txt"]
    assert project.snapshot() == before


@pytest.mark.parametrize("gone", ["raw", "raw/one"])
def test_vanished_sources_leave_the_output_alone_unless_allowed(mill, project, gone):
    project.configure(files="[one/*, two/*]")
    project.write("one/a.txt", MENDELEEV)
    project.write("two/a.txt", MENDELEEV)
    mill("run")
    before = project.snapshot()
    shutil.rmtree(project.root / gone)
    for flags in [], ["--force"]:
        done = mill("run", *flags)
        assert (done.returncode, project.snapshot()) == (1, before)
        assert "--allow-empty" in done.stderr
    assert mill("run", "--allow-empty").returncode == 0
    assert project.table("answers")["source"].tolist() == ([] if gone == "raw" else ["two/a.txt"])


@pytest.mark.parametrize("damage", ["answers", "symbols", "rejects", "_puzzlemill.json"])
def test_damaged_output_is_made_again(project, damage):
    project.write("a.txt", "\n".join(grids(12)))
    project.run()
    before, target = project.parts(), project.out / "names" / damage
    (next(target.iterdir()) if target.is_dir() else target).write_bytes(b"")
    assert project.run()["changed"]
    assert project.parts() == before


def test_odd_sources_are_rejects_or_ordinary(project):
    good = ["a #1.txt", "b [x]*.txt", "\u540d\u524d.txt", os.fsdecode(b"\xff.txt")]
    for name in [*good, ".hidden", "folder/inner.txt"]:
        project.write(name, MENDELEEV)
    (project.raw / "link").symlink_to("nowhere")
    os.mkfifo(project.raw / "pipe")
    with (project.raw / "sparse").open("wb") as sparse:
        sparse.truncate(101 * 10**9)
    project.run()
    assert project.table("answers")["source"].tolist() == [*good[:3], "\\xff.txt"]
    assert project.table("rejects")[["source", "code"]].values.tolist() == [
        *([name, "not_a_file"] for name in ("folder", "link", "pipe")),
        ["sparse", "too_large"],
    ]
    project.configure(files="'**/*.txt'")
    assert project.run()["solved"] == 5


def test_the_log_and_the_exit_status_tell_the_state_of_the_output(mill, project):
    project.write("a.txt", MENDELEEV)
    project.write("b.txt", "")
    records = [mill("run", "--json") for _ in range(2)]
    assert [done.returncode for done in records] == [3, 3]
    shutil.rmtree(project.raw)
    mill("run")
    runs = pipeline.read_runs(project.config)
    assert runs["run"].tolist()[:2] == [json.loads(done.stdout)["run"] for done in records]
    columns = ["exit_status", "solved", "rejects", "batches_reused"]
    assert runs[columns].fillna(-1).values.tolist() == [[3, 1, 1, 0], [3, 1, 1, 1], [1, -1, -1, -1]]
    assert {"read", "circles", "valid", "answers", "write"} <= json.loads(runs["stage_seconds"][0]).keys()
    assert "is missing" in runs["error"][2]


def test_output_of_a_later_format_is_not_overwritten(project):
    project.write("a.txt", MENDELEEV)
    project.run()
    (project.out / "names/_puzzlemill.json").write_text('{"format": 99}')
    before = project.snapshot()
    with pytest.raises(pipeline.PuzzlemillError, match="format 99"):
        project.run()
    assert project.snapshot() == before


def test_neither_the_output_nor_the_element_table_counts_as_a_source(project):
    project.configure(files="'**'", processed="raw/out", elements=project.write("t.csv", ELEMENT_TABLE))
    project.write(".disk/a.txt", MENDELEEV)
    (project.raw / "linked").symlink_to(".disk")
    (project.raw / ".disk/loop").symlink_to("..")
    assert project.run()["sources"] == 1
    assert not project.run()["changed"]
    shutil.rmtree(project.raw / ".disk")
    with pytest.raises(pipeline.PuzzlemillError, match="matches no file"):
        project.run()


def test_parts_of_another_state_are_cleared(project):
    project.write("a.txt", MENDELEEV)
    project.run()
    before = project.parts()
    shutil.copy(
        next((project.out / "names/answers").iterdir()), project.out / f"names/answers/000000-{'0' * 16}.parquet"
    )
    project.run()
    assert project.parts() == before


def test_the_log_does_not_name_a_source_written_again_with_the_same_content(project):
    project.write("a.txt", MENDELEEV)
    project.run()
    project.write("a.txt", MENDELEEV)
    figures = project.run()
    assert (figures["changed"], figures["source_changes"]) == (True, {})
