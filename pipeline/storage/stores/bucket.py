"""Publishing on S3, which cannot rename. A run writes its tables under its own id, then replaces the manifest.

A run can stall for so long that another takes over its lock. To do no harm then, it replaces the manifest only if that
is unchanged since the run started. It also deletes only files that it listed while it had the lock.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager

from pipeline.core.parallel import in_parallel
from pipeline.storage.folders import Bucket
from pipeline.storage.manifest import MANIFEST, PART_FILE, RUN_ID, Manifest, dumped
from pipeline.storage.stores.base import MANIFEST_START, Store
from pipeline.storage.stores.lease import Lease, LeaseLost

RUN_FILE = re.compile(rf"[^/]+/({RUN_ID})/\w+/{PART_FILE.pattern}")


class BucketStore(Store):
    processed: Bucket
    state: Bucket

    def __init__(self, processed: str) -> None:
        super().__init__(processed, f"{processed}/_puzzlemill")
        self._lease = Lease(self.state)
        self._etags: dict[str, str | None] = {}
        """For each collection, the version of the pointer that this run may replace."""

    def lock(self) -> AbstractContextManager[None]:
        return self._lease.held()

    def is_locked(self) -> bool:
        return self._lease.is_held()

    def live(self, collection: str, manifest: Manifest) -> Bucket:
        return Bucket(self.processed.path(f"{collection}/{manifest.run}"))

    def recover(self, collection: str, tables: Sequence[str] = ()) -> None:
        pointer = f"{collection}/{MANIFEST}"
        while True:
            data, etag = self.processed.get_with_etag(pointer)
            if unused := self._unused(collection, self._parsed(collection, data)):
                # Their run may be about to publish them. A new ETag fences it off; a cut manifest counts as none.
                self._lease.confirm()
                if not (etag := self.processed.put_if(pointer, (data or MANIFEST_START) + b"\n", etag)):
                    continue
                self.processed.remove(unused)
            self._etags[collection] = etag
            return

    def prepare(self, collection: str, manifest: Manifest, files: dict[str, str]) -> None:
        run = self.live(collection, manifest)
        list(in_parallel(lambda name: run.copy(files[name], name), files, run.reads_at_once))

    def publish(self, collection: str, manifest: Manifest) -> None:
        self._lease.confirm()
        if not self.processed.put_if(f"{collection}/{MANIFEST}", dumped(manifest), self._etags[collection]):
            raise LeaseLost

    def remove_replaced(self, collection: str, manifest: Manifest) -> None:
        if unused := self._unused(collection, manifest):
            self._lease.confirm()
            self.processed.remove(unused)

    def remove_state(self, names: list[str]) -> None:
        if names:
            self._lease.confirm()
            super().remove_state(names)

    def _unused(self, collection: str, current: Manifest | None) -> list[str]:
        """The files of other runs. The run before the current one stays, for readers who are still at it."""
        kept = (current.run, current.replaces) if current else ()
        files = map(RUN_FILE.fullmatch, self.processed.files(collection))
        return [file[0] for file in files if file and file[1] not in kept]
