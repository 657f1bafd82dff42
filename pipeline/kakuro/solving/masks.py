"""Sets of digits as 9-bit masks, and the combination table in the form that kernels look up.

A *target* encodes what a run still needs as one number: 10 times the sum, plus the number of cells.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pipeline.kakuro.combinations import COMBINATIONS, DIGITS, LARGEST_SUM

MASKS = 1 << len(DIGITS)
ALL = MASKS - 1
PER_SUM = 10
ANY_SUM = 2 * LARGEST_SUM + 1
"""The sum of a run with no clue. Whatever digits are taken from it, it stays above every real sum."""
TARGETS = (ANY_SUM + 1) * PER_SUM
IMPOSSIBLE = 1
"""The target of a run that nothing can fill: a sum of 0 in one cell."""

# These tables hold 64-bit integers, so that sums of their entries are the same compiled and uncompiled.
_HOLDS = (np.arange(MASKS)[:, None] >> np.arange(len(DIGITS))) & 1
COUNT = np.bitwise_count(np.arange(MASKS)).astype(np.int64)
LOWEST = _HOLDS.argmax(axis=1) + 1
HIGHEST = (_HOLDS * DIGITS).max(axis=1)
SHARE = _HOLDS @ DIGITS * PER_SUM + COUNT
"""For each mask of placed digits, the amount to subtract from the target."""


def mask_of(digits: Iterable[int]) -> int:
    return sum(1 << (digit - 1) for digit in digits)


def digits_of(mask: int) -> tuple[int, ...]:
    return tuple(digit for digit in DIGITS if mask >> (digit - 1) & 1)


def _fits() -> NDArray[np.int16]:
    masks = np.arange(MASKS, dtype=np.int16)
    chosen = np.array([0, *(mask_of(digits) for each in COMBINATIONS.values() for digits in each)], np.int16)
    lacking = chosen[:, None] & ~masks
    # Where the others offer the whole combination the cell may take any of it; where they lack one digit, that one.
    allowed = np.where(lacking == 0, chosen[:, None], lacking * (lacking & (lacking - 1) == 0))
    allowed[0] = ALL
    table = np.zeros((ANY_SUM + 1, PER_SUM, MASKS), np.int16)
    for target, row in zip(SHARE[chosen].tolist(), allowed, strict=True):
        table[divmod(target, PER_SUM)] |= row
    table[LARGEST_SUM + 1 :] = np.bitwise_or.reduce(table, axis=0)
    return table.reshape(TARGETS, MASKS)


FITS = _fits()
"""(target, the digits that a run's other open cells offer) -> the digits that one open cell may take.

For a full run the entry is 0 if and only if the sum is wrong.
"""
