"""The tiles of many puzzles, packed for the kernels, to and from the table `tiles`."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.compiled.jit import kernel
from pipeline.core.errors import UsageError
from pipeline.jigsaw.kernels.assembly import PROVEN, Assemblies, assemble
from pipeline.jigsaw.kernels.bands import SLACK, USUAL_SIZE, Packed, row_byte, tile_bytes, tile_set
from pipeline.jigsaw.kernels.intrinsics import Flat, inlined, store, unchecked
from pipeline.jigsaw.kernels.matching import Chains
from pipeline.jigsaw.kernels.monsters import Canvas, Shapes, find_monsters
from pipeline.jigsaw.kernels.search import Board
from pipeline.jigsaw.limits import MAX_SIZE
from pipeline.jigsaw.pictures import tile_pixels

# By eight pixels, the first in the lowest bit: their two hex digits.
HEX_PAIRS = np.frombuffer("".join(f"{int(f'{bits:08b}'[::-1], 2):02x}" for bits in range(256)).encode(), np.uint16)


@dataclass(frozen=True)
class TileSets:
    """What the reader gives. Every stage takes it in place of the table `tiles`, which then need not be built."""

    puzzles: pd.Categorical
    packed: Packed
    _assemblies: dict[int, Assemblies] = field(default_factory=dict, repr=False)
    _counts: dict[bytes, Flat] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, tiles: pd.DataFrame | TileSets) -> TileSets:
        if isinstance(tiles, TileSets):
            return tiles
        owner, puzzles = pd.factorize(tiles["puzzle"])
        tiles = tiles.take(np.argsort(owner, kind="stable"))
        first = np.cumulative_sum(np.bincount(owner), include_initial=True)
        sizes: Flat = tiles["size"].to_numpy(np.int64)
        size = sizes[first[:-1]]
        if (sizes != size.repeat(np.diff(first))).any():
            raise UsageError("expected the tiles of each puzzle to have one size")
        at = np.cumulative_sum(tile_bytes(sizes), include_initial=True)
        bands = np.zeros(at[-1] + MAX_SIZE + SLACK, np.uint8)
        for each in np.unique(size):
            chosen = np.packbits(tile_pixels(tiles[sizes == each]), axis=1, bitorder="little")
            bands[: at[-1]][(sizes == each).repeat(np.diff(at))] = chosen.ravel()
        ids = tiles["tile"].to_numpy(np.int64, copy=True)
        return cls(pd.Categorical(puzzles), Packed(size, first, at[first], ids, bands))

    @property
    def counts(self) -> Flat:
        return np.diff(self.packed.first)

    def assemblies(self, budget: int) -> Assemblies:
        """The search runs once, however many stages ask."""
        if budget not in self._assemblies:
            outcome, rows, other_rows = np.zeros((3, len(self.puzzles)), np.int64)
            tiles = len(self.packed.ids)
            found = Assemblies(outcome, rows, other_rows, np.empty(tiles, np.int32), np.zeros(tiles, np.uint8))
            assemble(self.packed, Chains.fitting(self.packed), Board.fitting(self.packed), budget, found)
            self._assemblies[budget] = found
        return self._assemblies[budget]

    def solved_rows(self, budget: int) -> Flat:
        """By puzzle: the rows of its assembly, or 0 unless it is solved."""
        found = self.assemblies(budget)
        return found.rows * (found.outcome == PROVEN)

    def monster_counts(self, shapes: Shapes, budget: int) -> Flat:
        """(monsters, roughness) by puzzle. A scan for `monster_places` serves here too."""
        known = self._counts.get(_scan_key(shapes, budget))
        return self._scan(shapes, budget, 0)[0] if known is None else known.copy()

    def monster_places(self, shapes: Shapes, budget: int) -> Flat:
        """(r, c, orientation) by monster."""
        counts, places = self._scan(shapes, budget, room=len(self.packed.ids))
        total = counts[0].sum()
        return places[:, :total] if total <= places.shape[1] else self._scan(shapes, budget, total)[1]

    def _scan(self, shapes: Shapes, budget: int, room: int) -> tuple[Flat, Flat]:
        rows, layout = self.solved_rows(budget), self.assemblies(budget).layout
        counts, places = np.zeros((2, len(rows)), np.int64), np.empty((3, room), np.int32)
        find_monsters(self.packed, rows, layout, shapes, Canvas.fitting(self.packed, rows, shapes), counts, places)
        self._counts[_scan_key(shapes, budget)] = counts.copy()
        return counts, places

    def hex_pixels(self) -> pa.Array:
        size = self.packed.size
        offsets = np.cumulative_sum((size * ((size + 3) // 4)).repeat(self.counts), include_initial=True)
        digits = np.empty(offsets[-1] + 1, np.uint8)
        _write_hex(self.packed, digits)
        return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(digits))


def _scan_key(shapes: Shapes, budget: int) -> bytes:
    return np.concatenate([*shapes, [budget]]).tobytes()


@kernel
def _write_hex(tiles: Packed, into: Flat) -> None:
    packed, digits, to = unchecked(tiles), unchecked(into), 0
    for p in range(len(tiles.size)):
        size, _, count, start = tile_set(packed, p)
        for tile_at in range(start, start + count * tile_bytes(size), tile_bytes(size)):
            if size == USUAL_SIZE:
                to = _write_tile(packed.bands, tile_at, USUAL_SIZE, digits, to)
            else:
                to = _write_tile(packed.bands, tile_at, size, digits, to)


@inlined
def _write_tile(bands: Flat, tile_at: int, size: int, digits: Flat, to: int) -> int:
    for r in range(size):
        for c in range(0, size, 8):
            pixels = row_byte(bands, tile_at, size, r, c) & (1 << min(8, size - c)) - 1
            store(digits, to + (c >> 2), HEX_PAIRS[pixels])
        to += (size + 3) >> 2
    return to
