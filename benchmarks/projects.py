"""Scratch projects for the benchmarks of whole commands."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import MILL, Cost, command_cost


@contextmanager
def project(kind: str) -> Iterator[Path]:
    """An empty project whose one collection, named after `kind`, takes every file in its `raw` folder."""
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "raw").mkdir()
        (root / "config.yaml").write_text(
            f"raw: raw\nprocessed: out\ncollections:\n  {kind}: {{kind: {kind}, files: '*'}}\n"
        )
        yield root


def first_run(root: Path, *flags: str, repeat: int = 3) -> Cost:
    """The cost of `puzzlemill run` with no earlier output."""
    costs = []
    for _ in range(repeat):
        for folder in "out", ".out.puzzlemill":
            shutil.rmtree(root / folder, ignore_errors=True)
        costs.append(command_cost(*MILL, "run", *flags, cwd=root, repeat=1))
    return min(costs)
