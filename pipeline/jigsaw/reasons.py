"""The status of each puzzle, and in words why it is not solved."""

import numpy as np
import pyarrow as pa

from pipeline.core.schema import AMBIGUOUS, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.jigsaw.kernels import assembly, suspects
from pipeline.jigsaw.kernels.intrinsics import Flat
from pipeline.jigsaw.kernels.matching import Chains
from pipeline.jigsaw.options import SEPARATOR_HINT
from pipeline.jigsaw.tilesets import TileSets

NAMED_TILES = 8
OUTCOMES = {
    assembly.PROVEN: (SOLVED, ""),
    assembly.OTHER_SHAPE: (AMBIGUOUS, "the tiles make a rectangle of {shape} and one of {other_shape}"),
    assembly.OTHER_PICTURE: (AMBIGUOUS, "two assemblies of {shape} give pictures that differ at {tiles}"),
    assembly.OTHER_CORNERS: (AMBIGUOUS, "one picture has two corner products: it can have {tiles} at a corner or not"),
    assembly.NO_ASSEMBLY: (UNSOLVABLE, "the {count:,} tiles make no rectangle{clue}"),
    assembly.UNFINISHED: (UNDECIDED, "no assembly was found in {budget:,} steps; raise the budget"),
    assembly.UNPROVEN: (
        UNDECIDED,
        "an assembly of {shape} was not proven unique in {budget:,} steps; raise the budget",
    ),
}
# By the least suspicion that each needs.
CLUES = {
    suspects.STRAY: ": no other tile has an edge of {tiles}",
    suspects.BESIDE_GAP: ": a tile is missing or a pixel wrong at an inner edge of {tiles}",
    suspects.CROWDED: ": edges of {tiles} fit in more than one way, and none works out",
    suspects.CORNER: ": {tiles} can lie only at a corner",
    suspects.BLAMELESS: ", although any of them could lie anywhere",
}


def statuses(found: assembly.Assemblies) -> pa.Array:
    return pa.array([OUTCOMES[outcome][0] for outcome in range(len(OUTCOMES))], pa.large_string()).take(found.outcome)


def reasons(sets: TileSets, budget: int) -> pa.Array:
    packed, found = sets.packed, sets.assemblies(budget)
    suspicion, leads = found.blamed, np.zeros(len(packed.ids), np.bool_)
    if len(broken := np.flatnonzero(found.outcome == assembly.NO_ASSEMBLY)):
        suspicion, leader = suspicion.copy(), np.arange(len(leads))
        suspects.rate_tiles(packed, Chains.fitting(packed), broken, suspicion, leader)
        leads = leader == np.arange(len(leads))
    texts = np.full(len(found.outcome), None)
    for p in np.flatnonzero(found.outcome != assembly.PROVEN).tolist():
        own = slice(*packed.first[p : p + 2])
        ids, rated = packed.ids[own], suspicion[own]
        worst = int(rated.max())
        tiles = _listed(ids[rated == worst])
        clue = next(text for least, text in CLUES.items() if worst >= least).format(tiles=tiles)
        # A chance match can join two puzzles into one group, but it leaves most of their corners.
        if np.count_nonzero(leads[own]) > 1 or np.count_nonzero(rated == suspects.CORNER) > 4:
            clue += f" ({SEPARATOR_HINT})"
        shape, other = (f"{rows} x {len(ids) // max(rows, 1)}" for rows in (found.rows[p], found.other_rows[p]))
        words = {"shape": shape, "other_shape": other, "tiles": tiles, "clue": clue, "count": len(ids)}
        texts[p] = OUTCOMES[found.outcome[p]][1].format(budget=budget, **words)
    return pa.array(texts, pa.large_string())


def _listed(ids: Flat) -> str:
    *names, last = map(str, np.sort(ids)[:NAMED_TILES].tolist())
    if len(ids) > NAMED_TILES:
        names, last = [*names, last], f"{len(ids) - NAMED_TILES:,} more"
    return f"tiles {', '.join(names)} and {last}" if names else f"tile {last}"
