"""Convert tables to the arrays that kernels take. Kernels check no index, so an invalid table is refused here."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.compiled.jit import read_only
from pipeline.core.errors import UsageError
from pipeline.core.joins import rows_among
from pipeline.core.validation import require
from pipeline.jigsaw.kernels.bitmaps import Bitmaps, read_hex, write_hex
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat
from pipeline.jigsaw.kernels.monsters import Monsters, Shapes
from pipeline.jigsaw.kernels.painting import Placements
from pipeline.jigsaw.kernels.parsing import Parsed
from pipeline.jigsaw.kernels.poses import Packed, order_by_id
from pipeline.jigsaw.options import MAX_ID_DIGITS, MAX_PATTERN, MAX_SIZE, MAX_TILES, MIN_SIZE, PUZZLE_BYTES

IDS, ORIENTATIONS = (0, 10**MAX_ID_DIGITS - 1), (0, 7)


class Grouped(NamedTuple):
    """A table of tiles in which the rows of each puzzle are adjacent. The last three fields are as in `Packed`."""

    table: pd.DataFrame
    puzzles: Any
    first: Flat
    ids: Flat
    by_id: Flat


def pack_tiles(tiles: pd.DataFrame) -> tuple[Grouped, Packed]:
    require(tiles, "tiles", ["puzzle", "tile", "size", "pixels"], tile=IDS, size=(MIN_SIZE, MAX_SIZE))
    tiles, _, first, ids, by_id = grouped = _grouped(tiles, "tiles")
    sizes, counts = _column(tiles, "size", np.int32), np.diff(first)
    size = sizes[first[:-1]]
    _refuse(tiles, "tiles", sizes != size.repeat(counts), "expected the size of the puzzle's other tiles")
    size = size.astype(np.int64)
    bitmaps = _bitmaps(tiles, "tiles", size, size, first)
    return grouped, Packed(size, first, bitmaps.start, ids, by_id, bitmaps.strips)


def pack_parsed(parsed: Parsed, size: Flat, counts: Flat) -> Packed:
    """Pack the parser's good puzzles, which need no further check."""
    first, bitmaps = np.cumulative_sum(counts, include_initial=True), Bitmaps.blank(size * counts, size)
    read_hex(read_only(parsed.digits), bitmaps)
    return Packed(size, first, bitmaps.start, read_only(parsed.ids[: first[-1]]), parsed.by_id, bitmaps.strips)


def pack_placements(placements: pd.DataFrame, tiles: Grouped) -> tuple[Grouped, Placements]:
    cells, columns = (0, MAX_TILES - 1), ["puzzle", "tile", "r", "c", "orientation"]
    require(placements, "placements", columns, tile=IDS, r=cells, c=cells, orientation=ORIENTATIONS)
    placements, puzzles, first, ids, by_id = grouped = _grouped(placements, "placements")
    r, c = _column(placements, "r", np.int32), _column(placements, "c", np.int32)
    rows, cols = (np.maximum.reduceat(axis, first[:-1]).astype(np.int64) + 1 for axis in (r, c))
    owners, each = rows_among(puzzles, tiles.puzzles), pd.DataFrame({"puzzle": puzzles})
    _refuse(each, "placements", owners == NONE, "expected a puzzle that has tiles")
    _refuse(each, "placements", rows * cols != np.diff(first), "expected one tile in each cell of a rectangle")
    return grouped, Placements(owners, cols, first, ids, by_id, r, c, _column(placements, "orientation", np.int32))


def pack_pictures(pictures: pd.DataFrame) -> Bitmaps:
    sides = 1, PUZZLE_BYTES
    require(pictures, "pictures", ["puzzle", "height", "width", "pixels"], height=sides, width=sides)
    _refuse(pictures, "pictures", pictures["puzzle"].duplicated().to_numpy(), "expected one picture, found more")
    height, width = (pictures[name].to_numpy(np.int64, copy=True) for name in ("height", "width"))
    return _bitmaps(pictures, "pictures", height, width, np.arange(len(pictures) + 1))


def pack_pattern(pattern: pd.DataFrame) -> Shapes:
    box = 0, MAX_PATTERN - 1
    require(pattern, "pattern", ["orientation", "r", "c"], orientation=ORIENTATIONS, r=box, c=box)
    marks = np.array([_column(pattern, name, np.int64) for name in ("orientation", "r", "c")])
    orientation, r, c = marks.take(np.lexsort(marks[::-1]), axis=1)
    height, width = np.zeros((2, 8), np.int64)
    np.maximum.at(height, orientation, r + 1)
    np.maximum.at(width, orientation, c + 1)
    return Shapes(np.searchsorted(orientation, np.arange(9)), height, width, r, c)


def pack_monsters(monsters: pd.DataFrame, pictures: pd.DataFrame, bitmaps: Bitmaps, shapes: Shapes) -> Monsters:
    places, columns = (0, PUZZLE_BYTES), ["puzzle", "r", "c", "orientation"]
    require(monsters, "monsters", columns, r=places, c=places, orientation=ORIENTATIONS)
    picture = rows_among(monsters["puzzle"].array, pictures["puzzle"].array)
    _refuse(monsters, "monsters", picture == NONE, "expected a puzzle that has a picture")
    r, c, orientation = (_column(monsters, name, np.int64) for name in columns[1:])
    height, width = shapes.height[orientation], shapes.width[orientation]
    _refuse(monsters, "monsters", height == 0, "expected an orientation that the pattern has")
    juts_out = (r + height > bitmaps.height[picture]) | (c + width > bitmaps.width[picture])
    _refuse(monsters, "monsters", juts_out, "expected a place at which the pattern lies inside the picture")
    return Monsters(picture, r, c, orientation)


def hex_column(digits: Flat, lengths: Flat) -> Any:
    """Build the column `pixels` from the concatenated digits of its values."""
    offsets = np.cumulative_sum(lengths, dtype=np.int64, include_initial=True)
    buffers = pa.py_buffer(offsets), pa.py_buffer(digits[: offsets[-1]])
    return pd.array(pa.LargeStringArray.from_buffers(len(lengths), *buffers), dtype="str")


def hex_pictures(bitmaps: Bitmaps) -> Any:
    lengths = hex_length(bitmaps.height, bitmaps.width)
    digits = np.empty(lengths.sum(), np.uint8)
    write_hex(bitmaps, digits)
    return hex_column(digits, lengths)


def hex_length(height: Flat, width: Flat) -> Flat:
    return height * ((width + 3) // 4)


def refusal(table: pd.DataFrame, name: str, row: int, expected: str) -> UsageError:
    tile = f", tile {table['tile'].iloc[row]}" if "tile" in table else ""
    return UsageError(f"{name}: puzzle {table['puzzle'].iloc[row]}{tile}: {expected}")


def _refuse(table: pd.DataFrame, name: str, is_wrong: Flat, expected: str) -> None:
    if is_wrong.any():
        raise refusal(table, name, is_wrong.argmax(), expected)


def _grouped(table: pd.DataFrame, name: str) -> Grouped:
    puzzles = table["puzzle"].array
    codes = puzzles.codes if isinstance(puzzles, pd.Categorical) else puzzles.factorize()[0]
    if (codes[1:] < codes[:-1]).any():
        order = np.argsort(codes, kind="stable")
        table, puzzles, codes = table.take(order), puzzles.take(order), codes[order]
    first = np.unique([0, len(codes)])
    first = np.insert(first, 1, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
    if (most := np.diff(first).max(initial=0)) > MAX_TILES:
        raise UsageError(f"{name}: expected at most {MAX_TILES:,} tiles in a puzzle, found {most:,}")
    ids = _column(table, "tile", np.int64)
    by_id, repeated = order_by_id(ids, np.diff(first))
    if len(repeated):
        raise refusal(table, name, repeated[0], "expected each tile id once, found a duplicate")
    return Grouped(table, puzzles.take(first[:-1]), first, ids, by_id)


def _bitmaps(table: pd.DataFrame, name: str, height: Flat, width: Flat, first: Flat) -> Bitmaps:
    """Decode the column `pixels`. Bitmap i stacks the rows first[i] : first[i + 1], each height[i] x width[i]."""
    texts = pa.array(pd.array(table["pixels"].array, "str", copy=False), pa.large_string())
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    _, offset_buffer, digit_buffer = texts.buffers()
    offsets, counts = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, 8 * texts.offset), np.diff(first)
    expected = "expected in pixels one hex digit for each four pixels of each row, padded with zeros"
    _refuse(table, name, np.diff(offsets) != hex_length(height, width).repeat(counts), expected)
    bitmaps = Bitmaps.blank(height * counts, width)
    digits = read_only(np.frombuffer(digit_buffer or b"", np.uint8)[offsets[0] :])
    if (wrong := read_hex(digits, bitmaps)) != NONE:
        row, count = first[wrong], counts[wrong]
        one_by_one = Bitmaps.blank(np.full(count, height[wrong]), np.full(count, width[wrong]))
        raise refusal(table, name, row + read_hex(digits[offsets[row] - offsets[0] :], one_by_one), expected)
    return bitmaps


def _column(table: pd.DataFrame, name: str, dtype: type) -> Flat:
    return read_only(table[name].to_numpy(dtype))
