"""Real processes, real signals and real readers against the promise of all or nothing."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import threading

import pytest

import pipeline
from pipeline.storage.stores import disk
from tests.conftest import COMMAND
from tests.projects import MENDELEEV, UNPRIVILEGED, Project, grids, judged, kept_runs, needs_permissions, wait_for

# The command, killed just before its n-th change to the file system.
DYING = """
import itertools, os, signal, sys
from pipeline.cli import main
left = itertools.count(int(sys.argv.pop(1)), -1)
def watch(event, arguments):
    if event in ("os.rename", "os.link", "os.remove", "os.rmdir") and "puzzlemill" in str(arguments) and not next(left):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
main()
"""


def is_clean(project):
    return all(
        name.startswith(("lock", "cache/", "kept/")) or name.endswith(".jsonl") for name in project.state_files()
    )


@pytest.fixture
def busy(project):
    """A project with output, and some ten batches to do."""
    project.write("a.txt", MENDELEEV)
    project.run()
    pipeline.generate("names", project.raw / "b.txt", 150_000)
    return project


def wait_for_a_finished_batch(project):
    wait_for(lambda: sum(name.endswith(".receipt") for name in project.state_files()) >= 3)


def test_a_kill_at_any_step_leaves_one_whole_state(tmp_path):
    project = Project(tmp_path, tables="[answers]")
    project.config.write_text(f"keep: 2\n{project.config.read_text()}")
    project.write("a.txt", MENDELEEV)
    project.run()
    (project.out / "names/notes.md").write_text("mine")
    states = []
    for step in range(100):
        old = project.parts()
        project.write("a.txt", grids(100)[step] + "\n" + "0\n" * (step + 1 & 7))
        process = project.start(command=[sys.executable, "-c", DYING, str(step)])
        process.communicate()
        left = project.parts()
        project.run()
        assert left in (old, project.parts())
        assert (project.out / "names/notes.md").read_text() == "mine"
        assert is_clean(project)
        # The run before is readable whatever the kill interrupted, and so is the oldest that `keep` allows.
        names = [
            pipeline.read_table("names", "answers", project.config, run=run)["name"][0] for run in kept_runs(project)
        ]
        assert names == ["MENDELEEV", *(judged(grid)[1] for grid in grids(100)[:step])][::-1][:2]
        states.append(left == old)
        if process.returncode != -signal.SIGKILL:
            break
    assert states.count(True) > 3
    assert states.count(False) > 3


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_stopped_run_changes_nothing_and_its_batches_are_reused(busy, stop, status):
    before = busy.snapshot()
    process = busy.start("--jobs", "1", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
    wait_for_a_finished_batch(busy)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, busy.snapshot()) == (status, before)
    figures = busy.run()
    assert figures["solved"] == 150_001
    assert figures["batches_reused"] >= 2
    assert is_clean(busy)


def test_a_second_run_waits_for_the_first(busy):
    first = busy.start("--json")
    wait_for_a_finished_batch(busy)
    first.send_signal(signal.SIGSTOP)
    second = busy.start("--json")
    assert "waiting" in second.stderr.readline()
    first.send_signal(signal.SIGCONT)
    figures = [json.loads(process.communicate()[0])["collections"][0] for process in (first, second)]
    assert [(row["changed"], row["solved"]) for row in figures] == [(True, 150_001), (False, 150_001)]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_source_that_changes_while_it_is_read_is_read_again(busy, jobs):
    process = busy.start("--jobs", jobs)
    wait_for_a_finished_batch(busy)
    process.send_signal(signal.SIGSTOP)
    with (busy.raw / "b.txt").open("r+") as source:
        source.write(MENDELEEV)
    process.send_signal(signal.SIGCONT)
    assert "b.txt changed while it was read" in process.communicate()[1]
    assert busy.table("answers")["name"][1] == "MENDELEEV"


def test_a_failing_write_leaves_the_output_alone(busy):
    before = busy.snapshot()
    process = busy.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)))
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, busy.snapshot()) == (1, before)
    assert busy.run()["solved"] == 150_001
    assert is_clean(busy)


def test_a_full_volume_mounted_at_processed_keeps_its_output(project):
    if subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode:
        pytest.skip("no private mounts here")
    project.write("a.txt", MENDELEEV)
    pipeline.generate("names", project.root / "b.txt", 30_000)
    script = """mkdir out; mount -t tmpfs -o size=512k none out; "$@" run; mv b.txt raw; "$@" run; echo exit: $?
        "$@" show names answers; rm raw/b.txt; "$@" run; echo exit: $?; find out -path '*drafts*' -type f"""
    command = ["unshare", "-rm", "sh", "-c", script, "sh", *COMMAND]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert "No space left" in done.stderr
    failed, recovered = done.stdout.split("exit: ")[1:]
    assert failed.startswith("1")
    assert "MENDELEEV" in failed
    assert recovered == "0\n"


@pytest.mark.usefixtures("small_batches")
def test_readers_never_see_a_mix_of_two_runs(project):
    def publish(count):
        project.write("a.txt", "\n".join([*grids(20), *[MENDELEEV] * count]))
        project.run()

    publish(1)
    writer = threading.Thread(target=lambda: [publish(count) for count in random.Random(1).choices([1, 7], k=12)])
    writer.start()
    plain, ours = set(), set()
    while writer.is_alive():
        ours.add(len(pipeline.read_table("names", "answers", project.config)))
        try:
            table = project.table("answers")
        except OSError:
            continue
        if len(table.columns):
            plain.add(len(table))
    assert ours == {21, 27}
    assert plain <= {21, 27}


@pytest.mark.parametrize("can_exchange", [True, False])
def test_files_that_a_user_keeps_among_the_tables_stay(project, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(disk, "exchange", lambda one, other: False)
    project.write("a.txt", MENDELEEV)
    project.run()
    theirs = ["README", "other/data.parquet", "names/notes.md", "names/circles/_why.txt", "names/mine/deep/a.parquet"]
    for name in theirs:
        (project.out / name).parent.mkdir(parents=True, exist_ok=True)
        (project.out / name).write_text(name)
    project.configure(tables="[answers]")
    project.write("b.txt", MENDELEEV)
    assert project.run()["solved"] == 2
    assert [(project.out / name).read_text() for name in theirs] == theirs
    assert os.listdir(project.out / "names/circles") == ["_why.txt"]
    assert not (project.out / "names/valid").exists()
    assert is_clean(project)


def test_a_folder_that_is_someone_elses_is_refused(project):
    project.configure(processed="raw", files="names/*")
    project.write("names/a.txt", MENDELEEV)
    with pytest.raises(pipeline.UsageError, match="did not write"):
        project.run()
    assert os.listdir(project.raw / "names") == ["a.txt"]


@needs_permissions
def test_an_unreadable_file_is_a_reject_and_an_unreadable_folder_an_error(project):
    def run():
        process = project.start(command=[*UNPRIVILEGED, *COMMAND])
        return "".join(process.communicate()), process.returncode

    project.configure(files="'**'")
    project.write("sub/a.txt", MENDELEEV)
    project.write("b.txt", MENDELEEV).chmod(0)
    output, status = run()
    assert ("b.txt:1: rejected: cannot read" in output, status) == (True, 3)
    before = project.snapshot()
    (project.raw / "sub").chmod(0)
    output, status = run()
    (project.raw / "sub").chmod(0o755)
    assert ("cannot read the folder" in output, status, project.snapshot()) == (True, 1, before)


def test_a_file_in_the_manifests_place_is_not_overwritten(project):
    (project.out / "names").mkdir(parents=True)
    (project.out / "names/_puzzlemill.json").write_text("mine")
    with pytest.raises(pipeline.UsageError, match="did not write"):
        project.run()
    assert project.snapshot() == {"names/_puzzlemill.json": b"mine"}


@pytest.mark.parametrize("output", [">&-", "> /dev/full"])
def test_the_exit_status_holds_where_the_summary_cannot_be_printed(project, output):
    project.write("a.txt", "")
    assert project.start(command=["sh", "-c", f'"$@" {output}', "sh", *COMMAND]).wait() == 3
