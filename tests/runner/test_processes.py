"""A large collection is built in worker processes."""

import gzip
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import psutil
import pytest

import pipeline
from tests.inputs.samples import archived, tabled
from tests.projects import MENDELEEV, grids, judged, wait_for

# A script with the batches of `small_batches`, and with no guard of `__main__`.
SCRIPT = """
import dataclasses, os, pipeline
from pipeline.core.registry import KINDS
KINDS["names"] = dataclasses.replace(KINDS["names"], batch_bytes=4000, puzzle_bytes=20_000)
pipeline.run(jobs=2)
print(os.getpid())
"""
WORKER_KILLED = "puzzlemill: a worker process was killed; if memory ran out, use fewer --jobs"
PROCESS_IDS = """
import os, pipeline, helper

@pipeline.per_puzzle
def ids(answers):
    print("from a stage")
    return answers[["puzzle"]].assign(process=os.getpid(), n=helper.N)
"""


def run_script(project, **more):
    """Whether the user's stage ran in other processes than the script's."""
    (project.root / "mine.py").write_text(PROCESS_IDS)
    (project.root / "helper.py").write_text("N = 7")
    (project.root / "script.py").write_text(SCRIPT)
    project.configure(stages="mine.py")
    done = subprocess.run([sys.executable, "script.py"], cwd=project.root, capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stderr
    assert set(project.table("ids")["n"]) == {7}
    return int(done.stdout.split()[-1]) not in set(project.table("ids")["process"])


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

    assert run_script(project)
    from_processes = {name: data for name, data in project.parts().items() if "/ids/" not in name}
    answers = project.table("answers")
    assert answers[answers["source"] == "crlf.txt"]["name"].tolist() == [judged(grid)[1] for grid in texts]
    project.configure()
    project.run(force=True)
    assert project.parts() == from_processes


def test_small_work_stays_in_this_process(project):
    project.write("a.txt", "\n".join(grids(20)))
    assert not run_script(project)


def test_a_tight_limit_on_open_files_leaves_the_work_to_threads(project):
    project.write("a.txt", "\n".join(grids(150)))
    assert not run_script(project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (14, 14)))
    assert len(project.table("answers")) == 150


def test_a_daemon_process_such_as_a_task_queues_worker_uses_threads(project):
    project.write("a.txt", "\n".join(grids(150)))
    script = SCRIPT.replace(
        "pipeline.run(jobs=2)",
        "import multiprocessing\nmultiprocessing.get_context('fork').Pool(1).apply(pipeline.run, kwds={'jobs': 2})",
    )
    subprocess.run([sys.executable, "-c", script], cwd=project.root, check=True, timeout=120)
    assert len(project.table("answers")) == 150


def workers_of(process):
    return [child.pid for child in psutil.Process(process.pid).children() if "LokyProcess" in str(child.cmdline())]


def start_large_run(project):
    """A run in a process group of its own, as a shell starts it."""
    pipeline.generate("names", project.raw / "large.txt", 340_000)
    interruptible = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    return project.start("--jobs", "2", start_new_session=True, preexec_fn=interruptible)


def test_an_interrupt_while_the_workers_start_ends_the_run_quietly(project):
    process = start_large_run(project)
    wait_for(lambda: len(workers_of(process)) == 2)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert (process.returncode, project.parts()) == (130, {})


def test_workers_ignore_interrupts_from_their_start_to_their_end(project):
    process = start_large_run(project)
    interrupted = set()

    def interrupt_workers():
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            for worker in workers_of(process):
                os.kill(worker, signal.SIGINT)
                interrupted.add(worker)
        return process.poll() is not None

    wait_for(interrupt_workers)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, len(interrupted), len(project.table("answers"))) == (0, 2, 340_000)


def test_a_worker_that_is_killed_as_it_starts_fails_the_run_quietly(project):
    process = start_large_run(project)
    os.kill(wait_for(lambda: workers_of(process))[0], signal.SIGKILL)
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, WORKER_KILLED in errors, "Traceback" in errors) == (1, True, False)


@pytest.fixture
def at_work(project):
    """A run in a process group of its own, and its two workers."""
    project.write("a.txt", MENDELEEV)
    project.run()
    before = project.parts()
    process = start_large_run(project)
    wait_for(lambda: any(name.endswith(".receipt") for name in project.state_files()))
    workers = workers_of(process)
    assert len(workers) == 2
    yield process, workers
    wait_for(lambda: not any(map(is_running, workers)), 20)
    assert project.parts() == before


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_workers_end_with_a_run_that_is_killed(at_work):
    process, _ = at_work
    process.kill()
    assert process.communicate(timeout=20)[0] == ""


def test_a_killed_worker_fails_the_run(at_work):
    process, workers = at_work
    os.kill(workers[0], signal.SIGKILL)
    _, errors = process.communicate(timeout=20)
    assert (process.returncode, WORKER_KILLED in errors, "Traceback" in errors) == (1, True, False)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_ends_the_run_quietly(at_work, number):
    process, _ = at_work
    os.killpg(process.pid, number)
    _, errors = process.communicate(timeout=20)
    assert process.returncode == 128 + number
    assert "Traceback" not in errors


@pytest.mark.parametrize("handling", ["pass", "raise RuntimeError"])
def test_a_signal_ends_the_run_even_if_other_code_catches_its_exception(project, handling):
    (project.root / "mine.py").write_text(
        "import signal\ndef a():\n    try: signal.raise_signal(signal.SIGTERM)\n"
        f"    except BaseException: {handling}\n    return 1\n"
    )
    project.configure(stages="mine.py")
    project.write("a.txt", MENDELEEV)
    process = project.start()
    assert (process.communicate(timeout=60)[1], process.returncode, project.parts()) == ("", 143, {})
