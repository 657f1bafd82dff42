"""What keeping the output costs: checksums, the count of duplicates, the log, and queries that outgrow memory."""

import json
import shutil
from functools import partial
from pathlib import Path

import pandas as pd

import pipeline
from benchmarks.projects import project
from benchmarks.timing import MILL, SEED, command_cost, cpu_seconds, report

FEW, MANY = 10, 1_000_000
LOGGED_RUNS, LOGGED_COLLECTIONS = 2_000, 100
SORT = "select sum(hash(puzzle, place)) from (select puzzle, row_number() over (order by r, c, puzzle) place from {})"


def runs_and_readers(count: int) -> None:
    with project("names") as root:
        cost, size = partial(command_cost, *MILL, cwd=root), f"{count:,} puzzles"
        pipeline.generate("names", root / "raw/a.txt", count, SEED)
        pipeline.run(root / "config.yaml")
        report(f"run, nothing to do, {size}", cost("run"))
        shutil.copytree((root / "out").rename(root / "moved"), root / "out")
        report(f"run, checking a copy of the output, {size}", cost("run", repeat=1))
        pipeline.generate("names", root / "raw/b.txt", FEW, SEED)
        report(f"run, one more file, {size}", cost("run", repeat=1), f"{duplicates(root)} duplicates")
        plain = cpu_seconds(partial(pd.read_parquet, root / "out/names/answers"))
        ours = cpu_seconds(partial(pipeline.read_table, "names", "answers", root / "config.yaml"))
        report(f"read_table, {size}", f"{ours:.3f} s CPU", f"{ours / plain:.2f} of read_parquet, which checks nothing")
        report(f"sql, sorting valid, {size}", cost("sql", SORT.format("names.valid"), "--memory", 200, repeat=1))


def duplicates(root: Path) -> int:
    return json.loads((root / "out/names/_puzzlemill.json").read_text())["duplicates"]


def long_log() -> None:
    with project("names") as root:
        pipeline.generate("names", root / "raw/a.txt", FEW, SEED)
        record = pipeline.run(root / "config.yaml")
        others = [record["collections"][0] | {"collection": f"other{n}"} for n in range(LOGGED_COLLECTIONS)]
        line = json.dumps({**record, "collections": others}) + "\n"
        (root / ".out.puzzlemill/runs/2000-01-01.jsonl").write_text(line * LOGGED_RUNS)
        for call in ["status"], ["sql", "from names.answers"], ["sql", "select count(*) from runs"]:
            cost = command_cost(*MILL, *call, cwd=root, repeat=1)
            report(f"{' '.join(call)}, a log of {LOGGED_RUNS * LOGGED_COLLECTIONS:,} rows", cost)


def main() -> None:
    runs_and_readers(FEW)
    runs_and_readers(MANY)
    long_log()


if __name__ == "__main__":
    main()
