"""Grids written in the formats that the product only reads, with none of its writers."""

from dataclasses import replace
from operator import itemgetter
from urllib.parse import quote

import pandas as pd

from pipeline.inputs.files import Input, surviving_batches
from pipeline.kakuro.formats.grid import BLACK, WHITE, Cell, grids
from pipeline.kakuro.reader import read
from pipeline.kakuro.record import KIND

EXAMPLE = """\
#   #   11\\ 10\\ #
#   3\\4 .   .   7\\
\\12 .   .   .   .
\\10 .   .   .   .
#   \\5  .   .   #
"""
SMALL = "# # 16\\ 17\\\n# 4\\17 . .\n\\20 . . .\n"
SMALL_GRID = [
    [BLACK, BLACK, Cell(down=16), Cell(down=17)],
    [BLACK, Cell(down=4, across=17), WHITE, WHITE],
    [Cell(across=20), WHITE, WHITE, WHITE],
]


def parsed(text, batch_bytes=KIND.batch_bytes):
    """({position: grid}, rejects) of a file, as an editor reads it: a grid needs no clues."""
    kind = replace(KIND, batch_bytes=batch_bytes)
    data = text if isinstance(text, bytes) else text.encode()
    tables = [
        itemgetter("cells", "rejects")(read(batch, needs_clues=False))
        for batch in surviving_batches(kind, [Input("f", data)])
    ]
    found = {int(puzzle[2:]): grid for cells, _ in tables for puzzle, grid in grids(cells)}
    return found, pd.concat([rejects for _, rejects in tables], ignore_index=True)


def only(text):
    found, rejects = parsed(text)
    assert rejects.empty, rejects["message"].tolist()
    assert list(found) == [1]
    return found[1]


def random_grid(random, givens=False):
    """Any pattern, with a white cell in each inner row and a clue of any sum before most runs."""
    rows, cols = random.randint(2, 12), random.randint(2, 12)
    white = {(r, c) for r in range(1, rows) for c in range(1, cols) if random.random() < 0.7} | {(1, cols - 1)}
    white |= {(r, 1) for r in range(1, rows) if not any(row == r for row, _ in white)}

    def cell(r, c):
        if (r, c) in white:
            return Cell(True, random.randint(1, 9) if givens and random.random() < 0.2 else 0)
        clued = r == 0 or random.random() < 0.9
        down, across = (random.randint(1, 45) * (clued and place in white) for place in ((r + 1, c), (r, c + 1)))
        return Cell(down=down, across=across)

    return [[cell(r, c) for c in range(cols)] for r in range(rows)]


def damaged(text, random):
    data = bytearray(text.encode())
    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(data) + 1)
        junk = random.choices(b"0123456789 \n\t,;|\\/.-_:#x[]%?az\xff", k=random.randint(0, 3))
        data[at : at + random.choice([0, 1, 2, 40, 4000])] = junk
    return bytes(data)


def spelled(black, white, clue, absent="", between=" ", line="{}\n", head=""):
    def token(cell):
        if cell.white:
            return str(cell.digit or white)
        return black if cell == BLACK else clue.format(down=cell.down or absent, across=cell.across or absent)

    def write(grid):
        rows = "".join(line.format(between.join(map(token, row))) for row in grid)
        return head.format(rows=len(grid), cols=len(grid[0])) + rows

    return write


def pzprv3(grid):
    def token(r, c, cell):
        return "." if cell.white else f"{cell.across},{cell.down}" if r and c else str(cell.down + cell.across)

    rows = "".join(" ".join(token(r, c, cell) for c, cell in enumerate(row)) + " \n" for r, row in enumerate(grid))
    entries = (". " * (len(grid[0]) - 1) + "\n") * (len(grid) - 1)
    return f"pzprv3\nkakuro\n{len(grid) - 1}\n{len(grid[0]) - 1}\n{rows}{entries}"


def kanpen(grid):
    black = [(r, c, cell) for r, row in enumerate(grid) for c, cell in enumerate(row) if not cell.white]
    return f"{len(grid)}\n{len(grid[0])}\n" + "".join(f"{r} {c} {cell.across} {cell.down}\n" for r, c, cell in black)


def kanpen_played(grid):
    return kanpen(grid) + "\n" + "".join(" ".join("0" if cell.white else "." for cell in row) + "\n" for row in grid)


def janko_page(grid):
    rows = (" ".join("-" if cell.white else str(100 * cell.down + cell.across or "x") for cell in row) for row in grid)
    head = f"begin\npuzzle kakuro\nsource a book\nrows {len(grid)}\ncols {len(grid[0])}\nproblem\n"
    return head + "\n".join(rows) + "\nend\n"


def matrices(grid):
    def matrix(half):
        return "".join(",".join("0" if cell.white else str(cell[half] or "#") for cell in row) + "\n" for row in grid)

    return f"rows={len(grid)}\ncolumns={len(grid[0])}\nHorizontal\n{matrix(3)}Vertical\n{matrix(2)}"


def lettered(grid):
    def token(cell):
        clue = f"C{cell.down}" * bool(cell.down) + f"F{cell.across}" * bool(cell.across)
        return str(cell.digit or "?") if cell.white else clue or "*"

    return f"{len(grid)},{len(grid[0])}\n" + "".join(",".join(map(token, row)) + "\n" for row in grid)


def folded(text):
    return text.replace("\n", "/")


BACKSLASH = "{down}\\{across}"
WITH_GIVENS = {
    "plain": spelled("#", ".", BACKSLASH),
    "titled": spelled("#", ".", BACKSLASH, head="Sunday's Kakuro, {rows} by {cols}\n"),
    "commented": spelled("\\", "___", BACKSLASH, between="  ", head="# from a book\n\n"),
    "kkr": spelled("-", ".", BACKSLASH, line="  {}  \n"),
    "janko": spelled("-", "0", "{down},{across}", head="{rows} {cols}\n"),
    "across first": spelled("-", "0", "{across},{down}"),
    "colon": spelled("-1", "0", "{down}:{across}"),
    "slash": spelled("ND", "0", "{down}/{across}", absent="0"),
    "slash, across first": spelled("x", ".", "{across}/{down}"),
    "csv": spelled("\\", "", BACKSLASH, between=","),
    "quoted csv": spelled("#", "", BACKSLASH, between='","', line='"{}"\n'),
    "semicolons": spelled("X", "", BACKSLASH, between=";"),
    "csv with margins": spelled("#", "", BACKSLASH, between=", ", line=",{},,\n"),
    "dash": spelled("x", "", "{down}-{across}", between=","),
    "dash and tab": spelled("#", "", "{down}-{across}", between="\t"),
    "tab": spelled("\\", "", BACKSLASH, between="\t", line="{}\t\n", head="{rows}\n{cols}\n"),
    "aligned by tabs": spelled("#", ".", BACKSLASH, between="\t\t"),
    "boxed": spelled(".....", "", "{down:>2}\\{across:<2}", absent="_", between="|", line="{}\n-----+-----\n"),
    "kak": spelled("  x  ", "  -  ", "{down:>2}\\{across:<2}", between="|", line="|{}|\n"),
    "lettered": lettered,
    "symbols": spelled("■", ".", BACKSLASH),
}
WITHOUT_GIVENS = {
    "pzprv3": pzprv3,
    "pzprv3 on one line": lambda grid: folded(pzprv3(grid)) + "\n",
    "pzprv3 in a URL": lambda grid: f"https://puzz.link/p?{quote(folded(pzprv3(grid)))}\n",
    "janko page": janko_page,
    "matrices": matrices,
    "kanpen": kanpen,
    "kanpen, played": kanpen_played,
    "kanpen in a URL": lambda grid: (
        f"http://www.kanpen.net/kakuro.html?problem={folded(kanpen(grid)).replace(' ', '_')}\n"
    ),
}
SPELLINGS = WITH_GIVENS | WITHOUT_GIVENS
