"""Open files in, batches out."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, TypeVar, cast

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.paths import is_compressed, source_name
from pipeline.inputs.text import Piece, pieces

R = TypeVar("R")
Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def unpacked(name: str, stream: IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")) if is_compressed(name) else stream


def as_bad_input(error: Exception) -> BadInput:
    """The reject for an error met in reading a file. A failing disk is not the file's fault, and is raised."""
    if isinstance(error, BadInput):
        return error
    if isinstance(error, gzip.BadGzipFile | EOFError | zlib.error):
        return BadInput(f"expected a whole gzip file: {error}", "gzip")
    if isinstance(error, PermissionError | IsADirectoryError):
        return BadInput(f"cannot read the file: {error.strerror or error}", "unreadable")
    raise error


def file_pieces(kind: Kind, name: str, opener: Opener) -> Iterator[Piece]:
    """The pieces of one file. If it turns out to be bad as a whole, the last piece says so."""
    try:
        with opener() as stream:
            length = None if is_compressed(name) else stream.seek(0, os.SEEK_END)
            stream.seek(0)
            yield from pieces(kind, source_name(name), unpacked(name, stream), length)
    except (BadInput, OSError, EOFError, zlib.error) as error:
        yield Piece(source_name(name), b"", fault=as_bad_input(error))


def packed(kind: Kind, stream: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Small files together, up to a batch; each piece of a large file alone."""
    pack: list[Piece] = []
    size = 0
    for piece in stream:
        alone = piece.starts is not None
        if pack and (alone or size + len(piece.data) > kind.batch_bytes * 1.25):
            yield pack
            pack, size = [], 0
        if alone:
            yield [piece]
        else:
            pack.append(piece)
            size += len(piece.data)
    if pack:
        yield pack


class Results(list[R]):
    """What came of each batch, in order, less those of a large file that turned out to be bad as a whole."""

    def __init__(self) -> None:
        self._sources: list[str] = []

    def add(self, first: Piece, result: R) -> None:
        while first.spoils_file and self._sources[-1:] == [first.source]:
            self._sources.pop()
            self.pop()
        self._sources.append(first.source)
        self.append(result)
