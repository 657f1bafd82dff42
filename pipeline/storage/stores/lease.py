"""A lock on a bucket that expires when its holder dies.

The holder is whoever created the highest-numbered lease; S3 lets only one create a given number. The holder
rewrites it every few seconds, so a lease that stays the same for long is a dead run's. Runs of one user on one
machine also share a file lock, which tells them at once that the holder is dead.
"""

import json
import logging
import os
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import xxhash

from pipeline.core.errors import PuzzlemillError
from pipeline.storage.folders.bucket import Bucket, StoreError
from pipeline.storage.manifest import FORMAT, parsed_record
from pipeline.storage.stores.base import WAITING, file_lock, is_file_locked

log = logging.getLogger("puzzlemill")

RENEW_SECONDS = 5.0
DEAD_SECONDS = 60.0
LEASE = re.compile(r"leases/([0-9]{12})")


class LeaseLost(PuzzlemillError):
    def __str__(self) -> str:
        return "this run stalled, and another took its place"


class Lease:
    def __init__(self, state: Bucket) -> None:
        self._state = state
        self._number = 0

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as stack:
            owner = self._local_owner(stack) or os.urandom(8).hex()
            earlier = self._acquire(owner)
            done = threading.Event()
            renewer = threading.Thread(target=self._renew, args=(owner, done), daemon=True)
            renewer.start()
            try:
                self._state.remove(map(_name, earlier))
                yield
            finally:
                done.set()
                renewer.join()
                self._write(None)

    def is_held(self) -> bool:
        """Whether a living run holds the lease. That of another machine counts as living until it expires."""
        name = _name(max(self._numbers(), default=0))
        lease = parsed_record(self._state.get(name), self._state.path(name)) or {}
        with suppress(OSError, RuntimeError):
            if lease.get("owner") == _local_name(path := self._lock_file()):
                return is_file_locked(path)
        return lease.get("owner") is not None and time.time() - lease.get("time", 0) < DEAD_SECONDS

    def confirm(self) -> None:
        if max(self._numbers(), default=0) != self._number:
            raise LeaseLost

    def _local_owner(self, stack: ExitStack) -> str | None:
        """Take a file lock for this user and machine, and return a name for it. None if there is no cache folder."""
        with suppress(OSError, RuntimeError):
            if (path := self._lock_file()).is_absolute():  # a user with no home gets ~
                stack.enter_context(file_lock(path, self._state.root))
                return _local_name(path)
        return None

    def _lock_file(self) -> Path:
        from platformdirs import user_cache_path

        return user_cache_path("puzzlemill") / f"{xxhash.xxh3_64_hexdigest(self._state.root.encode())}.lock"

    def _acquire(self, owner: str) -> list[int]:
        """Wait for the lease and take it. Return the numbers of the earlier leases."""
        seen, since, has_waited = None, time.monotonic(), False
        while True:
            last = max(numbers := self._numbers(), default=0)
            content = self._state.get(_name(last))
            if content != seen:
                seen, since = content, time.monotonic()
            holder = (parsed_record(content, self._state.path(_name(last))) or {}).get("owner")
            is_free = holder in (None, owner) or time.monotonic() - since > DEAD_SECONDS
            if is_free and self._take(last + 1, owner):
                return numbers
            if not has_waited:
                log.warning(WAITING, self._state.root)
            has_waited = True
            time.sleep(RENEW_SECONDS / 5)

    def _take(self, number: int, owner: str) -> bool:
        # A slow run may create a number that another run has used and deleted in the meantime.
        if not self._state.put_if(_name(number), _content(owner), None) or max(self._numbers()) != number:
            return False
        self._number = number
        return True

    def _renew(self, owner: str, done: threading.Event) -> None:
        while not done.wait(RENEW_SECONDS):
            self._write(owner)

    def _write(self, owner: str | None) -> None:
        with suppress(StoreError):  # at worst the lease expires, which `confirm` detects
            self._state.put(_name(self._number), _content(owner))

    def _numbers(self) -> list[int]:
        return [int(lease[1]) for lease in map(LEASE.fullmatch, self._state.files("leases")) if lease]


def _local_name(lock: Path) -> str:
    return xxhash.xxh3_64_hexdigest(f"{socket.gethostname()} {lock} {lock.parent.stat().st_ino}".encode())


def _name(number: int) -> str:
    return f"leases/{number:012d}"


def _content(owner: str | None) -> bytes:
    return json.dumps({"format": FORMAT, "owner": owner, "beat": os.urandom(8).hex(), "time": time.time()}).encode()
