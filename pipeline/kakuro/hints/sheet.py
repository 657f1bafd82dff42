"""A grid with pencil marks, on which deductions can be tried from Python."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pipeline.kakuro.combinations import LONGEST_RUN, Combination, combinations
from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.grids import Grids
from pipeline.kakuro.hints.trials import begin, try_digits, try_regions, try_runs
from pipeline.kakuro.messages import run_name
from pipeline.kakuro.solving.masks import ALL
from pipeline.kakuro.solving.propagation import EASY
from pipeline.kakuro.solving.workspace import NONE, workspace

LONGEST_CONTRADICTION = 250
"""In runs looked at. What takes longer counts as trial and error."""

Marks = NDArray[np.int16]
Consequence = tuple[int, dict[int, int]]
"""A run, and the new candidates of the cells that it changed."""


class Sheet:
    """It lives in the thread's workspace, so it is good only until that thread next solves or reads a grid."""

    def __init__(self, grids: Grids) -> None:
        self.grids, self.cols = grids, int(grids.cols[0])
        self._space = workspace()
        begin(self._space, grids)
        work, size = self._space[0], len(grids.white)
        self.marks: Marks = work["candidates"][:size]
        """Each cell's candidates. Deductions are tried on whatever is written here."""
        self.empty: NDArray[np.int64] = work["open_cells"][: work["open_count"]].astype(np.int64)
        self.runs: NDArray[np.int32] = work["runs"][: work["run_count"]]
        self.runs_of: NDArray[np.int32] = work["run_of"][: 2 * size].reshape(size, 2)
        self._lengths = work["length"]
        self._left = np.empty((size, 2), np.int16)
        self._log = np.empty((LONGEST_CONTRADICTION * (LONGEST_RUN + 1), 3), np.int32)

    def left_by(self, rung: int, runs: NDArray[np.int32]) -> Marks:
        """By cell and direction, the candidates that each of `runs` leaves on its own."""
        left = np.full_like(self._left, ALL)
        try_runs(self._space, rung, runs, left)
        return left

    def left_in(self, cell: int, rung: int, run: int) -> int:
        try_runs(self._space, rung, np.array([run], np.int32), self._left)
        return int(self._left[cell, run & 1])

    def left_by_clues(self) -> Marks:
        """The plain pencil marks of each direction: what the clue and the digits already in the run allow."""
        return self.left_by(EASY, self.runs)

    def left_by_regions(self) -> Marks:
        left = self.marks.copy()
        return left if try_regions(self._space, left) else np.zeros_like(left)

    def left_by_contradictions(self, limit: int) -> Marks:
        left, masks = self.marks.copy(), self.marks[self.empty]
        try_digits(self._space, self.empty, masks, limit, self._log)
        left[self.empty] = masks
        return left

    def refutes(self, cell: int, mask: int, limit: int) -> int:
        """Not 0 if the one digit of `mask` in `cell` leads to a contradiction."""
        return try_digits(self._space, np.array([cell]), np.array([mask], np.int16), limit, self._log)

    def consequences(self, cell: int, mask: int, limit: int) -> list[Consequence]:
        """What follows from that digit, up to the run that cannot be filled; nothing if there is no such run."""
        found: list[Consequence] = []
        for run, changed, left in self._log[: self.refutes(cell, mask, limit)].tolist():
            if changed == NONE:
                found.append((run, {}))
            else:
                found[-1][1][changed] = left
        return found

    def place(self, cell: int) -> Place:
        return divmod(cell, self.cols)

    def cells(self, run: int) -> range:
        stride = self.cols if run & 1 else 1
        first = (run >> 1) + stride
        return range(first, first + stride * int(self._lengths[run]), stride)

    def empty_in(self, *runs: int) -> list[int]:
        return list(dict.fromkeys(cell for run in runs for cell in self.cells(run) if not self.grids.digit[cell]))

    def digits_in(self, run: int) -> list[int]:
        return [digit for cell in self.cells(run) if (digit := int(self.grids.digit[cell]))]

    def clue(self, run: int) -> int:
        return int((self.grids.down if run & 1 else self.grids.across)[run >> 1])

    def rest(self, run: int) -> int:
        """What the empty cells of a run with a clue add up to."""
        return self.clue(run) - sum(self.digits_in(run))

    def combinations(self, run: int) -> list[Combination]:
        """The sets of digits that could go in a run's empty cells."""
        total = self.rest(run) if self.clue(run) else None
        return combinations(total, len(self.empty_in(run)), without_digits=self.digits_in(run))

    def name(self, run: int) -> str:
        return run_name(*self.place(run >> 1), bool(run & 1), self.clue(run))

    def region_behind(self, cell: int, run: int) -> Iterator[int]:
        """The runs that empty cells other than `cell` join to `run`."""
        found, seen = [run], {run}
        for each in found:
            yield each
            for other in self.empty_in(each):
                crossing = int(self.runs_of[other, 1 - (each & 1)])
                if other != cell and crossing not in seen:
                    seen.add(crossing)
                    found.append(crossing)
