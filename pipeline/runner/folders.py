"""A folder on disk or in a bucket, with the few operations that a run needs. Names are relative, with slashes."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

from pipeline.core.errors import UsageError

DRAFT_SUFFIX = ".draft"


@dataclass(frozen=True)
class _Folder:
    root: str

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"


class Disk(_Folder):
    def path(self, name: str) -> str:
        return name if name.startswith("/") else super().path(name)

    def open(self, name: str) -> IO[bytes]:
        return open(self.path(name), "rb")

    def get(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError, NotADirectoryError), self.open(name) as stream:
            return stream.read()
        return None

    def put(self, name: str, data: bytes | memoryview) -> None:
        """Make `name` hold `data`, in one step."""
        os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
        draft = f"{self.path(name)}.{os.urandom(4).hex()}{DRAFT_SUFFIX}"
        try:
            with open(draft, "xb") as stream:
                stream.write(data)
            os.replace(draft, self.path(name))
        except OSError:
            with suppress(OSError):
                os.unlink(draft)
            raise

    def size(self, name: str) -> int | None:
        with suppress(FileNotFoundError, NotADirectoryError):
            return os.stat(self.path(name)).st_size
        return None

    def sizes(self, folder: str) -> dict[str, int]:
        """The files right inside `folder`."""
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.path(folder)) as entries:
            return {f"{folder}/{entry.name}": entry.stat().st_size for entry in entries if entry.is_file()}
        return {}

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                os.unlink(self.path(name))


class Bucket(_Folder):
    @property
    def fs(self) -> Any:
        try:
            import s3fs
        except ImportError:
            raise UsageError(f"{self.root} needs the extra s3: install puzzlemill with [s3]") from None
        # A listing from the cache would hide another run's work.
        return s3fs.S3FileSystem(use_listings_cache=False)

    def open(self, name: str) -> IO[bytes]:
        return self.fs.open(self.path(name), "rb", cache_type="none")

    def get(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return self.fs.cat_file(self.path(name))
        return None

    def put(self, name: str, data: bytes | memoryview) -> None:
        self.fs.pipe_file(self.path(name), bytes(data))

    def size(self, name: str) -> int | None:
        with suppress(FileNotFoundError):
            return self.fs.size(self.path(name))
        return None

    def sizes(self, folder: str) -> dict[str, int]:
        """The objects at any depth under `folder`."""
        found = self.fs.find(self.path(folder), detail=True)
        return {self.name(key): entry["size"] for key, entry in found.items()}

    def remove(self, names: Iterable[str]) -> None:
        if paths := [self.path(name) for name in names]:
            self.fs.rm(paths)

    def name(self, key: str) -> str:
        return key.removeprefix(self.root.removeprefix("s3://") + "/")


Folder: TypeAlias = Disk | Bucket


def folder_at(location: str) -> Folder:
    return Bucket(location) if "://" in location else Disk(location)


def link(source: str, target: str) -> None:
    """A second name for a file, or a copy where the file system has no hard links."""
    try:
        os.link(source, target, follow_symlinks=False)
    except FileNotFoundError:
        raise
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)
