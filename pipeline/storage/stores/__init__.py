"""Choosing the store for a folder or an S3 URL."""

from pipeline.storage.stores.base import Store
from pipeline.storage.stores.bucket import BucketStore
from pipeline.storage.stores.disk import DiskStore


def open_store(processed: str) -> Store:
    return BucketStore(processed) if "://" in processed else DiskStore(processed)
