import struct
from random import Random

import xxhash

from tests.jigsaw.judge import marks, orientations
from tests.jigsaw.samples import cut, flipped, nasty, sheet, shuffled, solved, written


def fingerprints(*puzzles):
    return solved(written(*puzzles), budget=0)["answers"]["fingerprint"].tolist()


def blocks(rows):
    across = (len(rows) + 7) // 8
    words = [0] * across**2
    for r, c in marks(rows):
        words[r // 8 * across + c // 8] |= 1 << r % 8 * 8 + c % 8
    return [word - (word >> 63 << 64) for word in words]


def by_definition(tiles):
    words = [len(next(iter(tiles.values())))]
    for tile in sorted(tiles):
        words += [tile, *min(map(blocks, orientations(tiles[tile])))]
    return xxhash.xxh3_128_hexdigest(struct.pack(f"<{len(words)}q", *words))


def test_fingerprints_never_change():
    assert fingerprints({7: ["#..", ".#.", "##."], 3: ["...", "#.#", "..#"]}) == ["fb7abaa5dc11f3a176fad70496ad8db8"]


def test_shuffling_and_turning_tiles_keeps_the_fingerprint_of_the_definition():
    random = Random(1)
    puzzles = [nasty(random) for _ in range(200)]
    puzzles += [cut(sheet(random, 2, 3, size, odds), size) for size in (8, 10, 16, 17, 40) for odds in (0.5, 0.005)]
    puzzles.append({random.randrange(10**digits): ["#..", "...", "..."] for digits in range(1, 19)})
    assert fingerprints(*(shuffled(random, tiles) for tiles in puzzles)) == list(map(by_definition, puzzles))


def test_any_other_pixel_id_or_size_changes_the_fingerprint():
    tiles = cut(sheet(Random(2), 1, 2, 10), 10)
    others = [tiles | {1: flipped(tiles[1], r, c)} for r in range(10) for c in range(10)]
    others += [{1: tiles[2], 2: tiles[1]}, {1: tiles[1], 3: tiles[2]}, {1: tiles[1]}]
    others += [{1: ["." * size] * size} for size in (3, 4)]
    assert len(set(fingerprints(tiles, *others))) == 1 + len(others)
