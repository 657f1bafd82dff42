"""The two pages for a browser: the report, and Kakuro to play."""

import sys
from pathlib import Path

import pipeline
from benchmarks.projects import project
from benchmarks.timing import MILL, SEED, SHARED, Cost, command_cost, report
from tests.browser import report_data

PUBLISHED = [SHARED / "kakuro" / name for name in ("grandgames.txt", "janko.txt")]


def measure_report(what: str, root: Path, pandas: Cost) -> None:
    pipeline.run(root / "config.yaml")
    cost = command_cost(*MILL, "report", cwd=root, repeat=1)
    page = (root / "report.html").read_bytes()
    data = report_data(page.decode())
    opened = f"{sum(map(len, data['opened'])):,} open in {len(page) / 1e6:.1f} MB"
    report(f"report, {what}", cost, f"{opened}; {cost.cpu / pandas.cpu:.1f} times `import pandas` in CPU")


def main() -> None:
    pandas = command_cost(sys.executable, "-c", "import pandas")
    for kind, count in ("names", 10), ("names", 10_000), ("jigsaw", 1_000):
        with project(kind) as root:
            pipeline.generate(kind, root / "raw/a.txt", count, SEED)
            measure_report(f"{count:,} {kind}", root, pandas)
    if not SHARED.is_dir():
        return
    published = [grid for path in PUBLISHED for grid in path.read_text().strip().split("\n\n")]
    for count in 1, 1_000, len(published):
        with project("kakuro") as root:
            step = len(published) // count
            (source := root / "raw/a.txt").write_text("\n\n".join(published[SEED % step :: step][:count]) + "\n")
            measure_report(f"{count:,} published Kakuro", root, pandas)
            for out in [root / "play.html", root / "blank.svg"] * (count <= 1_000):
                cost = command_cost(*MILL, "kakuro", "convert", source, "--out", out, "--force", repeat=1)
                report(f"convert to {out.suffix[1:]}, {count:,} Kakuro", cost, f"{out.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
