"""Edited copies of one grid, solved in batches within one budget."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipeline.kakuro.combinations import COMBINATIONS, DIGITS, LARGEST_SUM
from pipeline.kakuro.formats.grid import Cell, Grid
from pipeline.kakuro.grids import Grids, frozen_grids
from pipeline.kakuro.solving import SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.kakuro.solving.solver import solve_grids

Edit: TypeAlias = dict[int, int]
"""New values by slot. A slot is an index into `Variants.values`, which holds each of `FIELDS` for every cell."""

FIELDS = "across", "down", "digit", "white"
ACROSS, DOWN, DIGIT, WHITE = range(len(FIELDS))
NO_ACROSS_CLUE, NO_DOWN_CLUE, STRAY_CLUE = 6, 7, 8  # the numbers of the rules
BATCH_GRIDS, BATCH_CELLS = 64, 1 << 20
SHARES = 100
"""The search of one variant may take the budget divided by this."""
SUMS = {length: [total for total in range(LARGEST_SUM + 1) if (total, length) in COMBINATIONS] for length in DIGITS}


class Trial(NamedTuple):
    edit: Edit
    status: int
    level: int
    first: NDArray[np.int8]
    """A solution's digit in each cell, in reading order."""
    second: NDArray[np.int8]


class Flaws(NamedTuple):
    """The faults of a grid that the solver does not object to. The first field is the more serious."""

    bad_clues: int
    """The number of runs without a clue, plus the number of clues without a run."""
    is_asymmetric: bool


class Variants:
    """A grid, its runs and the remaining budget. A run is identified by the slot of its clue."""

    def __init__(self, grid: Grid, budget: int) -> None:
        self.rows, self.cols = len(grid), len(grid[0])
        self.size = self.rows * self.cols
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(grid)), np.int32)
        columns = dict(zip(Cell._fields, flat.reshape(-1, len(Cell._fields)).T, strict=True))
        self._values, white = np.stack([columns[name] for name in FIELDS]), columns["white"]
        self.values: list[int] = self._values.ravel().tolist()
        self.steps_left, self._steps_each = budget, budget // SHARES
        self.is_complete = True
        """Whether every variant so far was decided."""

        blacks = np.where(white, 0, np.arange(self.size)).reshape(self.rows, self.cols)
        whites = np.flatnonzero(white)
        across, down = (np.maximum.accumulate(blacks, axis).ravel()[whites] for axis in (1, 0))
        pairs = zip(across.tolist(), (down + self.size).tolist(), strict=True)
        self.runs_of: dict[int, tuple[int, int]] = dict(zip(whites.tolist(), pairs, strict=True))
        self.cells_of: dict[int, list[int]] = {}
        for cell, runs in self.runs_of.items():
            for run in runs:
                self.cells_of.setdefault(run, []).append(cell)

        self._region_of = self._regions()
        self._open_regions = {region for run, region in self._region_of.items() if not self.values[run]}
        gaps: Counter[int] = Counter()
        for run, region in self._region_of.items():
            gaps[region] += self._sign(run) * self.values[run]
        self._gaps = {region: gap for region, gap in gaps.items() if gap and region not in self._open_regions}

    def place(self, slot: int) -> tuple[int, int]:
        return divmod(slot % self.size, self.cols)

    def slot(self, field: int, cell: int) -> int:
        return field * self.size + cell

    def given_slot(self, cell: int) -> int:
        return self.slot(DIGIT, cell)

    def bad_clues(self, edit: Edit) -> dict[int, int]:
        """Map the slot of each missing or stray clue after `edit` to the rule that it breaks."""
        values = self._edited([edit]).reshape(-1, self.rows, self.cols)
        white, starts_run = values[WHITE], np.zeros((2, self.rows, self.cols), bool)
        starts_run[ACROSS, :, :-1], starts_run[DOWN, :-1] = white[:, 1:] > white[:, :-1], white[1:] > white[:-1]
        slots = np.flatnonzero(starts_run != (values[:DIGIT] > 0)).tolist()
        missing = NO_ACROSS_CLUE, NO_DOWN_CLUE
        return {slot: missing[slot // self.size] if starts_run.flat[slot] else STRAY_CLUE for slot in slots}

    def asymmetric_cells(self, edit: Edit) -> list[int]:
        """The cells that a half turn takes to a cell of the other colour, after `edit`."""
        white = self._edited([edit])[WHITE].reshape(self.rows, self.cols)[1:, 1:]
        r, c = np.nonzero(white != white[::-1, ::-1])
        return ((r + 1) * self.cols + c + 1).tolist()

    def flaws(self, edit: Edit) -> Flaws:
        return Flaws(len(self.bad_clues(edit)), bool(self.asymmetric_cells(edit)))

    def sums(self, run: int) -> list[int]:
        """The clues that the run's length allows."""
        return SUMS.get(len(self.cells_of[run]), [])

    def gaps(self, edit: Edit) -> dict[int, int]:
        """By region, the across total minus the down total after `edit`. It omits 0, and regions that lack a clue."""
        gaps = dict(self._gaps)
        for run, clue in edit.items():
            if (region := self._region_of[run]) not in self._open_regions:
                gaps[region] = gaps.get(region, 0) + self._sign(run) * (clue - self.values[run])
        return {region: gap for region, gap in gaps.items() if gap}

    def balancing_clues(self, run: int, gaps: dict[int, int]) -> list[int]:
        """The new clues for `run` that remove these `gaps`. A solvable grid has none."""
        region, old = self._region_of[run], self.values[run]
        if gaps.keys() - {region}:
            return []
        wanted = None if region in self._open_regions else old - self._sign(run) * gaps.get(region, 0)
        return [clue for clue in self.sums(run) if clue != old and wanted in (None, clue)]

    @contextmanager
    def spending(self, steps: int) -> Iterator[None]:
        """Allow the block only so many steps, and keep the rest of the budget for later."""
        reserve, self.steps_left = self.steps_left - steps, steps
        yield
        self.steps_left += reserve

    def solve(self, edits: Iterable[Edit], steps: int | None = None) -> Iterator[Trial]:
        """A trial for each edit, until the budget ends. A variant costs its search steps and a step for each cell.

        `steps` limits the search for each, in place of its share of the budget; with 0 only deductions are made.
        """
        edits = iter(edits)
        while batch := list(islice(edits, max(1, min(BATCH_GRIDS, BATCH_CELLS // self.size)))):
            if self.steps_left < 0:
                self.is_complete = False
                return
            outcomes, first, second = solve_grids(self._grids(batch), self._steps_each if steps is None else steps)
            self.steps_left -= int(outcomes["steps"].sum()) + len(batch) * self.size
            statuses, levels = outcomes["status"].tolist(), outcomes["level"].tolist()
            self.is_complete &= steps == 0 or UNDECIDED not in statuses
            yield from map(Trial, batch, statuses, levels, first.reshape(-1, self.size), second.reshape(-1, self.size))

    def proven(self, edits: Iterable[Edit]) -> list[Trial]:
        """The trials of the edits that leave exactly one solution."""
        return [trial for trial in self.solve(edits) if trial.status == SOLVED]

    def possible(self, edits: Iterable[Edit]) -> list[Edit]:
        """The edits after which deductions alone find no contradiction."""
        return [trial.edit for trial in self.solve(edits, steps=0) if trial.status != UNSOLVABLE]

    def _edited(self, edits: list[Edit]) -> NDArray[np.int32]:
        """An array [field, edit, cell]."""
        values = np.repeat(self._values[:, None], len(edits), axis=1)
        for index, edit in enumerate(edits):
            for slot, value in edit.items():
                values[slot // self.size, index, slot % self.size] = value
        return values

    def _grids(self, edits: list[Edit]) -> Grids:
        across, down, digit, white = self._edited(edits)
        starts, cols = np.arange(len(edits) + 1) * self.size, np.full(len(edits), self.cols)
        return frozen_grids(white, digit, down, across, starts, cols)

    def _sign(self, run: int) -> int:
        return 1 if run < self.size else -1

    def _regions(self) -> dict[int, int]:
        """For each run, the first run of its region."""
        region_of: dict[int, int] = {}
        for root in self.cells_of:
            waiting = [root]
            while waiting:
                if (run := waiting.pop()) not in region_of:
                    region_of[run] = root
                    waiting += [self.runs_of[cell][run < self.size] for cell in self.cells_of[run]]
        return region_of
