from random import Random

import pytest

from pipeline.core.registry import KINDS
from pipeline.inputs.joining import FRESH_BYTES, joined
from pipeline.inputs.pack import packed
from pipeline.inputs.text import Piece


@pytest.mark.parametrize("size", [0, 10, FRESH_BYTES + 10])
def test_parts_are_joined_into_bytes(size):
    data = Random(1).randbytes(size)
    for parts in [data], [memoryview(data)], [data[:3], b"", memoryview(data)[3:]]:
        assert type(found := joined(parts)) is bytes
        assert found == data


@pytest.mark.parametrize("kind", ["names", "jigsaw"])
def test_a_pack_keeps_the_text_and_the_places_of_its_pieces(kind):
    pieces = [Piece("a", b"one\n", size=4), Piece("b", b""), Piece("c", b"three\n", line=7)]
    [pack] = packed(KINDS[kind], pieces)
    assert (pack.text, pack.lengths, pack.size) == (b"one\nthree\n", [4, 0, 6], 4)
    assert [(piece.source, piece.line) for piece in map(pack.piece, range(3))] == [("a", 1), ("b", 1), ("c", 7)]
