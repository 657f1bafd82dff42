"""The commands that look inside, on ten puzzles and on a million."""

from pathlib import Path

import pipeline
from benchmarks.projects import project
from benchmarks.timing import MILL, SEED, Cost, command_cost, report

FEW, MANY = 10, 1_000_000
ONE_BAD_IN = 10_000
PUZZLE_BYTES = 26 * 27 + 1


def fill(root: Path, count: int) -> None:
    """Hidden names with a problem every so often, so that the report has to visit many parts."""
    source = root / "raw/names.txt"
    pipeline.generate("names", source, count, SEED)
    with source.open("r+b") as text:
        for turn, index in enumerate(range(3, count, ONE_BAD_IN)):
            text.seek(index * PUZZLE_BYTES)
            text.write(b"19x"[turn % 3 :][:1])  # position A is no element: a second 1, a gap, a stray letter
    pipeline.run(root / "config.yaml")


def calls(count: int) -> dict[str, tuple[list[str], int | None]]:
    """Each command, with the most that a million may cost as a multiple of ten."""
    last = f"names.txt#{count}"
    return {
        "status": (["status"], 2),
        "show --puzzle": (["show", "names", "circles", "--puzzle", last], 2),
        "explain": (["explain", last], 2),
        "report": (["report"], 5),
        "show --limit 20": (["show", "names", "circles", "--limit", "20"], None),
        "show answers, all as CSV": (["show", "names", "answers", "--format", "csv"], None),
        "sql, count by digit over circles": (["sql", "select digit, count(*) from names.circles group by all"], None),
    }


def costs(count: int) -> dict[str, Cost]:
    with project("names") as root:
        fill(root, count)
        measured = {name: command_cost(*MILL, *call, cwd=root) for name, (call, _) in calls(count).items()}
        report(f"size of the report, {count:,} puzzles", f"{(root / 'report.html').stat().st_size / 1e6:.2f} MB")
        return measured


def main() -> None:
    few, many = costs(FEW), costs(MANY)
    for name, (_, most) in calls(MANY).items():
        target = f" (at most {most})" if most else ""
        report(f"{name}, {FEW} puzzles", few[name])
        ratios = f"{many[name].wall / few[name].wall:.2f} times, {many[name].cpu / few[name].cpu:.2f} in CPU"
        report(f"{name}, {MANY:,} puzzles", many[name], ratios + target)


if __name__ == "__main__":
    main()
