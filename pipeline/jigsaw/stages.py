"""The stages of jigsaws. Each takes the table `tiles`, or the same tiles as the reader packed them."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.core.errors import UsageError
from pipeline.jigsaw.kernels.intrinsics import Flat
from pipeline.jigsaw.kernels.matching import Chains, number_edges
from pipeline.jigsaw.kernels.monsters import Shapes
from pipeline.jigsaw.options import BUDGET
from pipeline.jigsaw.pictures import Pixels, oriented
from pipeline.jigsaw.reasons import reasons, statuses
from pipeline.jigsaw.schemas import SIDES
from pipeline.jigsaw.tilesets import TileSets

Tiles: TypeAlias = pd.DataFrame | TileSets


def pattern(pixels: Pixels) -> pd.DataFrame:
    """The `#` of a pattern in each orientation that looks new, so that a symmetric monster counts once."""
    shapes: dict[bytes, pd.DataFrame] = {}
    for orientation in range(8):
        cells = np.argwhere(oriented(pixels, orientation))
        shapes.setdefault(
            cells.tobytes(), pd.DataFrame({"orientation": orientation, "r": cells[:, 0], "c": cells[:, 1]})
        )
    return pd.concat(shapes.values(), ignore_index=True)


def tiles(sets: TileSets) -> pd.DataFrame:
    """One row for each tile (puzzle, tile, size, pixels)."""
    size = sets.packed.size.astype(np.int16).repeat(sets.counts)
    return _table(sets, sets.counts, tile=sets.packed.ids, size=size, pixels=pd.array(sets.hex_pixels(), dtype="str"))


def edges(tiles: Tiles) -> pd.DataFrame:
    """The numbers of each tile's four edges, and how many of them are lone."""
    sets = TileSets.of(tiles)
    ids, chains = sets.packed.ids, Chains.fitting(sets.packed)
    sides, lone = np.empty((len(SIDES), len(ids)), np.int32), np.zeros(len(ids), np.int8)
    number_edges(sets.packed, chains, np.empty_like(chains.next), sides, lone)
    return _table(sets, sets.counts, tile=ids, **dict(zip(SIDES, sides, strict=True)), lone=lone)


def placements(tiles: Tiles, budget: int = BUDGET) -> pd.DataFrame:
    """The row, column and orientation of each tile of the solved puzzles."""
    sets = TileSets.of(tiles)
    rows = sets.solved_rows(budget)
    counts = sets.counts * (rows > 0)
    poses = sets.assemblies(budget).layout[(rows > 0).repeat(sets.counts)]
    widths = (counts // np.maximum(rows, 1)).repeat(rows)
    tile = sets.packed.ids.take(sets.packed.first[:-1].repeat(counts) + (poses >> 3))
    r, c = _counted(rows).repeat(widths), _counted(widths)
    return _table(sets, counts, tile=tile, r=r, c=c, orientation=poses.astype(np.int8) & 7)


def monsters(tiles: Tiles, pattern: pd.DataFrame, budget: int = BUDGET) -> pd.DataFrame:
    """The places where the pattern lies in the pictures of the solved puzzles."""
    sets = TileSets.of(tiles)
    shapes = _shapes(pattern)
    r, c, orientation = sets.monster_places(shapes, budget)
    counts, _ = sets.monster_counts(shapes, budget)
    return _table(sets, counts, r=r, c=c, orientation=orientation.astype(np.int8))


def answers(
    tiles: Tiles, pattern: pd.DataFrame, budget: int = BUDGET, puzzles: pd.DataFrame | None = None
) -> pd.DataFrame:
    """One row for each puzzle: its status, and its answers or the reason that it has none."""
    sets = TileSets.of(tiles)
    rows = sets.solved_rows(budget)
    cols, unsolved = sets.counts // np.maximum(rows, 1), rows == 0
    count, roughness = sets.monster_counts(_shapes(pattern), budget)
    columns = {
        "puzzle": sets.puzzles,
        "status": pd.array(statuses(sets.assemblies(budget)), dtype="str"),
        "reason": pd.array(reasons(sets, budget), dtype="str"),
        "rows": pd.arrays.IntegerArray(rows.astype(np.int32), unsolved.copy()),
        "cols": pd.arrays.IntegerArray(cols.astype(np.int32), unsolved.copy()),
        "corner_product": pd.array(_corner_products(sets, budget, rows, cols), dtype="str"),
        "monsters": pd.arrays.IntegerArray(count, unsolved.copy()),
        "roughness": pd.arrays.IntegerArray(roughness, unsolved),
    }
    found = pd.DataFrame(columns, copy=False)
    return found if puzzles is None else puzzles.merge(found, on="puzzle")


def _corner_products(sets: TileSets, budget: int, rows: Flat, cols: Flat) -> pa.Array:
    first, layout = sets.packed.first[:-1], sets.assemblies(budget).layout
    cells = first + np.array([0 * cols, cols - 1, (rows - 1) * cols, rows * cols - 1]) * (rows > 0)
    distinct = np.array([rows > 0, (rows > 0) & (cols > 1), rows > 1, rows > 1])
    ids = np.where(distinct, sets.packed.ids[first + (layout[cells] >> 3) * distinct], 1)
    fits_int64 = int(ids.max(initial=0)) ** len(ids) < 2**63
    products = ids.prod(axis=0) if fits_int64 else list(map(str, ids.astype(object).prod(axis=0)))
    return pa.array(products, mask=rows == 0).cast(pa.large_string())


def _shapes(pattern: pd.DataFrame) -> Shapes:
    orientation, r, c = (pattern[name].to_numpy(np.int64) for name in ("orientation", "r", "c"))
    if min(r.min(initial=0), c.min(initial=0)) < 0:
        raise UsageError("expected the rows and columns of the pattern to count from 0")
    order = np.argsort(orientation, kind="stable")
    return Shapes(np.searchsorted(orientation[order], np.arange(9)), r[order], c[order])


def _counted(lengths: Flat) -> Flat:
    """0 .. length - 1 for each length in turn."""
    starts = (lengths.cumsum() - lengths).astype(np.int32)
    return np.arange(lengths.sum(), dtype=np.int32) - starts.repeat(lengths)


def _table(sets: TileSets, counts: Flat, **columns: object) -> pd.DataFrame:
    """A table with counts[p] rows for puzzle p."""
    return pd.DataFrame({"puzzle": sets.puzzles.repeat(counts), **columns}, copy=False)
