"""Resolving the names that a user gives into inputs. Every command that takes puzzles uses this module."""

import glob
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import groupby
from numbers import Real
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, TypeVar

from pipeline.core.errors import BadInput, PuzzlemillError, UsageError
from pipeline.core.kind import Kind
from pipeline.core.paths import CONFIG, files_holding, is_archive, is_compressed, source_name
from pipeline.inputs.files import STDIN, Input

if TYPE_CHECKING:
    from pipeline.config import Config
    from pipeline.storage.output import Output

T = TypeVar("T")
NUMBERED = re.compile(r"(.+)#(-?[0-9]{1,18})", re.DOTALL)


class NotFound(UsageError):
    """A name that matches no puzzle."""


@dataclass
class Resolver:
    kinds: Sequence[Kind]
    config_path: str | PathLike[str] = CONFIG
    """The config is read only when a name is not a file, and so may be an id."""
    text_column: str | None = None
    collection: str | None = None
    """The only collection in which to look for ids."""
    games_first: bool = False
    """Prefer a saved game to a file of the same name that has no suffix. The file can then be named as ./daily."""
    _listings: dict[str, set[str] | None] = field(default_factory=dict)

    def inputs(self, puzzles: Iterable[Any]) -> list[Input]:
        """The inputs for names, paths, open files, tables and lists of lists. A puzzle named twice is taken once."""
        given = [os.fspath(each) if isinstance(each, PathLike) else each for each in puzzles]
        given = [given] if _is_list_of_lists(given) else given
        uses = Counter({each for each in given if isinstance(each, str)})
        found = [
            one for each in given for one in (self._named(each) if isinstance(each, str) else [_of_object(each, uses)])
        ]
        return [replace(each, text_column=each.text_column or self.text_column) for each in _distinct(found)]

    @cached_property
    def config(self) -> "Config":
        from pipeline.config import load_config

        return load_config(self.config_path)

    @cached_property
    def outputs(self) -> list["Output"]:
        if os.fspath(self.config_path) == CONFIG and not self.collection and not os.path.exists(CONFIG):
            return []
        from pipeline.storage.history import NoSuchRun
        from pipeline.storage.output import current_output

        outputs, errors = [], []
        for each in self.config.choose([self.collection] if self.collection else []):
            try:
                if each.kind in self.kinds and (output := current_output(self.config, each.name)):
                    outputs.append(output)
            except NoSuchRun as error:  # another collection may have that run
                errors.append(error)
        if errors and not outputs:
            raise errors[0]
        return outputs

    @cached_property
    def _games(self) -> dict[str, tuple[Kind, Callable[[], str]]]:
        """The saved games by name. An error in reading them is ignored, unless the command is about games."""
        with suppress(*(() if self.games_first else (PuzzlemillError, OSError))):
            games = [(kind, kind.saved_games()) for kind in self.kinds if kind.saved_games]
            return {name: (kind, text) for kind, saved in games for name, text in saved.items()}
        return {}

    def _named(self, name: str) -> list[Input]:
        numbered = NUMBERED.fullmatch(name)
        # A name may itself end in # and a number, so each way is tried with the whole name first.
        for find in self._given, self._matching, self._in_output:
            if found := find(name):
                return found
            if numbered and (found := find(numbered[1])):
                return [_at(found, numbered[1], int(numbered[2]))]
        listed = f" Saved games: {', '.join(list(self._games)[:20])}." if self._games else ""
        if "://" in name:
            raise NotFound(f"{name}: no puzzle is written in this URL, and nothing is downloaded")
        what = "file or id" if self.outputs else "file"
        raise NotFound(f"{name}: no such {what}{' or saved game' * (self.games_first or bool(listed))}.{listed}")

    def _given(self, name: str) -> list[Input]:
        """Resolve a name as a file, a folder, a member of an archive, a saved game, or a whole puzzle such as a URL."""
        exists = name == STDIN or os.path.exists(name)
        game_goes_first = self.games_first and not os.path.splitext(name)[1] and name != STDIN
        if (game_goes_first or not exists) and name in self._games:
            kind, text = self._games[name]
            return [replace(Input.of_text(name, text(), kind), saved=True)]
        if os.path.isdir(name) and name != STDIN:
            if found := list(_files_in(name)):
                return found
            raise UsageError(f"{name} is a folder with no files in it")
        if exists:
            return [Input.of_file(name)]
        for archive in filter(os.path.isfile, files_holding(name)):
            if archive not in self._listings:
                self._listings[archive] = _listing(Input.of_file(archive))
            return _members(Input.of_file(archive), self._listings[archive], source_name(name))
        written = name.encode(errors="replace")
        if not NUMBERED.fullmatch(name):
            return [Input.of_text(name, name, kind) for kind in self.kinds if kind.is_one_line_puzzle(written)][:1]
        return []

    def _matching(self, pattern: str) -> list[Input]:
        if not glob.has_magic(pattern) or "://" in pattern:
            return []
        from pipeline.storage.folders import Disk

        names = sorted({source.name for source in Disk(os.curdir).matches(pattern.rstrip("/"))})
        return [each for name in names for each in (_files_in(name) if os.path.isdir(name) else [_found(name)])]

    def _in_output(self, source: str) -> list[Input]:
        """Resolve a name as a source of a collection. The file in the raw folder must be unchanged since the run."""
        source = source_name(source)
        owners = [output for output in self.outputs if output.has_source(source)]
        if not owners:
            return []
        file = owners[0].file_of(source)
        assert file
        kinds = {output.manifest.kind for output in owners}
        found = Input(
            file,
            partial(self._unchanged, owners[0], file),
            members=None if source == source_name(file) else frozenset([source]),
            kind=owners[0].kind if len(kinds) == 1 else None,
            text_column=self.config.collection(owners[0].collection).text_column,
            collections=tuple(output.collection for output in owners),
        )
        return [found]

    def _unchanged(self, output: "Output", file: str) -> Any:
        from pipeline.storage.folders import folder_at

        raw = folder_at(self.config.raw)
        if (source := output.unchanged_source(raw, file)) is None:
            cure = f"run: puzzlemill run {output.collection}"
            raise PuzzlemillError(f"{file} has changed or gone since its puzzles got their ids; {cure}")
        if source.irregular:  # opening a pipe could block indefinitely
            raise BadInput(f"expected a file, found {source.irregular}", "not_a_file")
        return raw.opened(source)


def _at(found: list[Input], name: str, position: int) -> Input:
    [first, *others] = found
    if others or (is_archive(first.name) and len(first.members or ()) != 1):
        raise UsageError(f"{name} holds files; put #{position} after the path of one of them")
    if position < 1:
        raise UsageError(f"{name}#{position}: positions start at 1, so the first puzzle is {name}#1")
    return first.only([(first.source, position)])


def _distinct(inputs: list[Input]) -> Iterator[Input]:
    """Drop repeated puzzles. Consecutive inputs that choose from one file are merged, so that it is read once."""
    whole = {each.name for each in inputs if each.members is None}
    members = {member for each in inputs if not each.chosen for member in each.members or ()}
    seen: set[object] = set()

    def new(keys: Iterable[T]) -> list[T]:
        fresh = [key for key in dict.fromkeys(keys) if key not in seen]
        seen.update(fresh)
        return fresh

    for (name, chooses), neighbours in groupby(inputs, lambda each: (each.name, bool(each.chosen))):
        first, *others = neighbours
        if name in whole:
            yield from (each for each in (first, *others) if each.members is None and new([name]))
        elif chooses:
            if chosen := new(pair for each in (first, *others) for pair in each.chosen if pair[0] not in members):
                yield first.only(chosen)
        else:
            fresh = (replace(each, members=frozenset(new(each.members or ()))) for each in (first, *others))
            yield from (each for each in fresh if each.members)


def _files_in(folder: str) -> Iterator[Input]:
    from pipeline.storage.folders import Disk

    names = sorted(source.name for source in Disk(folder).matches("**"))
    return (_found(os.path.join("" if folder == os.curdir else folder, name)) for name in names)


def _found(path: str) -> Input:
    """A file found in a folder or by a glob. A pipe is rejected, since opening it could block indefinitely."""
    if os.path.isfile(path):
        return Input(path, partial(open, path, "rb"))
    return Input.at_fault(path, BadInput("expected a file, found a broken link, a pipe or a device", "not_a_file"))


def _listing(archive: Input) -> set[str] | None:
    """The sources in an archive. None if it is damaged, which is reported when it is read."""
    from pipeline.inputs.stream import members_of, opened

    assert callable(archive.content)
    with suppress(BadInput), opened(archive.name, archive.content) as (stream, size):
        return {name for name, _, _ in members_of(archive.source, stream, size)}
    return None


def _members(archive: Input, names: set[str] | None, path: str) -> list[Input]:
    """The members of an archive that `path` selects: one member, a folder of members, or a glob."""
    if names is None or path in names:
        return [replace(archive, members=frozenset([path]))]
    chosen = frozenset(name for name in names if name.startswith(f"{path.rstrip('/')}/") or fnmatchcase(name, path))
    return [replace(archive, members=chosen)] if chosen else []


def _is_list_of_lists(given: Any) -> bool:
    """Whether an object is one puzzle, as rows of numbers."""
    if not (isinstance(given, list | tuple) and given):
        return False
    return all(isinstance(row, list | tuple) and all(isinstance(cell, Real) for cell in row) for row in given)


def _of_object(given: Any, uses: Counter[str]) -> Input:
    """The input for an open file, a table or a list of lists. `uses` counts the names so far, to keep them distinct."""
    import pandas as pd

    from pipeline.inputs.tables.cells import TEXT
    from pipeline.inputs.tables.frames import arrow_of

    if _is_list_of_lists(given):
        rows = (f"[{', '.join(map(str, row))}]" for row in given)
        return Input(_unused_name("list", uses), f"[{', '.join(rows)}]".encode())
    is_table = isinstance(given, pd.DataFrame | pd.Series)
    if not (is_table or hasattr(given, "read")):
        found = type(given).__name__
        raise UsageError(f"expected a path, an open file, a DataFrame, a Series or a list of lists, found {found}")
    name = _unused_name("table" if is_table else _name_of(given), uses)
    if not is_table:
        return Input.of_stream(name, given)
    return Input(name, arrow_of(given), text_column=TEXT if isinstance(given, pd.Series) else None)


def _unused_name(stem: str, uses: Counter[str]) -> str:
    uses[stem] += 1
    return stem if uses[stem] == 1 else f"{stem}~{uses[stem]}"


def _name_of(stream: IO[Any]) -> str:
    """The name of an open file. A suffix such as .gz is removed if the stream is already decompressed."""
    name = getattr(stream, "name", None)
    if not isinstance(name, str | PathLike) or not name:
        return "text"
    name = os.fspath(name)
    is_plain_file = isinstance(stream, io.BufferedReader | io.RawIOBase)
    return os.path.splitext(name)[0] if is_compressed(name) and not is_plain_file else name
