"""A kind in another package, installed by pip."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest


@pytest.fixture
def mill_with_sums(mill, project):
    site = project.root / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([*pip, "--target", site, Path(__file__).with_name("toy_kind")], check=True, capture_output=True)
    project.configure(kind="sums", least=1)
    project.write("a.txt", "2 + ? = 5\n4 + ? = 4\nnonsense\n")
    return partial(mill, env={"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))})


def test_every_command_knows_it_and_its_code_counts(mill_with_sums, project):
    assert mill_with_sums("run").returncode == 3
    assert project.table("answers")["status"].tolist() == ["solved", "unsolvable"]
    assert "missing=0" in mill_with_sums("solve", "raw/a.txt", "--least", 0).stdout
    assert "terms" in mill_with_sums("explain", "a.txt#1").stdout
    assert mill_with_sums("report").returncode == 0
    assert not json.loads(mill_with_sums("run", "--json").stdout)["collections"][0]["changed"]

    stages = project.root / "site/sums/stages.py"
    stages.write_text(stages.read_text().replace('"total"] -', '"total"] +'))
    assert "the code changed" in mill_with_sums("run").stderr
    assert project.table("answers")["missing"].tolist() == [7, 8]

    (project.root / "site/sums/record.py").write_text("raise ImportError('half installed')")
    done = mill_with_sums("generate", "names")
    assert (done.returncode, "the kind sums" in done.stderr, "half installed" in done.stderr) == (0, True, True)
