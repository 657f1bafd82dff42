"""Projects on S3, served by moto on 127.0.0.1."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import pipeline
from pipeline.storage.stores import lease
from tests.projects import MENDELEEV, TABLES, grids, wait_for
from tests.servers import cluster


@pytest.fixture
def bucket(s3, project):
    """The prefix of a project that lives on S3."""
    prefix = f"puzzles/{project.root.name}"
    project.configure(raw=f"s3://{prefix}/raw", processed=f"s3://{prefix}/out")
    s3.pipe(f"{prefix}/raw/a.txt", MENDELEEV.encode())
    return prefix


def test_workers_read_from_and_write_to_s3(s3, bucket, project):
    pipeline.generate("names", project.root / "large.txt", 20_000)
    s3.put(str(project.root / "large.txt"), f"{bucket}/raw/large.txt")
    with cluster() as (address, _):
        assert project.run(scheduler=address)["batches"] == 3
    names = pipeline.read_table("names", "answers", project.config)["name"]
    assert names.tolist() == ["MENDELEEV", *pipeline.solve(project.root / "large.txt")["answers"]["name"]]


@pytest.mark.usefixtures("small_batches")
def test_runs_on_s3_are_incremental_and_equal_those_on_disk(s3, bucket, project):
    s3.pipe(f"{bucket}/out/names/mine.txt", b"mine")
    files = {"a.txt": MENDELEEV, "b #[1].txt": "\n".join(grids(12)), "c.txt": "", "d.txt": MENDELEEV}
    for name, text in files.items():
        s3.pipe_file(f"{bucket}/raw/{name}", text.encode())
        project.write(name, text)
        figures = project.run()
    assert figures["batches"] - figures["batches_reused"] == 1
    assert not project.run()["changed"]
    remote = {name: pipeline.read_table("names", name, project.config) for name in TABLES}
    assert len(pipeline.read_runs(project.config)) == 5
    assert len(s3.ls(f"{bucket}/out/names")) == 4  # the pointer, two runs, and mine.txt
    assert not s3.find(f"{bucket}/out/_puzzlemill/drafts")
    run = json.loads(s3.cat(f"{bucket}/out/names/_puzzlemill.json"))["run"]
    assert len(pd.read_parquet(f"{bucket}/out/names/{run}/answers", filesystem=s3)) == 14
    project.configure()
    project.run()
    for name, table in remote.items():
        pd.testing.assert_frame_equal(table, pipeline.read_table("names", name, project.config))


def test_kept_runs_are_read_and_restored_on_s3(s3, bucket, project):
    runs = []
    for count in 1, 2, 3, 4:
        s3.pipe(f"{bucket}/raw/b.txt", "\n".join(grids(4)[:count]).encode())
        runs.append(pipeline.run(project.config)["run"])
    assert [len(pipeline.read_table("names", "answers", project.config, run=run)) for run in runs] == [2, 3, 4, 5]
    pipeline.restore("names", project.config, run=runs[0])
    assert pipeline.diff("names", project.config)["change"].tolist() == ["removed"] * 3
    assert len(pipeline.read_table("names", "answers", project.config, run="previous")) == 5


def test_the_commands_follow_the_pointer(mill, bucket):
    assert mill("run").returncode == 0
    for arguments in (["show", "names", "answers"], ["sql", "select name from names.answers"], ["explain", "a.txt#1"]):
        assert "MENDELEEV" in mill(*arguments).stdout
    assert "up to date" in mill("status").stdout


def test_a_killed_run_on_s3_changes_nothing_and_holds_no_lock(s3, bucket, project, monkeypatch):
    project.run()
    pipeline.generate("names", project.root / "large.txt", 60_000)
    s3.put(str(project.root / "large.txt"), f"{bucket}/raw/large.txt")
    process = project.start("--jobs", "1")
    wait_for(lambda: len(s3.glob(f"{bucket}/out/_puzzlemill/drafts/names/*.receipt")) >= 3)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    assert len(pipeline.read_table("names", "answers", project.config)) == 1
    monkeypatch.setattr(lease, "DEAD_SECONDS", 10**6)
    assert pipeline.status(project.config)["collections"][0]["last_run"]["state"] == "died"
    figures = project.run()
    assert figures["solved"] == 60_001
    assert figures["batches_reused"] >= 2


def test_a_lease_from_another_machine_holds_until_it_is_no_longer_renewed(s3, bucket, project, monkeypatch, caplog):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.2)
    monkeypatch.setattr(lease, "DEAD_SECONDS", 10**6)
    s3.pipe(f"{bucket}/out/_puzzlemill/leases/{7:012d}", b'{"format": 1, "owner": "elsewhere"}')
    with ThreadPoolExecutor() as pool:
        run = pool.submit(project.run)
        wait_for(lambda: "waiting" in caplog.text)
        assert not run.done()
        monkeypatch.setattr(lease, "DEAD_SECONDS", 0.1)
        assert run.result(60)["solved"] == 1


def test_a_missing_bucket_is_an_error(mill, s3, project):
    project.configure(processed="s3://absent/out")
    done = mill("run")
    assert done.returncode == 1
    assert "bucket" in done.stderr.lower()
