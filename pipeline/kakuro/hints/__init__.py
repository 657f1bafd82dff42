"""Hints. A hint is the shortest argument found for one more digit, using the deductions that define the levels.

A grid here is a puzzle with the player's digits written in like givens.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.messages import listed
from pipeline.kakuro.formats.grid import Grid, Place
from pipeline.kakuro.grids import grids_of, one_grid
from pipeline.kakuro.hints.paths import solution_paths
from pipeline.kakuro.hints.phrases import (
    CONTRADICTION,
    OPENING,
    REGION_SUM,
    RUN,
    TECHNIQUE_NAMES,
    TECHNIQUES,
    C,
    line_name,
    unpacked,
    worded,
)
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving.masks import digits_of

RUNS_NAMED = 4


class Step(NamedTuple):
    """One deduction, which leaves `digits` as the candidates of the cell at `place`."""

    technique: str
    premise: str
    conclusion: str
    place: Place
    digits: tuple[int, ...]
    cells: tuple[Place, ...]
    """The cells that the premise refers to."""
    runs: tuple[str, ...]
    """The names of their runs."""

    @property
    def level(self) -> str:
        return LEVELS[TECHNIQUES[self.technique]]

    def __str__(self) -> str:
        return f"{self.technique.capitalize()}: {self.premise}, so {self.conclusion}."


class Part(NamedTuple):
    """What to say at one press of the hint key, and the cells to light up."""

    text: str
    cells: tuple[Place, ...]


class Hint(NamedTuple):
    """The cell at `place` holds `digit`, by `steps`. All but the last of them only rule candidates out."""

    place: Place
    digit: int
    technique: str
    """The hardest technique among the steps."""
    steps: tuple[Step, ...]

    @property
    def level(self) -> str:
        return LEVELS[TECHNIQUES[self.technique]]

    @property
    def cells(self) -> tuple[Place, ...]:
        """Every cell that any step refers to."""
        return tuple(dict.fromkeys(place for step in self.steps for place in step.cells))

    @property
    def lines(self) -> list[str]:
        return list(map(str, self.steps))

    @property
    def parts(self) -> tuple[Part, Part, Part]:
        """Where to look, why, and the digit. Only the last draws the conclusion."""
        *earlier, last = self.steps
        runs = list(dict.fromkeys(run for step in self.steps for run in step.runs))
        if len(runs) > RUNS_NAMED:
            runs[RUNS_NAMED - 1 :] = ["the runs near them"]
        why = [*map(str, earlier), f"{last.technique.capitalize()}: {last.premise}."]
        return (
            Part(f"Look at {self.place}{f', by way of {listed(runs)}' if runs else ''}.", self.cells),
            Part("\n".join(why), self.cells),
            Part(f"So {last.conclusion}.", (self.place,)),
        )


def next_hint(grid: Grid, budget: int = DEFAULT_BUDGET) -> Hint | None:
    """The easiest next digit. None if the grid is full, has no solution, or has no digit that is certain."""
    return next(_hints(grid, budget, 1), None)


def hint_path(grid: Grid, budget: int = DEFAULT_BUDGET) -> Iterator[Hint]:
    """The hints that one would get by following each in turn, until there is none."""
    return _hints(grid, budget, len(grid) * len(grid[0]))


def _hints(grid: Grid, budget: int, most: int) -> Iterator[Hint]:
    paths = solution_paths(one_grid(grid), budget, most)
    white = {(r, c): not cell.digit for r, row in enumerate(grid) for c, cell in enumerate(row) if cell.white}
    for technique, (first, end) in zip(paths.technique.tolist(), pairwise(paths.offsets.tolist()), strict=True):
        phrases = paths.phrases[first:end].tolist()
        openings = [i for i, phrase in enumerate(phrases) if phrase % C == OPENING]
        steps = tuple(_step(phrases[i:k], white, len(grid[0])) for i, k in pairwise([*openings, len(phrases)]))
        white[steps[-1].place] = False
        yield Hint(steps[-1].place, steps[-1].digits[0], TECHNIQUE_NAMES[technique], steps)


def _step(phrases: list[int], is_empty: dict[Place, bool], cols: int) -> Step:
    """`is_empty` has an entry for each white cell."""
    opening, *premise, so, outcome = phrases
    technique, place, left = unpacked(opening)[1], unpacked(so)[1:3], unpacked(outcome)[1]
    cells, runs = [], []
    for phrase in premise:
        if phrase >= RUN:
            head, down = divmod(phrase // RUN - 1, 2)
            r, c = divmod(head, cols)
            runs.append(line_name(c if down else r, down))
            while (at := (r := r + down, c := c + 1 - down)) in is_empty:
                if is_empty[at] or technique not in (REGION_SUM, CONTRADICTION):
                    cells.append(at)
    return Step(
        TECHNIQUE_NAMES[technique],
        "".join([worded(phrase % RUN) for phrase in premise]),
        f"{place}{worded(outcome).removesuffix('.')}",
        place,
        digits_of(left),
        tuple(dict.fromkeys(cells)) or (place,),
        tuple(runs),
    )


def hints_of(cells: pd.DataFrame, budget: int) -> pd.DataFrame:
    """(puzzle, r, c, digit, technique, level, text) for each hint on each path, from `cells` in reading order."""
    paths = solution_paths(grids_of(cells), budget)
    codes, distinct = pd.factorize(paths.phrases % RUN)  # so that each distinct phrase is put into words once
    words = pa.array(map(worded, distinct.tolist()), pa.large_string()).take(codes)
    text = pc.binary_join(pa.LargeListArray.from_arrays(paths.offsets, words), pa.scalar("", pa.large_string()))
    levels = np.array(list(TECHNIQUES.values()))
    places = cells[["puzzle", "r", "c"]].take(paths.cell).reset_index(drop=True)
    return places.assign(
        digit=paths.digit.astype(np.int32),
        technique=pd.Categorical.from_codes(paths.technique, pd.Index(list(TECHNIQUES))),
        level=pd.Categorical.from_codes(levels[paths.technique], pd.Index(LEVELS)),
        text=pd.Series(pd.array(text, dtype="str")),
    )
