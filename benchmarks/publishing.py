"""Repairs, lists of names, folders of generated puzzles, and books."""

import time
from functools import partial
from itertools import islice, product
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

import pipeline
from benchmarks.timing import MILL, SEED, SHARED, command_cost, cpu_seconds, report
from pipeline.kakuro.formats.grid import Grid, grids
from pipeline.kakuro.formats.writers import collection
from pipeline.kakuro.repair import repair

TYPOS = 1000
BOOKS = {"kakuro": 10_000, "names": 1000, "jigsaw": 30}
NAMES = 10_000


def mistyped(grid: Grid, rng: Random) -> Grid:
    clues = [
        (r, c, field)
        for r, row in enumerate(grid)
        for c, cell in enumerate(row)
        for field in ("down", "across")
        if getattr(cell, field)
    ]
    r, c, field = rng.choice(clues)
    clue = getattr(grid[r][c], field)
    slips = {clue - 1, clue + 1, clue - 10, clue + 10, int(str(clue)[::-1]), rng.randint(3, 45)} - {clue}
    copy = [list(row) for row in grid]
    copy[r][c] = copy[r][c]._replace(**{field: rng.choice(sorted(slip for slip in slips if slip > 0))})
    return copy


def repairs(folder: Path) -> None:
    tables = pipeline.solve(
        [SHARED / "kakuro/janko.txt", SHARED / "kakuro/grandgames.txt"], tables=["cells", "answers"]
    )
    grid_of, answers, rng = dict(grids(tables["cells"])), tables["answers"], Random(SEED)
    sound = [grid_of[puzzle] for puzzle in rng.sample(answers.query("status == 'solved'")["puzzle"].tolist(), TYPOS)]
    faulty = [mistyped(grid, rng) for grid in sound]
    repair(faulty[0])
    seconds, listed, first = [], 0, 0
    for truth, grid in zip(sound, faulty, strict=True):
        start = time.process_time()
        mended = [proposal.grid for proposal in repair(grid).proposals]
        seconds.append(time.process_time() - start)
        listed, first = listed + (truth in mended), first + (mended[:1] == [truth])
    spread = f"median {1000 * median(seconds):.1f}, most {1000 * max(seconds):.1f}"
    report(f"repair, {TYPOS:,} published with one typo", f"{1000 * mean(seconds):.1f} ms each", spread)
    report("  the true clue is listed", f"{listed:,}", f"first in {first:,}")
    for count in (1, TYPOS):
        (folder / "typos.txt").write_text("".join(collection((("", grid) for grid in faulty[:count]), "tokens")))
        report(f"kakuro repair, {count:,}", command_cost(*MILL, "kakuro", "repair", folder / "typos.txt", repeat=1))
    for puzzle in answers.query("status == 'ambiguous'")["puzzle"]:
        start = time.process_time()
        changes = repair(grid_of[puzzle]).proposals[0].changes
        what = "givens" if changes[0].field == "digit" else "clues"
        report(f"repair, {Path(puzzle).name}", f"{time.process_time() - start:.2f} s", f"{len(changes)} {what}")


def names(folder: Path) -> None:
    words = map("".join, product(["DE", "JO", "KA", "MI", "RO", "VE", "ZU", "PE", "TO", "WA", "HI", "BO"], repeat=5))
    hideable = (word for word in words if len({word[at : at + 2] for at in range(0, 10, 2)}) == 5)
    every = list(islice(hideable, NAMES))
    for count, out in (30, "a.txt"), (NAMES, "a.txt"), (NAMES, "sheets/"):
        (folder / "list.txt").write_text("\n".join(every[:count]))
        command = *MILL, "generate", "names", "--names", "list.txt", "--out", out, "--force"
        report(f"generate names --names, {count:,} to {out}", command_cost(*command, cwd=folder, repeat=1))
    in_python = partial(pipeline.generate, "names", folder / "a.txt", names=folder / "list.txt", force=True)
    report(f"pipeline.generate, {NAMES:,} names", f"{cpu_seconds(in_python, repeat=2):.2f} s CPU")


def books(folder: Path) -> None:
    for kind, count in BOOKS.items():
        pipeline.generate(kind, small := folder / "small.txt", 10, SEED, force=True)
        pipeline.generate(kind, large := folder / "large.txt", count, SEED, force=True)
        in_python = partial(pipeline.book, kind, small, folder / "a.pdf", force=True)
        report(f"pipeline.book, 10 {kind}", f"{cpu_seconds(in_python, repeat=2):.2f} s CPU")
        for number, file in (10, small), (count, large):
            command = *MILL, kind, "book", file, "--out", folder / "a.pdf", "--force"
            report(f"{kind} book, {number:,}", command_cost(*command, repeat=1))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if SHARED.is_dir():
            repairs(Path(scratch))
        names(Path(scratch))
        books(Path(scratch))
