"""Real Dask clusters on 127.0.0.1, some with machines that are not quite like the client's."""

import gzip
import os
import shutil

import pytest

import pipeline
from tests.conftest import ROOT
from tests.projects import MENDELEEV, needs_mounts, wait_for
from tests.servers import cluster, free_port


@pytest.fixture
def without_puzzlemill(tmp_path):
    """The arguments for a process that cannot import the package."""
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/pipeline.py").write_text("raise ModuleNotFoundError(\"No module named 'pipeline'\")")
    return {"cwd": tmp_path / "bare", "env": os.environ | {"PYTHONPATH": str(tmp_path / "bare")}}


def seeing(copy, place):
    """The arguments for a process that finds the folder `copy` at `place`."""
    return {"before": ["unshare", "-rm", "sh", "-c", 'mount --bind "$0" "$1"; shift; exec "$@"', copy, place]}


def test_the_scheduler_needs_no_puzzlemill(project, without_puzzlemill):
    project.write("a.txt", MENDELEEV)
    with cluster(1, scheduler=without_puzzlemill) as (address, _):
        assert project.run(scheduler=address)["solved"] == 1
        (project.root / "mine.py").write_text(
            "import pipeline, helper\n@pipeline.per_puzzle\ndef broken(answers): helper.f()"
        )
        (project.root / "helper.py").write_text("import os\ndef f(): raise ValueError(os.getpid())")
        project.configure(stages="mine.py")
        with pytest.raises(pipeline.PuzzlemillError, match=rf"helper\.py:2: in f: ValueError: (?!{os.getpid()}\b)"):
            project.run(scheduler=address)


def test_a_worker_without_puzzlemill_is_an_error(project, without_puzzlemill):
    project.write("a.txt", MENDELEEV)
    with cluster(1, worker=without_puzzlemill) as (address, _), pytest.raises(pipeline.PuzzlemillError, match="lacks"):
        project.run(scheduler=address)


@needs_mounts
def test_a_worker_that_lacks_the_clients_sources_is_sent_their_text(project):
    project.write("a.txt", MENDELEEV)
    pipeline.generate("names", project.raw / "large.txt", 15_000)
    copy = shutil.copytree(project.raw, project.root / "copy", copy_function=shutil.copy)
    (copy / "a.txt").unlink()
    (copy / "large.txt").write_bytes((copy / "large.txt").read_bytes().replace(b"1", b"2"))
    with cluster(1, worker=seeing(copy, project.raw)) as (address, _):
        assert project.run(scheduler=address)["solved"] == 15_001


@needs_mounts
def test_a_worker_that_writes_where_the_client_cannot_see_is_an_error(project):
    project.write("a.txt", MENDELEEV)
    copy = shutil.copytree(project.raw, project.root / "copy/raw").parent
    with cluster(1, worker=seeing(copy, project.root)) as (address, _):  # noqa: SIM117
        with pytest.raises(pipeline.PuzzlemillError, match="does not share"):
            project.run(scheduler=address)


def test_a_cluster_that_loses_a_worker_gives_the_files_of_a_local_run(project):
    pipeline.generate("names", project.root / "large.txt", 150_000)
    text = (project.root / "large.txt").read_bytes()
    project.write("large.txt", (text + MENDELEEV[1:].encode()).replace(b"\n", b"\r\n"))
    project.write("large.txt.gz", gzip.compress(text[: 703 * 15_000], 1))
    project.write("small.txt", MENDELEEV)
    shutil.copytree(ROOT / "data/raw/kakuro", project.root / "raw/.kakuro")
    project.config.write_text(project.config.read_text() + "  kakuro: {kind: kakuro, files: .kakuro/*}\n")
    with cluster() as (address, worker):
        process = project.start("--scheduler", address)
        wait_for(lambda: sum(name.endswith(".receipt") for name in project.state_files()) >= 3)
        worker.kill()
        assert process.poll() is None
        assert process.wait(300) == 3, process.stderr.read()
    remote = project.parts()
    assert project.run(force=True)["solved"] == 165_001
    assert project.parts() == remote


def test_a_scheduler_that_is_not_there_is_an_error(project, monkeypatch):
    monkeypatch.setattr("pipeline.runner.executors.CONNECT_SECONDS", 0.5)
    project.write("a.txt", MENDELEEV)
    with pytest.raises(pipeline.PuzzlemillError, match="no Dask scheduler answers"):
        project.run(scheduler=f"tcp://127.0.0.1:{free_port()}")
