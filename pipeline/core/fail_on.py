"""The conditions that `fail_on` can name, and the exit status of a run."""

from collections.abc import Iterable, Mapping

from pipeline.core.errors import BadInput, unknown
from pipeline.core.schema import AMBIGUOUS, REJECTED, UNDECIDED, UNSOLVABLE

MISMATCH = "mismatch"
CONDITIONS = MISMATCH, REJECTED, UNSOLVABLE, UNDECIDED, AMBIGUOUS
"""These describe the stored tables, so they last until the problem is fixed. The most serious is first."""
EVENTS = "removed", "changed"
"""These hold only for the run that removes or changes a puzzle."""
FAILED_ON_STATUS = 4


def conditions(given: str | Iterable[str]) -> tuple[str, ...]:
    """The conditions in a list, or in text such as "ambiguous,unsolvable"."""
    names = (given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()
    for name in names:
        if name not in (*CONDITIONS, *EVENTS):
            raise unknown("condition", name, (*CONDITIONS, *EVENTS))
    return tuple(name for name in (*CONDITIONS, *EVENTS) if name in names)


def occurred(fail_on: Iterable[str], counts: Mapping[str, int]) -> list[str]:
    return [name for name in conditions(fail_on) if counts.get(name)]


def exit_status(failed: bool, rejected: bool) -> int:
    return FAILED_ON_STATUS if failed else BadInput.exit_status if rejected else 0
