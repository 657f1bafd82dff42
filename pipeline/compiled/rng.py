"""Random numbers for kernels, by SplitMix64. Each puzzle has its own state, which is one 64-bit word."""

from typing import Any

import numpy as np
from numpy import uint64

from pipeline.compiled.jit import as_int, helper

# Unsigned, because numba assumes that a signed sum or product never wraps around.
STRIDE, FIRST_MIXER, SECOND_MIXER = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], uint64)


@helper
def random_word(state: Any) -> int:
    """64 random bits. `state` holds one uint64."""
    # Uncompiled, numpy's functions wrap around as the algorithm needs, where its operators report an overflow.
    word = state[0] = np.add(state[0], STRIDE)
    word = np.multiply(word ^ word >> uint64(30), FIRST_MIXER)
    word = np.multiply(word ^ word >> uint64(27), SECOND_MIXER)
    return as_int(word ^ word >> uint64(31))


@helper
def below(state: Any, limit: int) -> int:
    """A number from 0 to `limit` - 1, for a limit below 2**32."""
    return as_int(uint64(random_word(state) >> 32 & 0xFFFFFFFF) * uint64(limit) >> uint64(32))
