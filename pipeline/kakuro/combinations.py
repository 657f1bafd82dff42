"""The combination table: the sets of different digits that make a sum."""

import itertools
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from pipeline.core.errors import UsageError

DIGITS = range(1, 10)
LONGEST_RUN = len(DIGITS)
LARGEST_SUM = sum(DIGITS)

Combination = tuple[int, ...]


def _table() -> dict[tuple[int, int], tuple[Combination, ...]]:
    table: dict[tuple[int, int], tuple[Combination, ...]] = {}
    for length in DIGITS:
        for digits in itertools.combinations(DIGITS, length):
            key = sum(digits), length
            table[key] = (*table.get(key, ()), digits)
    return table


COMBINATIONS: Mapping[tuple[int, int], tuple[Combination, ...]] = MappingProxyType(_table())
"""(sum, length) -> its combinations in ascending order. A sum that cannot be made has no entry."""


def combinations(
    total: int | None, length: int, with_digits: Iterable[int] = (), without_digits: Iterable[int] = ()
) -> list[Combination]:
    """The sets of `length` different digits that add up to `total`, which is None for a run with no clue.

    Each holds all of `with_digits` and none of `without_digits`.
    """
    needed, barred = set(with_digits), set(without_digits)
    if strangers := (needed | barred).difference(DIGITS):
        raise UsageError(f"expected digits from 1 to 9, found {', '.join(sorted(map(repr, strangers)))}")
    totals = range(LARGEST_SUM + 1) if total is None else [total]
    found = (digits for each in totals for digits in COMBINATIONS.get((each, length), ()))
    return [digits for digits in found if needed.issubset(digits) and barred.isdisjoint(digits)]


def least_sum(length: Any) -> Any:
    return length * (length + 1) // 2


def greatest_sum(length: Any) -> Any:
    return length * (19 - length) // 2


def can_be_made(total: Any, length: Any) -> Any:
    """Whether `length` different digits can add up to `total`. Both may be numbers, arrays or Series."""
    return (least_sum(length) <= total) & (total <= greatest_sum(length)) & (length <= LONGEST_RUN)


def lacks_zero(clue: Any, length: Any) -> Any:
    """Whether a clue is too small for its run but ten times the clue fits, as when 0.20 is printed as 0.2."""
    return (clue < least_sum(length)) & can_be_made(10 * clue, length)
