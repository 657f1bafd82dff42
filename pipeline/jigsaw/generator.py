"""Random jigsaws with distinct edges, and so with one assembly, and an exact number of monsters."""

from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import xxhash

from pipeline.core.errors import UsageError
from pipeline.inputs.batch import Batch
from pipeline.inputs.text import Piece
from pipeline.jigsaw import stages
from pipeline.jigsaw.kernels.generate import Plan, Workshop, cut_puzzles
from pipeline.jigsaw.options import SEPARATOR, GeneratorOptions, distinct_edges
from pipeline.jigsaw.patterns import read_pattern
from pipeline.jigsaw.reader import read
from pipeline.jigsaw.record import KIND

CALMS = range(2, 32)
PREFIX_SPARE_BITS = 5


def make(options: GeneratorOptions, seed: int, first: int, count: int) -> bytes:
    texts = [b""] * count
    waiting = np.arange(count)
    # Waves can add up to a monster that nobody drew. Such a puzzle is made again in calmer water.
    for calm in CALMS:
        made = _cut(options, [f"{seed} {first + i} {calm}" for i in waiting.tolist()], calm)
        for i, text in zip(waiting.tolist(), made, strict=True):
            texts[i] = text
        is_good = np.array(list(map(bool, made)), np.bool_)
        is_good[is_good] = _monsters(SEPARATOR.join(made) + b"\n") == options.monster_count
        if len(waiting := waiting[~is_good]) == 0:
            return SEPARATOR.join([*texts, b""])  # after the last one too, so that files can be joined
    raise UsageError(
        f"found no way to give {options.size} tiles of {options.tile_size} pixels distinct edges and exactly "
        f"{options.monster_count:,} monsters; use larger tiles"
    )


def _cut(options: GeneratorOptions, keys: list[str], calm: int) -> list[bytes]:
    """The text of a puzzle for each key. It is empty where the edges could not all be made distinct."""
    (rows, cols), size, monster = options.shape, options.tile_size, read_pattern()
    prefix = min(size, options.edges.bit_length() + PREFIX_SPARE_BITS)
    plan = Plan(rows, cols, size, options.monster_count, monster.shape[0], monster.shape[1], prefix)
    shop = Workshop(
        state=np.empty(1, np.uint64),
        monster=monster.ravel(),
        sheet=np.empty((rows * (size - 1) + 1) * (cols * (size - 1) + 1) + 64, np.uint8),
        taken=np.empty(1 << prefix, np.uint8),
        supply=np.array([min(edges, options.edges) for edges in distinct_edges(size)]),
        spare=np.empty(3, np.int64),
        deck=np.empty(max(rows * cols, options.room), np.int64),
        ids=np.empty(rows * cols, np.int64),
    )
    seeds = np.array([xxhash.xxh3_64_intdigest(key.encode()) for key in keys], np.uint64)
    text, ends = np.empty(len(keys) * options.puzzle_bytes, np.uint8), np.empty(len(keys), np.int64)
    cut_puzzles(plan, shop, seeds, calm, text, ends)
    return [text[start:end].tobytes() for start, end in pairwise([0, *ends.tolist()])]


def _monsters(text: bytes) -> np.ndarray:
    """The monsters that the solver finds in each puzzle, or -1 where it proves no answer."""
    tiles = read(Batch.of(KIND, [Piece("", text)]))["tiles"]
    return stages.answers(tiles, _sea_monster())["monsters"].to_numpy(np.int64, na_value=-1)


@cache
def _sea_monster() -> pd.DataFrame:
    return stages.pattern(read_pattern())
