"""Changing a puzzle, unique all the while, until the rung below a given level leaves a good part of it open."""

from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.rng import below
from pipeline.compiled.statuses import SOLVED
from pipeline.kakuro.generator.chance import Dice
from pipeline.kakuro.generator.fillings import Filling, choose_swap, deduce_nearby, reload, swap
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.solving.deduction import deduce
from pipeline.kakuro.solving.propagation import EXPERT, HARD, MEDIUM
from pipeline.kakuro.solving.search import search
from pipeline.kakuro.solving.workspace import Work

OPEN_PERCENT = 20
"""Of the white cells, so that a level is not earned in one corner of a large grid."""
SWAPS_PER_CELL = 40
SEARCH_STEPS = 20_000
FAILED = -1


@helper
def harden(work: Work, filling: Filling, dice: Dice, grids: Grids, level: int) -> bool:
    """Bring a puzzle that `force` made up to `level`. False if it gives up."""
    wanted = (OPEN_PERCENT * work.white_count + 99) // 100
    reload(work, filling, grids)
    left_open = _left_open(work, level, as_int(0))
    for _ in range(SWAPS_PER_CELL * work.white_count):
        if left_open >= wanted:
            reload(work, filling, grids)
            return True
        if not choose_swap(work, filling, dice, as_int(work.whites[below(dice, work.white_count)])):
            continue
        for i in range(work.white_count):
            cell = uintp(work.whites[uintp(i)])
            work.candidates[cell] = filling.digit[cell]
        swap(work, filling)
        # Most swaps let in a second solution close by, which shows soonest with the rest of the grid filled in.
        deduce_nearby(work, filling, as_int(MEDIUM))
        if _solves(work, level):
            reload(work, filling, grids)
            now_open = _left_open(work, level, left_open)
            if now_open != FAILED:
                left_open = now_open
                continue
        swap(work, filling)
    return False


@helper
def _left_open(work: Work, level: int, fewest: int) -> int:
    """The cells that the rung below `level` leaves open, if they are `fewest` or more and `level` places them all."""
    deduce(work, level - 1)
    count = work.open_count
    return count if count >= fewest and _solves(work, level) else FAILED


@helper
def _solves(work: Work, level: int) -> bool:
    deduce(work, min(level, HARD))
    return work.open_count == 0 or (level == EXPERT and search(work, as_int(SEARCH_STEPS)) == SOLVED)
