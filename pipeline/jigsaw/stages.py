"""The stages of jigsaws. Each is named after the table that it returns, and its parameters after what it needs."""

import pandas as pd

from pipeline.core.joins import with_answers
from pipeline.core.schema import SOLVED
from pipeline.core.validation import require
from pipeline.jigsaw import solver
from pipeline.jigsaw.options import BUDGET
from pipeline.jigsaw.reasons import STATUS_OF, reasons
from pipeline.jigsaw.schemas import EDGES, MIRROR, SWAP, UPSIDE_DOWN

POSE = ["r", "c", "orientation"]
PLACEMENT = ["puzzle", "tile", *POSE]
SEARCH = ["puzzle", "outcome", "tiles", "rows", "other_rows"]
SUSPECT = ["puzzle", "tile", "fault"]


def pattern(marks: pd.DataFrame) -> pd.DataFrame:
    """The `marks` (r, c) in each of their distinct orientations, so that a symmetric monster counts once."""
    require(marks, "marks", ["r", "c"])
    upright = marks[["r", "c"]] - marks[["r", "c"]].min()
    shapes = {0: upright, SWAP: upright.rename(columns={"r": "c", "c": "r"})}
    shapes |= {key + UPSIDE_DOWN: shape.assign(r=shape["r"].max() - shape["r"]) for key, shape in shapes.items()}
    shapes |= {key + MIRROR: shape.assign(c=shape["c"].max() - shape["c"]) for key, shape in shapes.items()}
    turned = pd.concat(shapes, names=["orientation"]).reset_index("orientation").sort_values(["orientation", "r", "c"])
    distinct = turned.groupby("orientation").agg(tuple).drop_duplicates()
    return turned[turned["orientation"].isin(distinct.index)].reset_index(drop=True)


def assemblies(tiles: pd.DataFrame, budget: int = BUDGET) -> pd.DataFrame:
    """Each tile with its edges, its place in the first assembly found and any `fault`.

    `r`, `c` and `orientation` are null if no assembly was found. The other columns describe the whole puzzle: the
    `outcome` of its search, its number of `tiles`, the `rows` of that assembly, and the `other_rows` of an assembly of
    another shape. The last two are null if there is no such assembly.
    """
    return solver.assemble(tiles, budget)


def edges(assemblies: pd.DataFrame) -> pd.DataFrame:
    """The four edges of each tile, numbered so that equal edges have equal numbers, and how many match no tile."""
    require(assemblies, "assemblies", EDGES.names)
    return assemblies[EDGES.names].reset_index(drop=True)


def placements(assemblies: pd.DataFrame) -> pd.DataFrame:
    """The row, column and orientation of each tile of the solved puzzles."""
    require(assemblies, "assemblies", [*PLACEMENT, "outcome"], nullable=POSE)
    placed = assemblies[PLACEMENT][assemblies["outcome"] == "unique"].reset_index(drop=True)
    require(placed, "assemblies", POSE)
    return placed.astype(dict.fromkeys(POSE, "int32"))


def suspects(assemblies: pd.DataFrame) -> pd.DataFrame:
    """The tiles that are likely to make a puzzle ambiguous or unsolvable."""
    require(assemblies, "assemblies", SUSPECT, nullable=["fault"])
    return assemblies.loc[assemblies["fault"].notna(), SUSPECT].sort_values(["puzzle", "tile"], ignore_index=True)


def verdicts(assemblies: pd.DataFrame, suspects: pd.DataFrame, budget: int = BUDGET) -> pd.DataFrame:
    """(puzzle, status, reason) for each puzzle."""
    require(assemblies, "assemblies", SEARCH, nullable=["rows", "other_rows"])
    require(suspects, "suspects", SUSPECT)
    found = assemblies[SEARCH].drop_duplicates("puzzle", ignore_index=True)
    status = STATUS_OF.reindex(found["outcome"]).set_axis(found.index)
    reason = reasons(found[status != SOLVED], suspects, budget)
    return pd.DataFrame({"puzzle": found["puzzle"], "status": status, "reason": reason})


def corners(placements: pd.DataFrame) -> pd.DataFrame:
    """The placements at the corners of each rectangle: four, or two in a single row, or one."""
    require(placements, "placements", ["puzzle", "tile", "r", "c"])
    outer = placements[["puzzle", "tile", "r", "c"]]
    for axis in "r", "c":
        last = outer.groupby("puzzle")[axis].transform("max")
        outer = outer[(outer[axis] == 0) | (outer[axis] == last)]
    return outer.reset_index(drop=True)


def pictures(placements: pd.DataFrame, tiles: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, height, width, pixels): the tiles as they are placed, without their borders."""
    return solver.join_insides(placements, tiles)


def monsters(pictures: pd.DataFrame, pattern: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, r, c, orientation) for each place where the pattern lies wholly on `#`."""
    return solver.find_pattern(pictures, pattern)


def roughness(pictures: pd.DataFrame, monsters: pd.DataFrame, pattern: pd.DataFrame) -> pd.DataFrame:
    """(puzzle, roughness): the `#` of each picture that none of `monsters` covers."""
    uncovered = solver.count_uncovered(pictures, monsters, pattern)
    return pd.DataFrame({"puzzle": pictures["puzzle"].array, "roughness": uncovered})


def answers(
    verdicts: pd.DataFrame,
    corners: pd.DataFrame,
    monsters: pd.DataFrame,
    roughness: pd.DataFrame,
    puzzles: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """`verdicts` with the numbers of the solved puzzles, and with the other columns of `puzzles` if it is given."""
    require(verdicts, "verdicts", ["puzzle", "status", "reason"], nullable=["reason"])
    require(corners, "corners", ["puzzle", "tile", "r", "c"])
    require(monsters, "monsters", ["puzzle"])
    require(roughness, "roughness", ["puzzle", "roughness"])
    by_puzzle = corners.groupby("puzzle")
    rows, cols = by_puzzle["r"].max() + 1, by_puzzle["c"].max() + 1
    products = [1] * len(rows)  # Python's integers are exact
    for group, tile in zip(by_puzzle.ngroup().tolist(), corners["tile"].astype("int64").tolist(), strict=True):
        products[group] *= tile
    numbers = {
        "rows": rows.astype("Int32"),
        "cols": cols.astype("Int32"),
        "corner_product": pd.Series(map(str, products), rows.index, "str"),
        "monsters": monsters["puzzle"].value_counts(sort=False).reindex(rows.index, fill_value=0).astype("Int64"),
        "roughness": roughness.set_index("puzzle")["roughness"].astype("Int64"),
    }
    found = verdicts[["puzzle", "status", "reason"]].join(pd.DataFrame(numbers, rows.index), on="puzzle")
    return found if puzzles is None else with_answers(puzzles, found)
