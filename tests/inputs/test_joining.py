from random import Random

import pytest

from pipeline.inputs.joining import FRESH_BYTES, joined


@pytest.mark.parametrize("size", [0, 10, FRESH_BYTES + 10])
def test_parts_are_joined_into_bytes(size):
    data = Random(1).randbytes(size)
    for parts in [data], [memoryview(data)], [data[:3], b"", memoryview(data)[3:]]:
        assert type(found := joined(parts)) is bytes
        assert found == data
