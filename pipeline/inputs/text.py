"""Files as a kind sees them: bytes with plain line ends, cut into pieces of whole puzzles."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.inputs.file_types import refuse_other_types
from pipeline.inputs.joining import joined

if TYPE_CHECKING:
    from pipeline.inputs.tables import Rows

Offsets: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]

NEWLINE, RETURN = ord("\n"), ord("\r")
RECOGNITION_BYTES = 16 << 10
SLICE = 1 << 19
FILE_BYTES = 100 * 10**9
FILE_PUZZLES = 2 * 10**9


@dataclass(frozen=True)
class Text:
    """Files end to end. Every line ends in LF alone, a file's last line too, and no byte order mark is left."""

    data: bytes
    bounds: Offsets
    """File i is data[bounds[i] : bounds[i + 1]]."""
    before: bytes = b""
    """Where this is a window on one large file: the two lines before the window."""
    more: bool = False
    """The file goes on. What follows the last start is split again with the next window."""

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)


class Piece(NamedTuple):
    """A file, or whole puzzles out of a large one."""

    source: str
    data: bytes
    line: int = 1
    position: int = 1
    starts: Offsets | None = None
    """Where its puzzles start, if that is known already."""
    offset: int = 0
    size: int = 0
    """With `offset`, its place among the bytes of a large file."""
    fault: BadInput | None = None
    """Why there is no data."""
    archive: str = ""
    """The archive that its source is a member of."""
    rows: Rows | None = None
    """Set where the data is cells of a table, end to end."""
    members: dict[str, int] | None = None
    """Set where the data is whole members of an archive, end to end: the length of each, by its source."""

    @property
    def spoils_file(self) -> bool:
        """Whether the whole file is at fault, so that any earlier pieces of it are withdrawn."""
        return self.fault is not None and self.position == 1

    @property
    def fills_batch(self) -> bool:
        """Whether it is a stretch of a large file or of a table, which shares a batch with no other piece."""
        return self.rows is not None or (self.starts is not None and self.size > 0)

    @property
    def outline(self) -> Piece:
        """The piece without its bulk."""
        return self._replace(data=b"", starts=None, rows=None)


def plain(raw: bytes) -> bytes:
    """`raw` with the line ends that `Text` promises."""
    if BOM_UTF8[0] in raw:
        raw = raw.replace(BOM_UTF8, b"")
    if RETURN in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw if raw.endswith(b"\n") else raw + b"\n"


def refuse_oversize(size: int, puzzles: int = 0) -> None:
    if size > FILE_BYTES or puzzles > FILE_PUZZLES:
        limits = f"{FILE_BYTES // 10**9} GB of text and {FILE_PUZZLES:,} puzzles"
        raise BadInput(f"expected a file of at most {limits}; split it", "too_large")


def whole_piece(source: str, raw: bytes) -> Piece:
    """A file that is smaller than a batch."""
    refuse_other_types(raw)
    return Piece(source, plain(raw), size=len(raw))


def pieces(kind: Kind, source: str, stream: IO[bytes], length: int | None = None) -> Iterator[Piece]:
    """Read a file in pieces of about one batch. `BadInput` puts the earlier pieces in doubt too."""

    def next_block(wanted: int) -> tuple[bytes, bool]:
        if length is not None and length - stream.tell() < wanted + wanted // 4:
            wanted += wanted // 4  # a scrap at the end would pay the fixed costs of a whole batch
        return (block := stream.read(wanted)), len(block) == wanted

    block, more = next_block(kind.batch_bytes)
    if len(block) < kind.batch_bytes:
        yield whole_piece(source, block)
        return
    refuse_other_types(block)
    line, position, offset, before, carried = 1, 1, 0, b"", b""
    while True:
        window, carried = _whole_lines(carried, block) if more else (carried + block, b"")
        del block  # each copy of the text is as large as a batch
        endless = len(carried) > kind.puzzle_bytes
        data = plain(window)
        try:
            starts = kind.split(Text(data, np.array([0, len(data)]), before, more and not endless))
        except BadInput as fault:
            fault.line += line - 1
            raise
        if not more:
            yield Piece(source, data, line, position, starts, offset, len(window))
            return
        if endless:
            if len(starts):
                yield Piece(source, data, line, position, starts, offset, len(window))
            yield _too_large(kind, source, line + _count_lines(data) * bool(window), position + len(starts))
            return
        if len(starts) > 1:
            size = len(window) - _raw_size(window, data[starts[-1] :])
            data, window = joined([memoryview(data)[: starts[-1]]]), window[size:]
            yield Piece(source, data, line, position, starts[:-1], offset, size)
            line, position, offset = line + _count_lines(data), position + len(starts) - 1, offset + size
            refuse_oversize(offset, position)
            before = data[data.rfind(b"\n", 0, max(data.rfind(b"\n", 0, -1), 0)) + 1 :]
        elif len(window) > kind.puzzle_bytes:
            yield _too_large(kind, source, line, position)
            return
        carried, data = window + carried, b""
        # Doubling keeps the work linear where one puzzle outgrows a batch.
        block, more = next_block(max(kind.batch_bytes, min(len(carried), kind.puzzle_bytes + 1 - len(carried))))


def _too_large(kind: Kind, source: str, line: int, position: int) -> Piece:
    message = f"expected a puzzle of at most {kind.puzzle_bytes:,} bytes; the file is not read past this line"
    return Piece(source, b"", line, position, fault=BadInput(message, "too_large", line))


def _whole_lines(carried: bytes, block: bytes) -> tuple[bytes, bytes]:
    """The two joined and cut after the last line end, with one copy. A CR at the very end may be half of a CRLF."""
    end = block.rfind(b"\n") + 1
    end = block.rfind(b"\r", end, -1) + 1 or end
    if end:
        return joined([carried, memoryview(block)[:end]]), block[end:]
    end = max(carried.rfind(b"\n"), carried.rfind(b"\r")) + 1
    return carried[:end], carried[end:] + block


def lines_before(data: bytes, offsets: Offsets) -> Offsets:
    """How many line ends lie before each of `offsets`. Whole words are counted at once, with no list of lines."""
    bits = np.packbits(np.frombuffer(data, np.uint8) == NEWLINE, bitorder="little")
    words = np.append(bits, np.zeros(8 - len(bits) % 8, np.uint8)).view("<u8")
    before = np.append(0, np.cumsum(np.bitwise_count(words), dtype=np.int64))
    word, bit = np.divmod(offsets, 64)
    return before[word] + np.bitwise_count(words[word] & ((np.uint64(1) << bit.astype(np.uint64)) - np.uint64(1)))


def _count_lines(data: bytes) -> int:
    # numpy counts many bytes a step, here in slices that stay in the processor's cache.
    array = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(array[at : at + SLICE] == NEWLINE)) for at in range(0, len(array), SLICE))


def _raw_size(window: bytes, tail: bytes) -> int:
    """How many bytes at the end of `window` became `tail`."""
    lines = tail.count(b"\n")
    nearby = window[-(len(tail) + lines * (1 + len(BOM_UTF8)) + 1) :]
    return sum(map(len, nearby.splitlines(keepends=True)[-lines:]))
