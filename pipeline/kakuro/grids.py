"""The table `cells` as the flat arrays that kernels read."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.compiled.jit import read_only
from pipeline.core.errors import UsageError
from pipeline.kakuro.formats.grid import MAX_SIDE, Grid

if TYPE_CHECKING:
    import pandas as pd


class Grids(NamedTuple):
    """Many grids, concatenated. Grid i has the cells `starts[i] : starts[i + 1]`, and `cols[i]` cells in each row."""

    white: NDArray[np.bool_]
    digit: NDArray[np.int32]
    down: NDArray[np.int32]
    across: NDArray[np.int32]
    starts: NDArray[np.int64]
    cols: NDArray[np.int64]


def grids_of(cells: pd.DataFrame) -> Grids:
    """`cells` must come from the reader or from `in_reading_order`. Kernels trust it to hold whole grids."""
    r, c, *contents = (cells[name].to_numpy() for name in ("r", "c", "white", "digit", "down", "across"))
    starts = np.append(np.flatnonzero((r == 0) & (c == 0)), len(cells))
    return frozen_grids(*contents, starts, c[starts[1:] - 1] + 1)


def one_grid(grid: Grid) -> Grids:
    fields = np.array([[tuple(cell) for cell in row] for row in grid], np.int32).transpose(2, 0, 1)
    return frozen_grids(*fields, [0, fields[0].size], [len(grid[0])])


def frozen_grids(*fields: ArrayLike) -> Grids:
    """`Grids` with read-only arrays of fixed types, so that each kernel is compiled only once."""
    grids = Grids(*map(read_only, fields, (bool, np.int32, np.int32, np.int32, np.int64, np.int64)))
    if (grids.cols > MAX_SIDE).any() or (np.diff(grids.starts) > grids.cols * MAX_SIDE).any():
        raise UsageError(f"expected grids of at most {MAX_SIDE} x {MAX_SIDE} cells")
    return grids
