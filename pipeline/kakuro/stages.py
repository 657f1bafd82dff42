"""The stages of Kakuro. Each is named after the table that it returns, and its parameters after what it needs."""

import pandas as pd

from pipeline.core.errors import UsageError
from pipeline.core.schema import SOLVED
from pipeline.core.validation import require
from pipeline.kakuro import rules
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.shapes import run_lengths
from pipeline.kakuro.tables import CLUE, PLACE, SIDE, in_reading_order, solve, sort_by_puzzle, written_in

DIRECTION = pd.CategoricalDtype(list(DIRECTIONS))


def runs(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, length, clue) for each run, at the black cell before it."""
    cells = in_reading_order(cells)
    lengths = run_lengths(cells)
    across = cells[PLACE].assign(length=lengths["across"], clue=cells["across"])
    down = cells[PLACE].assign(length=lengths["down"], clue=cells["down"])
    return _both_directions(across[across["length"] > 0], down[down["length"] > 0])


def members(cells: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, direction, run_r, run_c) for each white cell and each of its two runs."""
    cells = in_reading_order(cells)
    # A run's black cell is the last to the left, or the last above. Every row and column starts with one.
    black_c = cells["c"].mask(cells["white"]).ffill().astype("int16")
    black_r = cells["r"].mask(cells["white"]).groupby(cells["c"]).ffill().astype("int16")
    whites = cells[PLACE].assign(black_r=black_r, black_c=black_c)[cells["white"]]
    across = whites[PLACE].assign(run_r=whites["r"], run_c=whites["black_c"])
    down = whites[PLACE].assign(run_r=whites["black_r"], run_c=whites["c"])
    return _both_directions(across, down)


def verdicts(cells: pd.DataFrame, budget: int = DEFAULT_BUDGET) -> pd.DataFrame:
    """What the solver finds, one row a puzzle. It is not stored: the tables that follow hold what users need of it.

    The columns are puzzle, status, reason with its cell (r, c), rows, cols, level, rating, the search's steps, and the
    solutions `first` and `second`, each as the digits of the white cells in reading order.
    """
    return solve(in_reading_order(cells), budget)


def solutions(cells: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, number, r, c, digit) for each white cell of each solution."""
    cells = in_reading_order(cells)
    texts = _by_puzzle(verdicts, "first", "second")
    whites = cells.loc[cells["white"], PLACE]
    first = written_in(whites, texts["first"]).assign(number=1).astype({"number": "int8"})
    second = written_in(whites, texts["second"]).assign(number=2).astype({"number": "int8"})
    return sort_by_puzzle(pd.concat([first, second]))[["puzzle", "number", "r", "c", "digit"]]


def violations(cells: pd.DataFrame, runs: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, rule, r, c, message, style_only) for each place at which a rule is broken, in that order."""
    cells = in_reading_order(cells)
    require(runs, "runs", [*PLACE, "direction", "length", "clue"], r=SIDE, c=SIDE, length=(1, SIDE[1]), clue=CLUE)
    if not runs["direction"].isin(DIRECTIONS).all():
        raise UsageError("runs: expected across or down in the column direction")
    verdicts = _by_puzzle(verdicts, "reason", "r", "c").reset_index()
    found = pd.concat([*rules.of_cells(cells), *rules.of_runs(runs), rules.of_verdicts(verdicts)])
    puzzles = cells.loc[(cells["r"] == 0) & (cells["c"] == 0), "puzzle"]
    found = found[found["puzzle"].isin(puzzles)].astype({"rule": "int8", "r": "int16", "c": "int16"})
    found = sort_by_puzzle(found, "rule", "r", "c")
    return found[["puzzle", "rule", "r", "c", "message"]].assign(style_only=found["rule"].isin(rules.OF_STYLE))


def steps(cells: pd.DataFrame, verdicts: pd.DataFrame, budget: int = DEFAULT_BUDGET) -> pd.DataFrame:
    """(puzzle, step, r, c, digit, technique, level, text) for each hint on the way through each solved puzzle."""
    from pipeline.kakuro.hints.table import hints_of

    cells, status = in_reading_order(cells), _by_puzzle(verdicts, "status")["status"]
    hints = hints_of(cells[cells["puzzle"].isin(status.index[status == SOLVED])], budget)
    hints.insert(1, "step", hints.groupby("puzzle").cumcount().add(1).astype("int32"))
    return hints


def answers(puzzles: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Those of `puzzles` that have a verdict, with status and reason, and if solved with the answer."""
    require(puzzles, "puzzles", ["puzzle"])
    found = _by_puzzle(verdicts, "status", "reason", "rows", "cols", "first", "level", "rating")
    answer = found.drop(columns=["status", "reason"]).rename(columns={"first": "solution"})
    answer = answer.astype({"rows": "Int16", "cols": "Int16"}).where(found["status"] == SOLVED, axis="index")
    return puzzles.merge(found[["status", "reason"]].join(answer), on="puzzle")


def _both_directions(across: pd.DataFrame, down: pd.DataFrame) -> pd.DataFrame:
    """The rows of both in the order of their cells, each with its direction."""
    across = across.assign(direction=pd.Series("across", across.index, DIRECTION))
    down = down.assign(direction=pd.Series("down", down.index, DIRECTION))
    both = pd.concat([across, down]).sort_index(kind="stable", ignore_index=True)
    return both[[*PLACE, "direction", *both.columns.drop([*PLACE, "direction"])]]


def _by_puzzle(verdicts: pd.DataFrame, *columns: str) -> pd.DataFrame:
    require(verdicts, "verdicts", ["puzzle", *columns], nullable=columns)
    if len(repeated := verdicts.loc[verdicts["puzzle"].duplicated(), "puzzle"]):
        raise UsageError(f"verdicts: expected one row for each puzzle, found more for {repeated.iloc[0]}")
    return verdicts.set_index("puzzle")[list(columns)]
