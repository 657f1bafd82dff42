"""Which of the nine rules a grid breaks, as plain values."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pipeline.core.messages import listed
from pipeline.core.schema import SOLVED, UNDECIDED
from pipeline.kakuro.formats.grid import Grid, Place, cells_of, rows_of

if TYPE_CHECKING:
    import pandas as pd


class Violation(NamedTuple):
    rule: int
    place: Place
    message: str

    @property
    def line(self) -> str:
        return f"rule {self.rule} at {self.place}: {self.message}"


class RuleCheck(NamedTuple):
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


def rule_checks(cells: "pd.DataFrame") -> Iterator[tuple[str, RuleCheck]]:
    """Check each puzzle in the table `cells`. Yield its id and the result."""
    from pipeline.kakuro import stages

    verdicts = stages.verdicts(cells)
    violations = stages.violations(cells, stages.runs(cells), verdicts)
    broken = defaultdict(list)
    for puzzle, rule, r, c, message in rows_of(violations, "puzzle", "rule", "r", "c", "message"):
        broken[puzzle].append(Violation(rule, (r, c), message))
    for puzzle, status, level in rows_of(verdicts, "puzzle", "status", "level"):
        yield puzzle, RuleCheck(status, level if status == SOLVED else None, broken[puzzle])


def check_rules(grid: Grid) -> RuleCheck:
    [(_, rule_check)] = rule_checks(cells_of(grid))
    return rule_check
