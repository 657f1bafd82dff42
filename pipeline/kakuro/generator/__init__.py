"""Puzzles with exactly one solution: draw a layout, fill it so that its clues are unique, and adjust its difficulty."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel
from pipeline.compiled.records import record
from pipeline.compiled.rng import below
from pipeline.core.errors import UsageError
from pipeline.kakuro.combinations import LARGEST_SUM, LONGEST_RUN
from pipeline.kakuro.fingerprint import fingerprints_of
from pipeline.kakuro.formats.grid import Cell
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.generator.difficulty import adjust
from pipeline.kakuro.generator.fillings import FILLING, Filling
from pipeline.kakuro.generator.layouts import draw_layout
from pipeline.kakuro.generator.patterns import Layout, layouts_in
from pipeline.kakuro.generator.uniqueness import fill_uniquely
from pipeline.kakuro.grids import Grids, frozen_grids
from pipeline.kakuro.options import LARGEST_SIDE, PER_LEVEL, GeneratorOptions
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving.propagation import EASY, EXPERT, HARD, MEDIUM
from pipeline.kakuro.solving.workspace import Work, workspace

BUDGET_CELLS = 40_000
"""Divided by a grid's number of cells, this gives its attempts. An attempt takes longer on a larger grid."""
RATING_COST, FEWEST_RATED_ATTEMPTS = 8, 10
"""An attempt that fails to reach a rating takes much longer, so it counts as `RATING_COST` attempts."""
LEVEL_MIX = np.repeat([EASY, MEDIUM, HARD, EXPERT], [21, 68, 9, 2])
"""The levels that `--level any` draws from, in about the proportions of published puzzles."""
OPEN_PERCENT = 20
"""The share of cells that the level below must leave open, so that a large grid is not hard in just one corner."""
MARGIN = 1e-9
"""Keeps a rating clear of the ends of its range, where rounding could take it outside."""


class Settings(NamedTuple):
    options: GeneratorOptions
    layouts: list[Layout]
    """The user's layouts, which are used in turn. With none, each attempt draws a new one."""


def prepare(options: GeneratorOptions, files: dict[str, bytes], count: int) -> tuple[Settings, int]:
    return Settings(options, layouts_in(options.layout, files["layout"]) if options.layout else []), count


def make(settings: Settings, seed: int, first: int, count: int) -> tuple[bytes, list[str]]:
    """The token grids of `count` puzzles, each with a blank line after it, and their fingerprints."""
    options, own = settings
    layouts = [own[(first + i) % len(own)] for i in range(count)] if own else [np.zeros(options.shape, bool)] * count
    white = np.concatenate(layouts, axis=None)
    digit, down, across = np.zeros((3, len(white)), np.int32)
    starts, cols = np.cumsum([0, *(each.size for each in layouts)]), np.array([each.shape[1] for each in layouts])
    grids = Grids(white, digit, down, across, starts, cols)

    level = options.level_number
    # Each difficulty has its own random numbers, so that one seed does not give every level the same layouts.
    stream = np.random.SeedSequence(seed, spawn_key=options.ratings or (() if level is None else (level,)))
    states = np.random.PCG64(stream).advance(first).random_raw(count)
    levels = LEVEL_MIX.copy() if level is None else np.array([level])
    attempts, ratings = BUDGET_CELLS // np.diff(starts), options.ratings or (0, 0)
    if options.rating:
        attempts = np.maximum(attempts // RATING_COST, FEWEST_RATED_ATTEMPTS)
    made = _make_grids(workspace(), np.zeros(1, FILLING), states, levels, attempts, grids, not own, *ratings)
    if made < count:
        raise UsageError(_not_found(settings, first + made, attempts[made]))

    cells = _every_cell()[white.view(np.uint8), down, across]
    each = (cells[start:end].reshape(-1, width) for (start, end), width in zip(pairwise(starts), cols, strict=True))
    return "".join(tokens(grid.tolist()) + "\n" for grid in each).encode(), fingerprints_of(frozen_grids(*grids))


def _not_found(settings: Settings, position: int, attempts: int) -> str:
    options, own = settings
    level = "" if options.level_number is None else f"{LEVELS[options.level_number]} "
    wanted = f"{level}puzzle{f' rated {options.rating}' if options.rating else ''}"
    shape = f"on layout {position % len(own) + 1} of {options.layout}" if own else "of {}x{}".format(*options.shape)
    choices = f"{'layout' if own else 'size'}, {'rating' if options.rating else 'level'} or seed"
    return f"found no {wanted} {shape} in {attempts:,} attempts; choose another {choices}"


@cache
def _every_cell() -> NDArray[np.object_]:
    """An array of `Cell`, indexed by white, down and across."""
    shape = 2, LARGEST_SUM + 1, LARGEST_SUM + 1
    cells = (Cell(bool(white), 0, down, across) for white, down, across in np.ndindex(shape))
    return np.fromiter(cells, object).reshape(shape)


@kernel
def _make_grids(
    space: NDArray[np.void],
    fillings: NDArray[np.void],
    states: NDArray[np.uint64],
    levels: NDArray[np.int64],
    attempts: NDArray[np.int64],
    grids: Grids,
    draw_layouts: bool,
    lowest: int,
    highest: int,
) -> int:
    """Make a puzzle in each grid and return how many were made. Stop at a grid that runs out of attempts.

    `lowest` and `highest` are ratings in hundredths. If they are 0, a puzzle's level is drawn from `levels` instead.
    """
    work: Work = record(space)
    filling: Filling = record(fillings)
    lines, reached = np.zeros(LARGEST_SIDE + LONGEST_RUN, int64), np.zeros(LARGEST_SIDE + LONGEST_RUN, int64)
    filling.ratings[0], filling.ratings[1] = lowest / PER_LEVEL + MARGIN, (highest + 1) / PER_LEVEL - MARGIN
    filling.open_percent = 0 if highest else OPEN_PERCENT
    for index in range(len(states)):
        rng, filling.index = states[index : index + 1], index
        level = levels[states[index] % uint64(len(levels))]
        start, cols = grids.starts[index], grids.cols[index]
        rows = (grids.starts[index + 1] - start) // cols
        for attempt in range(attempts[index]):
            if draw_layouts:
                draw_layout(rng, lines, reached, rows, cols)
                for cell in range(rows * cols):
                    grids.white[start + cell] = lines[cell // cols] >> cell % cols & 1
                    grids.down[start + cell] = grids.across[start + cell] = 0
            if highest:
                level = (lowest + below(rng, highest - lowest + 1)) // PER_LEVEL - 1
            elif attempt and not draw_layouts:  # a given layout may not allow the level that was drawn
                level = levels[below(rng, len(levels))]
            # Swaps raise a rating sooner than they lower it, so it is approached from easy, where the layout allows.
            found = fill_uniquely(
                work, filling, rng, grids, EASY if highest and not attempt & 1 else min(level, MEDIUM)
            )
            for by_rating in range(int(level == EASY), 1 + (highest > 0)):
                found = found and adjust(work, filling, rng, grids, level, by_rating > 0)
            if found:
                break
        else:
            return index
    return len(states)
