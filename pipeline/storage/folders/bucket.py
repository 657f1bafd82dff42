"""A prefix in an S3 bucket.

This module calls botocore directly. fsspec treats a failed listing as an empty one, and reports a failure of the store
with the same `PermissionError` as one unreadable file.
"""

from __future__ import annotations

import base64
import errno
import hashlib
import io
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import takewhile
from typing import IO, TYPE_CHECKING, Any

import xxhash

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.storage.folders.base import Folder
from pipeline.storage.sources import WILDCARD, Source, SourceChanged, glob_parts, part_pattern

if TYPE_CHECKING:
    import pyarrow as pa

ATTEMPTS = 3
RETRY_SECONDS = 0.2
CONNECTIONS = 64
DELETES_AT_ONCE = 1000
READ_AHEAD_BYTES = 1 << 20
CONDITION_FAILED = 409, 412


class StoreError(PuzzlemillError):
    """S3 failed or refused. This is not an `OSError`, so a reader does not turn it into a reject."""


class _ConditionFailed(StoreError):
    """The object is not in the state that the request asked for, or another request is changing it."""


class Bucket(Folder):
    reads_at_once = 16

    def exists(self) -> bool:
        """A prefix exists while it has objects. A bucket exists even when it is empty."""
        listing = self._call("list_objects_v2", "", "Prefix", MaxKeys=1)
        return "Contents" in listing or not _split(self.root)[1]

    def files(self, folder: str) -> dict[str, Source]:
        return {source.name: source for source in self._list(f"{folder}/")}

    def open(self, name: str) -> IO[bytes]:
        return io.BufferedReader(_Object(self, name), READ_AHEAD_BYTES)

    def get(self, name: str) -> bytes | None:
        return self.get_with_etag(name)[0]

    def get_with_etag(self, name: str) -> tuple[bytes, str] | tuple[None, None]:
        with suppress(FileNotFoundError):
            return self._download(name)
        return None, None

    def pin(self, name: str) -> Callable[[], pa.Buffer]:
        """Nothing needs to be held open, because a bucket keeps the files of the previous run."""
        import pyarrow as pa

        return lambda: pa.py_buffer(self._download(name)[0])

    def put(self, name: str, data: bytes | memoryview) -> None:
        self._call("put_object", name, Body=bytes(data))

    def put_if(self, name: str, data: bytes, etag: str | None) -> str | None:
        """Write only if the object has this ETag, or is absent for None. Return the new ETag, or None if refused."""
        condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        with suppress(_ConditionFailed, FileNotFoundError):
            return self._call("put_object", name, Body=data, **condition)["ETag"]
        # A request whose reply was lost is sent again, and then fails because the first one succeeded.
        found, etag = self.get_with_etag(name)
        return etag if found == data else None

    def append(self, name: str, data: bytes) -> None:
        for _ in range(ATTEMPTS):
            before, etag = self.get_with_etag(name)
            if self.put_if(name, (before or b"") + data, etag):
                return
        raise StoreError(f"{self.path(name)}: cannot append, because other runs keep changing this object")

    def copy(self, origin: str, name: str) -> None:
        """Copy the object at the URL `origin` to `name`, inside the store."""
        self._call("copy_object", name, CopySource=dict(zip(("Bucket", "Key"), _split(origin), strict=True)))

    def remove(self, names: Iterable[str]) -> None:
        keys = [_split(self.path(name))[1] for name in names]
        for start in range(0, len(keys), DELETES_AT_ONCE):
            self._delete(keys[start : start + DELETES_AT_ONCE])

    def matches(self, glob: str) -> list[Source]:
        parts = glob_parts(glob)
        fixed = list(takewhile(lambda part: not WILDCARD.search(part), parts[:-1]))
        one_level = {"Delimiter": "/"} if len(fixed) == len(parts) - 1 else {}
        found = self._list("".join(f"{part}/" for part in fixed), **one_level)
        return [source for source in found if _fits(source.name.split("/"), parts)]

    @contextmanager
    def opened(self, source: Source) -> Iterator[IO[bytes]]:
        with _unchanged(source):
            stream = _Object(self, source.name)
            if _stamp(stream.size, stream.etag) != source.stamp:
                raise SourceChanged(source.name)
            yield io.BufferedReader(stream, READ_AHEAD_BYTES)

    def content(self, source: Source) -> bytes:
        with _unchanged(source):
            data, etag = self._download(source.name)
        if _stamp(len(data), etag) != source.stamp:
            raise SourceChanged(source.name)
        return data

    def _list(self, prefix: str, **more: str) -> Iterator[Source]:
        start = len(_split(self.path(""))[1])
        page: dict[str, Any] = {"IsTruncated": True}
        while page["IsTruncated"]:
            token = {"ContinuationToken": page["NextContinuationToken"]} if "NextContinuationToken" in page else {}
            page = self._call("list_objects_v2", prefix, "Prefix", **more, **token)
            for entry in page.get("Contents", []):
                if not entry["Key"].endswith("/"):  # a folder marker, as web consoles create
                    yield Source(entry["Key"][start:], entry["Size"], _stamp(entry["Size"], entry["ETag"]))

    def _delete(self, keys: list[str]) -> None:
        """S3 lists the keys that it failed to delete inside a successful reply, so botocore does not retry them."""
        for attempt in range(ATTEMPTS):
            time.sleep(attempt * RETRY_SECONDS)
            request = {"Objects": [{"Key": key} for key in keys], "Quiet": True}
            reply = self._call("delete_objects", "", None, Delete=request)
            errors = [error for error in reply.get("Errors", []) if error.get("Code") != "NoSuchKey"]
            if not (keys := [error["Key"] for error in errors]):
                return
        url = f"s3://{_split(self.root)[0]}/{keys[0]}"
        others = f" and {len(keys) - 1} more" if len(keys) > 1 else ""
        raise StoreError(f"cannot delete {url}{others}: {errors[0].get('Code')}: {errors[0].get('Message')}")

    def _download(self, name: str, **more: str) -> tuple[bytes, str]:
        """botocore repeats a request that fails, but not one whose body breaks off."""
        for _ in range(ATTEMPTS):
            reply = self._call("get_object", name, **more)
            try:
                with _translated(self.path(name)):
                    return reply["Body"].read(), reply["ETag"]
            except StoreError as error:
                failure = error
        raise failure

    def _call(self, operation: str, name: str, name_as: str | None = "Key", **parameters: Any) -> Any:
        bucket, key = _split(self.path(name))
        with _translated(self.path(name)):
            client = _client(os.getpid(), *(f"{key}={os.environ[key]}" for key in os.environ if key.startswith("AWS_")))
            return getattr(client, operation)(Bucket=bucket, **({name_as: key} if name_as else {}), **parameters)


class _Object(io.RawIOBase):
    """One version of an object, read by ranges."""

    def __init__(self, bucket: Bucket, name: str) -> None:
        head = bucket._call("head_object", name)
        self.size, self.etag = head["ContentLength"], head["ETag"]
        self._bucket, self._name, self._position = bucket, name, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self.size)[whence]) < 0:
            raise OSError("negative seek position")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._next(self.size)

    def _next(self, count: int) -> bytes:
        if (end := min(self._position + count, self.size)) <= self._position:
            return b""
        data, _ = self._bucket._download(self._name, Range=f"bytes={self._position}-{end - 1}", IfMatch=self.etag)
        self._position += len(data)
        return data


@lru_cache(maxsize=1)
def _client(process: int, *environment: str) -> Any:
    """The arguments only key the cache: a forked process, or new credentials, need a new client."""
    from botocore.config import Config
    from botocore.session import get_session

    region = os.environ.get("AWS_REGION") or None  # botocore itself reads only AWS_DEFAULT_REGION
    config = Config(region_name=region, max_pool_connections=CONNECTIONS, connect_timeout=10)
    client = get_session().create_client("s3", config=config)
    client.meta.events.register("before-call.s3.DeleteObjects", _add_content_md5)
    return client


def _add_content_md5(params: dict[str, Any], **_: object) -> None:
    """The API reference requires this header for DeleteObjects. botocore sends a CRC32, which some stores refuse."""
    digest = hashlib.md5(params["body"], usedforsecurity=False).digest()
    params["headers"]["Content-MD5"] = base64.b64encode(digest).decode()


@contextmanager
def _translated(url: str) -> Iterator[None]:
    """botocore's errors as `FileNotFoundError` for a missing object, and otherwise as `StoreError`."""
    try:
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise UsageError(f"{url} needs the extra s3: install puzzlemill with [s3]") from None
    try:
        yield
    except ClientError as error:
        if error.response["Error"].get("Code") in ("NoSuchKey", "404"):
            raise FileNotFoundError(errno.ENOENT, "No such object", url) from None
        refused = error.response["ResponseMetadata"].get("HTTPStatusCode") in CONDITION_FAILED
        raise (_ConditionFailed if refused else StoreError)(f"{url}: {error}") from None
    except (BotoCoreError, ValueError) as error:  # a malformed endpoint is a ValueError
        raise StoreError(f"{url}: {error}") from None


@contextmanager
def _unchanged(source: Source) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, _ConditionFailed):
        raise SourceChanged(source.name) from None


def _split(url: str) -> tuple[str, str]:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


def _stamp(size: int, etag: str) -> int:
    return xxhash.xxh3_64_intdigest(f"{size} {etag}".encode())


def _fits(steps: list[str], parts: list[str]) -> bool:
    if not steps or not parts:
        return not steps and not parts
    matched = part_pattern(parts[0], len(parts) == 1).match(steps[0]) is not None
    if parts[0] == "**":
        return _fits(steps, parts[1:]) or (matched and _fits(steps[1:], parts))
    return matched and _fits(steps[1:], parts[1:])
