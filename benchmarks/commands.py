"""The commands and functions that no other module times, on one puzzle, on many, and on ten times as many."""

import os
import sys
from pathlib import Path

from benchmarks.projects import project
from benchmarks.timing import MILL, SEED, command_cost, report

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


def cold_start(root: Path) -> None:
    pandas = command_cost(sys.executable, "-c", "import pandas", repeat=5)
    empty = {"NUMBA_CACHE_DIR": str(root / "kernels"), "XDG_CACHE_HOME": str(root / "cache")}
    for what, command in ("the first run of the samples", "run"), ("compile", "compile"), ("run again", "run --force"):
        cost = command_cost(*MILL, *command.split(), cwd=root / "new", repeat=1, **empty)
        report(what, cost, f"{cost.wall / pandas.wall:.1f} times import pandas")


def main() -> None:
    with project("kakuro") as root:
        os.environ["PUZZLEMILL_HOME"] = str(root / "home")
        report("init", command_cost(*MILL, "init", "new", cwd=root, repeat=1))
        cold_start(root)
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
