"""Output on the mounts that containers have, made here in a private mount namespace."""

import signal
import subprocess
import sys

import pytest

from tests.conftest import COMMAND
from tests.projects import MENDELEEV, Project, needs_mounts
from tests.runner.test_publishing import DYING

pytestmark = needs_mounts
OVERLAY = "mount -t overlay -o lowerdir=$PWD/lower,upperdir=$PWD/upper,workdir=$PWD/work,userxattr none merged"
COUNT = """mill sql 'select count(*) as n from names.answers' --format json"""


def in_namespace(folder, script, command=COMMAND):
    """The lines that a script prints. In it, `mill` is puzzlemill."""
    words = " ".join(f"'{word}'" for word in command)
    arguments = ["unshare", "-rm", "sh", "-c", f'mill() {{ {words} "$@"; }}\n{script}']
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.stdout.splitlines(), done.stderr


@pytest.fixture
def image(tmp_path):
    """A finished project in the lower layer of an overlay, with one more source to do."""
    for name in "upper", "work", "merged":
        (tmp_path / name).mkdir()
    project = Project(tmp_path / "lower", tables="[answers]")
    if in_namespace(tmp_path, f"{OVERLAY} && echo mounted")[0] != ["mounted"]:
        pytest.skip("no overlayfs here")
    project.write("a.txt", MENDELEEV)
    project.run()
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
    assert in_namespace(image, script)[0] == ["0", "0", '{"n":3}', "mine", "1"]


def test_a_kill_while_a_lower_layer_is_replaced_loses_nothing(image):
    (image / "dying.py").write_text(DYING.replace('"puzzlemill" in str(arguments)', '"/out/names" in str(arguments)'))
    killed = []
    for step in range(0, 100, 3):
        script = f"""rm -rf upper work; mkdir upper work; {OVERLAY}; cd merged
            '{sys.executable}' ../dying.py {step} run >&2; echo $?
            mv raw away; mill run >&2; mv away raw; {COUNT}; cat out/names/notes.md"""
        status, count, notes = in_namespace(image, script)[0]
        assert (count in ('{"n":1}', '{"n":2}'), notes) == (True, "mine")
        killed.append(int(status) == 128 + signal.SIGKILL)
        if not killed[-1]:
            break
    assert killed.count(True) >= 3
