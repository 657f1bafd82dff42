"""Each puzzle's own random state, and the Metropolis rule of simulated annealing."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.rng import below

RandomState: TypeAlias = NDArray[np.uint64]

QUANTILES = 1024
EXPONENTIAL = -np.log((np.arange(QUANTILES) + 0.5) / QUANTILES)


def first_states(seed: int, first: int, count: int, stream: tuple[int, ...]) -> NDArray[np.uint64]:
    """The state that each of `count` puzzles starts from. It depends only on the seed, `stream` and its number."""
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=stream)).advance(first).random_raw(count)


@helper
def tolerance(rng: RandomState, temperature: float) -> float:
    """How much worse a step of annealing may make things and still be kept."""
    return temperature * EXPONENTIAL[below(rng, as_int(QUANTILES))]
