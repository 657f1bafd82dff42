"""Whether the published parts are still as they were written.

The manifest has each file's checksum, but reading every file would slow an idle run. So the state folder keeps a
checksum of the files' stamps from when they were last known to be intact. While that matches, no file is read.
"""

import errno
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

import xxhash

from pipeline.core.errors import PuzzlemillError
from pipeline.core.parallel import in_parallel
from pipeline.storage.manifest import PART_FILE, Manifest
from pipeline.storage.sources import Source
from pipeline.storage.stores.base import Store


class Inspection(NamedTuple):
    damaged: frozenset[str] = frozenset()
    """The keys of the parts that have a file missing or changed; "" for a file of an earlier state."""
    strays: tuple[str, ...] = ()
    """Others' files in the tables' folders, which a reader of a whole folder would take for rows."""
    stamp: bytes = b""
    is_marked: bool = False
    """Whether the state folder has this stamp."""


def inspect(store: Store, collection: str, manifest: Manifest) -> Inspection:
    live, found = store.live(collection, manifest), _found(store, collection, manifest)
    files = manifest.all_files()
    stamp = _stamp(manifest, found)
    is_marked = store.state.get(_mark(collection)) == stamp

    def is_intact(name: str) -> bool:
        table, part = files[name]
        if name not in found or found[name].size != part.sizes[table]:
            return False
        try:
            return table not in part.checksums or part.is_intact(table, live.get(name))
        except OSError as error:
            if error.errno != errno.EIO:  # a bad sector
                raise
            return False

    checked = () if is_marked else zip(files.values(), in_parallel(is_intact, files, live.reads_at_once), strict=True)
    others = [PurePosixPath(name) for name in sorted(found.keys() - files.keys())]
    stale = {path for path in others if len(path.parts) == 2 and PART_FILE.fullmatch(path.name)}
    # Readers of parquet pass over names that start with a dot or an underscore.
    strays = (str(path) for path in others if path not in stale and all(step[0] not in "._" for step in path.parts))
    damaged = {part.key for (_, part), intact in checked if not intact} | ({""} if stale else set())
    return Inspection(frozenset(damaged), tuple(strays), stamp, is_marked)


def current_stamp(store: Store, collection: str, manifest: Manifest) -> bytes:
    return _stamp(manifest, _found(store, collection, manifest))


def mark_intact(store: Store, collection: str, stamp: bytes) -> None:
    store.state.put(_mark(collection), stamp)


def mark_suspect(store: Store, collection: str) -> None:
    """Make the next run check every file. A failing disk can damage a file without changing its size or times."""
    with suppress(OSError, PuzzlemillError):  # whoever noticed may have no right to write
        store.state.remove([_mark(collection)])


def _mark(collection: str) -> str:
    return f"cache/{collection}/intact"


def _found(store: Store, collection: str, manifest: Manifest) -> dict[str, Source]:
    live = store.live(collection, manifest)
    return {name: file for folder in manifest.folders for name, file in live.files(folder).items()}


def _stamp(manifest: Manifest, found: dict[str, Source]) -> bytes:
    stamps = [name in found and found[name].stamp for name in manifest.all_files()]
    return xxhash.xxh3_128_hexdigest(f"{manifest.run} {stamps}".encode()).encode()
