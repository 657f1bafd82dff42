"""Writing a grid as text that reads back as the same grid. If a format cannot hold the grid, that is an error."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby, takewhile
from operator import attrgetter
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TYPE_CHECKING

from pipeline.core.errors import PuzzlemillError, unknown
from pipeline.kakuro.combinations import lacks_zero
from pipeline.kakuro.formats.grid import BLACK, WHITE, Cell, Grid, filled, grids

if TYPE_CHECKING:
    import pandas as pd

LINK_SUMS = "-" + digits[1:] + ascii_lowercase[:10] + ascii_uppercase
"""In a puzz.link URL, character n stands for the sum n, and character 0 for no sum."""
LINK_WHITES = ascii_lowercase[10:]
"""Character n stands for n + 1 white cells in a row."""


class CannotHold(PuzzlemillError):
    """The format has no way to write some part of the grid."""


@cache
def _token(cell: Cell) -> str:
    if cell.white:
        return str(cell.digit or ".")
    return "#" if cell == BLACK else f"{cell.down or ''}\\{cell.across or ''}"


def tokens(grid: Grid) -> str:
    rows = [list(map(_token, row)) for row in grid]
    line = " ".join(f"%-{max(map(len, column))}s" for column in zip(*rows, strict=True))
    size = f"{len(grid)} {len(grid[0])}\n" if _reads_as_two(grid) else ""
    return size + "".join((line % tuple(row)).rstrip() + "\n" for row in rows)


def _reads_as_two(grid: Grid) -> bool:
    """Whether the grid has an inner row without white cells, which the reader would take for a new top row."""
    has_white = [WHITE in row or any(cell.white for cell in row) for row in grid]
    if all(has_white[1:]):
        return False
    last = max((r for r, row in enumerate(grid) if set(row) != {BLACK}), default=0)
    return any(has_white[r - 1] and not has_white[r] for r in range(1, last + 1))


@cache
def _item(cell: Cell) -> str:
    if cell.white:
        return str(cell.digit or -1)
    return "0" if cell == BLACK else f"{cell.down}.{cell.across}"


def list_of_lists(grid: Grid) -> str:
    return "[" + ", ".join(f"[{','.join(_items(row))}]" for row in grid) + "]\n"


def _items(row: list[Cell]) -> list[str]:
    items = list(map(_item, row))
    for c, cell in enumerate(row):
        if 0 < cell.across < 5 and lacks_zero(cell.across, len(list(takewhile(attrgetter("white"), row[c + 1 :])))):
            items[c] = f"{cell.down}.0{cell.across}"  # or 0.2 would be read as 0.20
    return items


@cache
def _box(cell: Cell) -> str:
    if cell.white:
        return f"{cell.digit or '':^5}"
    if cell == BLACK:
        return "XXXXX"
    down = str(cell.down or "XX")
    return f"{down:>2}\\{cell.across or 'X' * len(down):<2}"


def board(grid: Grid) -> str:
    margin, cols = len(str(len(grid) - 1)), len(grid[0])
    rule = f"{'':{margin}} {'+-----' * cols}+\n"
    numbers = "".join(f"{c:^5} " for c in range(1, cols))
    rows = (f"{r or '':>{margin}} |{'|'.join(map(_box, row))}|\n{rule}" for r, row in enumerate(grid))
    return f"{'':{margin + 8}}{numbers.rstrip()}\n{rule}{''.join(rows)}"


def url(grid: Grid) -> str:
    _refuse_what_no_url_holds(grid)
    body = []
    for white, stretch in groupby((cell for row in grid[1:] for cell in row[1:]), lambda cell: cell.white):
        if white:
            full, rest = divmod(len(list(stretch)) - 1, len(LINK_WHITES))
            body.append(LINK_WHITES[-1] * full + LINK_WHITES[rest])
        else:
            body += ["." if cell == BLACK else LINK_SUMS[cell.down] + LINK_SUMS[cell.across] for cell in stretch]
    body += [LINK_SUMS[top.down] for top, below in zip(grid[0], grid[1], strict=True) if below.white]
    body += [LINK_SUMS[row[0].across] for row in grid if row[1].white]
    # Mail and chat programs take a last dot or dash for punctuation.
    closing = "/" if body[-1][-1] in ".-" else ""
    return f"https://puzz.link/p?kakuro/{len(grid[0]) - 1}/{len(grid) - 1}/{''.join(body)}{closing}\n"


def _refuse_what_no_url_holds(grid: Grid) -> None:
    for r, row in enumerate(grid):
        for c, (_, digit, down, across) in enumerate(row):
            if digit:
                what = "a given digit"
            elif down >= len(LINK_SUMS) or across >= len(LINK_SUMS):
                what = f"a clue above {len(LINK_SUMS) - 1}"
            elif not (r and c) and ((down and (r or not grid[1][c].white)) or (across and (c or not row[1].white))):
                what = "a clue on the edge with no run"
            else:
                continue
            raise CannotHold(f"a puzz.link URL cannot hold {what}, as at ({r}, {c}); choose another format")


WRITERS: dict[str, Callable[[Grid], str]] = {"tokens": tokens, "list": list_of_lists, "board": board, "url": url}
ALIASES = {"token": "tokens", "grid": "tokens", "puzzlink": "url", "puzz.link": "url"}


def format_named(name: str) -> str:
    """The key in `WRITERS` that `name` stands for."""
    key = ALIASES.get(name.lower(), name.lower())
    if key not in WRITERS:
        raise unknown("format", name, WRITERS)
    return key


def collection(puzzles: Iterable[tuple[str, Grid]], name: str) -> Iterator[str]:
    """Yield the text of each (id, grid) in the format `name`. The texts can be concatenated into one file."""
    write = WRITERS[format_named(name)]
    ending = "" if write is url else "\n"
    for puzzle, grid in puzzles:
        try:
            if not any(cell.white for row in grid for cell in row):
                raise CannotHold("a grid with no white cell is no puzzle")
            yield write(grid) + ending
        except CannotHold as refusal:
            raise CannotHold(f"{puzzle}: {refusal}") from None


def texts(puzzles: list[str], cells: "pd.DataFrame") -> list[str]:
    """The token grid of each of `puzzles`."""
    found = dict(grids(cells))
    return [tokens(found[puzzle]) for puzzle in puzzles]


def pictures(tables: dict[str, "pd.DataFrame"]) -> Iterator[str]:
    """The board of each solved puzzle, with its digits."""
    for (_, grid), solution in zip(grids(tables["cells"]), tables["answers"]["solution"].tolist(), strict=True):
        if isinstance(solution, str):
            yield board(filled(grid, solution)).rstrip("\n")
