"""The Kakuro generator's rate at each size and level, and how its puzzles compare with published ones."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import pipeline
from benchmarks.timing import MILL, SEED, SHARED, command_cost, cpu_seconds, report
from pipeline.kakuro import COMBINATIONS
from pipeline.kakuro.schemas import LEVELS

COUNTS = {"5x5": 500, "10x10": 500, "14x14": 300, "20x20": 150, "30x30": 60}
RATED = [("10x10", "-1.35", 20), ("10x10", "3.65-3.99", 100), ("10x10", "4.7-", 100), ("30x30", "4.8-", 20)]
LAYOUTS = Path(__file__).parents[1] / "data/raw/kakuro/levels.txt"
PUZRS_RATES = {"14x14": 11, "20x20": 1.9}
"""Puzzles a second from semiexp/puzrs (Rust), on one core on which CP-SAT takes 6 ms for a published puzzle."""


def rates(file: Path) -> None:
    generate = partial(pipeline.generate, "kakuro", file, seed=SEED, force=True, jobs=1)
    generate()
    for size, count in COUNTS.items():
        for level in ("any", *LEVELS):
            rate = count / cpu_seconds(partial(generate, count, size=size, level=level), repeat=2)
            remark = f"{rate / PUZRS_RATES[size]:.0f} times puzrs's recorded rate" if size in PUZRS_RATES else ""
            report(f"{size}, {level}, one core", f"{rate:,.0f} puzzles a second", remark)
    for size, rating, count in RATED:
        seconds = cpu_seconds(partial(generate, count, size=size, rating=rating), repeat=1)
        report(f"{size}, rated {rating}, one core", f"{count / seconds:,.0f} puzzles a second")
    seconds = cpu_seconds(partial(generate, 200, layout=str(LAYOUTS)), repeat=1)
    report(f"on the layouts of {LAYOUTS.name}, one core", f"{200 / seconds:,.0f} puzzles a second")


def commands(file: Path) -> None:
    command = *MILL, "generate", "kakuro", "--seed", SEED, "--out", file, "--force"
    report("the command, one puzzle", command_cost(*command))
    for size, count in ("10x10", 5000), ("30x30", 500):
        for jobs in 1, 2:
            cost = command_cost(*command, "--size", size, "--count", count, "--jobs", jobs, repeat=1)
            report(f"the command, {count:,} of {size}, --jobs {jobs}", cost)


def looks(file: Path) -> dict[str, float]:
    tables = pipeline.solve(file)
    cells, runs = tables["cells"], tables["runs"]
    single = [key for key, combinations in COMBINATIONS.items() if len(combinations) == 1]
    digits = tables["solutions"]["digit"].value_counts(normalize=True).sort_index()
    return {
        "white inner cells, %": 100 * cells.query("r > 0 and c > 0")["white"].mean(),
        "mean run": runs["length"].mean(),
        "runs of 6 or more, %": 100 * (runs["length"] >= 6).mean(),
        "runs with one combination, %": 100 * pd.MultiIndex.from_frame(runs[["clue", "length"]]).isin(single).mean(),
        **{f"digit {digit}, %": 100 * share for digit, share in digits.items()},
    }


def likeness(file: Path) -> None:
    columns = {published.name: looks(published) for published in SHARED.glob("kakuro/janko.txt")}
    for size in "10x10", "14x14", "30x30":
        pipeline.generate("kakuro", file, COUNTS[size], SEED, force=True, size=size)
        columns[size] = looks(file)
    print(pd.DataFrame(columns).round(2).to_string())


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for measure in rates, commands, likeness:
            measure(Path(scratch) / "new.txt")
