"""What the runner needs of batches."""

import gzip
import pickle
from dataclasses import replace
from itertools import count

import pyarrow as pa
import pytest

from pipeline.core.errors import BadInput
from pipeline.core.registry import KINDS
from pipeline.inputs.batch import Batch, surviving
from pipeline.inputs.files import Input, batches, surviving_batches
from tests.inputs.samples import texts, zipped
from tests.kakuro.spellings import SMALL

KAKURO = replace(KINDS["kakuro"], batch_bytes=300)
PUZZLE = SMALL.encode() + b"\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["names", "kakuro", "jigsaw"])
def test_a_stretch_is_restored_from_its_span(name, line_end):
    text = ("---\n" if name == "jigsaw" else "\n").join(f"\ufeffTitle\n{puzzle}" for puzzle in texts(name) * 5)
    raw = text.replace("\n", line_end).encode()
    found = list(batches(replace(KINDS[name], batch_bytes=len(raw) // 5), [Input("a.txt", raw)]))
    assert len(found) > 3
    assert (sum(map(len, found)), sum(batch.size for batch in found)) == (20, len(raw))
    for batch in found:
        offset, size = batch.span
        assert batch.without_text().with_text(raw[offset : offset + size]) == batch


def test_only_a_large_plain_file_has_spans():
    large = PUZZLE * 100
    files = {"a.txt": PUZZLE, "b.txt.gz": gzip.compress(large), "c.zip": zipped({"d.txt": large})}
    assert {batch.span for batch in batches(KAKURO, map(Input, files, files.values()))} == {None}


@pytest.mark.parametrize("content", [PUZZLE, pa.table({"text": [SMALL, None], "n": [1, 2]})])
def test_a_batch_reads_the_same_twice_and_after_pickling(content):
    [batch] = batches(KINDS["kakuro"], [Input("a", content)])
    first, copy = batch.read(), pickle.loads(pickle.dumps(batch))
    assert len(first["puzzles"]) == 1
    assert copy.checksum() == batch.checksum()
    assert all(again[name].equals(first[name]) for again in (batch.read(), copy.read()) for name in first)


def test_the_checksum_covers_all_that_decides_the_tables():
    inputs = [
        *(Input(name, data) for name in "ab" for data in (PUZZLE, PUZZLE + PUZZLE)),
        *(Input("a", PUZZLE * 2).only([("a", position)]) for position in (1, 2)),
        *(Input.at_fault("a", BadInput(message)) for message in "xy"),
        *(Input("a", pa.table({"text": [SMALL], key: [value]})) for key in "kl" for value in "vw"),
    ]
    assert len({next(batches(KAKURO, [each])).checksum() for each in inputs}) == len(inputs)


def test_inputs_are_read_only_as_batches_are_needed():
    numbers = count()
    first = next(batches(KAKURO, (Input(str(n), PUZZLE) for n in numbers)))
    assert next(numbers) == len(first.sources) + 1


def test_late_damage_withdraws_the_earlier_batches_of_its_file():
    inputs = [Input("a", PUZZLE), Input("b.gz", gzip.compress(PUZZLE * 9000)[:-4]), Input("c", PUZZLE)]
    pairs = [
        (batch.without_text(), list(batch.sources)) for batch in batches(replace(KAKURO, batch_bytes=9999), inputs)
    ]
    assert len(pairs) > 2
    assert surviving(pairs) == [["a"], ["b.gz", "c"]]
    assert [len(batch) for batch in surviving_batches(KAKURO, inputs)] == [1, 1]


def test_a_reader_gets_the_setup_that_it_names():
    kind = replace(KAKURO, read=lambda batch, symbols=None: {"symbols": symbols})
    assert Batch.empty(kind).read({"symbols": 1, "other": 2}) == {"symbols": 1}
    assert Batch.empty(kind).read() == {"symbols": None}
