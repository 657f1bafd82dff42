"""What a Kakuro collection can be told."""

from dataclasses import dataclass

from pipeline.errors import UsageError
from pipeline.kind import option

DEFAULT_BUDGET = 100_000_000
LARGEST_BUDGET = 10**15


@dataclass(frozen=True)
class Options:
    budget: int = option(DEFAULT_BUDGET, "The search steps that one puzzle may take before it is called undecided")

    def __post_init__(self) -> None:
        if type(self.budget) is not int or not 0 <= self.budget <= LARGEST_BUDGET:
            raise UsageError(f"budget must be a whole number from 0 to {LARGEST_BUDGET:,}, not {self.budget!r}")
