"""Kept runs: reading them, comparing them, restoring them and pruning them."""

import json
import os
import signal
import sys
from datetime import datetime, timedelta
from itertools import pairwise
from random import Random

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh3_64_hexdigest

import pipeline
from pipeline.core.compression import zstd
from pipeline.core.schema import PUZZLE, Column, Table
from pipeline.storage import deltas
from pipeline.storage.parquet import as_parquet
from tests.projects import MENDELEEV, Project, grid_with, grids, judged, kept_runs, wait_for
from tests.runner.test_publishing import DYING


def names(project, run=None):
    return pipeline.read_table("names", "answers", project.config, run=run)["name"].tolist()


def keep(project, count):
    lines = [line for line in project.config.read_text().splitlines() if not line.startswith("keep")]
    project.config.write_text("\n".join([f"keep: {count}", *lines]))


@pytest.fixture
def week(project):
    """The records of three runs. In the second, b.txt is a reject."""
    records = []
    project.write("a.txt", grid_with(A=1))
    for text in grid_with(D=1), grid_with(D=1)[1:], grid_with(E=1):
        project.write("b.txt", text)
        records.append(pipeline.run(project.config))
    return records


def test_every_view_reads_an_earlier_run(project, week, mill):
    monday, tuesday, _ = (record["run"] for record in week)
    assert "expected 26 digits" in mill("show", "names", "rejects", "--run", tuesday).stdout
    assert "expected 26 digits" in mill("explain", "b.txt#1", "--run", "previous").stdout
    assert mill("sql", "select max(name) from names.answers", "--run", monday).stdout.split()[-1] == "D"
    assert grid_with(D=1) in mill("export", "names", "--run", monday).stdout
    assert monday in mill("report", "--run", monday, "--out", "-").stdout
    assert pipeline.sql("select name from names.answers", project.config, run=tuesday)["name"].tolist() == ["A"]
    assert mill("explain", "raw/b.txt", "--run", "previous").returncode == 2


def test_a_run_is_named_by_id_time_or_date(project, week):
    idle = pipeline.run(project.config)["run"]
    first, second, _ = (datetime.fromisoformat(record["started"]) for record in week)
    assert names(project, (second - timedelta(microseconds=1)).isoformat()) == ["A", "D"]
    assert names(project, idle) == names(project, datetime.now().date() + timedelta(1)) == ["A", "E"]
    assert names(project, week[2]["started"][:10]) == ["A", "E"]  # a date means its end
    with pytest.raises(pipeline.PuzzlemillError, match=f"no kept run.*{week[0]['run']}"):
        names(project, first.date() - timedelta(1))
    with pytest.raises(pipeline.UsageError, match="expected a run's id"):
        names(project, "tuesday")


def test_diff_between_any_two_runs(project, week, mill):
    def diff(**runs):
        rows = pipeline.diff("names", project.config, **runs)
        return rows[["change", "old_name", "new_name"]].fillna("").values.tolist()

    monday, tuesday, _ = (record["run"] for record in week)
    assert diff(run=monday) == [["added", "", "A"], ["added", "", "D"]]
    assert diff(run=tuesday) == diff(since=monday, run=tuesday) == [["changed", "D", ""]]
    assert diff(since=monday) == [["changed", "D", "E"]]
    assert diff(run=pipeline.run(project.config)["run"]) == []
    assert "name: D -> E" in mill("diff", "--since", monday).stdout


def test_restore_publishes_the_old_tables_until_the_next_run(project, week, mill):
    latest = project.parts()
    done = mill("restore", "names", "--run", week[0]["run"])
    assert (done.returncode, "will follow the raw folder again" in done.stdout) == (0, True)
    assert project.table("answers")["name"].tolist() == ["A", "D"]
    assert project.table("changes")[["old_name", "new_name"]].values.tolist() == [["E", "D"]]
    assert (names(project, "previous"), len(pipeline.read_runs(project.config))) == (["A", "E"], 4)
    assert "out of date" in mill("status").stdout
    project.run()
    assert project.parts() == latest


def test_runs_that_change_nothing_do_not_count_and_a_pruned_run_lists_the_others(project, week):
    keep(project, 1)
    (project.raw / "a.txt").touch()
    for flags in {}, {}, {"force": True}:
        project.run(**flags)
    assert kept_runs(project) == [week[1]["run"]]
    with pytest.raises(pipeline.PuzzlemillError, match=f"remain are: {week[2]['run']} .current., {week[1]['run']}$"):
        names(project, week[0]["run"])
    keep(project, 0)
    project.run()
    assert not [name for name in project.state_files() if name.startswith("kept")]


def test_editing_a_stage_does_not_push_out_the_history_of_the_answers(project, week):
    project.configure(stages="mine.py")
    keep(project, 3)
    edits = []
    for number in range(8):
        (project.root / "mine.py").write_text(f"def mine(answers): return {number}")
        edits.append(pipeline.run(project.config))
    with pytest.raises(pipeline.PuzzlemillError, match=f"last kept run before then is {week[2]['run']}"):
        names(project, edits[1]["started"])
    assert [names(project, record["run"]) for record in week] == [["A", "D"], ["A"], ["A", "E"]]
    assert pipeline.read_table("names", "mine", project.config, run="previous")["mine"].tolist() == [6]
    assert len(kept_runs(project)) == 6


def disk_use(*folders):
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file())


def size_of_run(project):
    """The size of a first run, without `changes`, where such a run lists every puzzle."""
    return disk_use(project.out) - disk_use(project.out / "names/changes")


@pytest.mark.parametrize("file", ["all.txt", "night{}.txt", "2027-01-0{}.txt"])
def test_ten_small_additions_take_little_more_room_than_the_last_run(project, file):
    project.write("all.txt", "\n".join(grids(5500)[:5000]))
    project.run()
    for night in range(10):
        with (project.raw / file.format(night)).open("a") as stream:
            stream.write("\n" + "\n".join(grids(5500)[5000 + 50 * night :][:50]))
        project.run()
    alone = Project(project.root / "alone")
    alone.run(raw=project.raw)
    assert len(names(project, kept_runs(project)[-1])) == 5000
    assert disk_use(project.out, project.root / ".out.puzzlemill") < 1.3 * size_of_run(alone)


def test_ten_small_additions_of_a_file_for_each_puzzle_take_little_more_room_than_the_last_run(project):
    random = Random(1)
    files = [(f"{random.getrandbits(128):032x}.txt", grid) for grid in grids(5500)]
    for start, stop in pairwise([0, *range(5000, 5501, 50)]):
        for name, grid in files[start:stop]:
            project.write(name, grid)
        project.run()
    alone = Project(project.root / "alone")
    alone.run(raw=project.raw)
    assert [len(names(project, run)) for run in kept_runs(project)] == list(range(5450, 4999, -50))
    assert disk_use(project.out, project.root / ".out.puzzlemill") < 1.3 * size_of_run(alone)


def test_the_bytes_that_a_kept_manifest_is_compressed_against_never_change(project):
    project.configure(stages="mine.py")
    for number, grid in enumerate(grids(1000)):
        project.write(f"{Random(number).getrandbits(128):032x}.txt", grid)
    for number in 1, 2:
        (project.root / "mine.py").write_text(f"def mine(): return {number}")
        project.run()
    current = json.loads((project.out / "names/_puzzlemill.json").read_text())
    sources = json.dumps({"sources": [group["stamps"] for group in current["groups"]]}).encode()
    name, base = current["deltas"][current["kept"][0]["manifest"]]
    packed = (project.root / ".out.puzzlemill/kept/names" / name).read_bytes()
    kept = json.loads(zstd.decompress(packed, zstd.ZstdDict(sources, is_raw=True).as_prefix))
    assert (base, kept["run"]) == (xxh3_64_hexdigest(sources), current["kept"][0]["run"])


def test_a_kept_run_knows_its_sources_after_files_are_touched_removed_and_restored(project, monkeypatch):
    monkeypatch.setattr("pipeline.storage.history.LONGEST_CHAIN", 4)
    random, sources = Random(2), {}
    for grid in grids(1000):
        project.write(f"{random.getrandbits(128):032x}.txt", grid)
    for step in "run", "remove", "touch", "remove", "restore", "run", "touch", "touch", "touch", "remove", "remove":
        path = random.choice(sorted(project.raw.iterdir()))
        if step == "restore":
            pipeline.restore("names", project.config, run=kept_runs(project)[-1])
            continue
        if step != "run":
            path.unlink() if step == "remove" else path.touch()
        sources[pipeline.run(project.config)["run"]] = sorted(each.name for each in project.raw.iterdir())
    assert len(kept_runs(project)) == 6
    for run, files in sources.items():
        assert pipeline.read_table("names", "answers", project.config, run=run)["source"].tolist() == files
        text = project.raw / min(set(files) & set(os.listdir(project.raw)))
        assert pipeline.explain(f"{text.name}#1", config=project.config, run=run).status == judged(text.read_text())[0]


@pytest.mark.usefixtures("small_batches")
@settings(max_examples=10)
@given(steps=st.lists(st.one_of(st.lists(st.integers(0, 8), min_size=1, max_size=14), st.integers(0, 2)), max_size=7))
def test_after_any_runs_and_restores_every_kept_run_has_the_tables_it_had(tmp_path_factory, steps):
    project = Project(tmp_path_factory.mktemp("history"))
    keep(project, 3)
    expected = {}
    for step in [[0], *steps]:
        if isinstance(step, list):
            project.write("a.txt", "\n".join(grids(9)[at] for at in step))
            expected[pipeline.run(project.config)["run"]] = [judged(grids(9)[at])[1] for at in step]
        elif run := next(iter(kept_runs(project)[step:]), None):
            expected[pipeline.restore("names", project.config, run=run)["run"]] = expected[run]
    project.run()
    files = project.parts()
    project.run(force=True)
    assert project.parts() == files
    for run in kept_runs(project):
        valid = pipeline.read_table("names", "valid", project.config, run=run).sort_values("digit")
        assert names(project, run) == expected[run]
        assert sorted(valid.groupby("puzzle")["symbol"].sum()) == sorted(expected[run])


@settings(max_examples=60)
@given(st.data())
def test_a_delta_gives_back_exactly_the_rows(data):
    row = st.tuples(st.sampled_from("abcd"), st.none() | st.integers(0, 1), st.sampled_from([None, "low", "high"]))
    schema = Table(
        "t",
        "",
        (PUZZLE, Column("n", "int32", "", True), Column("level", "string", "", True, categories=("low", "high"))),
    )

    def file(rows):
        return as_parquet(
            pa.Table.from_pylist([dict(zip(schema.names, each, strict=True)) for each in rows], schema.arrow), schema
        )

    shared = data.draw(st.lists(row, min_size=3, max_size=12).map(lambda rows: sorted(rows, key=lambda each: each[0])))
    old = shared + data.draw(st.lists(row, max_size=3))
    bases = [
        deltas.decoded(file(rows))
        for rows in ([("z", 0, None), *shared], data.draw(st.lists(row, min_size=1, max_size=1)))
    ]
    if delta := deltas.delta_of(deltas.decoded(file(old)), bases):
        found = deltas.encoded(deltas.applied(delta, bases))
        pd.testing.assert_frame_equal(*(pd.read_parquet(pa.BufferReader(each)) for each in (found, file(old))))
    assert deltas.delta_of(deltas.decoded(file(shared)), bases[:1])


def test_a_kill_at_any_step_of_a_restore_loses_no_kept_run(project, week):
    expected = {record["run"]: names(project, record["run"]) for record in week}
    keep(project, 100)
    for step in range(0, 200, 3):
        before = names(project)
        target = week[before == ["A", "D"]]["run"]
        command = [sys.executable, "-c", DYING.replace("main()", "del sys.argv[1]\nmain()"), str(step)]
        process = project.start("restore", "names", "--run", target, command=command)
        process.communicate()
        assert names(project) in (before, expected[target])
        assert {run: names(project, run) for run in expected} == expected
        if process.returncode != -signal.SIGKILL:
            break
    assert (process.returncode, step > 10) == (0, True)


def test_a_damaged_kept_file_is_refused(project, week):
    for path in (project.root / ".out.puzzlemill/kept/names").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    before = project.snapshot()
    for call in names, lambda project, run: pipeline.restore("names", project.config, run=run):
        with pytest.raises(pipeline.PuzzlemillError, match="missing or damaged"):
            call(project, "previous")
    assert project.snapshot() == before


def test_status_tells_a_run_in_progress_from_one_that_died(project, mill):
    def last_run():
        return json.loads(mill("status", "--json").stdout)["collections"][0]["last_run"]

    project.write("a.txt", MENDELEEV)
    project.run()
    (project.root / "mine.py").write_text("import time\ndef slow():\n    open('began', 'w')\n    time.sleep(600)")
    project.configure(stages="mine.py")
    process = project.start()
    wait_for((project.root / "began").exists)
    assert (last_run()["state"], last_run()["exit_status"]) == ("in progress", None)
    process.kill()
    process.communicate()
    assert (last_run()["state"], "died" in mill("status").stdout) == ("died", True)
    project.configure()
    project.run()
    assert pipeline.read_runs(project.config)["error"].notna().tolist() == [False, True, False]


def test_removals_are_printed_under_quiet_and_fail_only_the_run_that_makes_them(project, mill):
    project.configure(fail_on="[removed, changed]")
    project.write("a.txt", "\n".join(grids(3)))
    assert mill("run", "--quiet").returncode == 0
    project.write("a.txt", grids(3)[0])
    done = mill("run", "--quiet")
    assert (done.returncode, "2 removed" in done.stdout) == (4, True)
    assert "failed on removed: a.txt#2, a.txt#3" in done.stderr
    assert "failed on removed" in mill("status").stdout
    done = mill("run", "--quiet")
    assert (done.returncode, done.stdout) == (0, "")
    project.write("a.txt", MENDELEEV)
    assert project.run()["failed_on"] == ["changed"]


def test_paths_come_from_the_environment_or_the_call(project, monkeypatch):
    project.write("a.txt", MENDELEEV)
    project.configure(processed="out/${DS}")
    monkeypatch.delenv("DS", raising=False)
    with pytest.raises(pipeline.UsageError, match=r"config.yaml:2: processed: the environment variable DS is not set"):
        project.run()
    other = {"raw": project.raw, "processed": project.root / "other"}
    pipeline.run(project.config, **other)
    assert pipeline.status(project.config, **other)["collections"][0]["up_to_date"]
    assert pipeline.solve("a.txt#1", config=project.config, **other)["answers"]["name"].tolist() == ["MENDELEEV"]
    monkeypatch.setenv("DS", "2027-01-02")
    project.run()
    assert (project.out / "2027-01-02/names/answers").is_dir()


def test_a_collection_without_that_run_matters_only_to_a_query_that_needs_it(project, week, mill):
    project.config.write_text(project.config.read_text() + "  other: {kind: names, files: a.txt}\n")
    project.run()
    assert mill("sql", "select count(*) from names.answers", "--run", "previous").stdout.split()[-1] == "1"
    assert "expected 26 digits" in mill("explain", "b.txt#1", "--run", "previous").stdout
    assert "other has no kept run" in mill("sql", "from other.answers", "--run", "previous").stderr
    done = mill("diff", "--since", "previous")
    assert (done.returncode, "1 changed" in done.stdout, "other has no kept run" in done.stderr) == (0, True, True)


def test_runs_that_need_a_lost_file_are_dropped_with_a_warning(project, week, caplog):
    next((project.out / "names/answers").iterdir()).unlink()
    project.write("c.txt", MENDELEEV)
    project.run()
    assert (kept_runs(project), caplog.text.count("is not kept")) == ([], 3)


def test_a_long_history_is_stored_in_short_chains(project, monkeypatch):
    monkeypatch.setattr("pipeline.storage.history.LONGEST_CHAIN", 3)
    for count in range(3, 11):
        project.write("a.txt", "\n".join(grids(10)[:count]))
        project.run()
    stored = json.loads((project.out / "names/_puzzlemill.json").read_text())["deltas"]

    def length(checksum):
        return 1 + max(map(length, stored[checksum][1:]), default=0) if checksum in stored else 0

    assert max(map(length, stored)) == 3
    assert [len(names(project, run)) for run in kept_runs(project)] == [9, 8, 7, 6, 5, 4, 3]
