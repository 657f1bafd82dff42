"""Publishing on S3, which cannot rename: an immutable run, and then one pointer to it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pipeline.runner.folders import Bucket
from pipeline.runner.manifest import MANIFEST, PART_FILE, RUN_ID, Manifest, dumped
from pipeline.runner.stores.base import Store
from pipeline.runner.stores.lease import Lease

RUN_FILE = re.compile(rf"[^/]+/({RUN_ID})/\w+/{PART_FILE.pattern}")


class BucketStore(Store):
    processed: Bucket
    state: Bucket

    def __init__(self, processed: str) -> None:
        super().__init__(processed, f"{processed}/_puzzlemill")
        self._lease = Lease(self.state)

    @contextmanager
    def lock(self) -> Iterator[None]:
        with self._lease.held():
            yield

    def live(self, collection: str, manifest: Manifest) -> Bucket:
        return Bucket(self.processed.path(f"{collection}/{manifest.run}"))

    def recover(self, collection: str, tables: Sequence[str] = ()) -> None:
        """The run before the current one stays, for readers who are still at it."""
        current = self.manifest(collection)
        kept = (current.run, current.replaces) if current else ()
        files = map(RUN_FILE.fullmatch, self.processed.sizes(collection))
        self.processed.remove(file[0] for file in files if file and file[1] not in kept)

    def stage(self, collection: str, manifest: Manifest, files: dict[str, str]) -> None:
        run = self.live(collection, manifest)
        run.fs.copy(list(files.values()), [run.path(name) for name in files], on_error="raise")

    def publish(self, collection: str, manifest: Manifest) -> None:
        self._lease.confirm()
        self.processed.put(f"{collection}/{MANIFEST}", dumped(manifest))
        self.recover(collection)
