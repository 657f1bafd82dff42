"""Six functions for one puzzle at a time. They call the same reader and stages as a whole run."""

from collections.abc import Iterable
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path

import pandas as pd

from pipeline.core.errors import BadInput
from pipeline.core.schema import SOLVED
from pipeline.inputs.files import surviving_batches
from pipeline.names import stages
from pipeline.names.alphabet import SIDE, SYMBOL_AT
from pipeline.names.elements import element_column
from pipeline.names.reader import read
from pipeline.names.record import KIND

Position = tuple[int, int]
POSITION_OF = {
    spelling: divmod(cell, SIDE)
    for cell, symbol in enumerate(SYMBOL_AT)
    for spelling in (symbol, symbol[0] + symbol[-1])
}


def symbol2coordinate(symbol: str) -> Position:
    """The (row, column) of a symbol in any letter case: 'Ac' is (0, 2)."""
    if not symbol.isascii() or symbol.upper() not in POSITION_OF:
        raise ValueError(f"expected a symbol of one or two letters, found {symbol!r}")
    return POSITION_OF[symbol.upper()]


def coordinate2symbol(coordinate: Position) -> str:
    """The symbol at (row, column), in upper case: (0, 2) is 'AC'."""
    r, c = coordinate
    if not (0 <= r < SIDE and 0 <= c < SIDE):
        raise ValueError(f"expected a row and a column from 0 to {SIDE - 1}, found {coordinate}")
    return SYMBOL_AT[int(r) * SIDE + int(c)]


def symbols(csv_path: str | PathLike[str], i: int | str) -> set[str]:
    """The symbols in field `i` (from 1) of a CSV file, in upper case. The first line is a header and is skipped."""
    column = element_column(Path(csv_path).read_bytes(), i, fspath(csv_path), has_header=True)
    return set(stages.symbols(column)["symbol"])


def all_coordinates(puzzle_path: str | PathLike[str]) -> dict[Position, int]:
    """The digit of every circle, by position."""
    return _by_position(_circles(puzzle_path)[1])


def valid_coordinates(puzzle_path: str | PathLike[str], invalid: Iterable[str]) -> dict[Position, int]:
    """The digit of every circle that does not stand on one of the `invalid` symbols, by position."""
    return _by_position(stages.valid(_circles(puzzle_path)[1], _symbols(invalid)))


def hidden_name(puzzle_path: str | PathLike[str], invalid: Iterable[str]) -> str:
    """The name, in upper case. Raises `ValueError` with the reason if the puzzle spells none."""
    ignored = _symbols(invalid)
    puzzles, circles = _circles(puzzle_path, ignored)
    answer = stages.answers(puzzles, stages.valid(circles, ignored)).iloc[0]
    if answer["status"] != SOLVED:
        raise ValueError(f"{fspath(puzzle_path)} is {answer['status']}: {answer['reason']}")
    return answer["name"]


def _circles(path: str | PathLike[str], ignored: pd.DataFrame | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    batch = surviving_batches(KIND, [path])[0]
    puzzles, grids, rejects = map(read(batch, ignored).__getitem__, ("puzzles", "grids", "rejects"))
    if len(rejects):
        reject = rejects.iloc[0]
        raise BadInput(f"{reject['source']}:{reject['line']}: {reject['message']}", reject["code"], reject["line"])
    if len(puzzles) > 1:
        raise BadInput(f"{fspath(path)} holds more than one puzzle; use pipeline.solve for a collection")
    return puzzles, stages.circles(grids)


def _symbols(invalid: Iterable[str]) -> pd.DataFrame:
    if isinstance(invalid, str):
        raise TypeError("expected a list, tuple or set of symbols, found one string")
    return _symbols_of(frozenset(invalid))


@lru_cache(maxsize=8)
def _symbols_of(invalid: frozenset[str]) -> pd.DataFrame:
    return stages.symbols(pd.Series(list(invalid), dtype="str"))


def _by_position(circles: pd.DataFrame) -> dict[Position, int]:
    positions = zip(circles["r"].tolist(), circles["c"].tolist(), strict=True)
    return dict(zip(positions, circles["digit"].tolist(), strict=True))
