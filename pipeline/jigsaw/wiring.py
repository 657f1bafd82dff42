"""The stages of jigsaws, in order."""

from collections.abc import Iterator, Set

import pandas as pd

from pipeline.jigsaw import stages
from pipeline.jigsaw.options import Options
from pipeline.jigsaw.patterns import read_pattern
from pipeline.jigsaw.reader import read
from pipeline.puzzles import Batch


def prepare(options: Options, files: dict[str, bytes]) -> tuple[pd.DataFrame, int]:
    return stages.pattern(read_pattern(files.get("pattern"), options.pattern)), options.budget


def tables(batch: Batch, setup: tuple[pd.DataFrame, int], wanted: Set[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    pattern, budget = setup
    puzzles, tiles, rejects = read(batch)
    yield "rejects", rejects
    yield "pattern", pattern
    if "tiles" in wanted:
        yield "tiles", stages.tiles(tiles)
    if "edges" in wanted:
        yield "edges", stages.edges(tiles)
    if "placements" in wanted:
        yield "placements", stages.placements(tiles, budget)
    if "monsters" in wanted:
        yield "monsters", stages.monsters(tiles, pattern, budget)
    answers = stages.answers(tiles, pattern, budget)
    yield "answers", answers.assign(source=puzzles["source"].array, position=puzzles["position"].array)
