"""Output on the mounts that containers have, made here in a private mount namespace."""

import subprocess
import sys

import pytest

from tests.conftest import COMMAND
from tests.projects import MENDELEEV, Project, needs_mounts

pytestmark = needs_mounts
OVERLAY = "mount -t overlay -o lowerdir=$PWD/lower,upperdir=$PWD/upper,workdir=$PWD/work,userxattr none merged"
COUNT = """mill sql 'select count(*) as n from names.answers' --format json"""
# Publishing, killed before each change to the file system in turn. Prints what a reader finds then, and after recovery.
KILLS = """
import itertools, os, sys
from pathlib import Path
import pyarrow.parquet as pq
from pipeline.storage.stores import open_store

def found():
    try:
        rows = pq.read_table("merged/out/names/answers", use_threads=False).num_rows
    except (OSError, ValueError):
        rows = 0
    return {0: "nothing", 2: "old", 3: "new"}[rows]

for step in itertools.count():
    os.system(f"rm -rf upper work; mkdir upper work; {sys.argv[1]}")
    store = open_store(os.path.abspath("merged/out"))
    manifest = store.manifest("names")
    manifest.run, manifest.tables = "20300101T000000-00000000", ["answers"]
    part = min(Path("merged/out/names/answers").absolute().iterdir())
    store.prepare("names", manifest, {f"answers/{n:06d}-{'1' * 16}.parquet": str(part) for n in range(3)})
    if not (child := os.fork()):
        left, changes = itertools.count(step, -1), ("os.rename", "os.link", "os.remove", "os.rmdir")
        sys.addaudithook(lambda event, _: event in changes and not next(left) and os._exit(1))
        store.publish("names", manifest)
        os._exit(0)
    was_killed, seen = os.waitpid(child, 0)[1], found()
    store.recover("names")
    assert Path("merged/out/names/notes.md").read_text() == "mine\\n"
    print(seen, found(), flush=True)
    os.system("umount -l merged")
    if not was_killed:
        break
"""


def in_namespace(folder, script):
    """The lines that a script prints. In it, `mill` is puzzlemill."""
    words = " ".join(f"'{word}'" for word in COMMAND)
    arguments = ["unshare", "-rm", "sh", "-c", f'mill() {{ {words} "$@"; }}\n{script}']
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.stdout.splitlines(), done.stderr


@pytest.fixture
def image(tmp_path, small_batches):
    """A finished project of two parts in the lower layer of an overlay, with one more source to do."""
    for name in "upper", "work", "merged":
        (tmp_path / name).mkdir()
    project = Project(tmp_path / "lower", tables="[answers]")
    if in_namespace(tmp_path, f"{OVERLAY} && echo mounted")[0] != ["mounted"]:
        pytest.skip("no overlayfs here")
    for name in "a.txt", "z.txt":
        project.write(name, MENDELEEV + "\n" * 2000)
    assert project.run()["batches"] == 2
    (project.out / "names/notes.md").write_text("mine\n")
    project.write("b.txt", MENDELEEV)
    return tmp_path


def test_processed_may_be_a_bind_mount_of_the_same_file_system(project):
    project.write("a.txt", MENDELEEV)
    script = f"""mkdir out volume; mount --bind volume out; mill run >&2; echo $?
        cp raw/a.txt raw/b.txt; mill run >&2; echo $?; {COUNT}"""
    assert in_namespace(project.root, script)[0] == ["0", "0", '{"n":2}']


def test_a_mount_at_one_collection_is_refused(project):
    project.write("a.txt", MENDELEEV)
    lines, errors = in_namespace(project.root, "mkdir -p out/names v; mount --bind v out/names; mill run; echo $?")
    assert (lines, "is a mount point" in errors) == (["2"], True)


def test_processed_may_lie_in_a_lower_layer(image):
    script = f"""{OVERLAY}; cd merged; mill run >&2; echo $?; cp raw/a.txt raw/c.txt; mill run >&2; echo $?; {COUNT}
        cat out/names/notes.md; ls out/names/answers | wc -l; find .out.puzzlemill/stages -type f"""
    assert in_namespace(image, script)[0] == ["0", "0", '{"n":4}', "mine", "1"]


def test_a_kill_while_a_lower_layer_is_replaced_loses_nothing(image):
    (image / "kills.py").write_text(KILLS)
    lines, errors = in_namespace(image, f"'{sys.executable}' kills.py \"{OVERLAY}\"")
    seen, recovered = zip(*map(str.split, lines), strict=True)
    assert set(seen) == {"old", "nothing", "new"}, errors
    assert set(recovered) == {"old", "new"}
