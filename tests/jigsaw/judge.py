"""A judge that shares no code with the solver: it lists every assembly of every rectangle. Tiles are lists of rows."""

from collections import defaultdict
from math import prod

MONSTER = ["                  # ", "#    ##    ##    ###", " #  #  #  #  #  #   "]


def orientations(rows):
    found = []
    for _ in range(4):
        rows = tuple(map("".join, zip(*rows[::-1], strict=True)))
        found += [rows, rows[::-1]]
    return found


def fits(placed, cols, rows):
    beside = len(placed) % cols == 0 or [row[-1] for row in placed[-1][1]] == [row[0] for row in rows]
    return beside and (len(placed) < cols or placed[-cols][1][-1] == rows[0])


def assemblies(poses, count, cols, placed=()):
    """`poses` lists (tile, rows) under its top edge, and all of them under None."""
    if len(placed) == count:
        yield placed
    used = {tile for tile, _ in placed}
    for tile, rows in poses[placed[-cols][1][-1] if len(placed) >= cols else None]:
        if tile not in used and fits(placed, cols, rows):
            yield from assemblies(poses, count, cols, (*placed, (tile, rows)))


def picture_of(placed, cols):
    inside = range(1, len(placed[0][1]) - 1)
    bands = [placed[start : start + cols] for start in range(0, len(placed), cols)]
    return ["".join(rows[r][1:-1] for _, rows in band) for band in bands for r in inside]


def marks(rows):
    return frozenset((r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "#")


def hunt(picture, pattern=MONSTER):
    """(monsters, roughness)."""
    filled, places = marks(picture), set()
    for shape in map(marks, orientations(pattern)):
        top, left = min(shape)
        moved = (frozenset((r + y - top, c + x - left) for r, c in shape) for y, x in filled)
        places |= {place for place in moved if place <= filled}
    return len(places), len(filled.difference(*places))


def judge(tiles, pattern=MONSTER):
    """(status,), followed for a solved puzzle by rows, cols, corner_product, monsters and roughness."""
    poses, answers = defaultdict(list), set()
    for tile, rows in tiles.items():
        for pose in set(orientations(rows)):
            poses[None].append((tile, pose))
            poses[pose[0]].append((tile, pose))
    for cols in [cols for cols in range(1, len(tiles) + 1) if len(tiles) % cols == 0 and cols * cols <= len(tiles)]:
        for placed in assemblies(poses, len(tiles), cols):
            corners = {placed[cell][0] for cell in (0, cols - 1, -cols, -1)}
            answers.add((cols, min(orientations(picture_of(placed, cols))), prod(corners)))
            if len(answers) > 1:
                return ("ambiguous",)
    if not answers:
        return ("unsolvable",)
    [(short, picture, product)] = answers
    return "solved", short, len(tiles) // short, str(product), *hunt(picture, pattern)
