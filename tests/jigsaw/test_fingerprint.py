import struct
from random import Random

import xxhash

from tests.jigsaw.judge import marks, orientations
from tests.jigsaw.samples import cut, flipped, nasty, sheet, shuffled, solved, written


def fingerprints(*puzzles):
    return solved(written(*puzzles), budget=0)["answers"]["fingerprint"].tolist()


def words_of(rows):
    edges = rows[0], rows[-1], [row[0] for row in rows], [row[-1] for row in rows]
    limbs = [sum(1 << c for _, c in marks([edge[at : at + 32]])) for edge in edges for at in range(0, len(rows), 32)]
    across = (len(rows) + 5) // 8
    blocks = [0] * across**2
    for r, c in marks([row[1:-1] for row in rows[1:-1]]):
        blocks[r // 8 * across + c // 8] |= 1 << r % 8 * 8 + c % 8
    return limbs + [block - (block >> 63 << 64) for block in blocks]


def by_definition(tiles):
    words = [len(next(iter(tiles.values())))]
    for tile in sorted(tiles):
        words += [tile, *min(map(words_of, orientations(tiles[tile])))]
    return xxhash.xxh3_128_hexdigest(struct.pack(f"<{len(words)}q", *words))


def test_fingerprints_never_change():
    assert fingerprints({7: ["#..", ".#.", "##."], 3: ["...", "#.#", "..#"]}) == ["02fbda83e7ab755fc09cfc30ef2d3083"]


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
