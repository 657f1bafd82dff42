"""Hints: the easiest way from the digits in a grid to one more, by the deductions that give a puzzle its level.

A grid here is a puzzle with the player's digits written in like givens. They are taken on trust, so look for mistakes
first: what follows from a wrong digit is wrong too.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from pipeline.compiled.statuses import SOLVED
from pipeline.kakuro.formats.grid import Grid, Place
from pipeline.kakuro.grids import Grids, one_grid
from pipeline.kakuro.hints import lessons
from pipeline.kakuro.hints.chains import Wave, shortest_chain, waves
from pipeline.kakuro.hints.lessons import TECHNIQUES, Step
from pipeline.kakuro.hints.sheet import Marks, Sheet
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.solving.masks import COUNT, mask_of
from pipeline.kakuro.solving.propagation import EXPERT, HARD, MEDIUM
from pipeline.kakuro.solving.solver import solve_grids


class Hint(NamedTuple):
    """The cell at `place` holds `digit`, by `steps`. All but the last of them only rule candidates out."""

    place: Place
    digit: int
    steps: tuple[Step, ...]

    @property
    def hardest(self) -> Step:
        return max(reversed(self.steps), key=lambda step: TECHNIQUES[step.technique])

    @property
    def technique(self) -> str:
        return self.hardest.technique

    @property
    def level(self) -> str:
        return self.hardest.level

    @property
    def cells(self) -> tuple[Place, ...]:
        """Every cell that a step speaks of."""
        return tuple(dict.fromkeys(place for step in self.steps for place in step.cells))

    @property
    def lines(self) -> list[str]:
        return list(map(str, self.steps))


def next_hint(grid: Grid, budget: int = DEFAULT_BUDGET) -> Hint | None:
    """The easiest next digit. None if the grid is full, contradicts itself, or goes on in more than one way."""
    return next(hint_path(grid, budget), None)


def hint_path(grid: Grid, budget: int = DEFAULT_BUDGET) -> Iterator[Hint]:
    """The hints that one would get by following each in turn, until there is none."""
    white, digit, down, across = np.array([[tuple(cell) for cell in row] for row in grid], np.int16).transpose(2, 0, 1)
    while hint := _hint(one_grid(white, digit, down, across), budget):
        yield hint
        digit[hint.place] = hint.digit


def _hint(grids: Grids, budget: int) -> Hint | None:
    steps = _steps(Sheet(grids), budget)
    return Hint(steps[-1].place, steps[-1].digits[0], tuple(steps)) if steps else None


def _steps(sheet: Sheet, budget: int) -> list[Step]:
    empty, left = sheet.empty, sheet.left_by_clues()
    sheet.marks[:] = left[:, 0] & left[:, 1]
    if not len(empty) or not sheet.marks[sheet.grids.white].all():
        return []
    if len(placed := empty[COUNT[sheet.marks[empty]] == 1]):
        # The fewer digits its runs allow, the sooner a cell is seen; a run's last cell comes first.
        counts = COUNT[left[placed]]
        cell = int(placed[np.lexsort((counts.sum(axis=1), counts.min(axis=1) > 1))[0]])
        return [lessons.by_clues(sheet, cell, left[cell].tolist())]

    history: list[Wave] = []
    for rung in MEDIUM, HARD, EXPERT:
        if waves(sheet, rung, history):
            return _told(sheet, history) if sheet.marks[empty].all() else []
        if rung == MEDIUM and ((left := sheet.left_by_regions()) != sheet.marks).any():
            return [_smallest_region(sheet, left)] if left[empty].all() else []
    return _by_search(sheet, budget)


def _told(sheet: Sheet, history: list[Wave]) -> list[Step]:
    """Replay the shortest chain, so that each step is worded from the marks that the steps before it leave."""
    steps = []
    for rung, cell, cause, consequences in shortest_chain(sheet, history):
        before = int(sheet.marks[cell])
        left = before & ~cause if rung == EXPERT else sheet.left_in(cell, rung, cause)
        if left == before:
            continue
        if not left:
            return []
        if rung == EXPERT:
            steps.append(lessons.by_contradiction(sheet, cell, cause, consequences))
        else:
            steps.append(lessons.by_run(sheet, cell, left, rung, cause))
        sheet.marks[cell] = left
        if COUNT[left] == 1:
            break
    return steps


def _smallest_region(sheet: Sheet, left: Marks) -> Step:
    found, most = [], len(sheet.runs)
    for cell in np.flatnonzero(left != sheet.marks).tolist():
        for run in sheet.runs_of[cell].tolist():
            runs = list(islice(sheet.region_behind(cell, run), most + 1))
            if len(runs) <= most and all(map(sheet.clue, runs)):
                found.append((cell, runs))
                most = len(runs) - 1
    cell, runs = found[-1]
    return lessons.by_region(sheet, cell, int(left[cell]), runs)


def _by_search(sheet: Sheet, budget: int) -> list[Step]:
    grids, cell = sheet.grids, int(sheet.empty[COUNT[sheet.marks[sheet.empty]].argmin()])
    solved = solve_grids(grids, budget)
    if solved.outcomes["status"][0] != SOLVED:
        return []
    digit = int(solved.first[cell])
    # Solving has used the workspace.
    sheet = Sheet(grids)
    sheet.marks[cell] = np.bitwise_and(*sheet.left_by_clues()[cell])
    return [lessons.by_search(sheet, cell, mask_of([digit]))]
