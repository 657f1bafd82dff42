"""The files that a user names in a call."""

from __future__ import annotations

import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING

from pipeline.core.errors import BadInput, UsageError
from pipeline.core.kind import Kind
from pipeline.inputs.stream import Results, as_bad_input, file_pieces, packed, unpacked
from pipeline.inputs.text import Piece, plain, refuse_binary, refuse_oversize

if TYPE_CHECKING:
    from pipeline.inputs.batch import Batch

RECOGNITION_BYTES = 16 << 10


class Input:
    """A named file, or "-" for standard input. It can be read more than once, even if it is a pipe."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.name = os.fspath(path)
        self._spool: IO[bytes] | None = None
        if self.name != "-" and not os.path.exists(self.name):
            raise UsageError(f"{self.name}: no such file")

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self.name != "-" and os.path.isfile(self.name):
            refuse_oversize(os.path.getsize(self.name))
            return open(self.name, "rb")
        if self._spool is None:
            with nullcontext(sys.stdin.buffer) if self.name == "-" else open(self.name, "rb") as pipe:
                self._spool = SpooledTemporaryFile(64 << 20)  # noqa: SIM115 (it lives as long as this input)
                shutil.copyfileobj(pipe, self._spool)
        self._spool.seek(0)
        return nullcontext(self._spool)

    def kind(self, kinds: Iterable[Kind]) -> Kind:
        """The first of `kinds` that recognises the file. Raises `BadInput` if none does."""
        try:
            with self.open() as stream:
                head = unpacked(self.name, stream).read(RECOGNITION_BYTES)
        except (OSError, EOFError, zlib.error) as error:
            raise as_bad_input(error) from None
        refuse_binary(head)
        text = plain(head)
        for kind in kinds:
            if kind.recognise(text):
                return kind
        found = "text of no known kind; name the kind with --kind to learn more" if text.strip() else "an empty file"
        raise BadInput(f"expected a puzzle, found {found}", "no_puzzle")


def packs(kind: Kind, inputs: Iterable[Input]) -> Iterator[list[Piece]]:
    return packed(kind, (piece for file in inputs for piece in file_pieces(kind, file.name, file.open)))


def batches(kind: Kind, paths: Iterable[str | PathLike[str]]) -> Iterator[Batch]:
    """The puzzles in `paths`. A file that cannot be read shows up in its batch's rejects."""
    from pipeline.inputs.batch import Batch

    kept: Results[list[Piece]] = Results()
    for pack in packs(kind, [Input(path) for path in paths]):
        kept.add(pack[0], pack)
    return (Batch.of(kind, pack) for pack in kept)
