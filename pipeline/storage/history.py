"""Kept runs: the earlier states of a collection that stay readable.

The current manifest lists them, so the list changes in the same step as the tables. A file that the current run still
has is not stored twice. A file of a batch that only gained, lost or changed some puzzles is stored as a delta against
the files that replaced it, which are its *bases*. Any other file is stored whole.

Most of a manifest can be its list of sources. So zstd compresses a kept manifest against that list, and the list
against the one that replaced it.
"""

import json
import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from pipeline.core.compression import zstd
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.parallel import in_parallel
from pipeline.core.schema import RESULT_TABLES
from pipeline.storage.log import latest_runs
from pipeline.storage.manifest import RUN_ID, KeptRun, Manifest, Part, dumped, file_checksum
from pipeline.storage.stores.base import Store

if TYPE_CHECKING:
    import pyarrow as pa

Reader = Callable[[str], bytes | memoryview | None]
"""The name of a file in a manifest -> its content, or None if it is damaged."""

STORED_NAME = re.compile(rf"[0-9a-f]{{16}}-{RUN_ID}\.zst|\.[0-9a-f]{{16}}\.draft")
MOST_BASES = 3
LONGEST_CHAIN = 20
"""The most deltas that must be applied in turn to read one file."""

log = logging.getLogger("puzzlemill")


def add_history(
    store: Store, collection: str, keep: int, old: Manifest, new: Manifest, read_old: Reader, read_new: Reader
) -> None:
    """Make `old` a kept run of `new`, which is not yet published, and drop the runs beyond `keep`."""
    kept, deltas = old.kept, dict(old.deltas)
    old_sources, new_sources = _sources(old), _sources(new)

    def store_against(data: bytes, base: bytes) -> str:
        checksum, whole = file_checksum(data), _packed(data)
        delta = _packed(data, base) if _chain_lengths(deltas)(checksum) < LONGEST_CHAIN else whole
        bases = [file_checksum(base)] if 2 * len(delta) < len(whole) else []
        deltas[checksum] = [_put(store, collection, new, delta if bases else whole), *bases]
        return checksum

    checksums = _store_files(store, collection, old, new, deltas, read_old, read_new) if keep else {}
    if _content(old) == _content(new):
        new.made_by, new.made_at, new.changed_answers = old.made_by, old.made_at, old.changed_answers
    else:
        new.changed_answers = _answers(old) != _answers(new)
        if keep:
            manifest = store_against(_kept_manifest(old, checksums), old_sources)
            files = sorted(set(checksums.values()))
            kept = [KeptRun(old.made_by, old.made_at, new.made_at, old.changed_answers, manifest, files), *kept]
    bases_in_use = {base for _, *bases in deltas.values() for base in bases}
    if keep and old_sources != new_sources and file_checksum(old_sources) in bases_in_use:
        store_against(old_sources, new_sources)
    current = {file_checksum(new_sources), *(part.checksums.get(table) for table, part in new.all_files().values())}

    @cache
    def is_readable(checksum: str) -> bool:
        return checksum in current or (checksum in deltas and all(map(is_readable, deltas[checksum][1:])))

    new.kept = []
    for run in retained(kept, keep):
        if all(map(is_readable, run.files)):
            new.kept.append(run)
        else:
            log.warning("%s: the run %s is not kept, because a file that it needs was lost", collection, run.run)
    needed, new.deltas = [checksum for run in new.kept for checksum in (run.manifest, *run.files)], {}
    for checksum in needed:
        if checksum not in current and checksum not in new.deltas:
            new.deltas[checksum] = deltas[checksum]
            needed += deltas[checksum][1:]


def retained(runs: list[KeptRun], keep: int) -> list[KeptRun]:
    """Choose the runs to keep: the newest `keep`, and also the newest `keep` that changed the answers."""
    with_answers = [run for run in runs if run.changed_answers][:keep]
    return [run for at, run in enumerate(runs) if at < keep or run in with_answers]


def remove_unused(store: Store, collection: str, current: Manifest) -> None:
    """Delete the files that no kept run needs, and those that a killed run left."""
    used = {stored_name for stored_name, *_ in current.deltas.values()}
    names = (name.rpartition("/")[2] for name in store.state.files(_folder(collection)))
    unused = [name for name in names if name not in used and STORED_NAME.fullmatch(name)]
    store.remove_state([f"{_folder(collection)}/{name}" for name in unused])


def file_reader(store: Store, collection: str, current: Manifest, read_current: Reader) -> Reader:
    """Return a function from the checksum of a kept run's file to its content, or to None if it is damaged.

    A file that was stored as a delta comes back with the same rows, but not the same bytes.
    """
    names = {part.checksums.get(table): name for name, (table, part) in current.all_files().items()}

    def stored(checksum: str) -> tuple[bytes | memoryview | None, list[str]]:
        if checksum in names:
            return read_current(names[checksum]), []
        name, *bases = current.deltas[checksum]
        return _get(store, collection, name), bases

    def read(checksum: str) -> bytes | memoryview | None:
        if checksum in names or len(current.deltas[checksum]) == 1:
            return stored(checksum)[0]
        from pipeline.storage.deltas import applied, decoded, encoded

        @cache
        def rows(checksum: str) -> "pa.Table | None":
            data, bases = stored(checksum)
            tables = list(map(rows, bases))
            if data is None or any(table is None for table in tables):
                return None
            return applied(data, tables) if bases else decoded(data)

        table = rows(checksum)
        rows.cache_clear()
        return None if table is None else encoded(table)

    return read


def read_manifest(store: Store, collection: str, current: Manifest, run: KeptRun) -> bytes | None:
    """The manifest of a kept run, or None if a file that it needs is damaged."""

    def read(checksum: str) -> bytes | None:
        if checksum not in current.deltas:
            return _sources(current)
        name, *bases = current.deltas[checksum]
        base = read(*bases) if bases else b""
        return None if base is None else _get(store, collection, name, base)

    data = read(run.manifest)
    return data if data and file_checksum(data) == run.manifest else None


class NoSuchRun(PuzzlemillError):
    """A collection had no output at that time, or that run has been pruned."""


def run_at(store: Store, collection: str, current: Manifest, when: str) -> KeptRun | None:
    """The kept run whose tables were current at `when`, as `--run` gives it. None stands for the current run."""
    by_id = {current.run: None, current.made_by: None} | {run.run: run for run in current.kept}
    if when in by_id:
        return by_id[when]
    earlier: list[KeptRun] = []
    if when.lower() == "previous":
        found = current.kept[:1]
    elif (moment := moment_of(store, when)) is None:
        found = []
    elif moment >= datetime.fromisoformat(current.made_at):
        return None
    else:
        earlier = [run for run in current.kept if datetime.fromisoformat(run.started) <= moment]
        found = [run for run in earlier if moment < datetime.fromisoformat(run.replaced)]
    if not found:
        runs = [f"{current.made_by} (current)", *(run.run for run in current.kept)]
        hint = f" The last kept run before then is {earlier[0].run}." if earlier else ""
        raise NoSuchRun(f"{collection} has no kept run for {when}.{hint} The runs that remain are: {', '.join(runs)}")
    return found[0]


def moment_of(store: Store, when: str) -> datetime | None:
    """The time that a run's id, a date or a time stands for. None for an id that is not in the log."""
    if re.fullmatch(RUN_ID, when):
        return next((run["started"] for run in latest_runs(store) if run["run"] == when), None)
    try:
        return datetime.combine(date.fromisoformat(when), time.max, UTC)
    except ValueError:
        pass
    try:
        moment = datetime.fromisoformat(when.removesuffix(" UTC"))
    except ValueError:
        raise UsageError(
            f"expected a run's id, previous, or a date or time in UTC such as 2027-01-31T22:00; found {when}"
        ) from None
    if not moment.microsecond:  # times are printed in whole seconds
        moment = moment.replace(microsecond=999_999)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _folder(collection: str) -> str:
    return f"kept/{collection}"


def _content(manifest: Manifest) -> list[str]:
    return manifest.content(*sorted(set(manifest.tables) - {"changes"}))


def _answers(manifest: Manifest) -> list[str]:
    return manifest.content(*RESULT_TABLES) if "answers" in manifest.tables else [part.key for part in manifest.parts]


def _sources(manifest: Manifest) -> bytes:
    """The names and stamps of the sources. Stored runs are decompressed with these bytes, so they must never change."""
    return json.dumps({"sources": [group.stamps for group in manifest.groups]}).encode()


def _kept_manifest(old: Manifest, checksums: dict[str, str]) -> bytes:
    """Serialise `old` without its list of kept runs. `checksums` is filled in, because format 1 stored none."""
    copy = deepcopy(replace(old, run=old.made_by, kept=[], deltas={}))
    for name, (table, part) in copy.all_files().items():
        part.checksums[table] = checksums[name]
    return dumped(copy)


def _store_files(
    store: Store,
    collection: str,
    old: Manifest,
    new: Manifest,
    deltas: dict[str, list[str]],
    read_old: Reader,
    read_new: Reader,
) -> dict[str, str]:
    """Store each file of `old` that `new` does not have, and record it in `deltas`.

    Returns the checksum of each file of `old`, by name.
    """
    from pipeline.storage.deltas import decoded, delta_of

    new_names = {(table, part.key): name for name, (table, part) in new.all_files().items()}
    current = {part.checksums.get(table) for table, part in new.all_files().values()}
    files_by_part: dict[str, list[tuple[str, Part, str]]] = {}
    for name, (table, part) in sorted(old.all_files().items(), key=lambda file: file[1][0] != "answers"):
        files_by_part.setdefault(part.key, []).append((table, part, name))
    successors, chain_length = _successors(old, new), _chain_lengths(deltas)
    checksums = {}

    def store_part(key: str) -> None:
        candidates = successors.get(key, [])
        for table, part, name in files_by_part[key]:
            checksums[name] = part.checksums.get(table, "")
            if checksums[name] in current or (data := read_old(name)) is None:
                continue
            checksum = checksums[name] = file_checksum(data)
            bases = {
                each.checksums[table]: read_new(new_names[table, each.key])
                for each in candidates
                if table in each.sizes
            }
            intact = {base: decoded(content) for base, content in bases.items() if content is not None}
            delta = (
                delta_of(decoded(data), list(intact.values()))
                if intact and chain_length(checksum) < LONGEST_CHAIN
                else None
            )
            deltas[checksum] = [_put(store, collection, new, _packed(delta or data)), *(intact if delta else ())]
            if table == "answers" and not delta:  # then the other tables are not worth comparing
                candidates = []

    list(in_parallel(store_part, files_by_part))
    return checksums


def _successors(old: Manifest, new: Manifest) -> dict[str, list[Part]]:
    """Map the key of each part that `new` lacks to the new parts that cover the same sources and positions.

    A part whose batch is unchanged has none. So edits of a stage make no chain that keeps pruned files in use.
    """

    def place(part: Part) -> tuple[str, int]:
        return part.source, part.position

    old_keys, new_keys = ({part.key for part in manifest.parts} for manifest in (old, new))
    came = sorted((part for part in new.parts if part.key not in old_keys), key=place)
    successors = {}
    for part, following in pairwise([*sorted(old.parts, key=place), None]):
        if part and part.key not in new_keys:
            start = max(bisect_right(came, place(part), key=place) - 1, 0)
            stop = bisect_left(came, place(following), key=place) if following else len(came)
            successors[part.key] = came[start:stop][:MOST_BASES]
    return successors


def _chain_lengths(deltas: dict[str, list[str]]) -> Callable[[str], int]:
    """Return a function that tells how long the longest chain of deltas is that ends in a file."""
    dependents: dict[str, list[str]] = {}
    for checksum, (_, *bases) in deltas.items():
        for base in bases:
            dependents.setdefault(base, []).append(checksum)

    @cache
    def chain_length(checksum: str) -> int:
        return 1 + max(map(chain_length, dependents.get(checksum, ())), default=0)

    return chain_length


def _packed(data: bytes | memoryview, base: bytes = b"") -> bytes:
    if not base:
        return zstd.compress(data, level=1)
    options: dict[int, int] = {zstd.CompressionParameter.enable_long_distance_matching: 1}
    return zstd.compress(data, options=options, zstd_dict=zstd.ZstdDict(base, is_raw=True).as_prefix)


def _get(store: Store, collection: str, name: str, base: bytes = b"") -> bytes | None:
    """Read and decompress a stored file. None if it is damaged."""
    packed = store.state.get(f"{_folder(collection)}/{name}")
    if not packed or not name.startswith(file_checksum(packed)):
        return None
    with suppress(zstd.ZstdError):  # `base` is damaged
        return zstd.decompress(packed, zstd.ZstdDict(base, is_raw=True).as_prefix if base else None)
    return None


def _put(store: Store, collection: str, new: Manifest, packed: bytes) -> str:
    name = f"{file_checksum(packed)}-{new.run}.zst"
    store.put_durably(f"{_folder(collection)}/{name}", packed)
    return name
