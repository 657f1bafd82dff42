"""The command builds a large collection of hidden names in forked workers."""

import gzip
import os
import resource
import signal
import sys
from functools import partial
from pathlib import Path

import pytest
from pipeline.core.processes import most_processes

import pipeline
from tests.inputs.samples import archived, tabled
from tests.projects import MENDELEEV, grids, judged, wait_for

pytestmark = pytest.mark.skipif(not most_processes(), reason="no forked workers here")

# The command with the batches of `small_batches`. It says on standard error each time that it forks.
SMALL_BATCHES = """
import dataclasses, os
from pipeline.cli import main
from pipeline.core.registry import KINDS
KINDS["names"] = dataclasses.replace(KINDS["names"], batch_bytes=4000, puzzle_bytes=20_000)
os.register_at_fork(before=lambda: os.write(2, b"fork\\n"))
main()
"""


def forks_in_a_run(project, **more):
    process = project.start("--jobs", "3", command=[sys.executable, "-c", SMALL_BATCHES], **more)
    _, errors = process.communicate()
    assert process.returncode in (0, 3), errors
    return errors.split().count("fork")


def test_workers_write_the_files_that_threads_write(project, small_batches):
    texts = grids(23)
    text = "\n".join(f"Title {i}\nAuthor: {i % 3}\n{grid}" if i % 4 else grid for i, grid in enumerate(texts))
    project.write("clean.txt", "\n".join(texts))
    project.write("crlf.txt", "\ufeff" + text.replace("\n", "\r\n"))
    project.write("damaged.txt", text.replace("0" * 26, "x" * 26, 3))
    project.write("endless.txt", text + "\n" + "0" * 50_000)
    project.write("packed.txt.gz", gzip.compress(text.encode()))
    project.write("cut.txt.gz", gzip.compress(text.encode())[:-20])
    project.write(
        "set.zip", archived("set.zip", {"large": text, "bad": "%PDF-", **dict(zip("abcdefg", texts[:7], strict=True))})
    )
    project.write("set.parquet", tabled("set.parquet", [{"grid": grid, "by": "me"} for grid in (*texts, "")]))
    for i, grid in enumerate(texts):
        project.write(f"one{i}.txt", grid)

    assert forks_in_a_run(project) == 3
    forked = project.parts()
    answers = project.table("answers")
    assert answers[answers["source"] == "crlf.txt"]["name"].tolist() == [judged(grid)[1] for grid in texts]
    project.run(force=True)
    assert project.parts() == forked


def test_neither_small_work_nor_a_users_stage_is_forked(project):
    project.write("a.txt", "\n".join(grids(9)))
    assert forks_in_a_run(project) == 0
    project.write("b.txt", "\n".join(grids(40)))
    (project.root / "mine.py").write_text("def copy(answers):\n    return answers\n")
    project.configure(stages="mine.py")
    assert forks_in_a_run(project) == 0
    assert len(project.table("copy")) == 49


@pytest.mark.parametrize(("limit", "value"), [(resource.RLIMIT_FSIZE, 100_000), (resource.RLIMIT_NOFILE, 20)])
def test_tight_limits_leave_the_work_to_threads(project, limit, value):
    project.write("a.txt", "\n".join(grids(40)))
    assert forks_in_a_run(project, preexec_fn=lambda: resource.setrlimit(limit, (value, value))) == 0
    assert len(project.table("answers")) == 40


def test_an_interrupt_during_a_fork_is_not_lost(project):
    project.write("a.txt", "\n".join(grids(40)))
    script = SMALL_BATCHES.replace(
        "main()", "os.register_at_fork(before=lambda: os.kill(os.getpid(), 15) or print())\nmain()"
    )
    process = project.start("--jobs", "3", command=[sys.executable, "-c", script])
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert (process.returncode, project.parts()) == (143, {})


@pytest.fixture
def at_work(project):
    """A run in a process group of its own, and its two workers."""
    project.write("a.txt", MENDELEEV)
    project.run()
    pipeline.generate("names", project.raw / "b.txt", 300_000)
    before = project.parts()
    interruptible = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    process = project.start("--jobs", "2", start_new_session=True, preexec_fn=interruptible)
    wait_for(lambda: any(name.endswith(".json") for name in project.state_files()))
    workers = list(map(int, Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()))
    assert len(workers) == 2
    yield process, workers
    wait_for(lambda: not any(map(is_running, workers)), 20)
    assert project.parts() == before


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_workers_end_with_a_run_that_is_killed(at_work):
    process, _ = at_work
    process.kill()
    assert process.communicate(timeout=20)[0] == ""


def test_a_killed_worker_fails_the_run(at_work):
    process, workers = at_work
    os.kill(workers[0], signal.SIGKILL)
    _, errors = process.communicate(timeout=20)
    assert (process.returncode, errors.splitlines()[-1]) == (
        1,
        "puzzlemill: a worker process was killed; if memory ran out, use fewer --jobs",
    )
    assert "Traceback" not in errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_ends_the_run_quietly(at_work, number):
    process, _ = at_work
    os.killpg(process.pid, number)
    _, errors = process.communicate(timeout=20)
    assert process.returncode == 128 + number
    assert "Traceback" not in errors
