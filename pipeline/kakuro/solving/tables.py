"""From the table `cells` to the solver, and from its results back to tables."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.core.errors import UsageError
from pipeline.core.joins import STATUS, rows_among
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.grids import Grids, grids_of
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving import SOLVED
from pipeline.kakuro.solving.reasons import reasons
from pipeline.kakuro.solving.solver import solve_grids

LEVEL = pd.CategoricalDtype(list(LEVELS))
ZERO = ord("0")


def solve(cells: pd.DataFrame, budget: int) -> pd.DataFrame:
    """The table `verdicts`, from `cells` in reading order."""
    grids = grids_of(cells)
    solved = solve_grids(grids, budget)
    outcomes = solved.outcomes
    unsolved = outcomes["status"] != SOLVED
    r, c = np.zeros((2, len(outcomes)), np.int32)
    reason = np.full(len(outcomes), None)
    if unsolved.any():
        r[unsolved], c[unsolved], reason[unsolved] = zip(*reasons(grids, solved, budget), strict=True)
    return pd.DataFrame(
        {
            "puzzle": cells["puzzle"].array.take(grids.starts[:-1]),
            "status": pd.Categorical.from_codes(outcomes["status"], dtype=STATUS),
            "reason": pd.array(pa.array(reason, pa.string()), dtype="str"),
            "r": r,
            "c": c,
            "rows": (np.diff(grids.starts) // grids.cols).astype(np.int32),
            "cols": grids.cols.astype(np.int32),
            "level": pd.Categorical.from_codes(np.where(unsolved, -1, outcomes["level"]), dtype=LEVEL),
            "rating": np.where(unsolved, np.nan, outcomes["rating"]),
            "steps": outcomes["steps"],
            "first": _texts(grids, solved.first),
            "second": _texts(grids, solved.second),
        },
        copy=False,
    )


def _texts(grids: Grids, digits: NDArray[np.int8]) -> Any:
    """Each grid's digits as a string, or null if it has none."""
    filled = np.flatnonzero(digits != 0)
    offsets = np.searchsorted(filled, grids.starts)
    buffers = offsets, digits.take(filled) + ZERO, np.packbits(np.diff(offsets) > 0, bitorder="little")
    return pd.array(pa.LargeStringArray.from_buffers(len(grids.cols), *map(pa.py_buffer, buffers)), dtype="str")


def one_row_a_digit(texts: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, number, r, c, digit) from (puzzle, number, text), for the puzzles of `cells` in reading order.

    It gives the result of `str.split("")`, `explode` and a merge with the white cells, but is much faster.
    """
    grids = grids_of(cells)
    grid = rows_among(texts["puzzle"].array, cells["puzzle"].array.take(grids.starts[:-1]))
    texts, grid = texts if (grid >= 0).all() else texts[grid >= 0], grid[grid >= 0]
    whites = np.flatnonzero(grids.white)
    firsts = np.searchsorted(whites, grids.starts)
    counts, text = np.diff(firsts)[grid], texts["text"].astype("str")
    digits = np.frombuffer("".join(text.tolist()).encode(), np.int8) - np.int8(ZERO)
    if (text.str.len() != counts).any() or not 1 <= digits.min(initial=1) <= digits.max(initial=1) <= LONGEST_RUN:
        puzzle = texts["puzzle"][(text.str.count("[1-9]") != counts) | (text.str.len() != counts)].iloc[0]
        raise UsageError(f"verdicts: expected a digit from 1 to 9 for each white cell in a solution of {puzzle}")
    rows = whites.take(np.arange(len(digits)) + (firsts[grid] - counts.cumsum() + counts).repeat(counts))
    columns = {
        "puzzle": texts["puzzle"].array.repeat(counts),
        "number": texts["number"].to_numpy(np.int32).repeat(counts),
        "r": cells["r"].to_numpy().take(rows),
        "c": cells["c"].to_numpy().take(rows),
        "digit": digits.astype(np.int32),
    }
    return pd.DataFrame(columns, copy=False)
