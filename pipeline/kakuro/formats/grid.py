"""One puzzle as a list of rows of `Cell`, and conversions to and from the table `cells`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from pipeline.core.errors import UsageError
from pipeline.core.messages import counted

if TYPE_CHECKING:
    import pandas as pd

MAX_SIDE = 500
MAX_CLUE = 9999


class Cell(NamedTuple):
    """The values of one row of the table `cells`. 0 means no digit or no clue."""

    white: bool = False
    digit: int = 0
    down: int = 0
    across: int = 0


BLACK, WHITE = Cell(), Cell(white=True)
Grid: TypeAlias = list[list[Cell]]
FrozenGrid: TypeAlias = tuple[tuple[Cell, ...], ...]
Place: TypeAlias = tuple[int, int]


class Puzzle(NamedTuple):
    id: str
    grid: Grid
    title: str | None
    metadata: dict[str, str]


def grids(cells: pd.DataFrame) -> Iterator[tuple[str, Grid]]:
    """The id and the grid of each puzzle in the table `cells`."""
    import numpy as np

    kinds = cells.groupby(list(Cell._fields), sort=False).ngroup().to_numpy()
    examples = cells[list(Cell._fields)].iloc[np.unique(kinds, return_index=True)[1]]
    distinct = np.fromiter(map(Cell._make, examples.itertuples(index=False)), object)
    flat = distinct[kinds].tolist()
    r, c = cells["r"].to_numpy(), cells["c"].to_numpy()
    corners = np.flatnonzero((r == 0) & (c == 0)).tolist()
    for puzzle, (first, end) in zip(cells["puzzle"].iloc[corners], pairwise([*corners, len(cells)]), strict=True):
        cols = int(c[end - 1]) + 1
        yield puzzle, [flat[at : at + cols] for at in range(first, end, cols)]


def frozen(grid: Grid) -> FrozenGrid:
    return tuple(map(tuple, grid))


def rows_of(table: pd.DataFrame, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Iterate over these columns of a table, as tuples of Python values."""
    return zip(*(table[column].tolist() for column in columns), strict=True)


def cells_of(grid: Grid | FrozenGrid, puzzle: str = "puzzle") -> pd.DataFrame:
    """The table `cells` of one grid."""
    import numpy as np
    import pandas as pd

    values = np.fromiter((value for row in grid for cell in row for value in cell), np.int32)
    white, digit, down, across = values.reshape(-1, len(Cell._fields)).T.copy()
    r, c = np.indices((len(grid), len(grid[0])), np.int32).reshape(2, -1)
    ids = pd.Categorical.from_codes(np.zeros(len(r), np.int8), pd.Index([puzzle]))
    columns = {"white": white.astype(bool), "digit": digit, "down": down, "across": across}
    return pd.DataFrame({"puzzle": ids, "r": r, "c": c, **columns})


def filled(grid: Grid | FrozenGrid, digits: Iterable[int | str]) -> Grid:
    """A copy of `grid` with `digits`, such as a solution, written into its white cells in reading order."""
    values, whites = list(digits), sum(cell.white for row in grid for cell in row)
    if len(values) != whites:
        raise UsageError(f"expected {counted(whites, 'digit')}, one for each white cell; found {len(values):,}")
    remaining = map(int, values)
    return [[Cell(True, next(remaining)) if cell.white else cell for cell in row] for row in grid]
