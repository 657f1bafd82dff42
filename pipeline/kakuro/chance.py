"""Random numbers for the generator's kernels, from one word of state that belongs to one puzzle (SplitMix64)."""

from typing import TypeAlias

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from pipeline.jit import helper
from pipeline.kakuro.workspace import as_int

Dice: TypeAlias = NDArray[np.uint64]

STRIDE, FIRST_MIXER, SECOND_MIXER = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], uint64)
QUANTILES = 1024
EXPONENTIAL = -np.log((np.arange(QUANTILES) + 0.5) / QUANTILES)


def first_states(seed: int, first: int, count: int) -> NDArray[np.uint64]:
    """The state that each of `count` puzzles starts from, which depends on the seed and its number alone."""
    return np.random.PCG64(seed).advance(first).random_raw(count)


@helper
def below(dice: Dice, limit: int) -> int:
    """A number from 0 to `limit` - 1."""
    word = dice[0] = dice[0] + STRIDE
    word = (word ^ word >> uint64(30)) * FIRST_MIXER
    word = (word ^ word >> uint64(27)) * SECOND_MIXER
    return as_int((word >> uint64(32)) * uint64(limit) >> uint64(32))


@helper
def tolerance(dice: Dice, heat: float) -> float:
    """How much worse a step of annealing may make things and still be kept."""
    return heat * EXPONENTIAL[below(dice, as_int(QUANTILES))]
