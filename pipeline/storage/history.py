"""Kept runs: the earlier states of a collection that stay readable.

The current manifest lists them, so the list changes in the same step as the tables. A file that the current run still
has is not stored twice. Any other file is compressed with the files that replaced it as zstd's dictionary. So a batch
that only grew costs little, although its whole file was written again.
"""

import logging
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache

from pipeline.core.compression import zstd
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.parallel import in_parallel
from pipeline.core.schema import RESULT_TABLES
from pipeline.storage.log import latest_runs
from pipeline.storage.manifest import RUN_ID, KeptRun, Manifest, Part, dumped, file_checksum
from pipeline.storage.stores.base import Store

Reader = Callable[[str], bytes | memoryview | None]
"""The name of a file in a manifest -> its content, or None if it is damaged."""

STORED_NAME = re.compile(rf"[0-9a-f]{{16}}-{RUN_ID}\.zst|\.[0-9a-f]{{16}}\.draft")
LARGEST_WINDOW = 31  # zstd's limit, as a power of two
MOST_BASES = 2
LONGEST_CHAIN = 20
"""How many files must at most be unpacked in turn to read one."""

log = logging.getLogger("puzzlemill")


def add_history(
    store: Store, collection: str, keep: int, old: Manifest, new: Manifest, read_old: Reader, read_new: Reader
) -> None:
    """Make `old` a kept run of `new`, which is not yet published, and drop the runs beyond `keep`."""
    kept, deltas = old.kept, dict(old.deltas)
    checksums = _store_files(store, collection, old, new, deltas, read_old, read_new) if keep else {}
    if _content(old) == _content(new):
        new.made_by, new.made_at, new.changed_answers = old.made_by, old.made_at, old.changed_answers
    else:
        new.changed_answers = _answers(old) != _answers(new)
        if keep:
            data = _kept_manifest(old, checksums)
            deltas[manifest := file_checksum(data)] = [_put(store, collection, new, data, [])]
            files = sorted(set(checksums.values()))
            kept = [KeptRun(old.made_by, old.made_at, new.made_at, old.changed_answers, manifest, files), *kept]
    current = {part.checksums.get(table) for table, part in new.all_files().values()}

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
    """A function from the checksum of a kept run's file to its content, or to None if it is damaged."""
    names = {part.checksums.get(table): name for name, (table, part) in current.all_files().items()}

    def read(checksum: str, made: dict[str, bytes | memoryview | None]) -> bytes | memoryview | None:
        if checksum in names:
            return read_current(names[checksum])
        if checksum not in made and checksum in current.deltas:
            stored_name, *bases = current.deltas[checksum]
            packed = store.state.get(f"{_folder(collection)}/{stored_name}")
            made[checksum] = _unpacked(packed, [read(base, made) for base in bases], checksum)
        return made.get(checksum)

    return lambda checksum: read(checksum, {})


class NoSuchRun(PuzzlemillError):
    """A collection had no output at that time, or that run has been pruned."""


def run_at(store: Store, collection: str, current: Manifest, when: str) -> KeptRun | None:
    """The kept run whose tables were current at `when`, as `--run` gives it. None stands for the current run."""
    by_id = {current.run: None, current.made_by: None} | {run.run: run for run in current.kept}
    if when in by_id:
        return by_id[when]
    if when.lower() == "previous":
        found = current.kept[:1]
    elif (moment := moment_of(store, when)) is None:
        found = []
    elif moment >= datetime.fromisoformat(current.made_at):
        return None
    else:
        times = datetime.fromisoformat
        found = [run for run in current.kept if times(run.started) <= moment < times(run.replaced)]
    if not found:
        runs = [f"{current.made_by} (current)", *(run.run for run in current.kept)]
        raise NoSuchRun(f"{collection} has no kept run for {when}. The runs that remain are: {', '.join(runs)}")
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
    """Compress and store each file of `old` that `new` does not have, and record it in `deltas`.

    Returns the checksum of each file of `old`, by name.
    """
    old_files, new_files = old.all_files(), new.all_files()
    current = {part.checksums.get(table) for table, part in new_files.values()}
    old_keys = {part.key for part in old.parts}
    dependents: dict[str, list[str]] = {}
    for checksum, (_, *bases) in deltas.items():
        for base in bases:
            dependents.setdefault(base, []).append(checksum)

    @cache
    def chain_length(checksum: str) -> int:
        return 1 + max(map(chain_length, dependents.get(checksum, ())), default=0)

    # Only new batches serve as bases, so that edits of a stage make no chain that keeps their pruned files alive.
    successors: dict[str, list[tuple[tuple[str, int], str, str]]] = {}
    for name, (table, part) in sorted(new_files.items(), key=lambda file: _place(file[1][1])):
        if part is not new.base and part.key not in old_keys:
            successors.setdefault(table, []).append((_place(part), name, part.checksums[table]))

    def stored(name: str) -> str:
        table, part = old_files[name]
        if (checksum := part.checksums.get(table, "")) in current or (data := read_old(name)) is None:
            return checksum
        candidates = [] if part is old.base or chain_length(checksum) >= LONGEST_CHAIN else successors.get(table, [])
        start = max(bisect_right(candidates, _place(part), key=lambda candidate: candidate[0]) - 1, 0)
        bases = {base: read_new(file) for _, file, base in candidates[start : start + MOST_BASES]}
        intact = {base: content for base, content in bases.items() if content is not None}
        deltas[checksum := file_checksum(data)] = [_put(store, collection, new, data, list(intact.values())), *intact]
        return checksum

    return dict(zip(old_files, in_parallel(stored, old_files), strict=True))


def _place(part: Part) -> tuple[str, int]:
    return part.source, part.position


def _put(
    store: Store, collection: str, new: Manifest, data: bytes | memoryview, bases: Sequence[bytes | memoryview]
) -> str:
    prefix, parameter = b"".join(bases), zstd.CompressionParameter
    window = min(max((len(prefix) + len(data)).bit_length(), 10), LARGEST_WINDOW)
    options = {parameter.compression_level: 1, parameter.enable_long_distance_matching: 1, parameter.window_log: window}
    name = f"{file_checksum(data)}-{new.run}.zst"
    store.put_durably(f"{_folder(collection)}/{name}", zstd.compress(data, None, options, _dictionary(prefix)))  # type: ignore[arg-type]
    return name


def _unpacked(packed: bytes | None, bases: Sequence[bytes | memoryview | None], checksum: str) -> bytes | None:
    prefix = b"".join(base or b"" for base in bases)
    try:
        data = zstd.decompress(
            packed or b"", _dictionary(prefix), {zstd.DecompressionParameter.window_log_max: LARGEST_WINDOW}
        )
    except zstd.ZstdError:
        return None
    return data if file_checksum(data) == checksum else None


def _dictionary(prefix: bytes) -> "tuple[zstd.ZstdDict, int] | None":
    return zstd.ZstdDict(prefix, is_raw=True).as_prefix if prefix else None
