"""A number for a puzzle's difficulty, from what `deduce` had to do. `docs/kakuro.md` explains the formula."""

import math

from pipeline.compiled.jit import helper
from pipeline.kakuro.solving.propagation import EXPERT
from pipeline.kakuro.solving.workspace import Work

HALF_EFFORT = 60
"""The effort that puts an easy puzzle halfway through its level."""
LEVEL_FACTOR = 2
"""Each level weighs this many times as much as the one below."""


@helper
def rate(work: Work) -> float:
    """`exact_rating`, rounded down to hundredths."""
    return int(100 * exact_rating(work)) / 100


@helper
def exact_rating(work: Work) -> float:
    """The rating of a puzzle with one solution, straight after `load` and a `deduce` up to the hard level."""
    effort, weight = 0.0, 1
    for level in range(work.level + 1):
        steps = work.wrong_before[level] - (work.wrong_before[level + 1] if level < EXPERT else 0)
        sweeps = work.sweeps_at[level] if level < EXPERT else steps
        effort += weight * math.sqrt(steps * sweeps)
        weight *= LEVEL_FACTOR
    half = HALF_EFFORT * weight / LEVEL_FACTOR
    return work.level + 1 + effort / (effort + half)
