"""Published Kakuro with one seeded mistake each: how often `repair` restores the original, and how fast."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

import pipeline
from benchmarks.timing import MILL, SEED, SHARED, command_cost, report
from pipeline.kakuro.formats.grid import BLACK, WHITE, Cell, Grid, grids
from pipeline.kakuro.formats.writers import collection
from pipeline.kakuro.repair import repair

SAMPLE = 1000


def with_one_cell(grid: Grid, rng: Random, replacements: Callable[[Cell], list[Cell]], border: int = 0) -> Grid:
    """Replace a random cell among those that have replacements. `border=1` spares the top row and left column."""
    places = [(r, c) for r, row in enumerate(grid) for c in range(len(row)) if min(r, c) >= border]
    copy = [list(row) for row in grid]
    for r, c in rng.sample(places, len(places)):
        if choices := replacements(grid[r][c]):
            copy[r][c] = rng.choice(choices)
            break
    return copy


def mistyped(grid: Grid, rng: Random) -> Grid:
    def slips(clue: int) -> list[int]:
        typed = {clue - 1, clue + 1, clue - 10, clue + 10, int(str(clue)[::-1]), rng.randint(3, 45)} - {clue}
        return sorted(slip for slip in typed if clue and slip > 0)

    def cells(cell: Cell) -> list[Cell]:
        return [cell._replace(down=d) for d in slips(cell.down)] + [cell._replace(across=a) for a in slips(cell.across)]

    return with_one_cell(grid, rng, cells)


MISTAKES: dict[str, Callable[[Grid, Random], Grid]] = {
    "a mistyped clue": mistyped,
    "a white cell typed as #": lambda grid, rng: with_one_cell(grid, rng, lambda cell: [BLACK] * cell.white),
    "a black cell typed as .": lambda grid, rng: with_one_cell(grid, rng, lambda cell: [WHITE] * (not cell.white), 1),
    "a clue cell typed as #": lambda grid, rng: with_one_cell(grid, rng, lambda cell: [BLACK] * any(cell[2:])),
}


def unsound(faulty: list[Grid], file: Path) -> list[bool]:
    """Whether each grid breaks a rule other than those of style."""
    file.write_text("".join(collection((("", grid) for grid in faulty), "tokens")))
    tables = pipeline.solve(file, tables=["answers", "violations"])
    assert len(tables["answers"]) == len(faulty)
    return tables["answers"]["puzzle"].isin(tables["violations"].query("not style_only")["puzzle"]).tolist()


def restore(mistake: str, originals: list[Grid], rng: Random, file: Path) -> None:
    faulty = [MISTAKES[mistake](grid, rng) for grid in originals]
    seconds, listed, first = [], 0, 0
    for original, grid, is_unsound in zip(originals, faulty, unsound(faulty, file), strict=True):
        if is_unsound:
            start = time.process_time()
            proposals = repair(grid).proposals
            seconds.append(time.process_time() - start)
            matches = [proposal.grid == original for proposal in proposals]
            listed, first = listed + any(matches), first + any(matches[:1])
    spread = f"median {1000 * median(seconds):.1f}, most {1000 * max(seconds):.1f}"
    report(f"repair, {len(seconds):,} unsound with {mistake}", f"{1000 * mean(seconds):.1f} ms each", spread)
    report("  the original comes first", f"{first / len(seconds):.1%}", f"is listed in {listed / len(seconds):.1%}")


def main() -> None:
    files = [SHARED / "kakuro/janko.txt", SHARED / "kakuro/grandgames.txt"]
    tables = pipeline.solve(files, tables=["cells", "answers"])
    grid_of, answers, rng = dict(grids(tables["cells"])), tables["answers"], Random(SEED)
    solved = [grid_of[puzzle] for puzzle in rng.sample(answers.query("status == 'solved'")["puzzle"].tolist(), SAMPLE)]
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "faulty.txt")
        for mistake in reversed(MISTAKES):
            restore(mistake, solved, rng, file)
        for count, name in (1, f"{file}#1"), (SAMPLE, file):
            report(
                f"kakuro repair, {count:,} with a mistyped clue",
                command_cost(*MILL, "kakuro", "repair", name, repeat=1),
            )
    for puzzle in answers.query("status == 'ambiguous'")["puzzle"]:
        start = time.process_time()
        changes = repair(grid_of[puzzle]).proposals[0].changes
        what = "givens" if changes[0].field == "digit" else "clues"
        report(f"repair, {Path(puzzle).name}", f"{time.process_time() - start:.2f} s", f"{len(changes)} {what}")


if __name__ == "__main__":
    main()
