"""Reading the text of jigsaws into the tables `tiles` and `rejects`."""

import re
from typing import Any

import numpy as np

from pipeline.core.checksums import fingerprints
from pipeline.core.tables import frame_of
from pipeline.inputs.batch import Batch
from pipeline.inputs.headings import identities, with_headings
from pipeline.inputs.lines import CELLS, TEXT, classify, lines_between, stray_labels
from pipeline.inputs.text import Bytes, Offsets, Text
from pipeline.jigsaw.faults import describe, no_tiles
from pipeline.jigsaw.kernels.canonical import canonical_forms
from pipeline.jigsaw.kernels.parsing import GOOD, find_bodies, parse
from pipeline.jigsaw.packing import hex_column, hex_length, pack_parsed

SEPARATOR = re.compile(rb"[ \t]*(-{3,}|```\w*)[ \t]*\n")


def split(text: Text) -> Offsets:
    """The offsets at which puzzles start. A jigsaw is all the tiles between two separators.

    A block of other cells above or below the tiles counts as a puzzle too, so that it is rejected and not lost.
    """
    separators = _separators(text.data)
    begins, limits = (
        np.sort(np.append(text.bounds[:-1], separators[:, 1])),
        np.sort(np.append(text.bounds[1:], separators[:, 0])),
    )
    firsts, ends = _bodies(text.array, begins, limits)
    held = firsts < ends
    others, other_ends = _other_cells(text, firsts[held], ends[held])
    if text.more and held[-1]:  # they may yet turn out to lie between its tiles
        others, other_ends = others[others < firsts[-1]], other_ends[others < firsts[-1]]
    # All the text below a jigsaw, down to the separator, is its footer.
    bodies, body_ends = np.append(firsts[held], others), np.append(limits[held], other_ends)
    order = np.argsort(bodies)
    return with_headings(text, bodies[order], body_ends[order])


def _separators(data: bytes) -> Offsets:
    """The span of each line of dashes and of each code fence."""
    spans = []
    for mark in b"-`":
        end = 0
        while (at := data.find(mark, end)) >= 0:
            begin, end = data.rfind(b"\n", 0, at) + 1, data.index(b"\n", at) + 1
            if SEPARATOR.match(data, begin):
                spans += [begin, end]
    return np.array(spans, np.int64).reshape(-1, 2)


def _bodies(data: Bytes, begins: Offsets, ends: Offsets) -> tuple[Offsets, Offsets]:
    begins, ends = begins.astype(np.int64), ends.astype(np.int64)
    find_bodies(data, begins, ends)
    return begins, ends


def _other_cells(text: Text, firsts: Offsets, ends: Offsets) -> tuple[Offsets, Offsets]:
    """The span of each block of cells that lies outside these bodies."""
    texts, _, offsets = lines_between(text.array, np.append(0, ends), np.append(firsts, len(text.data)))
    places = np.searchsorted(offsets, firsts)
    classes, offsets = np.insert(classify(texts), places, TEXT), np.insert(offsets, places, firsts)
    fronts = np.searchsorted(offsets, text.bounds)
    is_cells = np.append(classes == CELLS, False)
    is_cells[stray_labels(classes, fronts[:0] if text.more else fronts[1:])] = True
    seams = np.diff(is_cells, prepend=False)
    seams[fronts] = True
    offsets = np.append(offsets, len(text.data))
    return offsets[seams & is_cells], offsets[seams & np.roll(is_cells, 1)]


def _first_cells(batch: Batch, puzzles: Offsets) -> Offsets:
    """For each of these puzzles, the offset of its first line of cells, or else of its first bare number."""
    texts, owners, offsets = lines_between(batch.array, batch.starts[puzzles], batch.ends[puzzles])
    order = np.lexsort((-classify(texts).astype(np.int8), owners))
    return offsets[order[np.searchsorted(owners, np.arange(len(puzzles)))]]


def read(batch: Batch) -> dict[str, Any]:
    """Read a batch into `tiles`, and the tables that every kind has."""
    firsts, ends = _bodies(batch.array, batch.starts, batch.ends)
    parsed = parse(batch.array, firsts, ends)
    good, bad = np.flatnonzero(parsed.fault == GOOD), np.flatnonzero(parsed.fault != GOOD)
    size, counts = parsed.size[good], parsed.tiles[good]
    columns = {
        "puzzle": batch.ids(good).repeat(counts),
        "tile": parsed.ids[: counts.sum()],
        "size": size.astype(np.int32).repeat(counts),
        "pixels": hex_column(parsed.digits, hex_length(size, size).repeat(counts)),
    }
    tiles = frame_of(columns)

    tileless, bad = bad[firsts[bad] == ends[bad]], bad[firsts[bad] < ends[bad]]
    faults = np.column_stack([firsts, ends, parsed.fault, parsed.fault_at])[bad]
    found = [describe(batch.data, *fault) for fault in faults.tolist()]
    found += [no_tiles(batch.data, at) for at in _first_cells(batch, tileless).tolist()]
    rejects = batch.rejects(dict(zip(np.append(bad, tileless).tolist(), found, strict=True)))
    named = identities(batch, good, fingerprints(canonical_forms(pack_parsed(parsed, size, counts))), firsts[good])
    return named | {"tiles": tiles, "rejects": rejects}
