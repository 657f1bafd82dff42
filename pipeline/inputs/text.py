"""Text as a kind's reader sees it: bytes with LF line ends."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.core.errors import BadInput

Offsets: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]

NEWLINE, RETURN = ord("\n"), ord("\r")
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
"""In UTF-8, the bytes of a character after its first."""
RECOGNITION_BYTES = 16 << 10
FILE_BYTES = 100 * 10**9
FILE_PUZZLES = 2 * 10**9


@dataclass(frozen=True)
class Text:
    """The argument of a kind's `split`: concatenated files, with no byte order marks. Every line ends in LF."""

    data: bytes
    bounds: Offsets
    """File i is data[bounds[i] : bounds[i + 1]]."""
    before: bytes = b""
    """If `data` is a section of one large file: the two lines before that section."""
    more: bool = False
    """Whether the file continues after `data`. If so, the last puzzle found is split again with the next section."""

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)


def plain(raw: bytes) -> bytes:
    """`raw` with LF line ends, a final LF, and no byte order mark."""
    if BOM_UTF8[0] in raw:
        raw = raw.replace(BOM_UTF8, b"")
    if RETURN in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw if raw.endswith(b"\n") else raw + b"\n"


def refuse_oversize(size: int, puzzles: int = 0) -> None:
    if size > FILE_BYTES or puzzles > FILE_PUZZLES:
        limits = f"{FILE_BYTES // 10**9} GB of text and {FILE_PUZZLES:,} puzzles"
        raise BadInput(f"expected a file of at most {limits}; split it", "too_large")


def lines_before(data: bytes, offsets: Offsets) -> Offsets:
    """Count the line ends before each offset. A bit mask lets numpy count 64 bytes at a time."""
    bits = np.packbits(np.frombuffer(data, np.uint8) == NEWLINE, bitorder="little")
    words = np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")
    before = np.append(0, np.cumsum(np.bitwise_count(words), dtype=np.int64))
    word, bit = np.divmod(offsets, 64)
    return before[word] + np.bitwise_count(words[word] & ((np.uint64(1) << bit.astype(np.uint64)) - np.uint64(1)))


def joined_cells(cells: pa.ChunkedArray) -> tuple[bytes, Offsets]:
    """Concatenate a column that has no nulls. Value i is then data[offsets[i] : offsets[i + 1]]."""
    parts = []
    for chunk in cells.cast(pa.large_binary()).chunks:
        _, offsets, values = chunk.buffers()
        first, last = np.frombuffer(offsets, np.int64)[[chunk.offset, chunk.offset + len(chunk)]]
        parts.append(memoryview(values or b"")[first:last])
    return b"".join(parts), np.append(0, np.cumsum(pc.binary_length(cells).to_numpy(), dtype=np.int64))
