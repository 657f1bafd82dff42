"""Token grids for the tests: random ones, variants, and a checker that shares nothing with the solver."""

from itertools import takewhile
from pathlib import Path

import pipeline
from pipeline.kakuro import combinations

SAMPLES = Path(__file__).parents[2] / "data/raw/kakuro"


def parse(text):
    return [row.split() for row in text.strip().splitlines()]


def text_of(grids):
    return "\n".join("".join(" ".join(row) + "\n" for row in grid) for grid in grids)


def sized_text_of(grids):
    """With the size above it, a grid may have rows with no white cell."""
    return "\n".join(f"{len(grid)} {len(grid[0])}\n{text_of([grid])}" for grid in grids)


def solved(folder, grids, **options):
    (folder / "a.txt").write_text(sized_text_of(grids))
    tables = pipeline.solve(folder / "a.txt", kind="kakuro", **options)
    assert tables["rejects"].empty, tables["rejects"]
    for table in tables.values():
        table["position"] = table["puzzle"].astype("str").str.replace(r".*#", "", regex=True).astype(int)
    return tables


def whites(grid):
    return [(r, c) for r, row in enumerate(grid) for c, token in enumerate(row) if token == "." or token.isdigit()]


def heads(grid):
    """(r, c, direction, clue, cells) after every black cell, whether or not a white one follows."""
    white = set(whites(grid))
    for r, row in enumerate(grid):
        for c, token in enumerate(row):
            if (r, c) not in white:
                down, _, across = token.strip("#").partition("\\")
                for direction, clue, dr, dc in ("across", across, 0, 1), ("down", down, 1, 0):
                    line = ((r + k * dr, c + k * dc) for k in range(1, 1000))
                    yield r, c, direction, int(clue or 0), list(takewhile(white.__contains__, line))


def is_solution(grid, digits):
    """Whether `digits`, a dict from (r, c) to digit, keeps the givens and fills every run."""
    runs = [(clue, [digits[cell] for cell in cells]) for *_, clue, cells in heads(grid) if cells]
    return (
        sorted(digits) == whites(grid)
        and all(1 <= digit <= 9 and grid[r][c] in (".", str(digit)) for (r, c), digit in digits.items())
        and all(len(set(run)) == len(run) and clue in (0, sum(run)) for clue, run in runs)
    )


def with_clues(grid, clue_of):
    """`grid` with clue_of(old clue, cells) before each run."""
    clues = {(r, c, way): clue_of(clue, cells) if cells else clue for r, c, way, clue, cells in heads(grid)}
    changed = [list(row) for row in grid]
    for r, c, _ in clues:
        down, across = clues[r, c, "down"], clues[r, c, "across"]
        changed[r][c] = f"{down or ''}\\{across or ''}" if down or across else "#"
    return changed


def random_filling(rng, rows, cols, black):
    """A grid whose clues come from random digits, so that it has a solution and mostly several; and those digits."""
    digits = {}
    for r in range(1, rows):
        for c in range(1, cols):
            left = [digits[p] for p in takewhile(digits.__contains__, ((r, j) for j in range(c - 1, 0, -1)))]
            above = [digits[p] for p in takewhile(digits.__contains__, ((i, c) for i in range(r - 1, 0, -1)))]
            free = sorted(set(range(1, 10)) - {*left, *above})
            if free and (not digits or 1 in (len(left), len(above)) or rng.random() > black):
                digits[r, c] = rng.choice(free)
    pattern = [["." if (r, c) in digits else "#" for c in range(cols)] for r in range(rows)]
    return with_clues(pattern, lambda _, cells: sum(map(digits.get, cells))), digits


def random_grid(rng, side=7):
    """Of any status: a random filling with some givens, and perhaps with clues missing or wrong."""
    grid, digits = random_filling(rng, rng.randint(3, side), rng.randint(3, side), rng.choice([0.1, 0.4, 0.7]))
    given, missing, wrong = rng.choice([0, 0.15, 0.3, 0.45]), rng.choice([0, 0, 0.15]), rng.choice([0, 0, 0, 0.15])
    for (r, c), digit in digits.items():
        if rng.random() < given:
            grid[r][c] = str(digit if rng.random() > wrong / 2 else rng.randint(1, 9))
    shift = rng.choice([-1, 1])

    def spoiled(clue, _):
        nonlocal shift
        if rng.random() < wrong:
            # Shifts that cancel keep the totals equal, which leaves the fault for the search to find.
            shift = -shift
            return clue + shift
        return 0 if rng.random() < missing else clue

    return with_clues(grid, spoiled)


def transposed(grid):
    return [["\\".join(token.split("\\")[::-1]) for token in column] for column in zip(*grid, strict=True)]


def mirrored(grid):
    """Left becomes right, and each across clue moves to the other end of its run."""
    cols = len(grid[0])
    clues = {frozenset(cells): clue for *_, clue, cells in heads(grid) if len(cells) > 1}
    pattern = [["#", *(token if token == "." or token.isdigit() else "#" for token in row[:0:-1])] for row in grid]
    return with_clues(pattern, lambda _, cells: clues.get(frozenset((r, cols - c) for r, c in cells), 0))


def complemented(grid):
    """Every digit d becomes 10 - d."""
    grid = with_clues(grid, lambda clue, cells: clue and 10 * len(cells) - clue)
    return [[str(10 - int(token)) if token.isdigit() else token for token in row] for row in grid]


def tiled(grids, across):
    """Grids of one size side by side, `across` to a row."""
    bands = [grids[first : first + across] for first in range(0, len(grids), across)]
    return [[token for row in rows for token in row] for band in bands for rows in zip(*band, strict=True)]


def miscopied(rng, side=14):
    """A random filling, often wide open, as a careless typist leaves it: with clues skipped and clues mistyped."""
    grid, digits = random_filling(rng, rng.randint(5, side), rng.randint(5, side), rng.choice([0, 0.1, 0.2, 0.4, 0.7]))
    for r, c in rng.sample(list(digits), int(len(digits) * rng.choice([0, 0, 0.1, 0.25]))):
        grid[r][c] = str(digits[r, c])
    runs = [cells for *_, cells in heads(grid) if cells]
    skipped = rng.sample(runs, min(rng.choice([0, 1, 1, 2, 3, 5]), len(runs) // 2))
    # Half the time the slips are of one size, so that they may cancel and leave the totals equal.
    sizes = rng.choice([[1, 2, 3, 5, 9, 10], [rng.randint(1, 5)]])
    slips = {tuple(cells): rng.choice([-1, 1]) * rng.choice(sizes) for cells in rng.choices(runs, k=rng.randint(1, 4))}

    def copied(clue, cells):
        # A clue that no run of its length can make would give the fault away.
        wrong = clue + slips.get(tuple(cells), 0)
        return 0 if cells in skipped else wrong if combinations(wrong, len(cells)) else clue

    return with_clues(grid, copied)
