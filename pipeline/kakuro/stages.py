"""The stages of Kakuro. Each is named after the table that it returns, and its parameters after what it needs."""

import pandas as pd
from pandas.api.types import union_categoricals

from pipeline.core.errors import UsageError
from pipeline.core.joins import rows_among, with_answers
from pipeline.core.schema import SOLVED
from pipeline.core.validation import require
from pipeline.kakuro import rules
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.ordering import CLUE, PLACE, SIDE, in_reading_order, sort_by_puzzle
from pipeline.kakuro.shapes import find_members, find_runs
from pipeline.kakuro.solving.tables import one_row_a_digit, solve


def runs(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, length, clue) for each run, at the black cell before it."""
    return find_runs(in_reading_order(cells))


def members(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, run_r, run_c) for each white cell and each of its two runs."""
    return find_members(in_reading_order(cells))


def verdicts(cells: pd.DataFrame, budget: int = DEFAULT_BUDGET) -> pd.DataFrame:
    """The solver's result, with one row for each puzzle. It is not stored, because the later tables hold its content.

    The columns are puzzle, status, reason, r, c, rows, cols, level, rating, steps, first and second. (r, c) is the cell
    that the reason is about. `first` and `second` are solutions, as the digits of the white cells in reading order.
    """
    return solve(in_reading_order(cells), budget)


def solutions(cells: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, number, r, c, digit) for each white cell of each solution."""
    numbered = _columns(verdicts, "first", "second").rename(columns={"first": 1, "second": 2})
    texts = numbered.melt("puzzle", var_name="number", value_name="text")
    return one_row_a_digit(sort_by_puzzle(texts[texts["text"].notna()]), in_reading_order(cells))


def violations(cells: pd.DataFrame, runs: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, rule, r, c, message, style_only) for each place at which a rule is broken, in that order."""
    cells, verdicts = in_reading_order(cells), _columns(verdicts, "reason", "r", "c")
    require(runs, "runs", [*PLACE, "direction", "length", "clue"], r=SIDE, c=SIDE, length=(1, SIDE[1]), clue=CLUE)
    puzzles = cells["puzzle"].array[(cells["r"] == 0) & (cells["c"] == 0)]
    parts = rules.of_cells(cells), *rules.of_runs(runs), rules.of_verdicts(verdicts)
    messages = union_categoricals([part.pop("message") for part in parts], sort_categories=True)
    found = pd.concat(parts, ignore_index=True)
    found = found.assign(message=messages, style_only=found["rule"] <= rules.LAST_OF_STYLE)
    return sort_by_puzzle(found[rows_among(found["puzzle"].array, puzzles) >= 0], "rule", "r", "c")


def steps(cells: pd.DataFrame, verdicts: pd.DataFrame, budget: int = DEFAULT_BUDGET) -> pd.DataFrame:
    """(puzzle, step, r, c, digit, technique, level, text) for each hint on the way through each solved puzzle."""
    from pipeline.kakuro.hints import hints_of

    cells, verdicts = in_reading_order(cells), _columns(verdicts, "status")
    solved = verdicts.loc[verdicts["status"] == SOLVED, "puzzle"]
    hints = hints_of(cells[cells["puzzle"].isin(solved)], budget)
    hints.insert(1, "step", hints.groupby("puzzle").cumcount().add(1).astype("int32"))
    return hints


def answers(puzzles: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """One row for each puzzle: its status, reason and size, and if it is solved, its solution, level and rating."""
    require(puzzles, "puzzles", ["puzzle"])
    verdicts = _columns(verdicts, "status", "reason", "rows", "cols", "first", "level", "rating")
    found = with_answers(puzzles, verdicts.rename(columns={"first": "solution"}))
    return found.assign(solution=found["solution"].where(found["status"] == SOLVED))


def _columns(verdicts: pd.DataFrame, *names: str) -> pd.DataFrame:
    require(verdicts, "verdicts", ["puzzle", *names], nullable=names)
    if not verdicts["puzzle"].is_unique:
        repeated = verdicts.loc[verdicts["puzzle"].duplicated(), "puzzle"].iloc[0]
        raise UsageError(f"verdicts: expected one row for each puzzle, found more for {repeated}")
    return verdicts[["puzzle", *names]]
