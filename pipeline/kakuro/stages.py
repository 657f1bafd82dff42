"""The stages of Kakuro: pure functions over a whole batch, each named after the table that it returns."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.compiled.statuses import AMBIGUOUS, SOLVED
from pipeline.core.joins import STATUS, rows_among
from pipeline.core.schema import STATUSES
from pipeline.kakuro import rules
from pipeline.kakuro.grids import Grids, grids_of
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.schemas import DIRECTIONS, LEVELS
from pipeline.kakuro.solving.reasons import reasons
from pipeline.kakuro.solving.shapes import list_runs
from pipeline.kakuro.solving.solver import solve_grids

ZERO = ord("0")
DIRECTION, LEVEL = pd.CategoricalDtype(list(DIRECTIONS)), pd.CategoricalDtype(list(LEVELS))


def runs(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, length, clue) for each run, at the black cell before it."""
    rows, direction, length, clue = list_runs(grids_of(cells))
    columns = {"puzzle": cells["puzzle"].array.take(rows), **_positions(cells, rows)}
    directions = pd.Categorical.from_codes(direction, dtype=DIRECTION, validate=False)
    return pd.DataFrame({**columns, "direction": directions, "length": length, "clue": clue}, copy=False)


def verdicts(cells: pd.DataFrame, budget: int = DEFAULT_BUDGET) -> pd.DataFrame:
    """What the solver finds, one row a puzzle. It is not stored: the tables that follow hold what users need of it.

    The columns are puzzle, status, reason with its cell (r, c), rows, cols, level, the search's steps, and the
    solutions `first` and `second`.
    """
    grids = grids_of(cells)
    solved = solve_grids(grids, budget)
    status = solved.outcomes["status"]
    r, c = np.zeros((2, len(status)), np.int16)
    reason = np.full(len(status), None)
    if (unsolved := status != SOLVED).any():
        r[unsolved], c[unsolved], reason[unsolved] = zip(*reasons(grids, solved, budget), strict=True)
    first, second = (
        (np.append(0, np.cumsum(solved.outcomes["whites"] * has)), (digits[digits > 0] + ZERO).view(np.uint8))
        for digits, has in ((solved.first, status <= AMBIGUOUS), (solved.second, status == AMBIGUOUS))
    )
    return pd.DataFrame(
        {
            "puzzle": _ids(cells, grids),
            "status": pd.Categorical.from_codes(status, dtype=STATUS),
            "reason": pd.array(pa.array(reason, pa.string()), dtype="str"),
            "r": r,
            "c": c,
            "rows": (np.diff(grids.starts) // grids.cols).astype(np.int16),
            "cols": grids.cols.astype(np.int16),
            "level": pd.Categorical.from_codes(np.where(unsolved, -1, solved.outcomes["level"]), dtype=LEVEL),
            "steps": solved.outcomes["steps"],
            "first": _strings(*first, status <= AMBIGUOUS),
            "second": _strings(*second, status == AMBIGUOUS),
        },
        copy=False,
    )


def solutions(cells: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, number, r, c, digit) for each white cell of each solution."""
    grids = grids_of(cells)
    puzzle = verdicts["puzzle"].array
    grid = rows_among(puzzle, _ids(cells, grids))
    known, grid = np.flatnonzero(grid >= 0), grid[grid >= 0]
    # Each puzzle's two texts, one after the other.
    texts = pa.chunked_array([*_chunks(verdicts["first"]), *_chunks(verdicts["second"])], pa.large_string())
    texts = texts.take(np.column_stack([known, known + len(verdicts)]).ravel()).fill_null("").combine_chunks()
    counts = pc.binary_length(texts).to_numpy()
    digits = np.frombuffer(texts.buffers()[2] or b"", np.int8, counts.sum()) - np.int8(ZERO)

    whites = np.flatnonzero(grids.white)
    firsts = np.searchsorted(whites, grids.starts[grid]).repeat(2)
    rows = whites.take(np.arange(len(digits)) + (firsts - counts.cumsum() + counts).repeat(counts))
    columns = {
        "puzzle": puzzle.take(known).repeat(counts.reshape(-1, 2).sum(axis=1)),
        "number": np.tile(np.array([1, 2], np.int8), len(grid)).repeat(counts),
    }
    return pd.DataFrame({**columns, **_positions(cells, rows), "digit": digits}, copy=False)


def violations(cells: pd.DataFrame, runs: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, rule, r, c, message) for each place at which a rule is broken, in that order."""
    grids = grids_of(cells)
    ids = _ids(cells, grids)
    found = [*rules.of_cells(cells, grids), *rules.of_runs(runs), *rules.of_verdicts(verdicts)]
    firsts = np.cumsum([0, *(len(each.messages) for each in found)])
    codes, messages = pd.Series([text for each in found for text in each.messages], dtype="str").factorize()

    grid = np.concatenate([rows_among(each.puzzle, ids) for each in found])
    rule = np.array([each.rule for each in found], np.int8).repeat([len(each.r) for each in found])
    r, c = np.concatenate([each.r for each in found]), np.concatenate([each.c for each in found])
    which = np.concatenate([each.which + first for each, first in zip(found, firsts[:-1], strict=True)])
    order = np.argsort(((grid << 4 | rule) << 16 | r) << 16 | c, kind="stable")
    order = order[grid[order] >= 0]
    message = pd.Categorical.from_codes(codes[which[order]], pd.Index(messages))
    return pd.DataFrame(
        {"puzzle": ids.take(grid[order]), "rule": rule[order], "r": r[order], "c": c[order], "message": message},
        copy=False,
    )


def answers(puzzles: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Those of `puzzles` that have a verdict, with status, reason, rows, cols, solution and level."""
    rows = rows_among(puzzles["puzzle"].array, verdicts["puzzle"].array)
    read, rows = np.flatnonzero(rows >= 0), rows[rows >= 0]
    status, reason, first, level = (verdicts[name].array.take(rows) for name in ("status", "reason", "first", "level"))
    unsolved = np.asarray(status != STATUSES[SOLVED])
    added = {
        "status": status,
        "reason": reason,
        **{side: pd.arrays.IntegerArray(verdicts[side].to_numpy()[rows], unsolved) for side in ("rows", "cols")},
        "solution": pd.array(pc.if_else(unsolved, None, pa.array(first)), dtype="str"),
        "level": level,
    }
    return pd.DataFrame({name: column.array.take(read) for name, column in puzzles.items()} | added, copy=False)


def _ids(cells: pd.DataFrame, grids: Grids) -> Any:
    return cells["puzzle"].array.take(grids.starts[:-1])


def _positions(cells: pd.DataFrame, rows: NDArray[np.int64]) -> dict[str, NDArray[np.int16]]:
    return {name: cells[name].to_numpy().take(rows) for name in "rc"}


def _strings(offsets: NDArray[np.int64], text: NDArray[np.uint8], present: NDArray[np.bool_]) -> Any:
    buffers = map(pa.py_buffer, (offsets, text, np.packbits(present, bitorder="little")))
    return pd.array(pa.LargeStringArray.from_buffers(len(present), *buffers), dtype="str")


def _chunks(texts: "pd.Series[str]") -> list[pa.Array]:
    return pa.chunked_array(pa.array(texts.array, pa.large_string())).chunks
