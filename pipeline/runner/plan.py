"""What a run has to do, and why. Planning reads no source and imports no pandas."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from glob import escape
from importlib.metadata import version

import xxhash

from pipeline import __version__
from pipeline.config import Collection, Config
from pipeline.core.checksums import package_checksum
from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.options import option_files
from pipeline.runner.grouping import groups
from pipeline.runner.stage_file import StageFile
from pipeline.storage.folders import Folder, folder_at
from pipeline.storage.integrity import Inspection, inspect
from pipeline.storage.manifest import Job, Manifest, Part
from pipeline.storage.sources import Source
from pipeline.storage.stores.base import Store

LIBRARIES = ("numpy", "pandas", "pyarrow")
SHARED_CODE = ("pipeline.core", "pipeline.inputs", "pipeline.compiled", "pipeline.runner")
EXPECTED_BYTES = 1 << 30
NAMED_SOURCES = 3
UNLESS_FORCED = "The output is left as it is; if the sources are meant to be gone, run with --force"


@dataclass
class Plan:
    collection: Collection
    raw: Folder
    files: dict[str, bytes]
    """The content of its file options."""
    stage_file: StageFile | None
    tables: tuple[str, ...]
    """Those that each batch gives."""
    expected: Source | None
    recipe: dict[str, str]
    globs: list[str]
    sources: dict[str, Source]
    earlier: Manifest | None
    force: bool
    inspection: Inspection

    @cached_property
    def groups(self) -> list[list[Source]]:
        return list(groups([self.sources[name] for name in sorted(self.sources)], self.collection.kind.batch_bytes))

    @cached_property
    def listing(self) -> str:
        """The checksum of the sources as they were found, so that an idle run need not compare them one by one."""
        stamps = hash(tuple([source.stamp for source in self.sources.values()]))
        return _checksum(["\0".join(self.sources).encode(errors="surrogateescape"), str(stamps).encode()])

    @cached_property
    def reusable(self) -> dict[str, Part]:
        """The published parts that the recipe would make again, by key."""
        if self.force or not self.earlier or self.earlier.recipe != self.recipe:
            return {}
        return {part.key: part for part in self.earlier.parts if part.key not in self.inspection.damaged}

    @cached_property
    def jobs_by_first_source(self) -> dict[str, Job]:
        return {next(iter(job.stamps)): job for job in self.earlier.jobs} if self.earlier else {}

    @cached_property
    def kept(self) -> list[Job | None]:
        """For each group, its earlier job if its sources and parts are unchanged."""
        return [self._unchanged_job(group) for group in self.groups]

    @property
    def expected_stamp(self) -> str | None:
        return f"{self.expected.name} {self.expected.stamp}" if self.expected else None

    @cached_property
    def source_changes(self) -> dict[str, list[str]]:
        """The sources that are new, changed and deleted since the earlier run."""
        then = {name: stamp for job in self.earlier.jobs for name, stamp in job.stamps.items()} if self.earlier else {}
        now = {source.name: source.stamp for group in self.groups for source in group}
        return {
            "new": [name for name in now if name not in then],
            "changed": [name for name, stamp in now.items() if then.get(name, stamp) != stamp],
            "deleted": [name for name in then if name not in now],
        }

    @cached_property
    def reasons(self) -> list[str]:
        """Why the output is out of date; empty if it is not."""
        if self.force or not self.earlier:
            return ["forced" if self.force else "there is no output yet"]
        before = self.earlier.recipe
        reasons = [f"{what} changed" for what in self.recipe | before if before.get(what) != self.recipe.get(what)]
        if self.expected_stamp != self.earlier.expected:
            reasons.append("the expected answers changed")
        if self.inspection.damaged:
            reasons.append("files of the output are missing, damaged or stale")
        if self.listing == self.earlier.listing and not any(part.unreadable for part in self.earlier.parts):
            return reasons
        if all(self.kept) and len(self.kept) == len(self.earlier.jobs):
            return reasons
        for change, names in self.source_changes.items():
            if names:
                more = f" and {len(names) - NAMED_SOURCES:,} more" if len(names) > NAMED_SOURCES else ""
                reasons.append(f"{change}: {', '.join(names[:NAMED_SOURCES])}{more}")
        return reasons or ["a source that could not be read may be readable now"]

    @property
    def due(self) -> list[list[Source]]:
        """The groups to read."""
        return [group for group, job in zip(self.groups, self.kept, strict=True) if job is None]

    def _unchanged_job(self, group: list[Source]) -> Job | None:
        job = self.jobs_by_first_source.get(group[0].name)
        if job is None or not all(part.key in self.reusable for part in job.parts):
            return None
        # A permission can change with no trace on the file itself.
        for name in (name for part in job.parts for name in part.unreadable):
            if self.raw.is_readable(name):
                return None
        return job if job.stamps == {source.name: source.stamp for source in group} else None


def plan_of(config: Config, collection: Collection, store: Store, force: bool = False) -> Plan:
    raw = folder_at(config.raw)
    if not force and not raw.exists():
        raise PuzzlemillError(f"the raw folder {raw.root} is missing. {UNLESS_FORCED}")
    earlier = store.manifest(collection.name)
    files = _option_files(config, collection, raw)
    stage_file = StageFile.read(collection.stages[0]) if collection.stages else None
    tables = _tables(config, collection, stage_file)
    # Neither an element table nor the output is a puzzle, wherever it lies.
    not_puzzles = {_inside(raw, raw.path(getattr(collection.options, option))) for option in files}
    expected = _expected_file(config, collection, raw)
    if expected and expected.name not in collection.globs:  # a data set may hold its own answers
        not_puzzles.add(_inside(raw, raw.path(expected.name)))
    if collection.stages:
        not_puzzles.add(_inside(raw, os.path.realpath(collection.stages[0])))
    outputs = [store.state.root, *map(store.processed.path, config.collections)]
    not_sources = tuple(f"{_inside(raw, folder)}/" for folder in outputs)
    found = {
        glob: [s for s in raw.matches(glob) if not (s.name in not_puzzles or s.name.startswith(not_sources))]
        for glob in collection.globs
    }
    matching = [glob for glob, matched in found.items() if not all(source.irregular for source in matched)]
    if earlier and not force:
        for glob in found:
            if glob not in matching and (glob in earlier.globs or (earlier.globs and not matching)):
                raise PuzzlemillError(f"{collection.name}: {glob} matches no file in {raw.root}. {UNLESS_FORCED}")
    sources = {source.name: source for matched in found.values() for source in matched}
    recipe = {
        "the code": code_version(collection.kind),
        "the options": _checksum([repr(collection.options).encode(), repr((tables, collection.text_column)).encode()]),
        **{f"the {option} file": _checksum([data]) for option, data in files.items()},
        **({"the stages file": _checksum([stage_file.source])} if stage_file else {}),
    }
    return Plan(
        collection=collection,
        raw=raw,
        files=files,
        stage_file=stage_file,
        tables=tables,
        expected=expected,
        recipe=recipe,
        globs=matching,
        sources=sources,
        earlier=earlier,
        force=force,
        inspection=inspect(store, collection.name, earlier) if earlier else Inspection(),
    )


def _tables(config: Config, collection: Collection, stage_file: StageFile | None) -> tuple[str, ...]:
    kind, added = collection.kind, stage_file.definitions if stage_file else {}
    known = [*kind.table_names, *added]
    for name in set(collection.tables) - set(known):
        raise UsageError(f"{config.path}: collections.{collection.name}: {unknown('table', name, known)}")
    return tuple(name for name in known if name in (collection.tables or [*kind.default_tables, *added]))


def _expected_file(config: Config, collection: Collection, raw: Folder) -> Source | None:
    if collection.expected is None:
        return None
    name = posixpath.normpath(collection.expected)
    where = f"{config.path}: collections.{collection.name}: expected: "
    found = [source for source in raw.matches(escape(name)) if source.name == name and not source.irregular]
    if not found:
        raise UsageError(f"{where}there is no file {name} in {raw.root}")
    if found[0].size > EXPECTED_BYTES:
        raise UsageError(f"{where}{name} is larger than {EXPECTED_BYTES >> 20:,} MB")
    return found[0]


def _option_files(config: Config, collection: Collection, raw: Folder) -> dict[str, bytes]:
    try:
        return option_files(collection.options, lambda name: raw.open(posixpath.normpath(name)))
    except UsageError as error:
        raise UsageError(f"{config.path}: collections.{collection.name}: {error}") from None


def _inside(raw: Folder, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{raw.root}")


def code_version(kind: Kind) -> str:
    """The checksum of the code that makes a kind's tables, the libraries' versions included."""
    own = "".join(map(package_checksum, [*kind.packages, *SHARED_CODE]))
    settings = repr((kind.name, kind.schemas, kind.batch_bytes, kind.puzzle_bytes))
    return _checksum(text.encode() for text in (settings, __version__, own, _library_versions()))


@cache
def _library_versions() -> str:
    return " ".join(map(version, LIBRARIES))


def _checksum(chunks: Iterable[bytes]) -> str:
    return xxhash.xxh3_64_hexdigest(b"\0".join(chunks))
