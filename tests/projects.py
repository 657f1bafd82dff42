"""A small project on disk, and hidden names worked out with no help from the package."""

import os
import shutil
import subprocess
import time
from functools import cache
from pathlib import Path
from string import ascii_uppercase as LETTERS
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

import pipeline
from tests.conftest import COMMAND, ROOT

MENDELEEV = (ROOT / "data/raw/names/mendeleev.txt").read_text()
ELEMENT_TABLE = (ROOT / "data/raw/symbols.csv").read_text()
ELEMENTS = {line.split(",")[1].upper() for line in ELEMENT_TABLE.splitlines()[1:]}
TABLES = ["symbols", "circles", "valid", "answers", "rejects", "metadata"]
# Root may read anything unless it gives that right up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
needs_permissions = pytest.mark.skipif(
    bool(UNPRIVILEGED) and not shutil.which("setpriv"), reason="root reads everything"
)
needs_mounts = pytest.mark.skipif(
    subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode != 0, reason="no private mounts here"
)


@cache
def grids(count, seed=0):
    """Generated hidden names, each a text of 26 lines."""
    with TemporaryDirectory() as scratch:
        pipeline.generate("names", file := Path(scratch, "a.txt"), count, seed)
        return tuple(grid + "\n" for grid in file.read_text().strip().split("\n\n"))


def grid_with(**digits):
    cells = [["0"] * 26 for _ in range(26)]
    for symbol, digit in digits.items():
        cells[LETTERS.index(symbol[0])][LETTERS.index(symbol[-1])] = str(digit)
    return "".join("".join(row) + "\n" for row in cells)


def judged(grid, invalid=ELEMENTS):
    """(status, name) straight from the definition."""
    kept = []
    for first, row in zip(LETTERS, grid.split(), strict=True):
        for second, digit in zip(LETTERS, row, strict=True):
            symbol = first if first == second else first + second
            if digit != "0" and symbol not in invalid:
                kept.append((int(digit), symbol))
    digits = sorted(digit for digit, _ in kept)
    if len(set(digits)) < len(digits):
        return "ambiguous", None
    if not digits or digits[-1] != len(digits):
        return "unsolvable", None
    return "solved", "".join(symbol for _, symbol in sorted(kept))


class Project:
    def __init__(self, root, **keys):
        self.root, self.raw, self.out = root, root / "raw", root / "out"
        self.config = root / "config.yaml"
        self.raw.mkdir(parents=True)
        self.configure(**keys)

    def configure(self, raw="raw", processed="out", **keys):
        lines = "".join(f"    {key}: {value}\n" for key, value in ({"kind": "names", "files": "'*'"} | keys).items())
        self.config.write_text(f"raw: {raw}\nprocessed: {processed}\ncollections:\n  names:\n{lines}")

    def write(self, name, content):
        path = self.raw / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, **flags):
        """The figures of the one collection."""
        return pipeline.run(self.config, **flags)["collections"][0]

    def start(self, *flags, command=COMMAND, **more):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*command, "run", *flags], cwd=self.root, **pipes, **more)

    def table(self, name):
        """As a reader without puzzlemill sees it."""
        return pd.read_parquet(self.out / "names" / name)

    def snapshot(self):
        return {str(path.relative_to(self.out)): path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    def parts(self):
        """The files that follow from the sources alone, as `changes` does not."""
        files = self.snapshot().items()
        return {name: data for name, data in files if name.endswith(".parquet") and "/changes/" not in name}

    def state_files(self):
        state = self.root / ".out.puzzlemill"
        return [str(Path(folder, name).relative_to(state)) for folder, _, names in os.walk(state) for name in names]


def kept_runs(project):
    return pipeline.status(project.config)["collections"][0]["kept_runs"]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result
