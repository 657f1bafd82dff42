"""A folder on disk or in a bucket, behind one interface."""

from pipeline.storage.folders.base import Folder
from pipeline.storage.folders.bucket import Bucket
from pipeline.storage.folders.disk import Disk

__all__ = ["Bucket", "Disk", "Folder", "folder_at"]


def folder_at(location: str) -> Folder:
    return Bucket(location) if "://" in location else Disk(location)
