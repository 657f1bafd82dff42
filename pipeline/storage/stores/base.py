"""Where output is published. A store changes all the tables of a collection in one step."""

import fcntl
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pipeline.core.errors import UsageError
from pipeline.storage.folders import Folder, folder_at
from pipeline.storage.manifest import MANIFEST, Manifest, loaded_manifest

log = logging.getLogger("puzzlemill")

DRAFT = re.compile(r"[0-9a-f]{16,32}\.\w+(\.[0-9a-f]{8}\.draft)?|\.[0-9a-f]{16}\.draft")
MANIFEST_START = b'{"format"'  # of every manifest, even one that is cut short
WAITING = "another run is in progress on %s; waiting for it"


class Store(ABC):
    def __init__(self, processed: str, state: str) -> None:
        self.processed = folder_at(processed)
        self.state = folder_at(state)
        """The lock, the log of runs, caches, and the drafts: the parts of a run in progress."""

    def manifest(self, collection: str) -> Manifest | None:
        return self._parsed(collection, self.processed.get(f"{collection}/{MANIFEST}"))

    def _parsed(self, collection: str, data: bytes | None) -> Manifest | None:
        path = self.processed.path(f"{collection}/{MANIFEST}")
        manifest = loaded_manifest(data, path)
        if manifest is None and data and not MANIFEST_START.startswith(data[: len(MANIFEST_START)].rstrip(b"\0")):
            raise UsageError(f"{path} is a file that puzzlemill did not write; move it away")
        return manifest

    def drafts(self, collection: str) -> Folder:
        return folder_at(self.state.path(f"drafts/{collection}"))

    def draft_files(self, collection: str) -> list[str]:
        return [name for name in self.state.files(f"drafts/{collection}") if DRAFT.fullmatch(Path(name).name)]

    def clear_drafts(self, collection: str) -> None:
        self.remove_state(self.draft_files(collection))

    def remove_state(self, names: list[str]) -> None:
        """Delete files from the state folder. The caller must have held the lock when it listed them."""
        self.state.remove(names)

    def put_durably(self, name: str, data: bytes | memoryview) -> None:
        """Write a file of the state folder so that it survives a power cut."""
        self.state.put(name, data)

    @abstractmethod
    def is_locked(self) -> bool:
        """Whether a run is at work here. It needs no permission to write."""

    @abstractmethod
    def lock(self) -> AbstractContextManager[None]:
        """Wait until no other run is at work here."""

    @abstractmethod
    def live(self, collection: str, manifest: Manifest) -> Folder:
        """The folder that holds the tables of `manifest`."""

    @abstractmethod
    def recover(self, collection: str, tables: Sequence[str] = ()) -> None:
        """Clear what a dead run left, but not its drafts. Raise if the collection cannot be published here."""

    @abstractmethod
    def prepare(self, collection: str, manifest: Manifest, files: dict[str, str]) -> None:
        """Assemble the next state in a place that readers do not use. `files` maps each name to its content's path."""

    @abstractmethod
    def publish(self, collection: str, manifest: Manifest) -> None:
        """Make the prepared state the current one, in one step."""

    @abstractmethod
    def remove_replaced(self, collection: str, manifest: Manifest) -> None:
        """Delete the earlier states, now that `manifest` is published."""


def is_file_locked(path: Path) -> bool:
    """Whether a process holds `file_lock`."""
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def file_lock(path: Path, guarded: str) -> Iterator[None]:
    """Hold a lock, which the operating system releases if the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning(WAITING, guarded)
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a process that a stage forked would otherwise keep it
