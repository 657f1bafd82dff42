"""Parts that changed after they were written."""

import errno
import json
import os
import shutil
import subprocess

import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.storage.folders import disk
from tests.conftest import COMMAND
from tests.projects import MENDELEEV, UNPRIVILEGED, grids, needs_permissions

VIEWS = {
    "show": ["show", "names", "circles"],
    "show --puzzle": ["show", "names", "circles", "--puzzle", "a.txt#1"],
    "sql": ["sql", "select sum(digit) from names.circles"],
    "explain": ["explain", "a.txt#1"],
}


@pytest.fixture
def finished(project):
    project.write("a.txt", "\n".join(grids(200)))
    project.run()
    return project


def first_part(project, table="circles"):
    return min((project.out / "names" / table).iterdir())


def zero_a_block(path):
    """As a failing disk would, keeping the size and the modification time."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(before.st_size - 8192)
        file.write(bytes(4096))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("view", VIEWS)
def test_no_view_shows_a_changed_part(finished, mill, view):
    zero_a_block(part := first_part(finished))
    done = mill(*VIEWS[view])
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"puzzlemill: {part} has changed since it was written; run: puzzlemill run names\n"


def test_other_tables_can_still_be_read(finished, mill):
    zero_a_block(first_part(finished))
    assert mill("sql", "select count(*) n from names.answers", "--format", "json").stdout == '{"n":200}\n'


def test_every_changed_byte_is_noticed(project):
    project.write("a.txt", MENDELEEV)
    project.run()
    whole = (part := first_part(project, "valid")).read_bytes()
    for at in range(0, len(whole), 7):
        part.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(pipeline.PuzzlemillError, match="has changed since it was written"):
            pipeline.read_table("names", "valid", project.config)


def test_other_readers_can_check_the_pages(finished):
    zero_a_block(part := first_part(finished))
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(part, page_checksum_verification=True)


@pytest.mark.usefixtures("small_batches")
def test_the_next_run_builds_that_batch_again(project, mill):
    project.write("a.txt", "\n".join(grids(20)))
    project.run()
    whole, part = project.parts(), first_part(project)
    part.write_bytes(part.read_bytes()[::-1])
    assert "missing, damaged or stale" in mill("status").stdout
    figures = project.run()
    assert (figures["batches"] - figures["batches_reused"], project.parts()) == (1, whole)
    assert not project.run()["changed"]


def test_damage_that_leaves_no_trace_in_the_inode_is_mended_once_a_view_has_met_it(project, monkeypatch):
    monkeypatch.setattr(disk, "_stamp", lambda status: status.st_ino)
    project.write("a.txt", "\n".join(grids(200)))
    project.run()
    whole = project.parts()
    zero_a_block(first_part(project))
    assert not project.run()["changed"]  # an idle run reads no part
    with pytest.raises(pipeline.PuzzlemillError, match="has changed"):
        pipeline.read_table("names", "circles", project.config)
    assert project.run()["changed"]
    assert project.parts() == whole


def test_a_copy_of_the_output_is_read_once_and_stays_up_to_date(finished, monkeypatch):
    shutil.copytree(finished.out.rename(finished.root / "moved"), finished.out)
    read, get = [], disk.Disk.get
    monkeypatch.setattr(disk.Disk, "get", lambda self, name: read.append(name) or get(self, name))
    for expected in len(list(finished.out.rglob("*.parquet"))), 0:
        read.clear()
        assert not finished.run()["changed"]
        assert sum(name.endswith(".parquet") for name in read) == expected


def test_a_part_that_the_disk_cannot_read_is_built_again(finished, monkeypatch):
    def failing(folder, name):
        if name.startswith("circles/"):
            raise OSError(errno.EIO, "Input/output error")
        return get(folder, name)

    get = disk.Disk.get
    monkeypatch.setattr(disk.Disk, "get", failing)
    shutil.rmtree(finished.root / ".out.puzzlemill/cache")
    assert finished.run().items() >= {"changed": True, "batches_reused": 0}.items()


def test_an_emptied_part_is_noticed(finished):
    first_part(finished).write_bytes(b"")
    with pytest.raises(pipeline.PuzzlemillError, match="has changed"):
        pipeline.read_table("names", "circles", finished.config)


def test_a_damaged_draft_of_a_failed_run_is_not_published(project, monkeypatch):
    project.write("a.txt", "\n".join(grids(200)))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: os.close(-1))
        with pytest.raises(pipeline.PuzzlemillError):
            project.run()
    draft = max(project.root.glob(".out.puzzlemill/drafts/names/*.part"), key=lambda path: path.stat().st_size)
    whole = draft.read_bytes()
    zero_a_block(draft)
    assert project.run()["batches_reused"] == 0
    assert first_part(project).read_bytes() == whole


def test_everything_is_on_the_disk_before_it_is_published(project, monkeypatch):
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda file: project.parts() or flushed.add(os.fstat(file).st_ino))
    project.write("a.txt", MENDELEEV)
    project.run()
    assert {path.stat().st_ino for path in project.out.rglob("*")} <= flushed


def test_status_names_stray_files_and_a_run_keeps_them(finished, mill):
    strays = [finished.out / "names/answers" / name for name in ("copy.parquet", "old/a.parquet")]
    for path in *strays, finished.out / "names/answers/_notes.txt", finished.out / "names/mine.parquet":
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"")
    finished.write("b.txt", MENDELEEV)
    finished.run()
    assert f"stray file: {strays[0]}" in mill("status").stdout
    [figures] = json.loads(mill("status", "--json").stdout)["collections"]
    assert (figures["stray_files"], figures["up_to_date"]) == (list(map(str, strays)), True)


@needs_permissions
def test_read_only_folders_block_no_later_run(project):
    def run():
        return subprocess.run([*UNPRIVILEGED, *COMMAND, "run"], cwd=project.root, capture_output=True, text=True)

    project.write("a.txt", MENDELEEV)
    project.run()
    (project.out / "names/valid/_notes.txt").write_text("mine")
    for table in "answers", "valid":
        (project.out / "names" / table).chmod(0o555)
    project.write("b.txt", MENDELEEV)
    assert (run().returncode, len(project.table("answers"))) == (0, 2)

    (project.out / "names").chmod(0o555)
    project.write("c.txt", MENDELEEV)
    done = run()
    assert (done.returncode, "is read-only" in done.stderr, len(project.table("answers"))) == (1, True, 2)
    (project.out / "names").chmod(0o755)
    assert (run().returncode, len(project.table("answers"))) == (0, 3)
    assert (project.out / "names/valid/_notes.txt").read_text() == "mine"
    assert not any(name.startswith("stages") for name in project.state_files())
