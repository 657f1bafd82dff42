"""The store for a place."""

from pipeline.runner.stores.base import Store
from pipeline.runner.stores.bucket import BucketStore
from pipeline.runner.stores.disk import DiskStore


def open_store(processed: str) -> Store:
    return BucketStore(processed) if "://" in processed else DiskStore(processed)
