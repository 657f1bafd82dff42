"""Kakuro hints on the published puzzles: their length, their speed one at a time, and the table `steps`."""

import shutil
from functools import partial

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import SEED, SHARED, cpu_seconds, report
from pipeline.kakuro import stages
from pipeline.kakuro.formats.grid import Cell, Grid, cells_of, grids
from pipeline.kakuro.hints import hint_path, next_hint
from pipeline.kakuro.schemas import LEVELS

PUBLISHED = [SHARED / "kakuro" / name for name in ("janko.txt", "grandgames.txt")]


def one_at_a_time(chosen: list[Grid]) -> None:
    costs = []
    for grid in chosen:
        for hint in hint_path(grid):
            costs.append(cpu_seconds(partial(next_hint, grid), 1))
            grid[hint.place[0]][hint.place[1]] = Cell(True, hint.digit)
    report("next_hint, 30 x 30", f"{sum(costs) / len(costs) * 1e3:.2f} ms", f"at most {max(costs) * 1e3:.1f} ms")


def main() -> None:
    tables = pipeline.solve(PUBLISHED, tables=["cells", "answers", "steps"])
    cells, answers, steps = tables["cells"].astype({"puzzle": "category"}), tables["answers"], tables["steps"]
    longest = (steps["text"].str.count(" ") + 1).groupby(steps["puzzle"]).max()
    for level in LEVELS:
        words = longest[answers.loc[answers["level"] == level, "puzzle"]]
        report(f"the longest hint of a puzzle, {level}", f"median {words.median():.0f} words", f"at most {words.max()}")

    seconds = cpu_seconds(partial(stages.steps, cells, stages.verdicts(cells)))
    report("the stage `steps`", f"{len(answers) / seconds:,.0f} puzzles a second", "the floor is 1,000, the goal 5,000")
    sample = [grid for _, grid in grids(cells[cells["puzzle"].isin(answers["puzzle"].sample(200, random_state=SEED))])]
    seconds = cpu_seconds(lambda: [hint.parts for grid in sample for hint in hint_path(grid)], 1)
    report("hint_path, with every part", f"{len(sample) / seconds:,.0f} puzzles a second")
    large = answers.query("rows == 30 and cols == 30").groupby("level").head(1)["puzzle"]
    chosen = [grid for _, grid in grids(cells[cells["puzzle"].isin(large)])]
    tiled = cells_of([row * 4 for _ in range(4) for row in chosen[0]])
    seconds = cpu_seconds(partial(stages.steps, tiled, stages.verdicts(tiled)), 1)
    report("the stage `steps`, one grid of 120 x 120", f"{seconds:.2f} s")
    one_at_a_time(chosen)

    with project("kakuro") as root:
        config = root / "config.yaml"
        config.write_text(config.read_text().replace("files:", "tables: [answers, steps], files:"))
        for file in PUBLISHED:
            shutil.copy(file, root / "raw")
            report(f"run with `steps`, {file.name} added", first_run(root, repeat=1))


if __name__ == "__main__":
    main()
