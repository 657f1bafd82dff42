"""Clusters whose machines are not quite like the client's. All are on 127.0.0.1."""

import os
import shutil

import pytest

import pipeline
from tests.projects import MENDELEEV, needs_mounts
from tests.servers import cluster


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
        (project.root / "mine.py").write_text("def broken(answers):\n    return answers['absent']\n")
        project.configure(stages="mine.py")
        with pytest.raises(pipeline.PuzzlemillError, match=r"mine\.py:2"):
            project.run(scheduler=address)


def test_a_worker_without_puzzlemill_is_an_error(project, without_puzzlemill):
    project.write("a.txt", MENDELEEV)
    with cluster(1, worker=without_puzzlemill) as (address, _), pytest.raises(pipeline.PuzzlemillError, match="lacks"):
        project.run(scheduler=address)


@needs_mounts
def test_a_worker_may_have_a_copy_of_the_sources_if_it_is_the_same(project):
    project.write("a.txt", MENDELEEV)
    pipeline.generate("names", project.raw / "large.txt", 15_000)
    copy = shutil.copytree(project.raw, project.root / "copy", copy_function=shutil.copy)
    with cluster(1, worker=seeing(copy, project.raw)) as (address, _):
        assert project.run(scheduler=address)["solved"] == 15_001
        published = project.snapshot()
        for name in "a.txt", "large.txt":
            text = (copy / name).read_bytes()
            (copy / name).write_bytes(text.replace(b"1", b"2", 1))
            with pytest.raises(pipeline.PuzzlemillError, match=f"a worker's copy of {name} differs"):
                project.run(scheduler=address, force=True)
            (copy / name).write_bytes(text)
        (copy / "a.txt").unlink()
        with pytest.raises(pipeline.PuzzlemillError, match=r"a worker's copy of a\.txt differs"):
            project.run(scheduler=address, force=True)
    assert project.snapshot() == published


@needs_mounts
def test_a_worker_that_writes_where_the_client_cannot_see_is_an_error(project):
    project.write("a.txt", MENDELEEV)
    copy = shutil.copytree(project.raw, project.root / "copy/raw").parent
    with cluster(1, worker=seeing(copy, project.root)) as (address, _):  # noqa: SIM117
        with pytest.raises(pipeline.PuzzlemillError, match="does not share"):
            project.run(scheduler=address)
