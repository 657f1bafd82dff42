"""A lock on a bucket, which no dead run keeps.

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
from contextlib import contextmanager, suppress

import xxhash

from pipeline.core.errors import PuzzlemillError
from pipeline.runner.folders import Bucket
from pipeline.runner.manifest import FORMAT, stored
from pipeline.runner.stores.base import WAITING, file_lock

log = logging.getLogger("puzzlemill")

RENEW_SECONDS = 5.0
DEAD_SECONDS = 60.0
LEASE = re.compile(r"leases/([0-9]{12})")


class Lease:
    def __init__(self, state: Bucket) -> None:
        self._state = state
        self._number = 0

    @contextmanager
    def held(self) -> Iterator[None]:
        from platformdirs import user_cache_path

        path = user_cache_path("puzzlemill") / f"{xxhash.xxh3_64_hexdigest(self._state.root.encode())}.lock"
        with file_lock(path, self._state.root):
            owner = xxhash.xxh3_64_hexdigest(f"{socket.gethostname()} {path} {path.parent.stat().st_ino}".encode())
            self._acquire(owner)
            done = threading.Event()
            renewer = threading.Thread(target=self._renew, args=(owner, done), daemon=True)
            renewer.start()
            try:
                yield
            finally:
                done.set()
                renewer.join()
                with suppress(Exception):  # it lapses by itself
                    self._state.put(_name(self._number), _content(None))

    def confirm(self) -> None:
        if max(self._numbers(), default=0) != self._number:
            raise PuzzlemillError("this run stalled, and another took its place; its output is not published")

    def _acquire(self, owner: str) -> None:
        seen, since = None, time.monotonic()
        while True:
            last = max(self._numbers(), default=0)
            content = self._state.get(_name(last))
            holder = (stored(content, self._state.path(_name(last))) or {}).get("owner")
            if holder in (None, owner) or (content == seen and time.monotonic() - since > DEAD_SECONDS):
                with suppress(FileExistsError):
                    self._state.fs.pipe_file(self._state.path(_name(last + 1)), _content(owner), mode="create")
                    # A slow run may have created a number that was used and cleared away meanwhile.
                    if max(numbers := self._numbers()) == last + 1:
                        self._number = last + 1
                        self._state.remove(_name(number) for number in numbers if number <= last)
                        return
                continue
            if seen is None:
                log.warning(WAITING, self._state.root)
            if content != seen:
                seen, since = content, time.monotonic()
            time.sleep(RENEW_SECONDS / 5)

    def _renew(self, owner: str, done: threading.Event) -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(Exception):  # `confirm` finds out if it lapsed
                self._state.put(_name(self._number), _content(owner))

    def _numbers(self) -> list[int]:
        return [int(lease[1]) for lease in map(LEASE.fullmatch, self._state.sizes("leases")) if lease]


def _name(number: int) -> str:
    return f"leases/{number:012d}"


def _content(owner: str | None) -> bytes:
    return json.dumps({"format": FORMAT, "owner": owner, "beat": os.urandom(8).hex()}).encode()
