"""What the solver and the nine rules say of a grid, as plain values."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pipeline.core.messages import listed
from pipeline.core.schema import SOLVED, UNDECIDED
from pipeline.kakuro.formats.grid import FrozenGrid, Grid, Place, cells_of, filled, frozen, rows_of

if TYPE_CHECKING:
    import pandas as pd


class Violation(NamedTuple):
    rule: int
    place: Place
    message: str

    @property
    def line(self) -> str:
        return f"rule {self.rule} at {self.place}: {self.message}"


class Verdict(NamedTuple):
    status: str
    level: str | None
    violations: list[Violation]

    @property
    def summary(self) -> str:
        broken = sorted({each.rule for each in self.violations if each.rule < 9 or self.status != UNDECIDED})
        kept = "well made: keeps all nine rules" if self.status == SOLVED else "keeps the other eight rules"
        shape = f"breaks rule{'s' * (len(broken) > 1)} {listed(broken)}" if broken else kept
        return f"{shape}; " + (f"one solution, level {self.level}" if self.status == SOLVED else self.status)

    @property
    def lines(self) -> list[str]:
        return [*(violation.line for violation in self.violations), self.summary]


class Solutions(NamedTuple):
    status: str
    grids: list[Grid]
    """One if the puzzle is solved, two if it is ambiguous."""


def verdicts_of(cells: "pd.DataFrame") -> Iterator[tuple[str, Verdict]]:
    """The id and the verdict of each puzzle in `cells`."""
    from pipeline.kakuro import stages

    verdicts = stages.verdicts(cells)
    violations = stages.violations(cells, stages.runs(cells), verdicts)
    broken = defaultdict(list)
    for puzzle, rule, r, c, message in rows_of(violations, "puzzle", "rule", "r", "c", "message"):
        broken[puzzle].append(Violation(rule, (r, c), message))
    for puzzle, status, level in rows_of(verdicts, "puzzle", "status", "level"):
        yield puzzle, Verdict(status, level if status == SOLVED else None, broken[puzzle])


def verdict_of(grid: Grid) -> Verdict:
    [(_, verdict)] = verdicts_of(cells_of(grid))
    return verdict


def solutions_of(grid: Grid) -> Solutions:
    return _solutions(frozen(grid))


@lru_cache(maxsize=16)
def _solutions(grid: FrozenGrid) -> Solutions:
    from pipeline.kakuro import stages

    [(status, *texts)] = rows_of(stages.verdicts(cells_of(grid)), "status", "first", "second")
    return Solutions(status, [filled(grid, text) for text in texts if isinstance(text, str)])
