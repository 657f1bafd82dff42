"""The tables of jigsaws."""

from pipeline.core.schema import METADATA, PUZZLE, REJECTS, Column, Table, answers_table

MIRROR, UPSIDE_DOWN, SWAP = 1, 2, 4  # the moves that an orientation is the sum of
SIDES = ("top", "bottom", "left", "right")

TILE = Column("tile", "int64", "The tile's id", compress=False)
ORIENTATION = Column(
    "orientation", "int32", "A sum of flags, applied in order: 4 transpose, 2 flip upside down, 1 flip left to right"
)

PATTERN = Table(
    "pattern",
    "One row for each # of the pattern in each of its distinct orientations",
    (
        ORIENTATION,
        Column("r", "int32", "The row within the pattern, from 0"),
        Column("c", "int32", "The column within the pattern, from 0"),
    ),
)
TILES = Table(
    "tiles",
    "One row for each tile, as it lies in the file",
    (
        PUZZLE,
        TILE,
        Column("size", "int32", "The pixels along one side"),
        Column(
            "pixels",
            "string",
            "The rows as bits (# is 1) in hex, each padded on the right to a multiple of 4 bits",
            compress=False,
        ),
    ),
)
EDGES = Table(
    "edges",
    "One row for each tile. Edges of a puzzle that are equal, read either way, have the same number",
    (
        PUZZLE,
        TILE,
        *(Column(side, "int32", f"The number of the {side} edge, from 0", compress=False) for side in SIDES),
        Column("lone", "int32", "How many of the four edges no other tile has"),
    ),
)
PLACEMENTS = Table(
    "placements",
    "One row for each tile of a solved puzzle, in reading order",
    (
        PUZZLE,
        TILE,
        Column("r", "int32", "The row of tiles, from 0"),
        Column("c", "int32", "The column of tiles, from 0"),
        ORIENTATION,
    ),
)
SUSPECTS = Table(
    "suspects",
    "One row for each tile that makes its puzzle ambiguous, or is the likeliest to make it unsolvable",
    (
        PUZZLE,
        TILE,
        Column("fault", "string", "differs, optional_corner, stray, beside_gap, crowded or corner_only"),
    ),
)
PICTURES = Table(
    "pictures",
    "One row for each solved puzzle: the insides of its tiles, joined",
    (
        PUZZLE,
        Column("height", "int32", "The rows of pixels"),
        Column("width", "int32", "The columns of pixels"),
        Column("pixels", "string", "Each row in (width + 3) // 4 hex digits, as in tiles", compress=False),
    ),
    on_request=True,
)
MONSTERS = Table(
    "monsters",
    "One row for each place where the pattern lies in a picture",
    (
        PUZZLE,
        Column("r", "int32", "The picture's row at the top of the pattern, from 0"),
        Column("c", "int32", "The picture's column at the left of the pattern, from 0"),
        ORIENTATION,
    ),
)
ANSWERS = answers_table(
    Column("rows", "int32", "The tiles along the shorter side"),
    Column("cols", "int32", "The tiles along the longer side"),
    Column("corner_product", "string", "The exact product of the ids of the corner tiles, in decimal digits"),
    Column("monsters", "int64", "The places where the pattern lies, in any orientation"),
    Column("roughness", "int64", "The # pixels of the picture that no monster covers"),
)
SCHEMAS = (REJECTS, METADATA, PATTERN, TILES, EDGES, PLACEMENTS, SUSPECTS, PICTURES, MONSTERS, ANSWERS)
