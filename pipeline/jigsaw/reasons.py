"""The outcomes of a search, and the text that explains why a puzzle is not solved."""

from collections import defaultdict
from typing import Any

import pandas as pd

from pipeline.core.joins import STATUS
from pipeline.core.messages import listed
from pipeline.core.schema import AMBIGUOUS, SOLVED, UNDECIDED, UNSOLVABLE
from pipeline.jigsaw.options import SEPARATOR_HINT

NAMED_TILES = 8
NO_RECTANGLE = "the {count:,} tiles make no rectangle{clue}"
OUTCOMES = {
    "unique": (SOLVED, ""),
    "other_shape": (AMBIGUOUS, "the tiles make a rectangle of {shape} and one of {other_shape}"),
    "other_picture": (AMBIGUOUS, "two assemblies of {shape} give pictures that differ at {tiles}"),
    "other_corners": (AMBIGUOUS, "one picture has two corner products: it can have {tiles} at a corner or not"),
    "no_assembly": (UNSOLVABLE, NO_RECTANGLE),
    "several_puzzles": (UNSOLVABLE, f"{NO_RECTANGLE} ({SEPARATOR_HINT})"),
    "unfinished": (UNDECIDED, "no assembly was found in {budget:,} steps; raise the budget"),
    "unproven": (UNDECIDED, "an assembly of {shape} was not proven unique in {budget:,} steps; raise the budget"),
}
STATUS_OF = pd.Series({outcome: status for outcome, (status, _) in OUTCOMES.items()}, dtype=STATUS)
CLUES = {
    "corner_only": ": {tiles} can lie only at a corner",
    "crowded": ": edges of {tiles} fit in more than one way, and none works out",
    "beside_gap": ": a tile is missing or a pixel wrong at an inner edge of {tiles}",
    "stray": ": no other tile has an edge of {tiles}",
}
"""The faults that a tile can have in a puzzle with no assembly. A later one is stronger evidence."""
FAULTS = (*CLUES, "differs", "optional_corner")


def reasons(unsolved: pd.DataFrame, suspects: pd.DataFrame, budget: int) -> "pd.Series[str]":
    """The column `reason` for `unsolved`, which has one row of `assemblies` for each unsolved puzzle."""
    if unsolved.empty:
        return pd.Series(index=unsolved.index, dtype="str")
    named = defaultdict(list)
    for puzzle, tile, fault in zip(*(suspects[name].tolist() for name in ("puzzle", "tile", "fault")), strict=True):
        named[puzzle].append((tile, fault))
    texts = [_reason(row, sorted(named[row.puzzle]), budget) for row in unsolved.itertuples()]
    return pd.Series(texts, unsolved.index, "str")


def _reason(found: Any, suspects: list[tuple[int, str]], budget: int) -> str:
    tiles = _listed([tile for tile, _ in suspects]) if suspects else ""
    clue = CLUES.get(suspects[0][1], "") if suspects else ", although any of them could lie anywhere"
    shape, other_shape = (_shape(rows, found.tiles) for rows in (found.rows, found.other_rows))
    words = {"shape": shape, "other_shape": other_shape, "tiles": tiles, "count": found.tiles, "budget": budget}
    return OUTCOMES[found.outcome][1].format(clue=clue.format(tiles=tiles), **words)


def _shape(rows: Any, tiles: int) -> str:
    return "" if pd.isna(rows) else f"{rows} x {tiles // rows}"


def _listed(ids: list[int]) -> str:
    more = [f"{len(ids) - NAMED_TILES:,} more"] if len(ids) > NAMED_TILES else []
    return f"{'tiles' if len(ids) > 1 else 'tile'} {listed([*ids[:NAMED_TILES], *more])}"
