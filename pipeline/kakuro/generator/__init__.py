"""Puzzles with exactly one solution: draw a layout, force a filling by its clues, and harden it to its level."""

from functools import cache

import numpy as np
from numpy import int64
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel
from pipeline.compiled.records import record
from pipeline.core.errors import UsageError
from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.formats.grid import Cell
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.generator.chance import first_states
from pipeline.kakuro.generator.fillings import FILLING, Filling
from pipeline.kakuro.generator.forcing import force
from pipeline.kakuro.generator.hardening import harden
from pipeline.kakuro.generator.layouts import draw_layout
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.options import GeneratorOptions
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving.propagation import EASY, EXPERT, HARD, MEDIUM
from pipeline.kakuro.solving.workspace import Work, workspace

BUDGET_CELLS = 40_000
"""One puzzle may try layouts of so many cells in all. The steps spent on a layout are bounded by its cells."""
LEVEL_MIX = np.repeat([EASY, MEDIUM, HARD, EXPERT], [21, 68, 9, 2])
"""To draw from when any level will do: about as they come in published puzzles."""


def make(options: GeneratorOptions, seed: int, first: int, count: int) -> bytes:
    """The token grids of `count` puzzles, each with a blank line after it."""
    rows, cols = options.shape
    white, digit, down, across = (np.zeros(count * rows * cols, kind) for kind in (bool, np.int8, np.int16, np.int16))
    grids = Grids(white, digit, down, across, np.arange(count + 1) * rows * cols, np.full(count, cols))
    states = first_states(seed, first, count)
    levels = LEVEL_MIX[states % len(LEVEL_MIX)] if options.rung is None else np.full(count, options.rung)
    layouts = BUDGET_CELLS // (rows * cols)
    made = _make_grids(workspace(), np.zeros(1, FILLING), states, levels, grids, rows, layouts)
    if made < count:
        wanted = f"{LEVELS[levels[made]]} puzzle of {rows}x{cols}"
        raise UsageError(f"found no {wanted} in {layouts:,} layouts; choose another size, level or seed")
    cells = _every_cell()[white.view(np.uint8), down, across].reshape(count, rows, cols)
    return "".join(tokens(grid) + "\n" for grid in cells.tolist()).encode()


@cache
def _every_cell() -> NDArray[np.object_]:
    """By white, down and across."""
    shape = 2, LARGEST_SUM + 1, LARGEST_SUM + 1
    cells = (Cell(bool(white), 0, down, across) for white, down, across in np.ndindex(shape))
    return np.fromiter(cells, object).reshape(shape)


@kernel
def _make_grids(
    space: NDArray[np.void],
    fillings: NDArray[np.void],
    states: NDArray[np.uint64],
    levels: NDArray[np.int64],
    grids: Grids,
    rows: int,
    layouts: int,
) -> int:
    """Make a puzzle in each grid until one is not found in so many layouts, and tell how many were made."""
    work: Work = record(space)
    filling: Filling = record(fillings)
    cols = grids.cols[0]
    lines, reached = np.zeros(rows + LONGEST_RUN, int64), np.zeros(rows + LONGEST_RUN, int64)
    for index in range(len(states)):
        dice, level, filling.index = states[index : index + 1], levels[index], index
        for _ in range(layouts):
            draw_layout(dice, lines, reached, rows, cols)
            for r in range(rows):
                for c in range(cols):
                    at = grids.starts[index] + r * cols + c
                    grids.white[at], grids.down[at], grids.across[at] = lines[r] >> c & 1, 0, 0
            forced = force(work, filling, dice, grids, min(level, MEDIUM))
            if forced and (level == EASY or harden(work, filling, dice, grids, level)):
                break
        else:
            return index
    return len(states)
