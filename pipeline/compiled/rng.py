"""Random numbers for kernels, by SplitMix64. Each puzzle has its own state, which is one 64-bit word."""

from typing import TypeAlias

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper

RandomState: TypeAlias = NDArray[np.uint64]
"""An array of one word."""

# Unsigned, because numba assumes that a signed sum or product never wraps around.
STRIDE, FIRST_MIXER, SECOND_MIXER = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], uint64)
QUANTILES = 1024
EXPONENTIAL = -np.log((np.arange(QUANTILES) + 0.5) / QUANTILES)


@helper
def random_word(state: RandomState) -> int:
    """64 random bits."""
    # Uncompiled, numpy's functions wrap around as the algorithm needs, where its operators report an overflow.
    word = state[0] = np.add(state[0], STRIDE)
    word = np.multiply(word ^ word >> uint64(30), FIRST_MIXER)
    word = np.multiply(word ^ word >> uint64(27), SECOND_MIXER)
    return as_int(word ^ word >> uint64(31))


@helper
def below(state: RandomState, limit: int) -> int:
    """A number from 0 to `limit` - 1, for a limit below 2**32."""
    return as_int(uint64(random_word(state) >> 32 & 0xFFFFFFFF) * uint64(limit) >> uint64(32))


@helper
def tolerance(state: RandomState, temperature: float) -> float:
    """The largest rise in cost that this step of simulated annealing accepts, by the Metropolis rule."""
    return temperature * EXPONENTIAL[below(state, as_int(QUANTILES))]
