"""Puzzles to work on, and the keys that a person would press to enter one."""

from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.game import Game
from tests.kakuro.spellings import only

WELL_MADE = """\
#   #    21\\ 5\\   #   #
#   5\\11 .   .    10\\ #
\\17 .    .   .    .   10\\
\\4  .    .   16\\3 .   .
#   \\23  .   .    .   .
#   #    \\9  .    .   #
"""
SOLUTION = "7449131312294872"
SOLVING_LINES = "1 2 7 4\n2 1 4 9 1 3\n3 1 1 3\n3 4 1 2\n4 2 2 9 4 8\n5 3 7 2\n"


def saved(text, name="p"):
    return saves.create(name, Game.of(only(text)))


def tiled(text, times):
    """A large grid of copies of a small one."""
    return [row * times for _ in range(times) for row in only(text)]


def keys_for(grid):
    """The upper half of a symmetric pattern, Tab, and the clues."""
    keys = []
    for row in grid[1 : len(grid) // 2 + 1]:
        *stretches, rest = "".join("." if cell.white else "#" for cell in row[1:]).split("#")
        keys += [str(len(stretch)) for stretch in stretches] + ["enter"] * bool(rest)
    clues = "".join(f"{cell.down or ''}{cell.across or ''}" for row in grid for cell in row)
    return [*keys, "tab", *clues]
