"""Open files in, pieces out."""

import io
import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from pipeline.core.errors import BadInput
from pipeline.core.kind import FILE_OVERHEAD, Kind
from pipeline.core.paths import formats_of, is_archive, is_plain_text, source_name
from pipeline.inputs import archives
from pipeline.inputs.file_types import refuse_other_types
from pipeline.inputs.text import Piece, pieces, plain, refuse_oversize, whole_piece

if TYPE_CHECKING:
    from pipeline.inputs.tables.cells import Chunk

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

PIECES_A_BATCH = 128
"""About how many pieces of small members make a batch."""
CSV_HEAD_BYTES = 1 << 16
PACKED_PARQUET_BYTES = 256 << 20


def as_bad_input(error: Exception) -> BadInput:
    """The reject for an error met in reading a file. A failing disk is not the file's fault, and is raised."""
    if isinstance(error, BadInput):
        return error
    if isinstance(error, PermissionError | IsADirectoryError):
        return BadInput(f"cannot read the file: {error.strerror or error}", "unreadable")
    raise error


def file_pieces(
    kind: Kind,
    name: str,
    opener: Opener,
    text_column: str | None = None,
    wanted: Container[str] | None = None,
) -> Iterator[Piece]:
    """The pieces of one file, or of the `wanted` members of an archive. A last piece may say that all was bad."""
    source = source_name(name)
    try:
        with opened(name, opener) as (stream, size):
            if is_archive(name):
                yield from _archive_pieces(kind, source, stream, size, text_column, wanted)
            else:
                yield from _pieces(kind, source, stream, size, text_column)
    except (BadInput, OSError) as error:
        yield Piece(source, b"", fault=as_bad_input(error))


def small_file_pieces(kind: Kind, name: str, data: bytes, text_column: str | None) -> Iterable[Piece]:
    """As `file_pieces`, with a short cut for plain text, of which there may be a million files. Raises `BadInput`."""
    if is_plain_text(name) or (formats_of(name) == (None, "csv") and not _may_be_table([kind], data, text_column)):
        return [whole_piece(source_name(name), data)]
    return file_pieces(kind, name, partial(io.BytesIO, data), text_column)


def _may_be_table(kinds: Sequence[Kind], csv: bytes, text_column: str | None) -> bool:
    """A cell with a whole puzzle is in quotes, unless the puzzle is one line."""
    return bool(text_column) or b'"' in csv or any(kind.is_one_line_puzzle(csv) for kind in kinds)


@contextmanager
def opened(name: str, opener: Opener) -> Iterator[tuple[IO[bytes], int]]:
    """A file and its size."""
    with opener() as stream:
        size = stream.seek(0, os.SEEK_END)
        refuse_oversize(size)
        stream.seek(0)
        yield (stream if is_plain_text(name) else archives.buffered(stream)), size


def members_of(source: str, stream: IO[bytes], size: int) -> Iterator[archives.Member]:
    """The members of an archive, each named as a source: the archive's path and then its own."""
    compression, format_name = formats_of(source)
    if format_name == "zip" and compression:
        raise BadInput(f"expected a plain zip archive, found one inside {compression} data; unpack that", "archive")
    assert format_name
    return archives.members(format_name, f"{source}/", archives.decompressed(compression, stream), size)


def _archive_pieces(
    kind: Kind, archive: str, stream: IO[bytes], size: int, text_column: str | None, wanted: Container[str] | None
) -> Iterator[Piece]:
    """Neighbours that are small text files share a piece, unless some are `wanted` by name."""
    texts: dict[str, bytes] = {}
    most, weight = kind.batch_bytes // PIECES_A_BATCH if wanted is None else 0, 0
    unpacked = 0  # a member that is compressed or a table holds more than the archive says
    for name, member_size, open_member in members_of(archive, stream, size):
        if wanted is not None and name not in wanted:
            continue
        others: Iterable[Piece] = ()
        if member_size < kind.batch_bytes and is_plain_text(name):
            try:
                refuse_other_types(raw := open_member().read())
                texts[name] = plain(raw)
                if (weight := weight + member_size + FILE_OVERHEAD) < most:
                    continue
            except archives.DAMAGE as error:
                others = [Piece(name, b"", fault=archives.member_fault(error))]
        else:
            others = _streamed_member(kind, name, open_member, text_column)
        yield from _shared_piece(archive, texts)
        texts, weight = {}, 0
        for piece in others:
            archives.refuse_expansion(unpacked := unpacked + len(piece.data), size)
            yield piece._replace(archive=archive)
    yield from _shared_piece(archive, texts)


def _shared_piece(archive: str, texts: dict[str, bytes]) -> Iterator[Piece]:
    if texts:
        data, lengths = b"".join(texts.values()), dict(zip(texts, map(len, texts.values()), strict=True))
        yield Piece(next(iter(texts)), data, size=len(data), archive=archive, members=lengths)


def _streamed_member(
    kind: Kind, name: str, open_member: Callable[[], IO[bytes]], text_column: str | None
) -> Iterator[Piece]:
    try:
        yield from _pieces(kind, name, open_member(), None, text_column)
    except archives.DAMAGE as error:
        yield Piece(name, b"", fault=archives.member_fault(error))


def _pieces(kind: Kind, source: str, stream: IO[bytes], size: int | None, text_column: str | None) -> Iterator[Piece]:
    content = content_of([kind], source, stream, size is not None, text_column)
    if isinstance(content, TableContent):
        from pipeline.inputs.tables import table_pieces

        return table_pieces(kind, source, content.chunks, text_column)
    return pieces(kind, source, content, None if formats_of(source)[0] else size)


class TableContent(NamedTuple):
    chunks: Iterator["Chunk"]


def _table(format_name: str, chunks: Iterator["Chunk"]) -> TableContent:
    def checked() -> Iterator["Chunk"]:
        with archives.damaged(format_name):
            yield from chunks

    return TableContent(checked())


def content_of(
    kinds: Sequence[Kind], source: str, stream: IO[bytes], seekable: bool, text_column: str | None
) -> IO[bytes] | TableContent:
    """What a file or a member holds once it is decompressed: text, or a table."""
    compression, format_name = formats_of(source)
    if is_archive(source):
        raise BadInput("expected puzzles, found an archive inside an archive; unpack the outer one", "archive")
    stream = archives.decompressed(compression, stream)
    if format_name is None:
        return stream
    from pipeline.inputs.tables import csv_rows, frames, json_rows

    row_bytes = 2 * max(kind.puzzle_bytes for kind in kinds)  # with room for escapes and other columns
    if format_name == "jsonl":
        return _table(format_name, json_rows.json_chunks(stream, row_bytes))
    if format_name == "parquet":
        return _table(format_name, frames.parquet_chunks(stream if seekable and not compression else _held(stream)))
    head = stream.read(CSV_HEAD_BYTES)
    if _may_be_table(kinds, head, text_column) and (layout := csv_rows.csv_layout(kinds, head, text_column)):
        return _table(format_name, csv_rows.csv_chunks(head[layout.start :], stream, layout, row_bytes))
    return io.BytesIO(head) if len(head) < CSV_HEAD_BYTES else archives.rejoined(head, stream)


def _held(stream: IO[bytes]) -> IO[bytes]:
    """Parquet is read from its end, which a packed stream cannot give without all the rest."""
    if len(data := stream.read(PACKED_PARQUET_BYTES + 1)) > PACKED_PARQUET_BYTES:
        raise BadInput(
            f"expected a packed parquet file of at most {PACKED_PARQUET_BYTES >> 20} MB; unpack it", "too_large"
        )
    return io.BytesIO(data)
