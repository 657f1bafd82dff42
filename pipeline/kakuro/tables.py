"""What the stages ask of their tables, and the calls that take `cells` to the solver and digits out of text."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.compiled.statuses import SOLVED
from pipeline.core.errors import UsageError
from pipeline.core.joins import STATUS
from pipeline.core.validation import require
from pipeline.kakuro.combinations import LONGEST_RUN
from pipeline.kakuro.formats.grid import MAX_CLUE, MAX_SIDE
from pipeline.kakuro.grids import Grids, grids_of
from pipeline.kakuro.schemas import CELLS, LEVELS
from pipeline.kakuro.solving.reasons import reasons
from pipeline.kakuro.solving.solver import solve_grids

PLACE = ["puzzle", "r", "c"]
SIDE, CLUE = (0, MAX_SIDE - 1), (0, MAX_CLUE)
CELL_TYPES = {column.name: np.dtype(column.type) for column in CELLS.columns[1:]}
LEVEL = pd.CategoricalDtype(list(LEVELS))
ZERO = ord("0")


def sort_by_puzzle(table: pd.DataFrame, *then: str) -> pd.DataFrame:
    """A stable sort, with ids in the order of their categories or else by source and position: a#2 before a#10."""

    def key(column: "pd.Series[Any]") -> "pd.Series[Any]":
        if column.name != "puzzle" or isinstance(column.dtype, pd.CategoricalDtype):
            return column
        ids = sorted(column.unique(), key=lambda id_: (str(id_).rpartition("#")[0], len(str(id_)), str(id_)))
        return column.astype(pd.CategoricalDtype(ids))

    return table.sort_values(["puzzle", *then], key=key, kind="stable", ignore_index=True)


def in_reading_order(cells: pd.DataFrame) -> pd.DataFrame:
    """`cells` grid by grid and row by row, in the types of its schema. It raises unless these are whole grids."""
    require(cells, "cells", CELLS.names, r=SIDE, c=SIDE, digit=(0, LONGEST_RUN), down=CLUE, across=CLUE)
    types = cells.dtypes
    if types["white"] != "bool" and not cells["white"].isin([True, False]).all():
        raise UsageError(f"cells: expected True or False in the column white, found {types['white']}")
    if others := {name: wanted for name, wanted in CELL_TYPES.items() if types[name] != wanted}:
        cells = cells.astype(others)
    if not _are_whole_grids(cells) and not _are_whole_grids(cells := sort_by_puzzle(cells, "r", "c")):
        _refuse_broken_grids(cells[PLACE])
    r, c, white, digit, down, across = (cells[name].to_numpy() for name in CELL_TYPES)
    _refuse(cells, white & ((r == 0) | (c == 0)), "a black top row and left column", "a white cell")
    _refuse(cells, white & (down + across > 0), "clues in black cells", "one in the white cell")
    _refuse(cells, ~white & (digit > 0), "digits in white cells", "one in the black cell")
    return cells.reset_index(drop=True)


def _are_whole_grids(cells: pd.DataFrame) -> bool:
    if cells.empty:
        return True
    ids, r, c = cells["puzzle"].array, cells["r"].to_numpy(), cells["c"].to_numpy()
    puzzle = ids.codes if isinstance(ids, pd.Categorical) else ids.factorize()[0]
    same_puzzle, starts_row = puzzle[1:] == puzzle[:-1], c == 0
    row_starts = np.flatnonzero(starts_row)
    rows, widths = r[row_starts], np.diff(row_starts, append=len(c))
    return bool(
        r[0] == c[0] == 0
        and (same_puzzle != (starts_row & (r == 0))[1:]).all()
        and (starts_row[1:] | ((np.diff(c) == 1) & (np.diff(r) == 0))).all()
        and ((rows[1:] == 0) | ((np.diff(rows) == 1) & (np.diff(widths) == 0))).all()
        and np.bincount(puzzle[row_starts[rows == 0]]).max() == 1
    )


def _refuse_broken_grids(places: pd.DataFrame) -> None:
    _refuse(places, places.duplicated().to_numpy(), "each cell once", "a second row for the cell")
    sizes = places.groupby("puzzle").agg(last_r=("r", "max"), last_c=("c", "max"), count=("r", "size"))
    rows, cols = (sizes[last].astype(int) + 1 for last in ("last_r", "last_c"))
    puzzle = (sizes["count"] < rows * cols).idxmax()
    wanted = pd.MultiIndex.from_product([[puzzle], range(rows[puzzle]), range(cols[puzzle])], names=PLACE).to_frame()
    missing = ~wanted.index.isin(pd.MultiIndex.from_frame(places[places["puzzle"] == puzzle]))
    _refuse(wanted, missing, "every cell of each grid", "no row for the cell")


def _refuse(cells: pd.DataFrame, wrong: NDArray[np.bool_], expected: str, found: str) -> None:
    if wrong.any():
        puzzle, r, c = cells[PLACE].iloc[wrong.argmax()]
        raise UsageError(f"cells: expected {expected}, found {found} at ({r}, {c}) of {puzzle}")


def solve(cells: pd.DataFrame, budget: int) -> pd.DataFrame:
    """The table `verdicts`, from `cells` in reading order."""
    grids = grids_of(cells)
    solved = solve_grids(grids, budget)
    outcomes = solved.outcomes
    unsolved = outcomes["status"] != SOLVED
    r, c = np.zeros((2, len(outcomes)), np.int16)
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
            "rows": (np.diff(grids.starts) // grids.cols).astype(np.int16),
            "cols": grids.cols.astype(np.int16),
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


def written_in(whites: pd.DataFrame, texts: "pd.Series[str]") -> pd.DataFrame:
    """Those of the white cells, in reading order, whose puzzle has a text, each with its `digit` from that text.

    `texts` is indexed by puzzle. This is `str.split("")`, `explode` and a merge, at a small part of their cost.
    """
    puzzle = whites["puzzle"].array
    codes = puzzle.codes if isinstance(puzzle, pd.Categorical) else puzzle.factorize()[0]
    firsts = np.flatnonzero(np.append(len(codes) > 0, codes[1:] != codes[:-1]))
    wanted = np.diff(firsts, append=len(codes))
    texts = texts.reindex(pd.Index(puzzle.take(firsts)))
    present, found = texts.notna().to_numpy(), pa.array(texts.dropna().astype("str"), pa.large_string())
    digits = np.frombuffer("".join(found.to_pylist()).encode(), np.uint8) - np.uint8(ZERO)
    miscounted = pc.binary_length(found).to_numpy() != wanted[present]
    if miscounted.any() or digits.min(initial=1) < 1 or digits.max(initial=1) > LONGEST_RUN:
        name = texts.index[present][(miscounted | ~texts.dropna().astype("str").str.fullmatch("[1-9]*")).argmax()]
        raise UsageError(f"verdicts: expected in {texts.name} a digit from 1 to 9 for each white cell of {name}")
    return whites[present.repeat(wanted)].assign(digit=digits.view(np.int8))
