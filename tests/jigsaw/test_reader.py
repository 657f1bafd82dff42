import re
from dataclasses import replace
from random import Random
from unittest.mock import Mock

import pandas as pd
import pytest

from pipeline.core.registry import KINDS
from pipeline.jigsaw.record import KIND
from tests.jigsaw.samples import answered, generated, nasty, solved, written

GOOD = "Tile 1:\n#..\n.#.\n...\n"
SPELLINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "double spacing": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "some trailing blanks": lambda text: text.replace("#\n", "# \n"),
    "indented": lambda text: "    " + text.replace("\n", "\n    "),
    "lower case, no colon": lambda text: text.lower().replace(":", ""),
    "upper case, spaced": lambda text: text.upper().replace(" ", "  00").replace(":", " :"),
    "titles": lambda text: "# Tiles - day 20\n\n" + text.replace("---\n", "---\nNext one\n"),
    "number signs": lambda text: text.replace("Tile ", "Tile #"),
    "spaced number signs": lambda text: text.replace("Tile ", "Tile # "),
    "code fences": lambda text: "```text\n" + text.replace("---\n", "```\n---\n```\n") + "```\n",
    "code fences alone": lambda text: "```\n" + text.replace("---\n", "```\n\nNext\n```text\n") + "```\n",
    "closing words": lambda text: text + "The end...\n\n## Notes\nTiles: 14, and no more",
    "words between separators": lambda text: "---\nby: me\n---\n" + text.replace("---", "---\nQ1\n---") + "---\n```",
    "more separators": lambda text: "---\n" + text.replace("---\n", "-----\n\n---\n") + "---",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_ordinary_spellings_read_as_the_clean_one(spelling):
    text = generated(2, size="2x3") + "---\n" + generated(size="1x2", tile_size=35)
    clean, respelled = solved(text), solved(SPELLINGS[spelling](text))
    assert KIND.recognise(SPELLINGS[spelling](text).replace("\r", "\n").lstrip("\ufeff").encode())
    assert respelled["rejects"].empty
    assert respelled["answers"]["position"].tolist() == [1, 2, 3]
    pd.testing.assert_frame_equal(respelled["tiles"].drop(columns="puzzle"), clean["tiles"].drop(columns="puzzle"))


@pytest.mark.parametrize(
    ("text", "line", "code", "words"),
    [
        (GOOD + "Tile 2:\n...\n..\n...\n", 7, "ragged_tile", "tile 2: expected 3 pixels in this row, found 2"),
        ("Tile 2:\n....\n...\n...\n" + GOOD, 2, "ragged_tile", "tile 2: expected 3 pixels in this row, found 4"),
        (GOOD + "Tile 2:\n...\n...\n", 5, "ragged_tile", "tile 2: expected 3 rows"),
        (GOOD + "\n...\n", 6, "ragged_tile", "tile 1: expected 3 rows and then"),
        (GOOD + "Tile 2:\n", 5, "ragged_tile", "tile 2: expected rows"),
        (GOOD + "Tile 2:\n...\n.é.\n...\n", 7, "stray_character", "tile 2: expected '#' or '.', found 'é'"),
        ("Tile 2:\n. . .\n. . .\n. . .\n", 2, "stray_character", "found ' '"),
        (GOOD + "--\n" + GOOD.replace("1", "2"), 5, "bad_header", "found '--'"),
        (GOOD + GOOD.replace("Tile", "Tlie"), 5, "bad_header", "found 'Tlie 1:'"),
        (GOOD + "ile 2:\n#.x.\n", 5, "bad_header", "found 'ile 2:'"),
        (GOOD + "The end\nTile 2:\n", 5, "bad_header", "found 'The end'"),
        (GOOD + "TILE\n", 5, "bad_header", "found 'TILE'"),
        (GOOD + "\n" + GOOD, 6, "duplicate_id", "tile 1: an earlier tile"),
        (GOOD + "Tile 2:\n" + "....\n" * 4, 5, "mixed_sizes", "tile 2: expected 3 x 3 pixels like tile 1, found 4 x 4"),
        ("Tile 2:\n..\n..\n", 1, "too_small", "tile 2: expected 3 to 4,096 pixels"),
        (GOOD + GOOD.replace("1", "-1"), 5, "bad_header", "found 'Tile -1:'"),
        (GOOD + GOOD.replace("1", "9" * 19), 5, "bad_header", "at most 18 digits"),
        (GOOD.replace("1", "x"), 1, "bad_header", "found 'Tile x:'"),
        ("...\n...\n...\n" + GOOD, 1, "bad_header", "found '...'"),
        ("Tile one:\n010\n", 1, "bad_header", "found 'Tile one:'"),
    ],
)
def test_a_bad_puzzle_is_rejected_at_its_line_and_costs_no_other(text, line, code, words):
    tables = solved(f"{GOOD}---\n{text}---\n{GOOD}")
    [reject] = tables["rejects"].itertuples()
    assert (reject.position, reject.line, reject.code) == (2, line + 5, code)
    assert words in reject.message
    assert tables["answers"][["position", "status"]].to_numpy().tolist() == [[1, "solved"], [3, "solved"]]
    assert len(tables["tiles"]) == 2


def test_limits_are_met_and_what_is_past_them_is_refused():
    many = "".join(f"tile{i}\n...\n...\n...\n" for i in range(250_001))
    wide = [f"Tile 1:\n{('.' * size + chr(10)) * size}" for size in (4096, 4097)]
    tables = solved("---\n".join([many, *wide]))
    assert tables["rejects"][["position", "code"]].to_numpy().tolist() == [[1, "too_large"], [3, "too_large"]]
    assert answered(tables) == [("solved", 1, 1, "1", 0, 0)]


@pytest.mark.parametrize("text", ["", "\n", "---\n", "x\n"])
def test_a_file_without_puzzles_still_gives_every_table(text):
    tables = solved(text)
    assert {name: len(table) for name, table in tables.items() if len(table)} == {"rejects": 1, "pattern": 120}
    assert list(tables) == KIND.default_tables


def mangled(random):
    """Many small puzzles, of which about half have a few bytes changed."""
    texts = [bytearray(written(nasty(random)).encode()) for _ in range(400)]
    texts += [bytearray(generated(size="2x2", tile_size=size).encode()) for size in (10, 16, 70) for _ in range(30)]
    for text in texts:
        for _ in range(random.choice([0, 0, 1, 1, 3])):
            at, new = (
                random.randint(0, len(text)),
                random.choice([b"", b"#", b"\n", b" ", b"-", b"7", b"\xff", b"Tile"]),
            )
            text[at : at + random.choice([0, 1, 1, 12, 500])] = new
    return [bytes(text) + b"\n" for text in texts if re.search(rb"(?m)^[#.]+$", text)]


def test_mangled_puzzles_end_in_an_answer_or_a_reject_however_the_file_is_cut(monkeypatch):
    texts = mangled(Random(1))
    whole = solved(b"---\n".join(texts))
    positions = sorted([*whole["answers"]["position"], *whole["rejects"]["position"]])
    assert positions == list(range(1, len(positions) + 1))
    assert len(positions) >= len(texts)
    assert min(len(whole["answers"]), len(whole["rejects"])) > 100
    read = Mock(wraps=KIND.read)
    monkeypatch.setitem(KINDS, "jigsaw", replace(KIND, batch_bytes=9000, read=read))
    for name, table in solved(b"---\n".join(texts)).items():
        kept = [column for column in table if column not in ("puzzle", "source")]
        pd.testing.assert_frame_equal(table[kept], whole[name][kept])
    assert read.call_count > 10
