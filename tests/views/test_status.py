import json
import shutil
import subprocess
import sys

import pipeline
from tests.views.grids import ADA, DEED, make_project


def test_counts_by_status(mill, mixed):
    lines = mill("status", cwd=mixed).stdout.splitlines()
    assert lines[0] == "names: 3 solved, 1 ambiguous, 1 unsolvable, 2 rejected, from 2 files; 1 duplicate"
    assert lines[1].startswith("  last run: 20")
    assert lines[2:] == ["  up to date"]


def test_follows_a_project_through_its_life(mill, tmp_path):
    def status():
        [figures] = json.loads(mill("status", "--json").stdout)["collections"]
        return figures

    make_project(tmp_path, {"a.txt": ADA})
    assert status().items() >= {"has_output": False, "up_to_date": False, "last_run": None}.items()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.yaml", "raw"]

    run = pipeline.run(tmp_path / "config.yaml")["run"]
    (tmp_path / "raw/b.txt").write_text(DEED)
    stale = status()
    assert (stale["solved"], stale["reasons"], stale["last_run"]["run"]) == (1, ["new: b.txt"], run)
    assert "Next: puzzlemill run names" in mill("status").stdout

    shutil.rmtree(tmp_path / "raw")
    assert mill("run").returncode == 1
    told = mill("status")
    assert told.returncode == 0
    assert all(words in told.stdout for words in ("1 solved", "failed: the raw folder", "cannot run: the raw folder"))


def test_needs_no_library_of_tables(mixed):
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "status"]
    imports = subprocess.run(command, cwd=mixed, capture_output=True, text=True, check=True).stderr
    assert " yaml\n" in imports
    assert not any(f" {library}\n" in imports for library in ("pandas", "pyarrow", "duckdb"))
