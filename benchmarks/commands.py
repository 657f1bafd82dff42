"""The commands and functions that no other module times, on one puzzle, on many, and on ten times as many."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.projects import project
from benchmarks.timing import MILL, SEED, SHARED, command_cost, report

COUNTS = 1, 1_000, 10_000
ON_A_FILE = [
    "solve FILE",
    "solve FILE --json",
    "solve FILE --picture",
    "explain FILE",
    "kakuro print FILE --solved",
    "kakuro rules FILE",
    *(f"kakuro convert FILE --to {form}" for form in ("tokens", "list", "board", "url")),
    "kakuro book FILE --out book.pdf --force",
]
ON_A_GAME = ["kakuro check a", "kakuro hint a --all", "kakuro saves", "kakuro saves export a"]
IN_PYTHON = ["solve('raw/a.txt')", "run(force=True)", "read_table('kakuro', 'cells')", "explain('a.txt#1').svg"]


def first_jobs(folder: Path) -> Iterator[str]:
    """Commands that a new user might run first. The files that they name are written into `folder`."""
    yield from ("run", "generate kakuro --seed 1", "generate kakuro --seed 1 --count 100", "compile")
    yield "kakuro repair data/raw/kakuro/example.txt"
    if not SHARED.is_dir():
        return
    shutil.copy(SHARED / "jigsaw/real/01.txt", folder / "day20.txt")
    yield "solve day20.txt"
    published = (SHARED / "kakuro/janko.txt").read_text().strip().split("\n\n")
    statuses = pd.read_csv(SHARED / "kakuro/janko.answers.csv")["status"]
    solved = [puzzle for puzzle, status in zip(published, statuses, strict=True) if status == "solved"]
    for name, puzzle in ("one", solved[0]), ("largest", max(solved, key=len)):
        (folder / f"{name}.txt").write_text(puzzle)
        yield from (f"solve {name}.txt", f"kakuro hint {name}.txt", f"kakuro convert {name}.txt --to html")
    for count in 10, 100, 300, len(published):
        (folder / f"janko-{count}.txt").write_text("\n\n".join(published[:count]))
        yield f"solve janko-{count}.txt"


def cold_starts(folder: Path) -> None:
    """Each command starts with no compiled kernel."""
    pandas = command_cost(sys.executable, "-c", "import pandas", repeat=5)
    for command in first_jobs(folder):
        with TemporaryDirectory() as empty:
            cost = command_cost(
                *MILL, *command.split(), cwd=folder, repeat=1, NUMBA_CACHE_DIR=empty, XDG_CACHE_HOME=empty
            )
        report(f"first job: {command}", cost, f"{cost.wall / pandas.wall:.1f} times import pandas")


def main() -> None:
    with project("kakuro") as root:
        os.environ["PUZZLEMILL_HOME"] = str(root / "home")
        report("init", command_cost(*MILL, "init", "new", cwd=root, repeat=1))
        cold_starts(root / "new")
        report("kakuro combos", command_cost(*MILL, "kakuro", "combos", 20, 4))
        for count in COUNTS:
            making = f"generate kakuro --size 12x12 --count {count} --seed {SEED} --out raw/a.txt --force"
            repeat = 2 if count == 1 else 1
            for command in (making, *ON_A_FILE):
                cost = command_cost(*MILL, *command.replace("FILE", "raw/a.txt").split(), cwd=root, repeat=repeat)
                report(f"{command.partition(' --size')[0]}, {count:,}", cost)
            for call in IN_PYTHON:
                cost = command_cost(sys.executable, "-c", f"import pipeline; pipeline.{call}", cwd=root, repeat=repeat)
                report(f"pipeline.{call}, {count:,}", cost)
            if count == 1:
                command_cost(*MILL, "kakuro", "play", "raw/a.txt", cwd=root, repeat=1)
                for command in ON_A_GAME:
                    report(command, command_cost(*MILL, *command.split(), cwd=root, repeat=2))


if __name__ == "__main__":
    main()
