"""Kept runs: the disk that ten nightly additions of 1% take, and reading, comparing and restoring the oldest."""

import os
import shutil
import sys
from pathlib import Path
from uuid import uuid4

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, command_cost, report

SCALE = float(os.environ.get("SCALE", 1))
COLLECTIONS = ("names", 10_000), ("names", int(1_000_000 * SCALE)), ("kakuro", int(10_000 * SCALE))
NIGHTS = 10


def disk_use(root: Path) -> int:
    files = (path for folder in ("out", ".out.puzzlemill") for path in (root / folder).rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files)


def add_puzzles(kind: str, file: Path, count: int, seed: int, a_file_each: bool) -> None:
    pipeline.generate(kind, file, count, seed)
    if a_file_each:
        for text in file.read_text().strip().split("\n\n"):
            file.with_name(f"{uuid4()}.txt").write_text(text)
        file.unlink()


def main(kind: str, count: int, a_file_each: bool = False) -> None:
    with project(kind) as root:
        what = f"{count:,} {kind}{', a file each' * a_file_each}"
        add_puzzles(kind, root / "raw/all.txt", count, SEED, a_file_each)
        oldest = pipeline.run(root / "config.yaml")["run"]
        idle = command_cost(*MILL, "run", cwd=root, repeat=5)
        for night in range(NIGHTS):
            add_puzzles(kind, root / f"raw/night-{night}.txt", count // 100, SEED + 1 + night, a_file_each)
            cost = command_cost(*MILL, "run", cwd=root, repeat=1)
        with_history = disk_use(root)
        report(f"{what}: the tenth addition", cost)
        report(f"{what}: nothing to do", command_cost(*MILL, "run", cwd=root, repeat=5), f"{idle.wall:.2f} s at first")
        in_python = f"import pipeline; pipeline.read_table({kind!r}, 'answers', run={oldest!r})"
        for name, command in {
            "sql --run": [*MILL, "sql", f"select count(*) from {kind}.answers", "--run", oldest],
            "read_table(run=)": [sys.executable, "-c", in_python],
            "diff --since": [*MILL, "diff", "--since", oldest],
            "restore": [*MILL, "restore", kind, "--run", oldest],
        }.items():
            report(f"{what}: {name}, ten runs back", command_cost(*command, cwd=root, repeat=1))
        first_run(root, repeat=1)
        shutil.rmtree(root / "out" / kind / "changes", ignore_errors=True)  # a first run lists every puzzle there
        report(f"{what}: disk", f"{with_history / 1e6:.1f} MB", f"{with_history / disk_use(root):.2f} of the last run")


if __name__ == "__main__":
    for collection in COLLECTIONS:
        main(*collection)
    main("names", 10_000, a_file_each=True)
