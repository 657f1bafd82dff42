import random
import struct

import pandas as pd
import xxhash

import pipeline
from pipeline.kakuro.fingerprint import fingerprint
from pipeline.kakuro.formats.grid import grids
from tests.kakuro import boards
from tests.kakuro.boards import SAMPLES, parse, solved


def padded(grid, top, left, bottom, right):
    rows = [["#"] * left + row + ["#"] * right for row in grid]
    return [["#"] * len(rows[0])] * top + rows + [["#"] * len(rows[0])] * bottom


def random_grids(seed, count):
    rng = random.Random(seed)
    made = (boards.random_grid(rng) for _ in range(count))
    return [boards.with_clues(grid, lambda clue, cells: clue * (len(cells) > 1)) for grid in made]


def orientations(grid):
    for _ in range(4):
        yield (grid := boards.mirrored(grid))
        yield (grid := boards.transposed(grid))


def documented_form(grid):
    """The canonical form, straight from its description."""
    forms = []
    for each in orientations(grid):
        clue = {(way, cell): clue for _, _, way, clue, cells in boards.heads(each) for cell in cells}
        white = boards.whites(each)
        rows, cols = (range(min(side), max(side) + 1) for side in zip(*white, strict=True))
        words = [len(rows), len(cols)]
        for cell in ((r, c) for r in rows for c in cols):
            given = int(each[cell[0]][cell[1]].replace(".", "0")) + 1 if cell in white else 0
            words.append(given and clue["across", cell] << 18 | clue["down", cell] << 4 | given)
        forms.append(words)
    return struct.pack(f"<{len(forms[0])}I", *min(forms))


def fingerprints(folder, token_grids):
    return solved(folder, token_grids, budget=0)["answers"]["fingerprint"].tolist()


def test_it_is_the_hash_of_the_documented_form(tmp_path):
    originals = random_grids(1, 200)
    assert fingerprints(tmp_path, originals) == [xxhash.xxh3_128_hexdigest(documented_form(g)) for g in originals]


def test_turning_mirroring_and_padding_change_nothing(tmp_path):
    rng = random.Random(2)
    originals = random_grids(2, 60)
    copies = [padded(each, *rng.choices(range(3), k=4)) for grid in originals for each in orientations(grid)]
    assert fingerprints(tmp_path, copies) == [each for each in fingerprints(tmp_path, originals) for _ in range(8)]


def test_any_other_change_gives_another(tmp_path):
    text = "# 4\\ 6\\ #\n\\3 . . #\n\\7 . . #"
    changes = [
        ("", ""),
        ("4\\", "5\\"),
        ("4\\", "#"),
        ("\\3 .", "\\3 1"),
        ("\\3 .", "\\3 2"),
        ("\\7 . . #", "\\7 . . ."),
    ]
    changed = [parse(text.replace(*change)) for change in changes] + [parse("# 4\\ 3\\\n\\6 . .\n\\7 . .")]
    assert len(set(fingerprints(tmp_path, changed))) == len(changed)


def test_stored_fingerprints_stay_valid():
    tables = pipeline.solve(SAMPLES / "example.txt")
    [(_, grid)] = grids(tables["cells"])
    assert tables["answers"]["fingerprint"].tolist() == [fingerprint(grid)] == ["ebfa5fcb58a859782e8ddb4deed87525"]


def test_the_published_puzzles_hold_16_pairs(shared):
    answers = pd.concat(pipeline.solve(shared / f"kakuro/{name}.txt")["answers"] for name in ("janko", "grandgames"))
    assert answers["fingerprint"].value_counts().value_counts().to_dict() == {1: len(answers) - 32, 2: 16}
