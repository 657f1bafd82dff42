"""The limits of a jigsaw, the options of a collection, and the options of the generator."""

from dataclasses import dataclass

from pipeline.core.errors import UsageError
from pipeline.core.kind import option
from pipeline.core.options import grid_size

MIN_SIZE, MAX_SIZE = 3, 4096  # pixels along a tile
MAX_TILES = 250_000
MAX_ID_DIGITS = 18
MAX_PATTERN = 100  # pixels along a pattern
MAX_PATTERN_MARKS = 1000  # in a picture that is all #, each mark is tested at every pixel
PUZZLE_BYTES = 256 << 20

BUDGET, MAX_BUDGET = 20_000_000, 10**15
SEA_MONSTER = (
    "..................#.",
    "#....##....##....###",
    ".#..#..#..#..#..#...",
)
SEPARATOR = b"---\n"
SEPARATOR_HINT = "puzzles in one file need a line --- between them"
PIXELS_A_MONSTER = 400
CHUNK_BYTES = 16 << 20  # large, because checking a chunk takes some milliseconds whatever its size


@dataclass(frozen=True)
class Options:
    pattern: str | None = option(None, "A file with the shape to find, drawn in #, in place of the monster", file=True)
    budget: int = option(BUDGET, "The most search steps that one puzzle may take before it is undecided")

    def __post_init__(self) -> None:
        if not 0 <= self.budget <= MAX_BUDGET:
            raise UsageError(f"budget: expected 0 to {MAX_BUDGET:,} steps, found {self.budget}")


@dataclass(frozen=True)
class GeneratorOptions:
    size: str = option("12x12", "Rows x columns of tiles")
    tile_size: int = option(10, "The pixels along one side of a tile")
    monsters: int | None = option(None, "The number of monsters in each picture. Default: a random number")

    def __post_init__(self) -> None:
        rows, cols = self.shape
        if not 1 <= rows * cols <= MAX_TILES:
            raise UsageError(f"size: expected 1 to {MAX_TILES:,} tiles, found {self.size}")
        if not MIN_SIZE <= self.tile_size <= MAX_SIZE:
            raise UsageError(f"tile size: expected {MIN_SIZE} to {MAX_SIZE:,} pixels, found {self.tile_size}")
        if self.puzzle_bytes > PUZZLE_BYTES:
            raise UsageError(f"{self.size} tiles of {self.tile_size} pixels take more than {PUZZLE_BYTES >> 20} MB")
        if self.edges > (supply := sum(distinct_edges(self.tile_size))):
            enough = next(size for size in range(self.tile_size, MAX_SIZE) if sum(distinct_edges(size)) >= self.edges)
            raise UsageError(
                f"{self.size} tiles need {self.edges:,} distinct edges, but tiles of {self.tile_size} pixels are too "
                f"small: they have {supply:,}. Use a tile size of {enough} or more"
            )
        if self.monsters is not None and not 0 <= self.monsters <= self.room:
            space = f"{self.size} tiles of {self.tile_size} pixels"
            expected = f"0 to {self.room:,}, which is what fits" if self.room else "0, as no monster fits"
            raise UsageError(f"monsters: expected {expected} in {space}, found {self.monsters}")

    @property
    def shape(self) -> tuple[int, int]:
        """(rows, columns), swapped if that makes room for more monsters."""
        return max(shape := grid_size(self.size), shape[::-1], key=self._room)

    @property
    def edges(self) -> int:
        rows, cols = self.shape
        return 2 * rows * cols + rows + cols

    @property
    def room(self) -> int:
        """The most monsters that fit side by side."""
        return self._room(self.shape)

    @property
    def monster_counts(self) -> range:
        """The numbers of monsters that a picture may have."""
        if self.monsters is not None:
            return range(self.monsters, self.monsters + 1)
        rows, cols = self.shape
        usual = round(rows * cols * (self.tile_size - 2) ** 2 / PIXELS_A_MONSTER)
        return range(min(max(1, usual // 2), self.room), min(max(3, usual * 3 // 2), self.room) + 1)

    @property
    def puzzle_bytes(self) -> int:
        """An upper bound on the length of one puzzle's text."""
        rows, cols = self.shape
        return rows * cols * (self.tile_size * (self.tile_size + 1) + len(f"Tile {MAX_TILES}:\n\n")) + len(SEPARATOR)

    @property
    def chunk(self) -> int:
        return max(1, CHUNK_BYTES // self.puzzle_bytes)

    def _room(self, shape: tuple[int, int]) -> int:
        height, width = (tiles * (self.tile_size - 2) for tiles in shape)
        return (height // len(SEA_MONSTER)) * (width // len(SEA_MONSTER[0]))


def distinct_edges(size: int) -> tuple[int, int, int]:
    """How many edges have `#` at no end, at one and at both. Palindromes are left out, and reverses count once."""
    middles, palindromes = 2 ** (size - 2), 2 ** ((size - 1) // 2)
    return (middles - palindromes) // 2, middles, (middles - palindromes) // 2
