"""What a run has to do, and why. Planning reads no source, and executes no file of stages."""

import logging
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
from pipeline.core.graph import upstream
from pipeline.core.kind import Kind
from pipeline.core.options import option_files
from pipeline.core.paths import source_name
from pipeline.core.schema import COMPARISONS
from pipeline.runner.grouping import groups, text_bytes
from pipeline.runner.user_stages.definitions import UserStage, check_stages, read_stages
from pipeline.storage.folders import Folder, folder_at
from pipeline.storage.history import retained
from pipeline.storage.integrity import Inspection, inspect
from pipeline.storage.manifest import Group, Manifest, Part
from pipeline.storage.sources import Source
from pipeline.storage.stores.base import Store

log = logging.getLogger("puzzlemill")
LIBRARIES = ("numpy", "pandas", "pyarrow")
SHARED_CODE = (
    "pipeline.core",
    "pipeline.inputs",
    "pipeline.compiled",
    "pipeline.runner",
    "pipeline.storage",
    "pipeline.checks",
)
EXPECTED_BYTES = 1 << 30
NAMED_SOURCES = 3
UNLESS_ALLOWED = "The output is left as it is; if the sources are meant to be gone, run with --allow-empty"


@dataclass
class Plan:
    collection: Collection
    raw: Folder
    files: dict[str, bytes]
    """The content of the files that its options name."""
    tables: tuple[str, ...]
    hidden: tuple[str, ...]
    """The tables that the config asks for, and those that are stored only because the user's stages need them."""
    stages: dict[str, UserStage]
    """The user's stages behind these tables, each after those that it needs."""
    expected: Source | None
    recipe: dict[str, str]
    globs: list[str]
    sources: dict[str, Source]
    earlier: Manifest | None
    force: bool
    inspection: Inspection
    keep: int

    @cached_property
    def made_from(self) -> dict[str, str]:
        """Map each of the kind's per-batch tables to the recipe's checksum, which is the same for all of them."""
        others = {*self.stages, *(schema.name for schema in self.collection.kind.schemas if not schema.per_puzzle)}
        names = (name for name in (*self.tables, *self.hidden) if name not in others)
        return dict.fromkeys(names, _checksum([repr(self.recipe).encode()]))

    @cached_property
    def missing(self) -> frozenset[str]:
        """The kind's tables that the published parts lack."""
        before = self.earlier.made_from if self.earlier else {}
        return frozenset(name for name, checksum in self.made_from.items() if before.get(name) != checksum)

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
        """Map the key of each published part to that part, if it is intact and the code and options are the same."""
        if self.force or not self.earlier or self.earlier.recipe != self.recipe:
            return {}
        return {part.key: part for part in self.earlier.parts if part.key not in self.inspection.damaged}

    @cached_property
    def keys_by_file(self) -> dict[str, list[str]]:
        """Map each source file to the keys of the reusable parts whose first puzzle is in that file."""
        keys: dict[str, list[str]] = {}
        for group in self.earlier.groups if self.earlier else ():
            files = {source_name(name): name for name in group.stamps} if len(group.parts) > 1 else {}
            for part in (part for part in group.parts if part.key in self.reusable):
                keys.setdefault(files.get(part.source) or next(iter(group.stamps)), []).append(part.key)
        return keys

    @cached_property
    def unchanged(self) -> list[Group | None]:
        """For each group of sources, return its parts from the earlier run if it is unchanged, and otherwise None."""
        before = {next(iter(group.stamps)): group for group in self.earlier.groups} if self.earlier else {}
        found = [before.get(sources[0].name) for sources in self.groups]
        return [
            g if g and self._is_current(g, sources) else None for g, sources in zip(found, self.groups, strict=True)
        ]

    @property
    def expected_stamp(self) -> str | None:
        return f"{self.expected.name} {self.expected.stamp}" if self.expected else None

    @cached_property
    def source_changes(self) -> dict[str, list[str]]:
        """The sources that are new, changed and deleted since the earlier run."""
        then = (
            {name: stamp for group in self.earlier.groups for name, stamp in group.stamps.items()}
            if self.earlier
            else {}
        )
        now = {source.name: source.stamp for group in self.groups for source in group}
        return {
            "new": [name for name in now if name not in then],
            "changed": [name for name, stamp in now.items() if then.get(name, stamp) != stamp],
            "deleted": [name for name in then if name not in now],
        }

    @cached_property
    def reasons(self) -> list[str]:
        """Why the output is out of date. It says nothing of the user's stages, which only a run can check."""
        if self.force or not self.earlier:
            return ["forced" if self.force else "there is no output yet"]
        before = self.earlier.recipe
        reasons = [f"{what} changed" for what in self.recipe if before.get(what) != self.recipe[what]]
        if (set(self.earlier.tables) - set(COMPARISONS), set(self.earlier.hidden)) != (
            set(self.tables),
            set(self.hidden),
        ):
            reasons.append("the list of tables changed")
        if self.expected_stamp != self.earlier.expected:
            reasons.append("the expected answers changed")
        if self.inspection.damaged:
            reasons.append("files of the output are missing, damaged or stale")
        if retained(self.earlier.kept, self.keep) != self.earlier.kept:
            reasons.append("fewer runs are to be kept")
        if self.listing == self.earlier.listing and not any(part.unreadable for part in self.earlier.parts):
            return reasons
        for change, names in self.source_changes.items():
            if names:
                more = f" and {len(names) - NAMED_SOURCES:,} more" if len(names) > NAMED_SOURCES else ""
                reasons.append(f"{change}: {', '.join(names[:NAMED_SOURCES])}{more}")
        if not reasons and self.due:
            reasons.append("a source that could not be read may be readable now")
        return reasons

    @cached_property
    def due(self) -> dict[int, list[Source]]:
        """The groups of sources to read, by their index."""
        return {index: self.groups[index] for index, group in enumerate(self.unchanged) if group is None}

    @cached_property
    def due_batches(self) -> int:
        """An estimate of how many batches the due sources fill."""
        return (
            sum(text_bytes(source) for group in self.due.values() for source in group)
            // self.collection.kind.batch_bytes
        )

    def _is_current(self, group: Group, sources: list[Source]) -> bool:
        if self.missing or not all(part.key in self.reusable for part in group.parts):
            return False
        # A permission can change with no trace on the file itself.
        if any(self.raw.is_readable(name) for part in group.parts for name in part.unreadable):
            return False
        return group.stamps == {source.name: source.stamp for source in sources}


def plan_of(config: Config, collection: Collection, store: Store, force: bool = False) -> Plan:
    raw = folder_at(config.raw)
    if not collection.allow_empty and not raw.exists():
        raise PuzzlemillError(f"the raw folder {raw.root} is missing. {UNLESS_ALLOWED}")
    earlier = store.manifest(collection.name)
    files = _option_files(config, collection, raw)
    stages = read_stages(collection.stages)
    tables, hidden = _tables(config, collection, stages)
    # An element table, a file of stages and the output are not puzzles, wherever they lie.
    not_puzzles = {_inside(raw, raw.path(getattr(collection.options, option))) for option in files}
    not_puzzles |= {_inside(raw, os.path.realpath(file)) for file in collection.stages}
    expected = _expected_file(config, collection, raw)
    if expected and expected.name not in collection.globs:  # a data set may hold its own answers
        not_puzzles.add(_inside(raw, raw.path(expected.name)))
    outputs = [store.state.root, *map(store.processed.path, config.collections)]
    not_sources = tuple(f"{_inside(raw, folder)}/" for folder in outputs)
    found = {
        glob: [s for s in raw.matches(glob) if not (s.name in not_puzzles or s.name.startswith(not_sources))]
        for glob in collection.globs
    }
    matching = [glob for glob, matched in found.items() if not all(source.irregular for source in matched)]
    if earlier and not collection.allow_empty:
        for glob in found:
            if glob not in matching and (glob in earlier.globs or (earlier.globs and not matching)):
                raise PuzzlemillError(f"{collection.name}: {glob} matches no file in {raw.root}. {UNLESS_ALLOWED}")
    recipe = {
        "the code": code_version(collection.kind),
        "the options": _checksum([repr((collection.options, collection.text_column)).encode()]),
        **{f"the {option} file": _checksum([data]) for option, data in files.items()},
    }
    return Plan(
        collection=collection,
        raw=raw,
        files=files,
        tables=tables,
        hidden=hidden,
        stages={name: stage for name, stage in stages.items() if name in (*tables, *hidden)},
        expected=expected,
        recipe=recipe,
        globs=matching,
        sources={source.name: source for matched in found.values() for source in matched},
        earlier=earlier,
        force=force,
        inspection=inspect(store, collection.name, earlier) if earlier else Inspection(),
        keep=config.keep,
    )


def _tables(
    config: Config, collection: Collection, stages: dict[str, UserStage]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the tables that the config asks for, and the further tables that the user's stages need."""
    kind = collection.kind
    known = [*kind.table_names, *stages]
    for name in set(collection.tables) - set(known):
        raise UsageError(f"{config.path}: collections.{collection.name}: {unknown('table', name, known)}")
    tables = tuple(name for name in known if name in (collection.tables or [*kind.default_tables, *stages]))
    if not stages:
        return tables, ()
    check_stages(stages, kind)
    if not stages.keys() & set(tables):
        log.warning(
            "%s: `tables` lists none of your stages, so they do not run: %s", collection.name, ", ".join(stages)
        )
    needs = {name: stage.needs for name, stage in stages.items()}
    needed = set().union(*(upstream(needs, table) for table in tables)) - set(tables)
    return tables, tuple(name for name in (*kind.nameable_tables, *stages) if name in needed)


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
