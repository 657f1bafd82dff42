"""From text in any Kakuro format to the table `cells`. Each puzzle of a file may have a format of its own."""

import numpy as np
import pandas as pd

from pipeline.inputs.batch import Batch, Fault
from pipeline.inputs.headings import identities, with_headings
from pipeline.inputs.text import Offsets, Text
from pipeline.kakuro.fingerprint import fingerprints_of
from pipeline.kakuro.formats import bodies as state
from pipeline.kakuro.formats import line_types
from pipeline.kakuro.formats.bodies import START, Bodies, block_starts, bodies_of, stated_sizes, states_of
from pipeline.kakuro.formats.boundaries import mark_top_rows, puzzle_openers, tops_past_stated_size
from pipeline.kakuro.formats.janko import mark_pages, read_pages
from pipeline.kakuro.formats.kanpen import read_kanpen
from pipeline.kakuro.formats.line_types import TypedLines, typed_lines
from pipeline.kakuro.formats.links import read_links, refuse_several_links, unfolded, unwrapped
from pipeline.kakuro.formats.matrices import mark_matrices, read_matrices
from pipeline.kakuro.formats.pzpr import mark_pzpr, read_pzpr
from pipeline.kakuro.formats.reading import FORMATS_ADVICE, Reading, cut_short, quoted
from pipeline.kakuro.formats.rows import read_grids, read_lists
from pipeline.kakuro.grids import grids_of

UNDER_SIZE = state.SIZED_GRID, state.KANPEN


def split(text: Text) -> Offsets:
    """The byte offsets at which puzzles start."""
    lines, breaks = _lines(text.data, text.bounds)
    mark_top_rows(lines, breaks, text.more)
    states = states_of(lines, breaks)
    states[tops_past_stated_size(lines, states)] |= START
    if not text.more:
        states[_last_numbers(lines, breaks)] = START
    heads = np.flatnonzero(states & START)
    tails = np.minimum(np.append(heads[1:], len(lines)), breaks[np.searchsorted(breaks, heads, "right")])
    bodies = bodies_of(lines, states, heads, tails)
    kept, sure = puzzle_openers(lines, bodies, breaks)
    ends = bodies.ends[np.roll(np.flatnonzero(kept), -1) - 1]
    # A size is not a footer, even if it touches the puzzle above.
    sized = np.isin(bodies.formats, UNDER_SIZE) & (states[heads - 1] == state.SIZED)
    heads[sized] = block_starts(states == state.SIZED, breaks, heads[sized] - 1)
    starts = with_headings(text, lines.begins[heads[kept]], lines.begins[ends])
    return starts[: np.flatnonzero(sure[kept]).max(initial=-1) + 1] if text.more else starts


def _lines(data: bytes, bounds: Offsets) -> tuple[TypedLines, Offsets]:
    """The typed lines of a text, and the line numbers of the byte offsets `bounds`, which are the breaks."""
    lines = typed_lines(data)
    if repaired := unwrapped(lines, np.searchsorted(lines.begins, bounds)):
        lines = typed_lines(repaired)
    breaks = np.searchsorted(lines.begins, bounds)
    for mark in (mark_pzpr, mark_pages, mark_matrices):
        mark(lines, breaks)
    return lines, breaks


def _last_numbers(lines: TypedLines, breaks: Offsets) -> Offsets:
    """Find the files' last lines that hold only numbers. They are not titles, but the start of a cut-off puzzle."""
    filled = np.append(-1, np.flatnonzero(lines.types != line_types.BLANK))
    lasts = filled[np.searchsorted(filled, breaks[1:]) - 1]
    return lasts[np.isin(lines.type_at(lasts), (line_types.SIZE, line_types.LABEL))]


def read(batch: Batch, needs_clues: bool = True) -> dict[str, pd.DataFrame]:
    """Read a batch into `cells` and the common tables. With `needs_clues=False`, a grid with no clues is accepted."""
    reading = Reading(len(batch))
    lines, bodies, tops = _bodies(batch, batch.data)
    links = bodies.only(bodies.formats == state.LINK)
    if len(links.puzzles):
        refuse_several_links(lines, links, reading)
        if data := unfolded(lines, links.firsts):
            lines, bodies, _ = _bodies(batch, data)
    for found in np.unique(bodies.formats).tolist():
        READERS[found](lines, bodies.only(bodies.formats == found), reading)
    cells = reading.cells(batch)
    if needs_clues and reading.refuse_unclued(cells, tops):
        cells = reading.cells(batch)
    good = np.flatnonzero(reading.rows)
    tables = identities(batch, good, fingerprints_of(grids_of(cells)), tops[good], reading.fields())
    return tables | {"cells": cells, "rejects": batch.rejects(reading.faults, FORMATS_ADVICE)}


def _bodies(batch: Batch, data: bytes) -> tuple[TypedLines, Bodies, Offsets]:
    """Returns the typed lines, the bodies, and for each puzzle the byte offset at which its title and metadata end."""
    lines, breaks = _lines(data, np.union1d(batch.starts, batch.bounds))
    states = states_of(lines, breaks)
    heads, tails = (np.searchsorted(lines.begins, offsets) for offsets in (batch.starts, batch.ends))
    bodies = bodies_of(lines, states, heads, tails)
    starts = np.append(np.flatnonzero(states & START), len(lines))
    tops = np.minimum(starts[np.searchsorted(starts, heads)], tails)
    sized = np.isin(bodies.formats, UNDER_SIZE)
    tops[sized] = stated_sizes(lines, heads[sized], tops[sized])[1]
    return lines, bodies, lines.begins[tops]


def _refuse_remains(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    filled = np.flatnonzero(lines.types != line_types.BLANK)
    for puzzle, line in zip(bodies.puzzles, filled[np.searchsorted(filled, bodies.ends) - 1], strict=True):
        reading.refuse(puzzle, cut_short(lines.begins[line], f"a grid after {quoted(lines.text(line))}"))


def _refuse_foreign(lines: TypedLines, bodies: Bodies, reading: Reading) -> None:
    for puzzle, line in zip(bodies.puzzles, bodies.firsts, strict=True):
        message = f"expected a Kakuro, found {quoted(lines.text(line))}: another kind of puzzle or an unknown format"
        reading.refuse(puzzle, Fault(lines.begins[line], "no_grid", f"{message}. {FORMATS_ADVICE}"))


READERS = {
    state.GAP: _refuse_remains,
    state.FOREIGN: _refuse_foreign,
    state.GRID: read_grids,
    state.SIZED_GRID: read_grids,
    state.KANPEN: read_kanpen,
    state.PZPR: read_pzpr,
    state.PAGE: read_pages,
    state.MATRICES: read_matrices,
    state.LIST: read_lists,
    state.ONE_LIST: read_lists,
    state.LINK: read_links,
}
