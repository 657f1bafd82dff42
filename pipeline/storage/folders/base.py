"""What a run and the views need of a folder. Names are relative, with slashes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, ClassVar

from pipeline.storage.sources import Source

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Folder(ABC):
    root: str
    reads_at_once: ClassVar[int]
    """How many small files are worth reading side by side."""
    is_local: ClassVar[bool] = False

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def files(self, folder: str) -> dict[str, Source]:
        """The files at any depth under `folder`, by name."""

    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """A seekable stream."""

    @abstractmethod
    def get(self, name: str) -> bytes | None:
        """The content of a file, or None if there is none."""

    @abstractmethod
    def pin(self, name: str) -> Callable[[], pa.Buffer]:
        """A function that reads the file later, even if a run has replaced it by then."""

    @abstractmethod
    def put(self, name: str, data: bytes | memoryview) -> None:
        """Make `name` hold `data`, in one step. It may not survive a power cut."""

    @abstractmethod
    def append(self, name: str, data: bytes) -> None:
        """Add all of `data` or none, without risk to what the file holds."""

    @abstractmethod
    def remove(self, names: Iterable[str]) -> None: ...

    @abstractmethod
    def matches(self, glob: str) -> list[Source]:
        """List the sources that match `glob`. As in a shell, `*` ignores hidden files, and `**` includes subfolders."""

    @abstractmethod
    def opened(self, source: Source) -> AbstractContextManager[IO[bytes]]:
        """A source as a seekable stream. Raises `SourceChanged` if it was written to since it was found."""

    @abstractmethod
    def content(self, source: Source) -> bytes:
        """Read a small source whole. Raises `SourceChanged` if it was written to since it was found."""

    def is_readable(self, name: str) -> bool:
        """False if permissions are known to forbid reading the file."""
        return True
