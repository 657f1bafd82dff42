"""The Kakuro solver and the whole run beside CP-SAT, on the published puzzles, hard ones and large ones."""

import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import pipeline
from benchmarks.peers import kakuro_cpsat
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, SHARED, command_cost, cpu_seconds, report
from pipeline.kakuro import stages
from pipeline.kakuro.fingerprint import fingerprints_of
from pipeline.kakuro.grids import grids_of
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.solving.solver import solve_grids
from tests.kakuro import boards

PUBLISHED = [SHARED / "kakuro" / name for name in ("grandgames.txt", "janko.txt")]
EXAMPLE = Path(__file__).parents[1] / "data/raw/kakuro/example.txt"
YARDSTICK_SAMPLE = 400
MISCOPIED, HARDEST_CHECKED, OTHERS_CHECKED = 5000, 10, 100


def cells_of(token_grids: list[kakuro_cpsat.Grid]) -> pd.DataFrame:
    with TemporaryDirectory() as scratch:
        (file := Path(scratch) / "a.txt").write_text(boards.sized_text_of(token_grids))
        cells = pipeline.solve(file, kind="kakuro", budget=0)["cells"]
    # As within a run. Ids as text would be hashed anew by each stage.
    return cells.astype({"puzzle": pd.CategoricalDtype(cells["puzzle"].unique())})


def yardstick(published: list[kakuro_cpsat.Grid]) -> float:
    """CP-SAT's seconds for one puzzle, from a sample spread over all sizes."""
    by_size = sorted(published, key=lambda grid: len(grid) * len(grid[0]))
    step = len(by_size) // YARDSTICK_SAMPLE
    sample = by_size[SEED % step :: step]
    seconds = cpu_seconds(lambda: [kakuro_cpsat.solve(grid) for grid in sample], repeat=2) / len(sample)
    report("CP-SAT, a published puzzle", f"{seconds * 1e3:.2f} ms")
    return seconds


def per_puzzle(what: str, work: Callable[[], object], count: int, peer: float) -> None:
    seconds = cpu_seconds(work, repeat=7) / count
    report(what, f"{seconds * 1e6:.1f} µs a puzzle", f"{peer / seconds:,.0f} times CP-SAT")


def solving(published: list[kakuro_cpsat.Grid], peer: float) -> None:
    cells = cells_of(published)
    per_puzzle(
        "solve, proof, level and rating", partial(solve_grids, grids_of(cells), DEFAULT_BUDGET), len(published), peer
    )
    per_puzzle("the same as the stage `verdicts`", partial(stages.verdicts, cells), len(published), peer)
    runs, verdicts = stages.runs(cells), stages.verdicts(cells)
    for name, work in {
        "fingerprints": partial(fingerprints_of, grids_of(cells)),
        "the stage `runs`": partial(stages.runs, cells),
        "the stage `members`": partial(stages.members, cells),
        "the stage `solutions`": partial(stages.solutions, cells, verdicts),
        "the stage `violations`": partial(stages.violations, cells, runs, verdicts),
    }.items():
        report(name, f"{cpu_seconds(work) / len(published) * 1e6:.1f} µs a puzzle")
    for level, count in verdicts["level"].value_counts(sort=False).items():
        report(f"published puzzles that are {level}", f"{count:,}", f"{count / len(published):.1%}")


def whole_run(published: list[kakuro_cpsat.Grid], peer: float) -> None:
    rng = random.Random(SEED)
    one_clue_off = partial(boards.with_clues, clue_of=lambda clue, _: clue + (rng.random() < 0.05))
    spoiled = [one_clue_off(grid) if i % 10 == 0 else grid for i, grid in enumerate(published)]
    with project("kakuro") as root:
        run = partial(pipeline.run, root / "config.yaml", force=True)
        (file := root / "raw/a.txt").write_text(boards.text_of(spoiled))
        per_puzzle("run, one in ten unsolvable", partial(run, jobs=1), len(published), peer)
        file.write_text(boards.text_of(published))
        per_puzzle("run, all tables", partial(run, jobs=1), len(published), peer)
        for times in 1, 10:
            file.write_text(boards.text_of(published * times))
            one, two = (min(_wall(partial(run, jobs=jobs)) for _ in range(7)) for jobs in (1, 2))
            report(f"run, {times * len(published):,} puzzles, two cores", f"{two:.2f} s", f"{one / two:.2f} times one")
            report(f"the command, {times * len(published):,} puzzles", first_run(root))
        for name, times in ("a", 1), ("b", 3), ("c", 9):
            (root / f"raw/{name}.txt").write_text(boards.text_of(published[::2] * times))
        one, two = (min(_wall(partial(run, jobs=jobs)) for _ in range(3)) for jobs in (1, 2))
        report("run, three files of unequal size, two cores", f"{two:.2f} s", f"{one / two:.2f} times one")


def _wall(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def searching(peer: float) -> None:
    hard = kakuro_cpsat.read_grids((SHARED / "kakuro/hard.txt").read_text())
    rng = random.Random(SEED)
    collections = {
        "hard.txt": hard,
        "hard.txt, transposed": list(map(boards.transposed, hard)),
        "hard.txt, each d as 10 - d": list(map(boards.complemented, hard)),
        "50 random fillings, 30 x 30": [boards.random_filling(rng, 30, 30, i / 100)[0] for i in range(50)],
        "4 random fillings, 200 x 200": [boards.random_filling(rng, 200, 200, i / 10)[0] for i in (1, 3, 5, 7)],
    }
    for name, collection in collections.items():
        cells = cells_of(collection)
        seconds, verdicts = cpu_seconds(partial(stages.verdicts, cells), repeat=1), stages.verdicts(cells)
        undecided = f"{(verdicts['status'] == 'undecided').sum()} undecided, at most {verdicts['steps'].max():,} steps"
        report(name, f"{seconds:.3f} s", f"CP-SAT's time for {seconds / peer:.0f} published puzzles; {undecided}")


def proving() -> None:
    rng = random.Random(SEED)
    miscopied = [boards.miscopied(rng) for _ in range(MISCOPIED)]
    cells = cells_of(miscopied)
    verdicts, seconds = stages.verdicts(cells), cpu_seconds(partial(stages.verdicts, cells), repeat=1)
    statuses = verdicts["status"].tolist()
    undecided = [grid for grid, status in zip(miscopied, statuses, strict=True) if status == "undecided"]
    missed = sum(kakuro_cpsat.solve(grid, seconds=1)[0] != "undecided" for grid in undecided)
    remark = f"{len(undecided)} undecided, of which CP-SAT decides {missed} in a second"
    report(f"{MISCOPIED:,} with skipped and mistyped clues, up to 14 x 14", f"{seconds:.2f} s", remark)
    sample = {*verdicts["steps"].nlargest(HARDEST_CHECKED).index, *range(OTHERS_CHECKED)}
    pairs = [(statuses[i], kakuro_cpsat.solve(miscopied[i], seconds=1)[0]) for i in sample]
    agreed = [ours == theirs for ours, theirs in pairs if "undecided" not in (ours, theirs)]
    report("their statuses beside CP-SAT's, the hardest among them", f"{sum(agreed)} of {len(agreed)} agree")
    if not all(agreed):
        raise RuntimeError(f"a status differs from CP-SAT's with SEED={SEED}")


def starting() -> None:
    pandas = command_cost(sys.executable, "-c", "import pandas", repeat=10)
    cost = command_cost(*MILL, "solve", EXAMPLE, repeat=10)
    report("solve, one puzzle", cost, f"{cost.wall / pandas.wall:.2f} times `import pandas`")


def main() -> None:
    published = [grid for file in PUBLISHED for grid in kakuro_cpsat.read_grids(file.read_text())]
    peer = yardstick(published)
    solving(published, peer)
    whole_run(published, peer)
    searching(peer)
    proving()
    starting()


if __name__ == "__main__":
    main()
