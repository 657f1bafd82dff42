"""Checksums of code, and the fingerprints of puzzles."""

import os
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import xxhash


@cache
def package_checksum(package: str) -> str:
    """The checksum of the code and data in a package's folder, at any depth, or of one module's file."""
    spec = find_spec(package)
    assert spec is not None
    checksum = xxhash.xxh3_64()
    for root in spec.submodule_search_locations or ():
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if name.isidentifier() and name != "__pycache__")
            for name in sorted(name for name in names if not name.startswith(".")):
                checksum.update(Path(folder, name).read_bytes())
    if spec.origin and not spec.submodule_search_locations:
        checksum.update(Path(spec.origin).read_bytes())
    return checksum.hexdigest()


def with_checksum(data: bytes) -> bytes:
    """Return `data` with its checksum in front, so that a damaged cache file can be detected."""
    return xxhash.xxh3_64_digest(data) + data


def verified(stored: bytes) -> bytes | None:
    """The data that `with_checksum` was given, or None if the file is damaged."""
    checksum, data = stored[:8], stored[8:]
    return data if xxhash.xxh3_64_digest(data) == checksum else None


def fingerprints(canonical_forms: Iterable[bytes | memoryview]) -> list[str]:
    """The column `fingerprint`, from each puzzle's canonical bytes. Users store it, so the hash must never change."""
    return list(map(xxhash.xxh3_128_hexdigest, canonical_forms))
