"""How small and how large a jigsaw may be."""

MIN_SIZE, MAX_SIZE = 3, 4096  # pixels along a tile
MAX_TILES = 250_000
MAX_ID_DIGITS = 18
MAX_PATTERN = 100  # pixels along a pattern
MAX_PATTERN_MARKS = 1000  # each is laid on every pixel of a solid picture
PUZZLE_BYTES = 256 << 20
