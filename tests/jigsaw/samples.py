"""Puzzles as dicts from id to rows, and the ways to and from the pipeline."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pipeline
from tests.jigsaw.judge import orientations

EXAMPLE = Path(__file__).parents[2] / "data/raw/jigsaw/example.txt"
ANSWER = ["status", "rows", "cols", "corner_product", "monsters", "roughness"]


def generated(count=1, seed=0, **options):
    with TemporaryDirectory() as scratch:
        pipeline.generate("jigsaw", Path(scratch, "a.txt"), count, seed, **options)
        return Path(scratch, "a.txt").read_text().removesuffix("---\n")


def parsed(text):
    return {int(tile): rows.split() for tile, rows in re.findall(r"Tile (\d+):([\s#.]+)", text)}


def written(*puzzles):
    texts = ("".join(f"Tile {tile}:\n" + "\n".join(rows) + "\n\n" for tile, rows in p.items()) for p in puzzles)
    return "---\n".join(texts)


def solved(text, pattern=None, **options):
    """Every table for a text, or for bytes. The pattern is given as rows or as bytes."""
    with TemporaryDirectory() as scratch:
        Path(scratch, "a.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        if pattern is not None:
            options["pattern"] = Path(scratch, "pattern.txt")
            options["pattern"].write_bytes(pattern if isinstance(pattern, bytes) else "\n".join(pattern).encode())
        return pipeline.solve(Path(scratch, "a.txt"), kind="jigsaw", **options)


def answered(tables):
    """The answers in the form that the judge gives."""
    return [
        row if row[0] == "solved" else row[:1] for row in tables["answers"][ANSWER].itertuples(index=False, name=None)
    ]


def sheet(random, rows, cols, size, density=0.5):
    """Random pixels for `cut`. Edges repeat and are palindromes as chance has it."""
    height, width = rows * (size - 1) + 1, cols * (size - 1) + 1
    return [random.choices("#.", [density, 1 - density], k=width) for _ in range(height)]


def cut(pixels, size):
    """The tiles of a sheet on which neighbours share a line of pixels, numbered from 1 in reading order."""
    corners = [(r, c) for r in range(0, len(pixels) - 1, size - 1) for c in range(0, len(pixels[0]) - 1, size - 1)]
    return {i: ["".join(row[c : c + size]) for row in pixels[r : r + size]] for i, (r, c) in enumerate(corners, 1)}


def shuffled(random, tiles):
    return {tile: random.choice(orientations(tiles[tile])) for tile in random.sample(list(tiles), len(tiles))}


def flipped(rows, r, c):
    return [*rows[:r], rows[r][:c] + {"#": ".", ".": "#"}[rows[r][c]] + rows[r][c + 1 :], *rows[r + 1 :]]


def nasty(random):
    """A small puzzle with many matches: maybe wrapped around, mirrored, with a doubled tile, or broken."""
    rows, cols = random.choice([(1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (2, 2), (2, 2), (2, 3), (2, 3), (2, 4), (3, 3)])
    size = random.choice([3, 4, 5, 6] if rows * cols <= 4 else [6, 7, 8] if rows * cols <= 6 else [8, 9])
    pixels = sheet(random, rows, cols, size, random.choice([0.5, 0.5, 0.3]))
    if random.random() < 0.15:
        pixels[-1] = pixels[0]
    if random.random() < 0.15:
        pixels = [[*row[:-1], row[0]] for row in pixels]
    if random.random() < 0.15:
        pixels = [[row[min(c, len(row) - 1 - c)] for c in range(len(row))] for row in pixels]
    if random.random() < 0.3:
        on_line = [i % (size - 1) == 0 for i in range(len(pixels) + len(pixels[0]))]
        pixels = [[x if on_line[r] or on_line[c] else "#" for c, x in enumerate(row)] for r, row in enumerate(pixels)]
    tiles = list(cut(pixels, size).values())
    one, damage = random.randrange(len(tiles)), random.random()
    if damage < 0.1:
        tiles[one] = flipped(tiles[one], 0, random.randrange(size))
    elif damage < 0.2:
        tiles[one] = random.choice(tiles)
    elif damage < 0.3 and len(tiles) > 1:
        del tiles[one]
    return shuffled(random, dict(zip(random.sample(range(13), len(tiles)), tiles, strict=True)))
