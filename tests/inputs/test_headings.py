"""The rule that tells a title from a puzzle, over joined, titled, mixed and cut-off collections of every kind."""

import re
from dataclasses import replace
from functools import cache
from itertools import groupby, product
from random import Random

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline.core.registry import KINDS
from pipeline.inputs.batch import Batch
from pipeline.inputs.files import Input, batches
from pipeline.inputs.headings import heading, identities
from pipeline.kakuro.formats.writers import WRITERS
from tests.conftest import ROOT
from tests.jigsaw.samples import generated
from tests.kakuro.spellings import EXAMPLE, SMALL, SPELLINGS, janko_page, only, pzprv3
from tests.projects import grids

KIND_NAMES = ["names", "kakuro", "jigsaw"]
LARGER = (ROOT / "data/raw/kakuro/small.txt").read_text()
HEADINGS = {
    "": (None, {}),
    **{
        f"{title}\n": (title, {})
        for title in [
            *("1.", "2)", "17", "007", "Q1", "K-17", "[3]", "1.2", "3/20", "II", "a.txt", "20270102", "1. 10x10"),
            *("2027-01-02", "12/03/2027", "2027-01-02 12:30:00", "Puzzle 12 of 2027-01-02", "Kakuro 10 x 12 #3"),
            *("Puzzle 7: the hard one", "第1题", "Задача 5", "№ 5", "https://example.org/kakuro/001.htm", "Tiles"),
            *("Nº 1", "N° 2", "n.º 3", "Nº4", "5ª", "Día 6", "Č. 7", "§ 8", "Nº\xa09/20"),
        ]
    },
    "#7\n": ("7", {}),
    "# 12\n": ("12", {}),
    "## Sunday\n\n": ("Sunday", {}),
    "=== 3 ===\n": ("3", {}),
    "\n***\n": (None, {}),
    "Sunday,,,,\n,,,,\n": ("Sunday", {}),
    "\nMy book\n\nSunday\nfrom the paper\n": ("Sunday", {}),
    "ID: 17\n": (None, {"ID": "17"}),
    "# id: 17\n": (None, {"id": "17"}),
    "Sunday\nSet on: 12:30\nid: 1\nid: 2\n": ("Sunday", {"Set on": "12:30", "id": "2"}),
    "\nlevel: hard\n\nTitle: Two\nof ten\n": ("Two", {"level": "hard"}),
}


@cache
def bodies(kind):
    if kind == "names":
        return [*grids(4), "".join(",".join(row) + "\n" for row in grids(5)[4].split())]
    if kind == "jigsaw":
        return [generated(seed=seed, size="2x2").strip("-\n") + "\n" for seed in range(3)]
    writers = (write for name, write in (SPELLINGS | WRITERS).items() if name not in ("titled", "commented"))
    return [write(only(text)) for write in writers for text in (SMALL, EXAMPLE, LARGER)]


def read(kind, text, batch_bytes=1 << 22):
    """([(line, fingerprint, title, metadata)], the lines of the rejects)"""
    record = replace(KINDS[kind], batch_bytes=batch_bytes)
    return tabled([batch.read() for batch in batches(record, [Input("f", text.encode())])])


def tabled(parts):
    found, rejects = [], []
    for tables in parts:
        facts = {}
        for puzzle, key, value in tables["metadata"].to_numpy().tolist():
            facts.setdefault(puzzle, {})[key] = value
        rows = tables["puzzles"][["puzzle", "line", "fingerprint", "title"]].to_numpy(na_value=None).tolist()
        found += [(*row, facts.get(puzzle, {})) for puzzle, *row in rows]
        rejects += tables["rejects"]["line"].tolist()
    return found, rejects


@cache
def alone(kind, body):
    [(_, fingerprint, _, facts)], rejects = read(kind, body)
    assert not rejects
    return fingerprint, facts


def collection(kind, random, count, strangers):
    """A text; what `read` must find in it; and the lines of each stretch of puzzles of other kinds."""
    text, expected, parts = "", [], []
    for _ in range(count):
        source = random.choice(KIND_NAMES) if random.random() < strangers else kind
        body = random.choice(bodies(source) if source == kind else bodies(source)[:3])
        above = random.choice(["", random.choice(list(HEADINGS))])
        is_touching = above.endswith(("\n\n", ",\n")) or "" in body.splitlines() or above[-3:] == "17\n"
        text += "---\n" if kind == "jigsaw" else random.choice(["\n", "\n\n", "---\n", "\n" * is_touching])
        text += above
        line = text.count("\n") + 1
        text += body
        parts.append((source == kind, range(line, text.count("\n") + 1)))
        if source == kind:
            (fingerprint, own), (title, facts) = alone(kind, body), HEADINGS[above]
            expected.append((line, fingerprint, title, facts | own))
    others = [
        {line for _, lines in group for line in lines}
        for is_own, group in groupby(parts, lambda part: part[0])
        if not is_own
    ]
    return text, expected, others


@pytest.mark.parametrize("strangers", [0, 0.4])
@pytest.mark.parametrize("kind", KIND_NAMES)
def test_every_puzzle_is_read_with_its_heading_or_rejected(kind, strangers):
    for seed in range(3):
        text, expected, others = collection(kind, Random(seed), 120, strangers)
        found, rejects = read(kind, text)
        assert found == expected
        assert set(rejects) <= set().union(*others)
        assert all(lines & set(rejects) for lines in others)
        assert read(kind, text, 2500) == (found, rejects)


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_a_last_puzzle_that_is_cut_short_never_vanishes(kind):
    random, files, first = Random(kind), [], bodies(kind)[0]
    for _ in range(400):
        body = random.choice(bodies(random.choice([kind, kind, *KIND_NAMES])))
        # A format that opens with words may be cut before its first cell.
        kept = body[: random.randrange(min(75, len(body) - 2), len(body))]
        files.append(f"{first}\n---\n{random.choice(list(HEADINGS))}{kept}")
    [batch] = batches(KINDS[kind], [Input(str(i), text.encode()) for i, text in enumerate(files)])
    tables = batch.read()
    puzzles, rejects = tables["puzzles"], tables["rejects"]
    assert puzzles.query("position == 1")["fingerprint"].tolist() == [alone(kind, first)[0]] * len(files)
    seen = {*puzzles.query("position == 2")["source"], *rejects.query("position == 2")["source"]}
    assert [text[len(first) :] for i, text in enumerate(files) if str(i) not in seen] == []


def test_a_kakuro_that_lacks_its_last_rows_is_rejected():
    rows = LARGER.splitlines(keepends=True)
    assert [read("kakuro", "".join(rows[:kept])) for kept in (2, 3, 4)] == [([], [2]), ([], [3]), ([], [4])]


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_a_footer_is_no_title(kind):
    body, between = bodies(kind)[0], "---\n" * (kind == "jigsaw")
    found, rejects = read(kind, f"{body}The end\nby: me\n\n{between}{body}Goodbye\n")
    assert ([row[2:] for row in found], rejects) == ([(None, {})] * 2, [])


ODD_TEXT = st.text() | st.lists(st.sampled_from([*'#. :"\\,;\n0-`*', "title", "x", "0" * 26, "Tile 1:", "4\\17"])).map(
    "".join
)


@pytest.mark.parametrize("kind", KIND_NAMES)
@settings(max_examples=40)
@given(headings=st.lists(st.tuples(st.none() | ODD_TEXT, st.dictionaries(ODD_TEXT, ODD_TEXT, max_size=4)), min_size=5))
@example(
    headings=[("https://puzz.link/p?kakuro/1/1/k33", {"Title": "[[0,3.0],[0.3,-1]]", "a": "0" * 26, "x": "\ufeff"})]
)
def test_a_written_heading_reads_back_exactly(kind, headings):
    body = bodies(kind)[0]
    found, rejects = read(kind, "".join(f"{heading(*each)}{body}---\n" for each in headings))
    assert ([row[2:] for row in found], rejects) == (headings, [])


@pytest.mark.parametrize(
    ("body", "first_line"),
    [
        ("53..7....\n6..195...\n", rb"53\."),
        ("530070000\n\n600195000\n098000060\n", b"530"),
        ("5.3.70...\n1.2.3.4.5\n", rb"5\.3"),
        ("CAT\nARE\nTEN\n", b"CAT"),
    ],
)
def test_any_reader_keeps_titles_and_metadata(body, first_line):
    kind = replace(
        KINDS["names"],
        split=lambda text: np.array([line.start() for line in re.finditer(b"(?m)^" + first_line, text.data)], int),
        read=lambda batch: identities(batch, np.arange(len(batch))) | {"rejects": batch.rejects({})},
    )
    text = "".join(f"Day {n}\nlevel: {n}\n{body}\n{body}\n{n}.\n\n{body}\n" for n in range(9))
    wanted = [each for n in range(9) for each in [(f"Day {n}", {"level": str(n)}), (None, {}), (f"{n}.", {})]]
    whole = Input("f", text.encode())
    for size, given_ in product([1 << 20, 100], [whole, whole.only(("f", n + 1) for n in range(27))]):
        found, _ = tabled(batch.read() for batch in batches(replace(kind, batch_bytes=size), [given_]))
        assert [row[2:] for row in found] == wanted


def test_a_plain_heading_is_written_plainly():
    assert heading("Sunday", {"Set by": "the editor"}) == "# title: Sunday\n# Set by: the editor\n"


def test_a_format_has_fields_of_its_own():
    page = janko_page(only(SMALL)).replace("rows", "title Sunday\nunit 30\nrows")
    trailer = 'info:{\n "metadata": {\n  "source": "a site",\n  "hard": ""\n }\n}\n'
    found, _ = read("kakuro", f"id: 1\n{page}{pzprv3(only(SMALL))}{trailer}")
    assert [row[2:] for row in found] == [("Sunday", {"id": "1", "source": "a book"}), (None, {"source": "a site"})]


def test_a_title_that_is_not_utf8_costs_nothing():
    batch = Batch.of_text(KINDS["kakuro"], b"R\xe4tsel eins\n" + SMALL.encode())
    assert batch.read()["puzzles"]["title"].tolist() == ["R\ufffdtsel eins"]
