"""From text to tile sets and rejects."""

from typing import Any

import numpy as np

from pipeline.core.checksums import fingerprints
from pipeline.inputs.batch import Batch
from pipeline.inputs.headings import identities
from pipeline.inputs.text import Offsets, Text
from pipeline.jigsaw import stages
from pipeline.jigsaw.faults import describe
from pipeline.jigsaw.kernels.bands import SLACK, Packed
from pipeline.jigsaw.kernels.canonical import canonical_forms
from pipeline.jigsaw.kernels.parsing import CHECKED, GOOD, PIXEL_OR_END, Desk, find_starts, pack_tiles
from pipeline.jigsaw.limits import MAX_SIZE, MAX_TILES
from pipeline.jigsaw.tilesets import TileSets

SMALLEST_TILE = len("tile1\n...\n...\n...\n")
SMALLEST_PUZZLE = len("#\n---\n")


def split(text: Text) -> Offsets:
    starts = np.empty(len(text.data) // SMALLEST_PUZZLE + len(text.bounds), np.int64)
    return starts[: find_starts(text.array, text.bounds, starts)].copy()


def read(batch: Batch) -> dict[str, Any]:
    """The kind's own table is `tiles`."""
    # These are upper bounds. Memory that is never written costs nothing.
    length, longest = len(batch.data), int((batch.ends - batch.starts).max(initial=0))
    most = min(longest // SMALLEST_TILE, MAX_TILES) + 1
    size, first, start = np.zeros((3, len(batch) + 1), np.int64)
    ids, bands = np.empty(length // SMALLEST_TILE, np.int64), np.empty(length // 4 + MAX_SIZE + SLACK, np.uint8)
    tidy = np.empty(min(longest, MAX_SIZE * (MAX_SIZE + 1)) + SLACK, np.uint8)
    desk = Desk(np.empty(most, np.int64), np.empty(16 * most, np.int32), tidy, PIXEL_OR_END, CHECKED)
    faults = np.zeros((len(batch), 3), np.int64)
    pack_tiles(batch.array, batch.starts, batch.ends, Packed(size, first, start, ids, bands), desk, faults)

    good, bad = np.flatnonzero(faults[:, 0] == GOOD), np.flatnonzero(faults[:, 0] != GOOD)
    count = len(good)
    packed = Packed(size[:count], first[: count + 1], start[: count + 1], ids[: first[count]], bands)
    found = [describe(batch.data, int(batch.ends[i]), *faults[i].tolist()) for i in bad]
    rejects = batch.rejects(bad, [f.offset for f in found], [f.code for f in found], [f.message for f in found])
    named = identities(batch, good, fingerprints(canonical_forms(packed)))
    return named | {"tiles": stages.tiles(TileSets(batch.ids(good), packed)), "rejects": rejects}
