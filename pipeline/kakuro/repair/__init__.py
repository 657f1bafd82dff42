"""The smallest changes that leave a faulty grid with exactly one solution, each proven by the solver."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.compiled.statuses import AMBIGUOUS, SOLVED
from pipeline.core import schema
from pipeline.core.errors import UsageError
from pipeline.core.messages import counted
from pipeline.kakuro.formats.grid import Grid, grids
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.ordering import in_reading_order
from pipeline.kakuro.repair import ambiguity, typos
from pipeline.kakuro.repair.variants import FIELDS, Trial, Variants
from pipeline.kakuro.schemas import LEVELS

MOST_LISTED = 20
"""Of the proposals that undo more than one slip, or that remove an ambiguity."""


class Change(NamedTuple):
    r: int
    c: int
    field: str
    """The column of `cells` that changes: across, down or digit."""
    old: int
    """0 where there was no clue or no digit."""
    new: int

    def __str__(self) -> str:
        what = "given" if self.field == "digit" else f"{self.field} clue"
        return f"{what} at {self.r, self.c}: {self.old or 'none'} -> {self.new or 'none'}"


@dataclass(frozen=True)
class Proposal:
    original: Grid
    changes: list[Change]
    slip: str | None
    """The one slip in typing that would explain the fault."""
    level: str

    @property
    def grid(self) -> Grid:
        grid = [list(row) for row in self.original]
        for r, c, field, _, new in self.changes:
            grid[r][c] = grid[r][c]._replace(**{field: new})  # type: ignore[arg-type]
        return grid

    def __str__(self) -> str:
        return "; ".join(map(str, self.changes)) + f" ({f'{self.slip}; ' if self.slip else ''}level {self.level})"


class Repair(NamedTuple):
    status: str
    """Of the grid as it was."""
    proposals: list[Proposal]
    """The likeliest first. Empty where the grid has one solution already."""
    is_complete: bool
    """False if the search was not exhaustive, so that there may be more proposals, or smaller ones."""

    @property
    def lines(self) -> list[str]:
        if self.status == schema.SOLVED:
            return ["nothing to mend: it has exactly one solution"]
        count = counted(len(self.proposals), "proposal") if self.proposals else "no small change mends it"
        summary = f"{self.status}  {count}{'' if self.is_complete else '; the search was not exhaustive'}"
        return [summary, *(f"{number:>4}. {proposal}" for number, proposal in enumerate(self.proposals, 1))]

    def proposal(self, number: int) -> Proposal:
        """Counted from 1."""
        if not 1 <= number <= len(self.proposals):
            raise UsageError(f"there is no proposal {number}, only {counted(len(self.proposals), 'proposal')}")
        return self.proposals[number - 1]

    def rows(self, puzzle: str) -> list[dict[str, Any]]:
        return [
            {
                "puzzle": puzzle,
                "proposal": number,
                "changes": [change._asdict() for change in proposal.changes],
                "slip": proposal.slip,
                "level": proposal.level,
                "grid": tokens(proposal.grid),
            }
            for number, proposal in enumerate(self.proposals, 1)
        ]


def repairs(cells: pd.DataFrame, budget: int = DEFAULT_BUDGET, keep_clues: bool = False) -> pd.DataFrame:
    """A row for each proposal for each faulty puzzle in the table `cells`."""
    cells = in_reading_order(cells)
    rows = [row for puzzle, grid in grids(cells) for row in repair(grid, budget, keep_clues).rows(puzzle)]
    return pd.DataFrame(rows, columns=["puzzle", "proposal", "changes", "slip", "level", "grid"])


def repair(grid: Grid, budget: int = DEFAULT_BUDGET, keep_clues: bool = False) -> Repair:
    """With `keep_clues`, an ambiguous grid gets givens and no changed clues."""
    variants = Variants(grid, budget)
    [original] = variants.solve([{}], steps=budget)
    status = schema.STATUSES[original.status]
    is_hopeless = len(variants.gaps({})) > 2 or not all(map(variants.sums, variants.cells_of))
    if original.status == SOLVED or is_hopeless:
        return Repair(status, [], True)

    def unlikeliness(trial: Trial) -> tuple[int, int, int]:
        slips = typos.slips_undone(variants, trial.edit)
        return len(slips), sum(map(typos.SLIPS.index, slips)), trial.level

    is_ambiguous = original.status == AMBIGUOUS
    solvable = [] if is_ambiguous and keep_clues else sorted(typos.one_slip(variants), key=unlikeliness)
    if unique := [trial for trial in solvable if trial.status == SOLVED]:
        return Repair(status, [_proposal(grid, variants, trial, True) for trial in unique], variants.is_complete)
    if is_ambiguous:
        found = _disambiguated(variants, original, keep_clues)
    else:
        with variants.spending(budget // 5):
            found = typos.two_clues(variants, list(variants.cells_of))
        if solvable and not found:
            found = _disambiguated(variants, solvable[0], keep_clues)
    fewest = min((len(trial.edit) for trial in found), default=0)
    found = sorted((trial for trial in found if len(trial.edit) == fewest), key=unlikeliness)[:MOST_LISTED]
    return Repair(status, [_proposal(grid, variants, trial, False) for trial in found], variants.is_complete)


def _disambiguated(variants: Variants, ambiguous: Trial, keep_clues: bool) -> list[Trial]:
    found: list[Trial] = []
    if not keep_clues:
        with variants.spending(variants.steps_left // 2):
            found = ambiguity.changed_clues(variants, ambiguous)
        if not any(len(trial.edit) <= 2 for trial in found):
            differing = np.flatnonzero(ambiguous.first != ambiguous.second).tolist()
            suspects = sorted({run for cell in differing for run in variants.runs_of[cell]})
            with variants.spending(variants.steps_left // 5):
                pairs = typos.two_clues(variants, suspects)
            variants.is_complete &= bool(pairs or not found)
            found = pairs or found
    return found or ambiguity.fewest_givens(variants, ambiguous.edit)


def _proposal(grid: Grid, variants: Variants, trial: Trial, is_one_slip: bool) -> Proposal:
    changes = [
        Change(*variants.place(slot), FIELDS[slot // variants.size], variants.values[slot], value)
        for slot, value in trial.edit.items()
    ]
    is_one_slip |= typos.is_swap(variants, trial.edit)
    slip = typos.slips_undone(variants, trial.edit)[0] if is_one_slip else None
    return Proposal(grid, sorted(changes), slip, LEVELS[trial.level])
