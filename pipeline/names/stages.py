"""The stages of hidden names: pure functions over a whole batch, each named after the table that it returns."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.core.joins import STATUS, rows_among
from pipeline.core.schema import AMBIGUOUS, SOLVED, STATUSES, UNSOLVABLE
from pipeline.names.alphabet import DIGITS, SIDE, SYMBOL_AT

ONE_OR_TWO_LETTERS = "[A-Za-z]{1,2}"
SYMBOLS = pd.CategoricalDtype(SYMBOL_AT)  # a symbol's code is its position in reading order
SYMBOL_TEXTS = pa.array(SYMBOL_AT)


def symbols(elements: "pd.Series[str]") -> pd.DataFrame:
    """(symbol, r, c) for the values of `elements` that are one or two letters, in reading order."""
    values = elements.str.strip()
    letters = values[values.str.fullmatch(ONE_OR_TWO_LETTERS)].str.upper()
    cells = np.unique([(ord(s[0]) - ord("A")) * SIDE + ord(s[-1]) - ord("A") for s in letters.unique()]).astype(int)
    r, c = np.divmod(cells, SIDE)
    return pd.DataFrame({"symbol": SYMBOLS.categories[cells], "r": r.astype(np.int8), "c": c.astype(np.int8)})


def circles(grids: pd.DataFrame) -> pd.DataFrame:
    """Melt `grids` (indexed by puzzle, a column for each symbol) into (puzzle, r, c, digit), leaving out zeros."""
    # `DataFrame.melt` would first build all 676 rows of every puzzle, at twenty times the cost.
    digits = grids.to_numpy().ravel()
    at = np.flatnonzero(digits != 0)
    firsts = np.arange(len(grids) + 1) * SIDE**2
    counts = np.diff(np.searchsorted(at, firsts))
    cell = at.astype(np.int16) - firsts[:-1].astype(np.int16).repeat(counts)  # both wrap alike
    r = (cell // np.int16(SIDE)).astype(np.int8)
    c = cell.astype(np.int8) - r * np.int8(SIDE)
    puzzle = grids.index.array.repeat(counts)
    return pd.DataFrame({"puzzle": puzzle, "r": r, "c": c, "digit": digits.take(at)}, copy=False)


def valid(circles: pd.DataFrame, symbols: pd.DataFrame) -> pd.DataFrame:
    """The anti-join of `circles` with `symbols` on (r, c), with each remaining circle's own symbol."""
    # There are only 676 keys, so a look-up table does the work of `merge(how="left_anti")` at a third of the cost.
    is_free = np.isin(np.arange(SIDE**2), _cell(symbols), invert=True).view(np.uint8)
    stays = pc.take(is_free, _cell(circles)).to_numpy().view(np.bool_)
    kept = circles[stays].reset_index(drop=True)
    return kept.assign(symbol=pd.Categorical.from_codes(_cell(kept), dtype=SYMBOLS, validate=False))


def answers(puzzles: pd.DataFrame, valid: pd.DataFrame) -> pd.DataFrame:
    """`puzzles` with status, reason and name: its `valid` circles sorted by digit, their symbols concatenated."""
    ordered = _sorted_by_digit(rows_among(valid["puzzle"].array, puzzles["puzzle"].array), valid)
    slots = ordered["row"].to_numpy() * (DIGITS + 1) + ordered["digit"].to_numpy()
    uses = np.bincount(slots, minlength=len(puzzles) * (DIGITS + 1)).reshape(-1, DIGITS + 1)
    bits = 1 << np.arange(DIGITS)
    present, repeated = (uses[:, 1:] > 0) @ bits, (uses[:, 1:] > 1) @ bits
    has_gap = (present == 0) | (present & (present + 1) != 0)
    code = STATUSES.index
    status = np.select([repeated > 0, has_gap], [code(AMBIGUOUS), code(UNSOLVABLE)], code(SOLVED))
    solved = status == code(SOLVED)

    names = _joined(SYMBOL_TEXTS.take(ordered["cell"].to_numpy()), ordered["row"], solved, "")
    return puzzles.assign(
        status=pd.Categorical.from_codes(status, dtype=STATUS),
        reason=pd.array(_reasons(ordered, present, repeated, solved), dtype="str"),
        name=pd.array(names, dtype="str"),
    )


def _cell(positions: pd.DataFrame) -> NDArray[np.int16]:
    return positions["r"].to_numpy().astype(np.int16) * np.int16(SIDE) + positions["c"].to_numpy()


def _sorted_by_digit(rows: NDArray[np.intp], valid: pd.DataFrame) -> pd.DataFrame:
    """(row, digit, cell) in that order. Packed into one number, they sort faster than by `sort_values`."""
    packed = np.sort((rows << 14 | valid["digit"].to_numpy(np.int16) << 10 | _cell(valid))[rows >= 0])
    return pd.DataFrame({"row": packed >> 14, "digit": packed >> 10 & 15, "cell": packed & 1023}, copy=False)


def _joined(texts: pa.Array, rows: "pd.Series[int]", keep: NDArray[np.bool_], separator: str) -> pa.Array:
    """`texts` joined by their sorted `rows`, null where not kept: `groupby.agg(join)` with no Python loop."""
    offsets = np.append(0, np.bincount(rows, minlength=len(keep)).cumsum())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, texts, mask=pa.array(~keep)), separator)


def _reasons(ordered: pd.DataFrame, present: Any, repeated: Any, solved: NDArray[np.bool_]) -> pa.Array:
    if solved.all():
        return pa.nulls(len(solved), pa.string())
    row, digit = ordered["row"].to_numpy(), ordered["digit"].to_numpy()
    # A repeat is shown by the circles that share a digit, a gap by all that are left.
    shown = ~solved[row] & ((repeated[row] == 0) | (repeated[row] >> (digit - 1) & 1 == 1))
    labels = _circle_labels().take(ordered["cell"].to_numpy()[shown] * DIGITS + digit[shown] - 1)
    faults, fault_of = np.unique(present << DIGITS | repeated, return_inverse=True)
    openings = pa.array([_fault(*divmod(fault, 1 << DIGITS)) for fault in faults.tolist()]).take(fault_of)
    return pc.binary_join_element_wise(openings, _joined(labels, ordered["row"][shown], ~solved, ", "), "")


@cache
def _circle_labels() -> pa.Array:
    places = [f"{symbol} {divmod(cell, SIDE)}" for cell, symbol in enumerate(SYMBOL_AT)]
    return pa.array([f"{digit} at {place}" for place in places for digit in range(1, DIGITS + 1)])


@cache
def _fault(present: int, repeated: int) -> str:
    """The opening of a reason, from the bit masks of the digits that stay and of those that stay twice."""
    missing = " or ".join(str(d + 1) for d in range(present.bit_length()) if not present >> d & 1)
    if not present:
        return "no circle is left once those on element symbols are ignored"
    if repeated:
        return f"{f'no circle holds {missing}, and ' if missing else ''}a digit stays more than once: "
    return f"no circle holds {missing}; those left are "
