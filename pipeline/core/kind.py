"""The one record that a kind of puzzle fills in.

A record is cheap to import: whatever needs pandas or numba is named by `Lazy` and loaded at its first call.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from pipeline.core.graph import Stage, evaluate, stages_in
from pipeline.core.schema import TEXTS, Table

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

STRETCH = 1.25
"""A batch may be so many times `batch_bytes`, if that saves a small one."""
FILE_OVERHEAD = 64
"""The bytes that a file adds to a batch beside its text, so that even empty files fill one."""


@dataclass(frozen=True)
class Lazy:
    """A function given as "module:name"."""

    target: str

    def __call__(self, *args: Any) -> Any:
        return resolve_name(self.target)(*args)


def option(default: T, description: str, *, file: bool = False) -> T:
    """Declare a field of an options dataclass. It becomes a key in `config.yaml` and a flag of the command.

    With `file`, the value names a file. The collection is rebuilt when that file's content changes.
    """
    return field(default=default, metadata={"description": description, "file": file})


@dataclass(frozen=True)
class Generator:
    """How a kind generates puzzles."""

    options: type[Any]
    """A frozen dataclass of `option` fields. It raises `UsageError` for values that cannot be met."""
    make: Callable[[Any, int, int, int], Any]
    """(options, seed, first, count) -> the text of puzzles first .. first + count - 1; nothing else decides it.

    Each puzzle is followed by `separator`, so such texts, end to end, are a collection.
    """
    chunk: Callable[[Any], int]
    """options -> puzzles in one call of `make`. Calls run side by side in threads."""
    separator: bytes = b"\n"
    """The line after each puzzle, which stands nowhere inside one. A file of one puzzle goes without it."""
    prepare: Callable[[Any, dict[str, bytes], int], tuple[Any, int]] | None = None
    """(options, content of each file option, count) -> what `make` gets as its options, and the count to make.

    If the first value has a list `left_out` of messages, `generate` returns them and exits with status 3.
    """
    skips_repeats: bool = False
    """If true, `make` gives its text and each puzzle's fingerprint, and a puzzle that came before is passed over."""


@dataclass(frozen=True)
class Chart:
    """A bar chart in the report: how many puzzles have each value of some columns. Many numbers are put in bins."""

    title: str
    columns: tuple[str, ...]
    table: str = "answers"
    labels: Mapping[Any, str] = field(default_factory=dict)
    """For one column: its values in order, each with the words for it."""


@dataclass(frozen=True)
class Writer:
    """How a kind writes its puzzles as text that it reads back, for `export` and the table `texts`."""

    table: str
    texts: Callable[[list[str], pd.DataFrame], list[str]]
    """(ids, their rows of `table`) -> the text of each."""
    ending: str = "\n"
    """What follows each puzzle in a collection."""

    @property
    def stage(self) -> Stage:
        """The stage that makes the table `texts`."""
        return Stage(self._texts_table, ("puzzles", self.table))

    def _texts_table(self, puzzles: pd.DataFrame, **own: pd.DataFrame) -> pd.DataFrame:
        return puzzles[["puzzle"]].assign(text=self.texts(puzzles["puzzle"].tolist(), own[self.table]))


@dataclass(frozen=True)
class Kind:
    name: str
    schemas: tuple[Table, ...]
    """Every table in the order of the stages, `rejects` and `answers` among them."""
    options: type[Any]
    """A frozen dataclass of `option` fields. It raises `UsageError` for values out of range."""
    recognise: Callable[[bytes], bool]
    """Whether a file that starts with this text is of this kind."""
    batch_bytes: int
    """How much text makes one batch."""
    puzzle_bytes: int
    """The most text that one puzzle may take."""
    split: Callable[[Any], Any]
    """`Text` -> the ascending offsets at which puzzles start, good or bad. A cut at one must change no other."""
    read: Callable[..., dict[str, Any]]
    """`Batch` -> the tables that the stages start from: `puzzles`, `metadata`, `rejects` and the kind's own."""
    stages: str
    """The module whose public functions are the stages."""
    prepare: Callable[[Any, dict[str, bytes]], dict[str, Any]] | None = None
    """(options, content of each file option that is set) -> values that stages can name, beside the options."""
    pictures: Callable[[dict[str, pd.DataFrame]], Iterator[str]] | None = None
    """Every table -> each solved puzzle in turn, drawn in plain text, for `solve --picture`."""
    generator: Generator | None = None
    drawings: Callable[[dict[str, pd.DataFrame]], Iterator[Any]] | None = None
    """Every table -> a `Drawing` for each row of `answers`, of any status, for `explain` and `report`."""
    charts: tuple[Chart, ...] = ()
    writer: Writer | None = None
    one_line: bytes | None = None
    """A pattern for a whole puzzle in one line, such as a URL, which may stand in a cell or in place of a file."""
    saved_games: Callable[[], dict[str, Callable[[], str]]] | None = None
    """By name, a function that gives the puzzle of each saved game as text."""
    book: str | None = None
    """The module that gives its pages to a book, as `drawing.book.Pages` describes."""
    grading: str | None = None
    """The module that grades a reply to one of its puzzles, as `core.grading.Grader` describes."""
    warm_up: str | None = None
    """The module whose public functions together call every kernel, for `compile`."""

    def __post_init__(self) -> None:
        if self.writer and TEXTS not in self.schemas:
            object.__setattr__(self, "schemas", (*self.schemas, TEXTS))

    def is_one_line_puzzle(self, text: bytes) -> bool:
        return self.one_line is not None and re.search(self.one_line, text) is not None

    def schema(self, table: str) -> Table:
        return next(schema for schema in self.schemas if schema.name == table)

    @property
    def table_names(self) -> list[str]:
        return [schema.name for schema in self.schemas]

    @property
    def default_tables(self) -> list[str]:
        return [schema.name for schema in self.schemas if not schema.on_request]

    @cached_property
    def graph(self) -> dict[str, Stage]:
        return stages_in(import_module(self.stages)) | ({TEXTS.name: self.writer.stage} if self.writer else {})

    @property
    def nameable_tables(self) -> list[str]:
        """The tables that a user's stage can name: those with a schema, and the intermediate ones."""
        return list(dict.fromkeys([*self.table_names, "puzzles", *self.graph]))

    @property
    def packages(self) -> list[str]:
        """The packages that hold the kind's reader and stages. Their code is part of the checksum of its tables."""
        steps = [step for step in (self.split, self.read, self.prepare) if step]
        modules = [self.stages, *(s.target if isinstance(s, Lazy) else getattr(s, "func", s).__module__ for s in steps)]
        paths = [module.partition(":")[0].split(".") for module in modules]
        return sorted({".".join(path[: 2 if path[0] == "pipeline" else 1]) for path in paths})

    def setup(self, options: Any, files: dict[str, bytes]) -> dict[str, Any]:
        """Return the values that are the same for every batch: the options, and tables such as `symbols`."""
        plain = {name: value for name, value in vars(options).items() if name not in self.graph}
        settings = plain | (self.prepare(options, files) if self.prepare else {})
        shared = [schema.name for schema in self.schemas if not schema.per_puzzle]
        return settings | dict(evaluate(self.graph, settings, shared))
