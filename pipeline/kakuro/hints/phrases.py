"""The words of hints.

The kernels give a hint as a list of *phrases*. A phrase is one integer, `KIND + a * A + b * B + c * C`: a kind of
sentence part and up to three numbers that fill its gaps. It may add `(run + 1) * RUN` to name a run that it speaks of,
which does not change its words. Few phrases differ, so each is put into words once.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from pipeline.core.messages import listed
from pipeline.kakuro.combinations import DIGITS, combinations
from pipeline.kakuro.schemas import DIRECTIONS
from pipeline.kakuro.solving.masks import digits_of
from pipeline.kakuro.solving.propagation import EASY, EXPERT, HARD, MEDIUM

TECHNIQUES = {
    "last cell": EASY,
    "unique combinations": EASY,
    "crossing": EASY,
    "pair sum": MEDIUM,
    "only place": MEDIUM,
    "combinations left": MEDIUM,
    "region sum": HARD,
    "subset": HARD,
    "sum limits": HARD,
    "exact fit": HARD,
    "contradiction": EXPERT,
    "trial and error": EXPERT,
}
"""Each with its level, the easiest first."""
TECHNIQUE_NAMES = tuple(TECHNIQUES)
LAST_CELL, UNIQUE_COMBINATIONS, CROSSING, PAIR_SUM, ONLY_PLACE, COMBINATIONS_LEFT = range(6)
REGION_SUM, SUBSET, SUM_LIMITS, EXACT_FIT, CONTRADICTION, TRIAL_AND_ERROR = range(6, len(TECHNIQUES))

C, B, A, RUN = 1 << 5, 1 << 9, 1 << 18, 1 << 40
SEPARATORS = "", ", ", " and ", " or ", "; ", "+"
FIRST, COMMA, AND, OR, SEMICOLON, PLUS, UNSAID = range(len(SEPARATORS) + 1)
NUMBERS = "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"
COMBINATIONS_NAMED = 4

_wordings: list[Callable[[int, int, int], str]] = []
_lengths: list[int] = []


def _kind(length: int, wording: Callable[[int, int, int], str]) -> int:
    _lengths.append(length)
    _wordings.append(wording)
    return len(_wordings) - 1


def _either(mask: int) -> str:
    digits = digits_of(mask)
    unbroken = len(digits) > 3 and digits[-1] - digits[0] == len(digits) - 1
    return f"{digits[0]} to {digits[-1]}" if unbroken else listed(digits, "or")


def line_name(line: int, down: int) -> str:
    return f"{'column' if down else 'row'} {line} {DIRECTIONS[down]}"


def _beside(placed: int) -> str:
    return f" beside its {listed(digits_of(placed))}" if placed else ""


def _needs(placed: int, clue: int, empty: int, name_ways: bool = False, else_barred: bool = False) -> str:
    digits = digits_of(placed)
    rest = clue - sum(digits) if clue else None
    need = f"{rest} in {NUMBERS[empty]}" if clue else f"{NUMBERS[empty]} different digit{'s' * (empty > 1)}"
    ways, remark = combinations(rest, empty, without_digits=digits) if name_ways else [], ""
    if clue and 0 < len(ways) <= COMBINATIONS_NAMED:
        remark = f", which is {listed(('+'.join(map(str, way)) for way in ways), 'or')}"
    elif else_barred and (barred := sorted(set(DIGITS).difference(*ways))):
        remark = f", which rules out {listed(barred)}"
    return f" needs {need}{_beside(placed)}{remark}; "


def _holds(digit: int, marks: int, _: int) -> str:
    return f"{f', which could be {_either(marks)},' if marks else ''} holds {_either(digit)}."


# Digits are given as masks. A step is OPENING, its reason, SO, and then HOLDS or IS_NOT.
OPENING = _kind(2, lambda technique, later, _: f"{' ' * later}{TECHNIQUE_NAMES[technique].capitalize()}: ")
SO = _kind(3, lambda r, c, _: f", so {r, c}")
HOLDS = _kind(8, _holds)
IS_NOT = _kind(5, lambda _left, removed, _: f" is not {_either(removed)}.")

PLACE = _kind(2, lambda r, c, separator: f"{SEPARATORS[separator]}{r, c}")
TERM = _kind(2, lambda number, _, separator: "" if separator == UNSAID else f"{SEPARATORS[separator]}{number}")
TOTAL = _kind(2, lambda total, after_terms, _: f"{' = ' * after_terms}{total}")
RUN_NAME = _kind(4, lambda line, clue, down: line_name(line, down) + f", clue {clue}," * (clue > 0))
SAME_RUN = _kind(4, lambda line, _, down: f"in {line_name(line, down)}, ")

HAS_ONE_CELL = _kind(7, lambda placed, *_: f" has one cell left{_beside(placed)}" if placed else " has only one cell")
NEEDS = _kind(6, _needs)
NEEDS_WAYS = _kind(10, partial(_needs, name_ways=True))
NEEDS_DIGITS = _kind(11, partial(_needs, name_ways=True, else_barred=True))
ONE_IN_COMMON = _kind(7, lambda *_: "they have only one digit in common")
CAN_BE = _kind(5, lambda marks, *_: f" can be {_either(marks)}")
OTHERS_HOLD = _kind(11, lambda offered, *_: f"the other cells can hold only {_either(offered)}")
ONE_PLACE = _kind(8, lambda *_: ", which leaves one place for a digit that it needs")
SHARE_DIGITS = _kind(7, lambda shared, *_: f" take {listed(digits_of(shared))} between them")
OTHERS_MAKE = _kind(
    6, lambda most, again, _: f"{' and' if again else 'the other cells make'} at {'most' if most else 'least'} "
)
FILLINGS_LEFT = _kind(
    9, lambda down, *_: f"; from {('left to right', 'top to bottom')[down]}, the empty cells must be "
)
COMBINATIONS_FIT = _kind(20, lambda *_: "; the only combinations that fit are ")
SUM = _kind(2, lambda high, low, separator: SEPARATORS[separator] + "+".join(str((high * A + low * B) // B)))
"""`SUM + 152 * B` is "1+5+2". The number may overflow from the field b into the field a."""

REGION = _kind(8, lambda cells, *_: f"in a region of {cells} empty cells between ")
COVERING_RUNS = _kind(5, lambda down, *_: f", the runs {DIRECTIONS[down]} still need ")
CROSSING_RUNS = _kind(8, lambda down, *_: f"; the runs {DIRECTIONS[down]} cover all of it but ")
AND_NEED = _kind(2, lambda *_: " and need ")

SUPPOSE = _kind(3, lambda r, c, digit: f"suppose {r, c} is {digit}")
THEN = _kind(1, lambda first, last, _: f"{':' if first else ';'} {'then ' * last}")
MAKES = _kind(1, lambda *_: " makes ")
DIGITS_LEFT = _kind(3, lambda left, *_: f" {_either(left)}")
CANNOT_BE_FILLED = _kind(3, lambda *_: " cannot be filled")
ONLY_SEARCH = _kind(20, lambda *_: "no short argument is left, but search finds a solution with only one digit here")

LENGTHS = np.array(_lengths)
"""For each kind of phrase, its length in words, or more if it leaves the reader work. The shortest hint wins."""


def unpacked(phrase: int) -> tuple[int, int, int, int]:
    """Its kind, a, b and c."""
    return phrase % C, phrase % RUN // A, phrase % A // B, phrase % B // C


@lru_cache(maxsize=1 << 17)
def worded(phrase: int) -> str:
    kind, *numbers = unpacked(phrase)
    return _wordings[kind](*numbers)
