"""From text in any Kakuro format to the table `cells`. Each puzzle of a file may have a format of its own."""

import numpy as np
import pandas as pd

from pipeline.inputs.batch import Batch
from pipeline.inputs.headings import identities
from pipeline.inputs.text import Offsets, Text
from pipeline.kakuro.fingerprint import fingerprints_of
from pipeline.kakuro.formats import layout
from pipeline.kakuro.formats.joining import titled_tops, without_cuts
from pipeline.kakuro.formats.kanpen import read_kanpen
from pipeline.kakuro.formats.layout import Bodies, bodies_of, states_of
from pipeline.kakuro.formats.line_types import Lines, sorted_lines
from pipeline.kakuro.formats.links import read_links, refuse_crowded, unfolded
from pipeline.kakuro.formats.reading import Fault, Reading, quoted
from pipeline.kakuro.formats.rows import read_grids, read_lists, read_pzpr, read_sized_grids
from pipeline.kakuro.grids import grids_of


def split(text: Text) -> Offsets:
    """The offsets at which puzzles start."""
    lines = sorted_lines(text.data)
    states = states_of(lines, text.bounds[:-1])
    states[titled_tops(lines, states)] |= layout.START
    starts, sure = without_cuts(lines, states, np.flatnonzero(states & layout.START), text.bounds[:-1])
    if text.more:
        # Words at the front of a file are a title, so a file is never cut before words, nor before loose rows.
        safe = np.flatnonzero(sure & (states[starts] >= layout.START | layout.HEAD))
        starts = starts[: safe[-1] + 1 if len(safe) else 0]
    return lines.begins[starts]


def read(batch: Batch) -> dict[str, pd.DataFrame]:
    """The kind's own table is `cells`."""
    lines = sorted_lines(batch.data)
    bodies, layouts = bodies_of(lines, batch.starts, batch.ends)
    reading, links = Reading(len(batch)), bodies.only(layouts == layout.LINK)
    if len(links.puzzles):
        refuse_crowded(lines, links, reading)
        if data := unfolded(lines, links.firsts):
            lines = sorted_lines(data)
            bodies, layouts = bodies_of(lines, batch.starts, batch.ends)
    for found in np.unique(layouts).tolist():
        READERS[found](lines, bodies.only(layouts == found), reading)
    cells = reading.cells(batch)
    good = np.flatnonzero(np.bincount(cells["puzzle"].cat.codes))
    return identities(batch, good, fingerprints_of(grids_of(cells))) | {
        "cells": cells,
        "rejects": reading.rejects(batch),
    }


def _refuse_prose(lines: Lines, bodies: Bodies, reading: Reading) -> None:
    for puzzle, line in zip(bodies.puzzles, bodies.heads, strict=True):
        message = f"expected a puzzle, found {quoted(lines.text(line))} and no grid; a comment starts with #"
        reading.refuse(puzzle, Fault(lines.begins[line], "no_grid", message))


READERS = {
    layout.PROSE: _refuse_prose,
    layout.GRID: read_grids,
    layout.SIZED_GRID: read_sized_grids,
    layout.KANPEN: read_kanpen,
    layout.PZPR: read_pzpr,
    layout.LIST: read_lists,
    layout.ONE_LIST: read_lists,
    layout.LINK: read_links,
}
