"""Random jigsaws with distinct edges, and so with one assembly, and an exact number of monsters."""

from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd
import xxhash

from pipeline.core.errors import UsageError
from pipeline.inputs.batch import Batch
from pipeline.jigsaw import stages
from pipeline.jigsaw.kernels.generate import Plan, Scratch, cut_puzzles
from pipeline.jigsaw.options import SEPARATOR, GeneratorOptions, Options, distinct_edges
from pipeline.jigsaw.patterns import prepare, read_pattern
from pipeline.jigsaw.reader import read
from pipeline.jigsaw.record import KIND

SPARSITIES = range(2, 32)
PREFIX_SPARE_BITS = 5


def make(options: GeneratorOptions, seed: int, first: int, count: int) -> bytes:
    texts, waiting = [b""] * count, np.arange(count)
    counts = options.monster_counts
    monsters = np.array([_monster_count(counts, seed, first + i) for i in range(count)], np.int64)
    # The background can form a monster by chance. Retry such a puzzle with a sparser one.
    for sparsity in SPARSITIES:
        keys = [f"{seed} {first + i} {sparsity}" for i in waiting.tolist()]
        made = _cut(options, keys, monsters[waiting], sparsity)
        for i, text in zip(waiting.tolist(), made, strict=True):
            texts[i] = text
        is_good = np.array(list(map(bool, made)), np.bool_)
        is_good[is_good] = _monsters_found(SEPARATOR.join(made) + b"\n") == monsters[waiting[is_good]]
        if len(waiting := waiting[~is_good]) == 0:
            return SEPARATOR.join([*texts, b""])  # after the last one too, so that files can be joined
    raise UsageError(
        f"found no way to give {options.size} tiles of {options.tile_size} pixels distinct edges and exactly "
        f"{monsters[waiting[0]]:,} monsters; use larger tiles"
    )


def _monster_count(counts: range, seed: int, position: int) -> int:
    """Puzzles take the counts in a random order. No count repeats until all have been used."""
    turn, place = divmod(position, len(counts))
    return _shuffled(counts, f"{seed} {turn}")[place]


@lru_cache(maxsize=4)
def _shuffled(counts: range, key: str) -> list[int]:
    return sorted(counts, key=lambda count: xxhash.xxh3_64_intdigest(f"{key} {count}".encode()))


def _cut(options: GeneratorOptions, keys: list[str], monsters: np.ndarray, sparsity: int) -> list[bytes]:
    """The text of a puzzle for each key. It is empty where the edges could not all be made distinct."""
    (rows, cols), size, monster = options.shape, options.tile_size, read_pattern()
    prefix = min(size, options.edges.bit_length() + PREFIX_SPARE_BITS)
    plan = Plan(rows, cols, size, monster.shape[0], monster.shape[1], prefix)
    scratch = Scratch(
        state=np.empty(1, np.uint64),
        monster=monster.ravel(),
        sheet=np.empty((rows * (size - 1) + 1) * (cols * (size - 1) + 1) + 64, np.uint8),
        taken=np.empty(1 << prefix, np.uint8),
        supply=np.array([min(edges, options.edges) for edges in distinct_edges(size)]),
        spare=np.empty(3, np.int64),
        sample=np.empty(max(rows * cols, options.room), np.int64),
        ids=np.empty(rows * cols, np.int64),
    )
    seeds = np.array([xxhash.xxh3_64_intdigest(key.encode()) for key in keys], np.uint64)
    text, ends = np.empty(len(keys) * options.puzzle_bytes, np.uint8), np.empty(len(keys), np.int64)
    cut_puzzles(plan, scratch, seeds, monsters, sparsity, text, ends)
    return [text[start:end].tobytes() for start, end in pairwise([0, *ends.tolist()])]


def _monsters_found(text: bytes) -> np.ndarray:
    """The monsters that the stages find in each puzzle, or -1 where they prove no answer."""
    tables = read(Batch.of_text(KIND, text))
    pictures = stages.pictures(stages.placements(stages.assemblies(tables["tiles"])), tables["tiles"])
    counts = stages.monsters(pictures, _sea_monster())["puzzle"].value_counts()
    return (
        counts.reindex(pictures["puzzle"], fill_value=0).reindex(tables["puzzles"]["puzzle"], fill_value=-1).to_numpy()
    )


@cache
def _sea_monster() -> pd.DataFrame:
    return stages.pattern(**prepare(Options(), {}))
