"""The options of a Kakuro collection, and of the generator."""

from dataclasses import dataclass

from pipeline.core.errors import UsageError, unknown
from pipeline.core.kind import option
from pipeline.core.options import grid_size
from pipeline.kakuro.schemas import LEVELS

DEFAULT_BUDGET = 100_000_000
LARGEST_BUDGET = 10**15
SMALLEST_SIDE, LARGEST_SIDE = 5, 30
ANY_LEVEL = "any"
CHUNK_CELLS = 3000


@dataclass(frozen=True)
class Options:
    budget: int = option(DEFAULT_BUDGET, "The search steps that one puzzle may take before it is called undecided")

    def __post_init__(self) -> None:
        if type(self.budget) is not int or not 0 <= self.budget <= LARGEST_BUDGET:
            raise UsageError(f"budget must be a whole number from 0 to {LARGEST_BUDGET:,}, not {self.budget!r}")


@dataclass(frozen=True)
class GeneratorOptions:
    size: str = option("10x10", "Rows x columns, from 5x5 to 30x30, with the black top row and left column")
    level: str = option(ANY_LEVEL, f"The level of every puzzle: {', '.join(LEVELS)}, or {ANY_LEVEL} for a mix")

    def __post_init__(self) -> None:
        if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in self.shape):
            raise UsageError(f"size: expected {SMALLEST_SIDE} to {LARGEST_SIDE} rows and columns, found {self.size}")
        if self.level.lower() not in (*LEVELS, ANY_LEVEL):
            raise unknown("level", self.level, (*LEVELS, ANY_LEVEL))

    @property
    def shape(self) -> tuple[int, int]:
        return grid_size(self.size)

    @property
    def rung(self) -> int | None:
        """The place of the level in `LEVELS`, or None for any."""
        level = self.level.lower()
        return None if level == ANY_LEVEL else LEVELS.index(level)

    def chunk(self) -> int:
        """The puzzles that take some hundredths of a second, so that cores share even a short file."""
        rows, cols = self.shape
        return CHUNK_CELLS // (rows * cols)
