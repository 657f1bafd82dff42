"""The store for a place."""

from pipeline.batch.bucket_store import BucketStore
from pipeline.batch.disk_store import DiskStore
from pipeline.batch.store import Store


def open_store(processed: str) -> Store:
    return BucketStore(processed) if "://" in processed else DiskStore(processed)
