"""The functions that the stages call. Each checks its tables, packs them into arrays and runs kernels on those."""

import numpy as np
import pandas as pd
from pandas.arrays import IntegerArray

from pipeline.core.parallel import in_slices
from pipeline.jigsaw.kernels import monsters as scanning
from pipeline.jigsaw.kernels import outcomes
from pipeline.jigsaw.kernels.backtracking import Board
from pipeline.jigsaw.kernels.bitmaps import Bitmaps
from pipeline.jigsaw.kernels.direct import assemble_directly
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat
from pipeline.jigsaw.kernels.matching import Chains
from pipeline.jigsaw.kernels.outcomes import Assemblies, Cells, list_cells
from pipeline.jigsaw.kernels.painting import paint, place_tiles
from pipeline.jigsaw.kernels.poses import Packed
from pipeline.jigsaw.kernels.search import search
from pipeline.jigsaw.kernels.suspects import find_suspects
from pipeline.jigsaw.options import Options
from pipeline.jigsaw.packing import (
    hex_pictures,
    pack_monsters,
    pack_pattern,
    pack_pictures,
    pack_placements,
    pack_tiles,
    refusal,
)
from pipeline.jigsaw.pictures import Pixels
from pipeline.jigsaw.reasons import FAULTS, OUTCOMES
from pipeline.jigsaw.single_row import has_row

OUTCOME, FAULT = pd.CategoricalDtype(list(OUTCOMES)), pd.CategoricalDtype(list(FAULTS))
UNDECIDED = outcomes.UNFINISHED, outcomes.UNPROVEN
BYTES_A_MONSTER = 16
"""The scan starts with room for one monster in so many bytes of a picture. It is repeated if it finds more."""


def assemble(tiles: pd.DataFrame, budget: int) -> pd.DataFrame:
    grouped, packed = pack_tiles(tiles)
    found, counts = _assemblies(packed, Options(budget=budget).budget), np.diff(packed.first)
    cells = Cells.empty(len(tiles))
    list_cells(packed, found, cells)
    unplaced = (found.rows == 0).repeat(counts)
    columns = {
        "puzzle": grouped.table["puzzle"].array.copy(),
        **cells._asdict(),
        **{name: IntegerArray(getattr(cells, name), unplaced.copy()) for name in ("r", "c", "orientation")},
        "fault": pd.Categorical.from_codes(cells.fault, dtype=FAULT, validate=False),
        "outcome": pd.Categorical.from_codes(found.outcome.repeat(counts), dtype=OUTCOME, validate=False),
        "tiles": counts.astype(np.int32).repeat(counts),
        "rows": IntegerArray(found.rows.repeat(counts), unplaced),
        "other_rows": IntegerArray(found.other_rows.repeat(counts), (found.other_rows == 0).repeat(counts)),
    }
    return pd.DataFrame(columns, copy=False)


def join_insides(placements: pd.DataFrame, tiles: pd.DataFrame) -> pd.DataFrame:
    loose, packed = pack_tiles(tiles)
    grouped, placed = pack_placements(placements, loose)
    assembly = np.full(len(placements), NONE, np.int32)
    if (wrong := place_tiles(packed, placed, assembly)) != NONE:
        raise refusal(grouped.table, "placements", wrong, "expected one of the puzzle's tiles, alone in its cell")
    inside = packed.size[placed.puzzle] - 2
    bitmaps = Bitmaps.blank(np.diff(placed.first) // placed.cols * inside, placed.cols * inside)
    paint(packed, placed, assembly, bitmaps)
    columns = {"puzzle": grouped.puzzles, "height": bitmaps.height, "width": bitmaps.width}
    return pd.DataFrame(columns | {"pixels": hex_pictures(bitmaps)}, copy=False)


def find_pattern(pictures: pd.DataFrame, pattern: pd.DataFrame) -> pd.DataFrame:
    bitmaps, shapes = pack_pictures(pictures), pack_pattern(pattern)
    shifted = np.empty(8 * np.diff(bitmaps.start).max(initial=0) + 8, np.uint8)
    offsets = np.empty(len(pattern) + scanning.SIEVE, np.int64)
    found = scanning.Monsters.empty(len(bitmaps.strips) // BYTES_A_MONSTER)
    while (count := scanning.find_monsters(bitmaps, shapes, shifted, offsets, found)) > len(found.r):
        found = scanning.Monsters.empty(count)
    picture, r, c, orientation = (column[:count] for column in found)
    columns = {"puzzle": pictures["puzzle"].array.take(picture), "r": r, "c": c, "orientation": orientation}
    return pd.DataFrame(columns, copy=False)


def count_uncovered(pictures: pd.DataFrame, monsters: pd.DataFrame, pattern: pd.DataFrame) -> Flat:
    bitmaps, shapes, counts = pack_pictures(pictures), pack_pattern(pattern), np.empty(len(pictures), np.int64)
    scanning.count_uncovered(bitmaps, shapes, pack_monsters(monsters, pictures, bitmaps, shapes), counts)
    return counts


def _assemblies(packed: Packed, budget: int) -> Assemblies:
    """Each kernel is called, and so compiled, only if a puzzle needs it."""
    found, chains = Assemblies.unknown(packed, budget), Chains.fitting(packed)
    assemble_directly(packed, chains, _by_tile(packed), np.empty_like(chains.head), found)
    _search(packed, np.flatnonzero(found.outcome != outcomes.UNIQUE), False, found)
    open_rows = np.flatnonzero(np.isin(found.outcome, UNDECIDED) & (found.steps > 0)).tolist()
    _search(packed, np.array([p for p in open_rows if not _decide_row(packed, p, found)], np.int64), True, found)
    if len(broken := np.flatnonzero(found.outcome == outcomes.NO_ASSEMBLY)):
        find_suspects(packed, chains, broken, _by_tile(packed), found)
    return found


def _by_tile(packed: Packed) -> Flat:
    return np.full(np.diff(packed.first).max(initial=0), NONE, np.int32)


def _search(packed: Packed, puzzles: Flat, resumed: bool, found: Assemblies) -> None:
    def search_slice(some: slice) -> None:
        search(packed, Chains.fitting(packed), Board.fitting(packed), puzzles[some], resumed, found)

    in_slices(search_slice, len(puzzles))


def _decide_row(packed: Packed, p: int, found: Assemblies) -> bool:
    """Test whether the tiles make a single row, in half the remaining steps. True if that decides the puzzle."""
    share = int(found.steps[p]) // 2
    exists, unused = has_row(_pixels(packed, p), share)
    found.steps[p] -= share - unused
    if exists is False:
        found.outcome[p] = outcomes.UNIQUE if found.rows[p] else outcomes.NO_ASSEMBLY
    elif exists and found.rows[p] > 1:
        found.outcome[p], found.other_rows[p] = outcomes.OTHER_SHAPE, 1
    return bool(found.outcome[p] not in UNDECIDED)


def _pixels(packed: Packed, p: int) -> Pixels:
    size, tiles = packed.size[p], packed.first[p + 1] - packed.first[p]
    strips = packed.strips[packed.start[p] :][: (size + 7) // 8 * tiles * size].reshape(-1, tiles, size)
    return np.unpackbits(strips.transpose(1, 2, 0), axis=2, count=size, bitorder="little")
