"""`config.yaml`, read and checked."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from importlib import import_module
from os import PathLike
from pathlib import Path, PurePosixPath
from string import Template
from typing import Any

import yaml

from pipeline.core.errors import UsageError, unknown
from pipeline.core.fail_on import EVENTS, MISMATCH, conditions
from pipeline.core.kind import Kind
from pipeline.core.options import checked_options
from pipeline.core.registry import KINDS, kind_named
from pipeline.core.schema import COMPARISONS

CONFIG_BYTES = 1 << 20
COLLECTION_NAME = re.compile(r"[^\W_][\w-]{0,99}")
ALWAYS_WRITTEN = "rejects"
MOST_KEPT_RUNS = 1000


@dataclass(frozen=True)
class ConfigPath:
    """The path of a config, with what a call sets in place of the file's own values."""

    path: str | PathLike[str]
    raw: str | PathLike[str] | None = None
    processed: str | PathLike[str] | None = None
    """These two are relative to the working folder."""
    run: str | None = None

    def __fspath__(self) -> str:
        return os.fspath(self.path)


@dataclass(frozen=True)
class Collection:
    name: str
    kind: Kind
    globs: tuple[str, ...]
    tables: tuple[str, ...]
    """Those that the config names, with `rejects`; empty for the default."""
    options: Any
    stages: tuple[Path, ...] = ()
    text_column: str | None = None
    expected: str | None = None
    fail_on: tuple[str, ...] = ()
    allow_empty: bool = False


@dataclass(frozen=True)
class Config:
    path: Path
    raw: str
    processed: str
    """Each an absolute path or a URL."""
    collections: dict[str, Collection]
    keep: int
    """How many earlier runs of each collection stay readable."""
    run: str | None = None
    """Which run the views read, as `--run` names it. None is the current one."""

    def collection(self, name: str) -> Collection:
        if name not in self.collections:
            raise unknown("collection", name, self.collections)
        return self.collections[name]

    def choose(self, names: Sequence[str]) -> list[Collection]:
        """The collections named, or all."""
        return [self.collection(name) for name in dict.fromkeys(names or self.collections)]


@dataclass(frozen=True)
class _TopKeys:
    collections: dict  # type: ignore[type-arg]
    raw: str = "data/raw"
    processed: str = "data/processed"
    keep: int = 10


@dataclass(frozen=True)
class _CollectionKeys:
    kind: str
    files: list[str]
    tables: list[str] = field(default_factory=list)
    stages: list[str] = field(default_factory=list)
    text_column: str | None = None
    expected: str | None = None
    fail_on: list[str] = field(default_factory=list)
    allow_empty: bool = False


def load_config(path: str | PathLike[str]) -> Config:
    given = path if isinstance(path, ConfigPath) else ConfigPath(path)
    path = Path(path)
    document, lines = _parse(path)

    @contextmanager
    def within(*keys: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            line = lines.get((*keys, str(error.key))) or lines.get(keys, 1)
            raise UsageError(f"{path}:{line}: {'.'.join(keys) + ': ' if keys else ''}{error}") from None

    with within():
        top = checked_options(_TopKeys, _mapping(document))
        if not top.collections:
            raise UsageError("collections: expected at least one").at("collections")
        if not 0 <= top.keep <= MOST_KEPT_RUNS:
            raise UsageError(f"keep: expected a number from 0 to {MOST_KEPT_RUNS:,}, found {top.keep}").at("keep")
        folders = {
            key: _location(path.parent, key, _expanded(key, getattr(top, key)))
            for key in ("raw", "processed")
            if getattr(given, key) is None
        }
    for key in {"raw", "processed"} - folders.keys():
        folders[key] = _location(Path(), key, os.fspath(getattr(given, key)))
    collections: dict[str, Collection] = {}
    for name, keys in top.collections.items():
        with within("collections", str(name)):
            if not isinstance(name, str):
                raise UsageError("YAML reads this name as a number, a date or a truth value; put it in quotes")
            collections[name] = _collection(path, name, _mapping(keys))
    return Config(path, folders["raw"], folders["processed"], collections, top.keep, given.run)


def _parse(path: Path) -> tuple[Any, dict[tuple[str, ...], int]]:
    try:
        if path.stat().st_size > CONFIG_BYTES:
            raise UsageError(f"{path}: expected a config of at most {CONFIG_BYTES >> 20} MB")
        text = path.read_bytes()
        return yaml.safe_load(text), dict(_key_lines(path, yaml.compose(text, yaml.SafeLoader), ()))
    except FileNotFoundError:
        raise UsageError(f"{path} not found; start a project with `puzzlemill init`, or pass --config") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        mark = error.context_mark or error.problem_mark
        is_alias = mark and mark.buffer and mark.buffer[mark.pointer or 0] == "*"
        hint = "; put a glob that starts with * in quotes" if is_alias else ""
        raise UsageError(f"{path}:{line}: not valid YAML: {error.problem}{hint}") from None
    except UsageError:
        raise
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None


def _key_lines(path: Path, node: yaml.Node | None, above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
    """The line of each key. PyYAML lets the last of two equal keys win, which would drop a collection unseen."""
    if not isinstance(node, yaml.MappingNode) or len(above) > 2:
        return
    seen = set()
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name.lower() in seen:
            raise UsageError(f"{path}:{line}: the key {name!r} is given twice")
        seen.add(name.lower())
        yield (*above, name), line
        yield from _key_lines(path, value, (*above, name))


def _mapping(value: Any) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise UsageError("expected lines of the form `key: value`")
    return value


def _expanded(key: str, value: str) -> str:
    """`value` with each $NAME or ${NAME} replaced by that environment variable. An empty one counts as not set."""
    try:
        return Template(value).substitute({name: text for name, text in os.environ.items() if text})
    except KeyError as error:
        raise UsageError(f"{key}: the environment variable {error.args[0]} is not set").at(key) from None
    except ValueError:
        raise UsageError(f"{key}: expected a variable such as ${{NAME}} after $; for a $ itself, write $$").at(
            key
        ) from None


def _location(base: Path, key: str, value: str) -> str:
    if not value.strip() or "\0" in value:
        raise UsageError(f"{key}: expected a folder").at(key)
    if "://" not in value:
        return os.path.realpath(base / os.path.expanduser(value))
    if not re.fullmatch(r"s3://[^*?\[]+", value):  # fsspec would read these three as a glob
        raise UsageError(f"{key}: expected a folder, or an s3:// URL with none of * ? [, found {value}").at(key)
    return value.rstrip("/")


def _collection(config: Path, name: str, keys: dict[Any, Any]) -> Collection:
    if not COLLECTION_NAME.fullmatch(name):
        raise UsageError("a collection's name is made of letters, digits, _ and -, and starts with a letter or digit")
    common = [key.name for key in fields(_CollectionKeys)]
    if "kind" not in keys:
        for key in get_close_matches("kind", map(str, keys), n=1):
            raise unknown("key", key, common).at(key)
        raise UsageError(f"expected the key `kind`, with one of: {', '.join(KINDS)}")
    try:
        kind = kind_named(keys["kind"] if isinstance(keys["kind"], str) else type(keys["kind"]).__name__)
    except UsageError as error:
        raise error.at("kind") from None
    own = [key.name for key in fields(kind.options)]
    for key in keys:
        if key not in common + own:
            raise unknown("key", key, common + own).at(key)
    listed = {key: [keys[key]] for key in ("files", "tables", "stages", "fail_on") if isinstance(keys.get(key), str)}
    given = checked_options(_CollectionKeys, {key: keys[key] for key in common if key in keys} | listed)
    for table in given.tables:
        # A user's tables are checked when their file is read.
        if table not in (*kind.table_names, *COMPARISONS) and not given.stages:
            raise unknown("table", table, kind.table_names).at("tables")
    globs = [PurePosixPath(glob) for glob in given.files]
    if not globs or any(glob.is_absolute() or not glob.parts or "\0" in str(glob) for glob in globs):
        raise UsageError("files: expected a glob, or a list of globs, relative to raw").at("files")
    try:
        fail_on = conditions(given.fail_on)
    except UsageError as error:
        raise error.at("fail_on") from None
    needed = [ALWAYS_WRITTEN, *(("answers", "metadata") if given.expected else ())]
    needed += import_module(kind.grading).TABLES if given.expected and kind.grading else ()
    needed += ["answers"] * ("changes" in given.tables or bool(set(fail_on) & set(EVENTS)))
    tables = sorted({*given.tables, *needed} - set(COMPARISONS)) if given.tables else []
    if MISMATCH in fail_on and not given.expected:
        raise UsageError("fail_on: mismatch needs the key `expected`").at("fail_on")
    stages = tuple(config.parent / os.path.expanduser(file) for file in given.stages)
    options = checked_options(kind.options, {key: keys[key] for key in own if key in keys})
    return Collection(
        name,
        kind,
        tuple(map(str, globs)),
        tuple(tables),
        options,
        stages,
        given.text_column,
        given.expected,
        fail_on,
        given.allow_empty,
    )
