"""Reading a text file in batches. A large file is cut between puzzles."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.inputs.batch import Batch, compressed
from pipeline.inputs.file_types import refuse_other_types
from pipeline.inputs.text import NEWLINE, Offsets, Text, plain, refuse_oversize

SLICE = 1 << 19


def whole_file(kind: Kind, source: str, raw: bytes, archive: str = "") -> Batch:
    """A file that is smaller than a batch."""
    refuse_other_types(raw)
    return Batch.of_text(kind, raw, source, archive)


def text_batches(kind: Kind, source: str, stream: IO[bytes], length: int | None = None) -> Iterator[Batch]:
    """Read a text file in batches. Pass its `length` only if `stream` is not from a compressed file or an archive.

    Raises `BadInput` if the whole file must be rejected. That may happen after some batches were yielded.
    """

    def section(data: bytes, starts: Offsets, size: int) -> Batch:
        span = None if length is None else (offset, size)
        batch = Batch(kind, (source,), data, (len(data),), size, (line,), (position,), {}, compressed(starts))
        return replace(batch, span=span, above={0: above})

    def next_block(wanted: int) -> tuple[bytes, bool]:
        if length is not None and length - stream.tell() < wanted + wanted // 4:
            wanted += wanted // 4  # avoids a tiny last batch, which has the fixed costs of a full one
        return (block := stream.read(wanted)), len(block) == wanted

    block, more = next_block(kind.batch_bytes)
    if len(block) < kind.batch_bytes:
        yield whole_file(kind, source, block)
        return
    refuse_other_types(block)
    line, position, offset = 1, 1, 0
    before = above = carried = b""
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
            yield section(data, starts, len(window))
            return
        if endless:
            if len(starts):
                yield section(data, starts, len(window))
            yield _too_large(kind, source, line + _count_lines(data) * bool(window), position + len(starts))
            return
        if len(starts) > 1:
            size = len(window) - _raw_size(window, data[starts[-1] :])
            data, window = data[: starts[-1]], window[size:]
            yield section(data, starts[:-1], size)
            line, position, offset = line + _count_lines(data), position + len(starts) - 1, offset + size
            refuse_oversize(offset, position)
            above = data[starts[-2] :]
            before = data[data.rfind(b"\n", 0, max(data.rfind(b"\n", 0, -1), 0)) + 1 :]
        elif len(window) > kind.puzzle_bytes:
            yield _too_large(kind, source, line, position)
            return
        carried, data = window + carried, b""
        # Doubling keeps the work linear where one puzzle outgrows a batch.
        block, more = next_block(max(kind.batch_bytes, min(len(carried), kind.puzzle_bytes + 1 - len(carried))))


def _too_large(kind: Kind, source: str, line: int, position: int) -> Batch:
    message = f"expected a puzzle of at most {kind.puzzle_bytes:,} bytes; the file is not read past this line"
    return Batch.of_fault(kind, source, BadInput(message, "too_large", line), position)


def _whole_lines(carried: bytes, block: bytes) -> tuple[bytes, bytes]:
    """Join the two, and split that into whole lines and the rest. A final CR is in the rest, as an LF may follow."""
    end = block.rfind(b"\n") + 1
    end = block.rfind(b"\r", end, -1) + 1 or end
    if end:
        return b"".join([carried, memoryview(block)[:end]]), block[end:]
    end = max(carried.rfind(b"\n"), carried.rfind(b"\r")) + 1
    return carried[:end], carried[end:] + block


def _count_lines(data: bytes) -> int:
    # numpy counts many bytes a step, here in slices that stay in the processor's cache.
    array = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(array[at : at + SLICE] == NEWLINE)) for at in range(0, len(array), SLICE))


def _raw_size(window: bytes, tail: bytes) -> int:
    """The size that `tail` had at the end of `window`, before `plain` normalised it."""
    lines = tail.count(b"\n")
    nearby = window[-(len(tail) + lines * (1 + len(BOM_UTF8)) + 1) :]
    return sum(map(len, nearby.splitlines(keepends=True)[-lines:]))
