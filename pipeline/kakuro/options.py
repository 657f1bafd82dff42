"""The options of a Kakuro collection, and of the generator."""

import re
from dataclasses import dataclass

from pipeline.core.errors import UsageError, unknown
from pipeline.core.kind import option
from pipeline.core.options import grid_size
from pipeline.kakuro.schemas import LEVELS

DEFAULT_BUDGET = 100_000_000
LARGEST_BUDGET = 10**15
SMALLEST_SIDE, LARGEST_SIDE = 5, 30
LARGEST_LAYOUT = 50
DEFAULT_SIZE = "10x10"
PER_LEVEL = 100
"""Ratings go in hundredths, from 1.00 for the easiest easy puzzle to 4.99."""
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
    size: str | None = option(
        None, f"Rows x columns, from 5x5 to 30x30, with the black top row and left column. Default: {DEFAULT_SIZE}"
    )
    level: str = option(ANY_LEVEL, f"The level of every puzzle: {', '.join(LEVELS)}, or {ANY_LEVEL} for a mix")
    rating: str | None = option(None, "The range of every puzzle's rating, from 1 to 4.99: such as 3.4-3.6, or 4.5-")
    layout: str | None = option(None, "A file of patterns of # and ., or of puzzles, whose layouts to use", file=True)

    def __post_init__(self) -> None:
        if self.size is not None and self.layout is not None:
            raise UsageError("a layout has a size of its own; give size or layout, not both")
        if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in self.shape):
            raise UsageError(f"size: expected {SMALLEST_SIDE} to {LARGEST_SIDE} rows and columns, found {self.size}")
        if self.level.lower() not in (*LEVELS, ANY_LEVEL):
            raise unknown("level", self.level, (*LEVELS, ANY_LEVEL))
        if self.ratings and self.ratings[0] > self.ratings[1]:
            low, high = (f"{end / PER_LEVEL:.2f}" for end in self._level_ratings)
            whose = "ratings" if self.level_number is None else f"the ratings of {self.level.lower()} puzzles"
            raise UsageError(f"rating: {self.rating} holds none of {whose}, which go from {low} to {high}")

    @property
    def shape(self) -> tuple[int, int]:
        return grid_size(DEFAULT_SIZE if self.size is None else self.size)

    @property
    def level_number(self) -> int | None:
        """The place of the level in `LEVELS`, or None for any."""
        level = self.level.lower()
        return None if level == ANY_LEVEL else LEVELS.index(level)

    @property
    def ratings(self) -> tuple[int, int] | None:
        """The lowest and the highest rating in hundredths, within those of the level."""
        if self.rating is None:
            return None
        number = r"\s*([0-9]{1,9}(?:\.[0-9]{1,2})?)?\s*"
        ends = re.fullmatch(rf"{number}(?:(-|\N{{EN DASH}}|\.\.|:|to){number})?", self.rating)
        if not ends or not (ends[1] or ends[3]):
            raise UsageError(f"rating: expected a range such as 3.4-3.6, 4.5- or -1.5, found {self.rating!r}")
        low, high = ends[1] or "0", (ends[3] if ends[2] else ends[1]) or "9"
        lowest, highest = self._level_ratings
        return max(round(float(low) * PER_LEVEL), lowest), min(round(float(high) * PER_LEVEL), highest)

    @property
    def _level_ratings(self) -> tuple[int, int]:
        first, last = (0, len(LEVELS) - 1) if self.level_number is None else (self.level_number, self.level_number)
        return (first + 1) * PER_LEVEL, (last + 2) * PER_LEVEL - 1

    def chunk(self) -> int:
        """The number of puzzles in one task. It is small, so that even a short file uses every core."""
        rows, cols = self.shape
        return 1 if self.rating or self.layout else CHUNK_CELLS // (rows * cols)
