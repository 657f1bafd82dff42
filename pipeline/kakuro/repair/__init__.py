"""The smallest changes that leave a faulty grid with exactly one solution, each proven by the solver."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.core import schema
from pipeline.core.errors import UsageError
from pipeline.core.messages import counted, listed
from pipeline.kakuro.formats.grid import Grid, grids
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.options import DEFAULT_BUDGET
from pipeline.kakuro.ordering import in_reading_order
from pipeline.kakuro.repair import ambiguity, typos
from pipeline.kakuro.repair.variants import FIELDS, Flaws, Trial, Variants
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving import AMBIGUOUS, SOLVED, UNSOLVABLE

MOST_LISTED = 20
"""The limit on proposals that undo more than one slip, or that remove an ambiguity."""
MOST_BAD_CLUES = 4
"""The most missing and stray clues that one wrong cell can cause."""


class Change(NamedTuple):
    r: int
    c: int
    field: str
    """The column of `cells` that changes: across, down, digit or white."""
    old: int
    """0 means no clue, no digit or a black cell."""
    new: int

    def __str__(self) -> str:
        if self.field == "white":
            return f"cell at {self.r, self.c}: {'black -> white' if self.new else 'white -> black'}"
        what = "given" if self.field == "digit" else f"{self.field} clue"
        return f"{what} at {self.r, self.c}: {self.old or 'none'} -> {self.new or 'none'}"


@dataclass(frozen=True)
class Proposal:
    original: Grid
    changes: list[Change]
    slip: str | None
    """The one slip in typing that would explain the fault."""
    level: str
    broken_rules: list[int]
    """The rules, other than those of style, that the repaired grid still breaks."""

    @property
    def grid(self) -> Grid:
        grid = [list(row) for row in self.original]
        for r, c, field, _, new in self.changes:
            grid[r][c] = grid[r][c]._replace(**{field: bool(new) if field == "white" else new})  # type: ignore[arg-type]
        return grid

    def __str__(self) -> str:
        rules = (
            self.broken_rules and f"still breaks rule{'s' * (len(self.broken_rules) > 1)} {listed(self.broken_rules)}"
        )
        remarks = [remark for remark in (self.slip, f"level {self.level}", rules) if remark]
        return f"{'; '.join(map(str, self.changes))} ({'; '.join(remarks)})"


class Repair(NamedTuple):
    status: str
    """The status of the grid before any repair."""
    proposals: list[Proposal]
    """The likeliest first. It is empty if the grid needs no repair, or if none was found."""
    is_complete: bool
    """False if the search was not exhaustive, so that there may be more proposals, or smaller ones."""

    @property
    def is_needed(self) -> bool:
        return self.status != schema.SOLVED or bool(self.proposals)

    @property
    def lines(self) -> list[str]:
        if not self.is_needed:
            return ["nothing to repair: it has exactly one solution"]
        status = "solved, but with a missing or stray clue" if self.status == schema.SOLVED else self.status
        count = counted(len(self.proposals), "proposal") if self.proposals else "no small change repairs it"
        summary = f"{status}  {count}{'' if self.is_complete else '; the search was not exhaustive'}"
        return [summary, *(f"{number:>4}. {proposal}" for number, proposal in enumerate(self.proposals, 1))]

    def proposal(self, number: int) -> Proposal:
        """The proposal with this number, counted from 1."""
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
                "broken_rules": proposal.broken_rules,
                "grid": tokens(proposal.grid),
            }
            for number, proposal in enumerate(self.proposals, 1)
        ]


def repairs(cells: pd.DataFrame, budget: int = DEFAULT_BUDGET, keep_clues: bool = False) -> pd.DataFrame:
    """A row for each proposal for each faulty puzzle in the table `cells`."""
    cells = in_reading_order(cells)
    rows = [row for puzzle, grid in grids(cells) for row in repair(grid, budget, keep_clues).rows(puzzle)]
    return pd.DataFrame(rows, columns=["puzzle", "proposal", "changes", "slip", "level", "broken_rules", "grid"])


def repair(grid: Grid, budget: int = DEFAULT_BUDGET, keep_clues: bool = False) -> Repair:
    """With `keep_clues`, an ambiguous grid gets givens and no changed clues."""
    variants = Variants(grid, budget)
    [original] = variants.solve([{}], steps=budget)
    status = schema.STATUSES[original.status]
    bad_clues, is_ambiguous = variants.bad_clues({}), original.status == AMBIGUOUS
    if original.status == SOLVED and not 0 < len(bad_clues) <= MOST_BAD_CLUES:
        return Repair(status, [], True)

    def unlikeliness(trial: Trial) -> tuple[Flaws, int, int, int]:
        slips = typos.slips_undone(variants, trial.edit)
        return variants.flaws(trial.edit), len(slips), sum(map(typos.SLIPS.index, slips)), trial.level

    solvable = [] if is_ambiguous and keep_clues else sorted(_one_slip(variants, original), key=unlikeliness)
    unique = [trial for trial in solvable if trial.status == SOLVED]
    if original.status == SOLVED:  # a puzzle may leave out clues on purpose, so only a complete fix is proposed
        unique = [trial for trial in unique if not variants.bad_clues(trial.edit)]
    # No clue makes a run of ten cells possible, and two clues can balance only two regions.
    is_hopeless = len(variants.gaps({})) > 2 or not all(map(variants.sums, variants.cells_of))
    if unique or original.status == SOLVED or is_hopeless:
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


def _one_slip(variants: Variants, original: Trial) -> list[Trial]:
    """Try the kinds of slip in turn, until one gives a proposal that breaks no rule."""
    found: list[Trial] = []
    for trials in _trials_by_slip(variants, original):
        found += trials
        if any(trial.status == SOLVED and not variants.bad_clues(trial.edit) for trial in trials):
            break
    return found


def _trials_by_slip(variants: Variants, original: Trial) -> Iterator[list[Trial]]:
    is_solvable, (likely, black, white) = original.status != UNSOLVABLE, typos.colour_suspects(variants)
    yield typos.one_colour(variants, likely, is_solvable) + (typos.one_clue_cell(variants) if is_solvable else [])
    runs = [run for run in variants.cells_of if original.status != SOLVED or not variants.values[run]]
    yield typos.one_number(variants, runs) + typos.one_colour(variants, black, is_solvable)
    with variants.spending(variants.steps_left // 5):
        blackened = typos.one_colour(variants, white, is_solvable)
    yield blackened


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
    changes.sort(key=lambda change: (change.r, change.c, change.field != "white", change.field))
    return Proposal(grid, changes, slip, LEVELS[trial.level], sorted(set(variants.bad_clues(trial.edit).values())))
