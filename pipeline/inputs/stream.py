"""Reading one file, archive or table as batches that each have one source."""

import io
import os
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import IO

import pyarrow as pa

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.paths import formats_of, is_archive, is_data_set_part, is_plain_text, source_name
from pipeline.inputs import archives
from pipeline.inputs.batch import Batch
from pipeline.inputs.tables import csv_rows, frames, json_rows, table_batches
from pipeline.inputs.tables.cells import ROWS_AT_ONCE, Chunk, whole_content
from pipeline.inputs.text import refuse_oversize
from pipeline.inputs.text_files import text_batches, whole_file

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def as_bad_input(error: Exception) -> BadInput:
    """Convert an error from reading a file to `BadInput`. A disk failure is not the file's fault, so it is raised."""
    if isinstance(error, BadInput):
        return error
    if isinstance(error, PermissionError | IsADirectoryError):
        return BadInput(f"cannot read the file: {error.strerror or error}", "unreadable")
    raise error


def file_batches(
    kind: Kind,
    name: str,
    content: Opener | bytes | pa.Table,
    text_column: str | None = None,
    wanted: Container[str] | None = None,
) -> Iterator[Batch]:
    """The batches of one file, or of the `wanted` members of an archive. The last batch may reject the whole file."""
    source = source_name(name)
    try:
        if isinstance(content, bytes) and _is_small_text(kind, name, content, text_column):
            yield whole_file(kind, source, content)  # a short cut, since there may be a million such files
        elif isinstance(content, pa.Table):
            yield from table_batches(kind, source, frames.sliced(content), text_column)
        else:
            with opened(name, content) as (stream, size):
                if is_archive(name):
                    yield from _archive_batches(kind, source, stream, size, text_column, wanted)
                else:
                    yield from _batches(kind, source, stream, size, text_column)
    except (BadInput, OSError) as error:
        yield Batch.of_fault(kind, source, as_bad_input(error))


def _is_small_text(kind: Kind, name: str, data: bytes, text_column: str | None) -> bool:
    if len(data) >= kind.batch_bytes:
        return False
    return is_plain_text(name) or (
        formats_of(name) == (None, "csv")
        and not (_may_be_table([kind], data, text_column) or _is_empty_part([kind], name, data))
    )


def _may_be_table(kinds: Sequence[Kind], csv: bytes, text_column: str | None) -> bool:
    """Quickly rule out a CSV file that is one grid. A cell that holds a puzzle of several lines needs quotes."""
    return bool(text_column) or b'"' in csv or any(kind.is_one_line_puzzle(csv) for kind in kinds)


def _is_empty_part(kinds: Sequence[Kind], source: str, csv: bytes) -> bool:
    """Whether a CSV file has no rows and is named as part of a data set, such as part-0.csv."""
    if len(csv.strip().splitlines()) > 1 or not is_data_set_part(source):
        return False
    return not any(kind.recognise(csv) or kind.is_one_line_puzzle(csv) for kind in kinds)


@contextmanager
def opened(name: str, content: Opener | bytes) -> Iterator[tuple[IO[bytes], int]]:
    """Open a file, and yield its stream and its size."""
    with io.BytesIO(content) if isinstance(content, bytes) else content() as stream:
        size = stream.seek(0, os.SEEK_END)
        refuse_oversize(size)
        stream.seek(0)
        yield (stream if is_plain_text(name) else archives.buffered(stream)), size


def members_of(source: str, stream: IO[bytes], size: int) -> Iterator[archives.Member]:
    """The members of an archive. Each name starts with the archive's path, as in set.zip/a.txt."""
    compression, format_name = formats_of(source)
    if format_name == "zip" and compression:
        raise BadInput(f"expected a plain zip archive, found one inside {compression} data; unpack that", "archive")
    assert format_name
    return archives.members(format_name, f"{source}/", archives.decompressed(compression, stream), size)


def _archive_batches(
    kind: Kind, archive: str, stream: IO[bytes], size: int, text_column: str | None, wanted: Container[str] | None
) -> Iterator[Batch]:
    unpacked = 0  # a member that is compressed or a table holds more than the archive says
    for member in members_of(archive, stream, size):
        if wanted is None or member[0] in wanted:
            for batch in _member_batches(kind, archive, member, text_column):
                archives.refuse_expansion(unpacked := unpacked + batch.size, size)
                yield batch


def _member_batches(kind: Kind, archive: str, member: archives.Member, text_column: str | None) -> Iterator[Batch]:
    name, size, open_member = member
    try:
        if size < kind.batch_bytes and is_plain_text(name):
            yield whole_file(kind, name, open_member().read(), archive)
        else:
            for batch in _batches(kind, name, open_member(), None, text_column):
                yield replace(batch, archive=archive)
    except archives.DAMAGE as error:
        yield replace(Batch.of_fault(kind, name, archives.member_fault(error)), archive=archive)


def _batches(kind: Kind, source: str, stream: IO[bytes], size: int | None, text_column: str | None) -> Iterator[Batch]:
    content = content_of([kind], source, stream, size is not None, text_column)
    if isinstance(content, Generator):
        return table_batches(kind, source, content, text_column)
    return text_batches(kind, source, content, None if formats_of(source)[0] else size)


def _checked(format_name: str, chunks: Iterable[Chunk]) -> Generator[Chunk, None, None]:
    with archives.damaged(format_name):
        yield from chunks


def content_of(
    kinds: Sequence[Kind], source: str, stream: IO[bytes], seekable: bool, text_column: str | None
) -> IO[bytes] | Generator[Chunk, None, None]:
    """Decompress a file or a member. Returns a generator of chunks if it is a table, and otherwise its stream."""
    compression, format_name = formats_of(source)
    if is_archive(source):
        raise BadInput("expected puzzles, found an archive inside an archive; unpack the outer one", "archive")
    stream = archives.decompressed(compression, stream)
    if format_name is None:
        return stream

    if format_name == "parquet":
        if compression or not seekable:  # parquet is read from its end
            stream = io.BytesIO(whole_content(stream, "a packed parquet file", "unpack it"))
        return _checked(format_name, frames.parquet_chunks(stream, ROWS_AT_ONCE))
    row_bytes = 2 * max(kind.puzzle_bytes for kind in kinds)  # with room for escapes and other columns
    head = stream.read(csv_rows.HEAD_BYTES)
    stream = io.BytesIO(head) if len(head) < csv_rows.HEAD_BYTES else archives.rejoined(head, stream)
    if not head.strip() and not is_data_set_part(source):
        return stream  # an empty file, as a failed export leaves
    if format_name != "csv":
        is_table = format_name == "jsonl" or json_rows.is_table(head)
        return _checked(format_name, json_rows.json_chunks(head, stream, row_bytes)) if is_table else stream
    if _may_be_table(kinds, head, text_column) and (header := csv_rows.puzzle_header(kinds, head, text_column)):
        return _checked(format_name, csv_rows.csv_chunks(stream, header, row_bytes, kinds))
    return _checked(format_name, ()) if _is_empty_part(kinds, source, head) else stream
