"""The text that explains why a puzzle spells no name."""

from functools import cache

import pandas as pd

from pipeline.names.alphabet import DIGITS

NONE_LEFT = "no circle is left once those on element symbols are ignored"


def reasons(unsolved: "pd.Series[str]", valid: pd.DataFrame) -> "pd.Series[str]":
    """The column `reason`. It lists the circles that share a digit, or all circles if a digit is only missing."""
    if unsolved.empty:
        return pd.Series(index=unsolved.index, dtype="str")
    left = valid[valid["puzzle"].isin(unsolved)].sort_values(["digit", "r", "c"], ignore_index=True)
    if left.empty:  # pandas cannot reindex an empty groupby of many categories
        return pd.Series(NONE_LEFT, unsolved.index, "str")
    repeated = left.duplicated(["puzzle", "digit"], keep=False)
    shown = left[repeated == repeated.groupby(left["puzzle"]).transform("any")]
    digit, symbol, r, c = (shown[column].astype("str") for column in ("digit", "symbol", "r", "c"))
    circles = (digit + " at " + symbol + " (" + r + ", " + c + "), ").groupby(shown["puzzle"]).sum().str[:-2]

    present = left.drop_duplicates(["puzzle", "digit"])
    digits = present["digit"].astype("str").groupby(present["puzzle"]).sum()
    repeats = repeated.groupby(left["puzzle"]).any()
    openings = pd.Series(map(_opening, digits, repeats), digits.index, "str")
    return (openings + circles).reindex(unsolved).fillna(NONE_LEFT).set_axis(unsolved.index)


@cache
def _opening(digits: str, repeats: bool) -> str:
    missing = " or ".join(digit for digit in map(str, range(1, DIGITS)) if digit < digits[-1] and digit not in digits)
    if repeats:
        return f"{f'no circle holds {missing}, and ' if missing else ''}a digit stays more than once: "
    return f"no circle holds {missing}; those left are "
