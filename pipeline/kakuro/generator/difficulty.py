"""Local search on a puzzle's difficulty, by swaps that keep its solution unique."""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.rng import RandomState, below, tolerance
from pipeline.kakuro.generator.fillings import Filling, choose_swap, deduce_nearby, reload, swap
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving import SOLVED
from pipeline.kakuro.solving.deduction import deduce, rating_of
from pipeline.kakuro.solving.propagation import EXPERT, HARD, MEDIUM
from pipeline.kakuro.solving.search import search
from pipeline.kakuro.solving.workspace import Work

SWAPS_PER_CELL = 40
"""The swaps to try before giving up. For a rating, the count restarts at each improvement."""
SEARCH_STEPS = 20_000
RATING_TEMPERATURE = 0.3
"""This is divided by the number of white cells, because a swap moves the rating of a large grid less."""
REFUSED = 1e9


@helper
def adjust(work: Work, filling: Filling, rng: RandomState, grids: Grids, level: int, by_rating: bool) -> bool:
    """Change a puzzle with one solution until it has no `_shortfall`. False if it gives up."""
    reload(work, filling, grids)
    shortfall = least = _shortfall(work, filling, level, by_rating, REFUSED)
    idle = 0
    while shortfall > 0 and idle < SWAPS_PER_CELL * work.white_count:
        idle += 1
        if not choose_swap(work, filling, rng, as_int(work.whites[below(rng, work.white_count)])):
            continue
        for i in range(work.white_count):
            cell = uintp(work.whites[uintp(i)])
            work.candidates[cell] = filling.digit[cell]
        swap(work, filling)
        # Most swaps let in a second solution close by, which shows soonest with the rest of the grid filled in.
        deduce_nearby(work, filling, as_int(MEDIUM))
        if _solves(work, level):
            reload(work, filling, grids)
            slack = tolerance(rng, RATING_TEMPERATURE / work.white_count) if by_rating else 0.0
            new = _shortfall(work, filling, level, by_rating, shortfall + slack)
            if new != REFUSED:
                shortfall = new
                if by_rating and new < least:
                    least, idle = new, 0
                continue
        swap(work, filling)
    reload(work, filling, grids)
    return shortfall <= 0


@helper
def _shortfall(work: Work, filling: Filling, level: int, by_rating: bool, most: float) -> float:
    """The distance from the wanted difficulty, in rating or else in cells that the level below should leave open.

    Returns REFUSED if the distance is over `most`, or if `level` does not solve the puzzle.
    """
    deduce(work, min(level, HARD) if by_rating else level - 1)
    if by_rating:
        rating = rating_of(work)
        shortfall = max(filling.ratings[0] - rating, rating - filling.ratings[1]) if work.level == level else REFUSED
    else:
        shortfall = float(max((filling.open_percent * work.white_count + 99) // 100, 1) - work.open_count)
    return shortfall if shortfall <= most and shortfall != REFUSED and _solves(work, level) else REFUSED


@helper
def _solves(work: Work, level: int) -> bool:
    deduce(work, min(level, HARD))
    return work.open_count == 0 or (level == EXPERT and search(work, as_int(SEARCH_STEPS)) == SOLVED)
