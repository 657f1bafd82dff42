"""A grid with a digit in every white cell, and the one move that changes it.

The clues are whatever the digits add up to, so a *filling* always solves its own grid. A *swap* exchanges two digits
along a Kempe chain: from a cell to the one that holds the other digit in its run, on through that cell's other run, and
so on both ways. No run comes to repeat a digit, and only the sums of the two runs at the chain's ends change.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy import uintp

from pipeline.compiled.jit import as_int, helper
from pipeline.compiled.records import Floats, Int16s, Int64s, record_dtype
from pipeline.compiled.rng import RandomState, below
from pipeline.kakuro.combinations import COMBINATIONS, LONGEST_RUN
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.options import LARGEST_LAYOUT
from pipeline.kakuro.solving.masks import ALL, PER_SUM, SHARE, TARGETS
from pipeline.kakuro.solving.propagation import NO_LIMIT, enqueue, enqueue_both, propagate, set_candidates
from pipeline.kakuro.solving.workspace import Work, cell_range, crossing, load

CELLS = LARGEST_LAYOUT**2


class Filling(Protocol):
    """Its grid's runs, targets and candidates are in the solver's workspace."""

    index: int  # the index of its grid in `Grids`
    digit: Annotated[Int16s, CELLS]  # as a mask
    used: Annotated[Int16s, 2 * CELLS]  # by run

    # The difficulty that is asked for
    open_percent: int  # of the white cells, to be left open by the level below
    ratings: Annotated[Floats, 2]  # the lowest and the highest

    # The chosen swap
    pair: int  # its two digits
    chain: Annotated[Int16s, CELLS]
    chain_length: int
    ends: Annotated[Int64s, 2]  # the runs whose sums it changes


FILLING = record_dtype(Filling)

CLUE_ENTROPY = np.zeros(TARGETS)
"""Target -> the bits of choice among its combinations."""
CLUE_ENTROPY[[total * PER_SUM + length for total, length in COMBINATIONS]] = np.log2([*map(len, COMBINATIONS.values())])


@helper
def start_filling(work: Work, filling: Filling, grids: Grids) -> None:
    """Fill the diagonals with 1 to 9 in turn, which repeats no digit in a run of up to nine."""
    load(work, grids, filling.index)
    for i in range(work.run_count):
        run, used = work.runs[i], 0
        cell, end, stride = cell_range(work, run)
        while cell != end:
            filling.digit[cell] = 1 << (cell // work.cols + cell % work.cols) % LONGEST_RUN
            used |= filling.digit[cell]
            cell += stride
        filling.used[run], work.target[run] = used, SHARE[used]


@helper
def reload(work: Work, filling: Filling, grids: Grids) -> None:
    """Write the sums into the grid as its clues, and load it into the solver's workspace again."""
    start = grids.starts[filling.index]
    for i in range(work.run_count):
        run = work.runs[uintp(i)]
        clues = grids.down if run & 1 else grids.across
        clues[uintp(start + (run >> 1))] = work.target[uintp(run)] // PER_SUM
    load(work, grids, filling.index)


@helper
def choose_swap(work: Work, filling: Filling, rng: RandomState, cell: int) -> bool:
    """Find the chain that gives a cell another digit at random. False if it is a cycle, which changes no sum."""
    digit = filling.digit[uintp(cell)]
    other = 1 << below(rng, as_int(LONGEST_RUN - 1))
    pair = filling.pair = digit | other << (other >= digit)
    filling.chain[0], length = cell, 1
    for side in range(2):
        last, run = cell, work.run_of[uintp(2 * cell + side)]
        while filling.used[uintp(run)] & pair == pair:
            partner, _, stride = cell_range(work, run)
            while partner == last or not filling.digit[uintp(partner)] & pair:
                partner += stride
            if partner == cell:
                return False
            last = filling.chain[uintp(length)] = partner
            length += 1
            run = crossing(work, last, run)
        filling.ends[side] = run
    filling.chain_length = length
    return True


@helper
def swap(work: Work, filling: Filling) -> float:
    """Make the chosen swap, or take it back, and return how much entropy it adds to the clues."""
    for i in range(filling.chain_length):
        filling.digit[uintp(filling.chain[uintp(i)])] ^= filling.pair
    added = 0.0
    for side in range(2):
        run = uintp(filling.ends[side])
        filling.used[run] ^= filling.pair
        target = SHARE[uintp(filling.used[run])]
        added += CLUE_ENTROPY[uintp(target)] - CLUE_ENTROPY[uintp(work.target[run])]
        work.target[run] = target
    return added


@helper
def deduce_nearby(work: Work, filling: Filling, level: int) -> None:
    """After a swap, forget what is known in the chain's runs and in all that cross them, and deduce it again.

    This costs the same on any size of grid, but it is optimistic: what is known farther away may have rested on the old
    clues. The trail holds the changes.
    """
    work.trail_size = 0
    for i in range(2 * filling.chain_length):
        run = work.run_of[uintp(2 * filling.chain[uintp(i >> 1)] + (i & 1))]
        enqueue(work, run, run > 0)
        cell, end, stride = cell_range(work, run)
        while cell != end:
            _forget(work, crossing(work, cell, run))
            cell += stride
    propagate(work, level, as_int(NO_LIMIT))


@helper
def _forget(work: Work, run: int) -> None:
    allowed = work.fits[uintp(work.target[uintp(run)]), ALL]
    cell, end, stride = cell_range(work, run)
    while cell != end:
        fresh = allowed & work.fits[uintp(work.target[uintp(crossing(work, cell, run))]), ALL]
        enqueue_both(work, cell, set_candidates(work, cell, work.candidates[uintp(cell)], fresh))
        cell += stride
