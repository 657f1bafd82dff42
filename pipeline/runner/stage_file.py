"""A user's own file of stages. Its names and signatures are read without executing it; only `stages` executes it."""

from __future__ import annotations

import ast
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from graphlib import CycleError, TopologicalSorter
from os import PathLike, fspath
from types import ModuleType
from typing import TYPE_CHECKING, Any

import xxhash

from pipeline.core.errors import PuzzlemillError, UsageError, unknown
from pipeline.core.graph import Stage
from pipeline.core.kind import Kind
from pipeline.core.options import OPTION_FILE_BYTES
from pipeline.core.schema import COMPARISONS

if TYPE_CHECKING:
    import pandas as pd

RESERVED = (*COMPARISONS, "json")  # the last is the suffix of a part's record among its drafts
_executing = threading.Lock()


@dataclass(frozen=True)
class StageFile:
    path: str
    source: bytes

    @classmethod
    def read(cls, path: str | PathLike[str]) -> StageFile:
        try:
            with open(path, "rb") as stream:
                source = stream.read(OPTION_FILE_BYTES + 1)
        except (OSError, ValueError) as error:
            raise UsageError(f"stages: cannot read {path}: {getattr(error, 'strerror', error)}") from None
        if len(source) > OPTION_FILE_BYTES:
            raise UsageError(f"stages: {path} is larger than {OPTION_FILE_BYTES >> 20} MB")
        return cls(fspath(path), source)

    @cached_property
    def definitions(self) -> dict[str, ast.FunctionDef]:
        """Its public functions, by name."""
        try:
            body = ast.parse(self.source, self.path).body
        except (SyntaxError, ValueError) as error:
            line, message = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise UsageError(f"{self.path}:{line}: not valid Python: {message}") from None
        found = {node.name: node for node in body if isinstance(node, ast.FunctionDef) and node.name[0] != "_"}
        if not found:
            raise UsageError(f"{self.path}: expected a function for each table to add, found none")
        return found

    def needs(self, name: str) -> tuple[str, ...]:
        arguments = self.definitions[name].args
        return tuple(argument.arg for argument in (*arguments.args, *arguments.kwonlyargs))

    def description(self, name: str) -> str:
        docstring = ast.get_docstring(self.definitions[name]) or f"Made by the function {name}"
        return docstring.partition("\n")[0].rstrip(".")

    def place(self, name: str) -> str:
        return f"{self.path}:{self.definitions[name].lineno}: {name}"

    def check(self, kind: Kind) -> None:
        """Refuse names that are taken, parameters that name nothing, and stages that need each other."""
        options = [field.name for field in fields(kind.options)]
        offered = list(dict.fromkeys([*kind.table_names, "puzzles", *kind.graph, *options]))
        taken = {*offered, *RESERVED, *(need for stage in kind.graph.values() for need in stage.needs)}
        for name, definition in self.definitions.items():
            if name.lower() in taken:
                raise UsageError(f"{self.place(name)}: this name is taken; rename the function")
            taken.add(name.lower())
            for need in _required(definition.args):
                if need not in offered and need not in self.definitions:
                    hint = unknown("table", need, [*offered, *self.definitions])
                    raise UsageError(f"{self.place(name)}: {hint}. A function that is no stage starts with _")
        try:
            TopologicalSorter({name: self.needs(name) for name in self.definitions}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            raise UsageError(f"{self.place(cycle[0])}: needs itself: {' <- '.join(reversed(cycle))}") from None

    def stages(self, as_argument: Callable[[str, Any], Any]) -> dict[str, Stage]:
        """Execute the file, once a process. `as_argument` turns a table's name and value into a stage's argument."""
        with _executing:
            module = _executed(self)
        return {
            name: Stage(partial(self._call, module, name, as_argument), self.needs(name)) for name in self.definitions
        }

    def _call(
        self, module: ModuleType, name: str, as_argument: Callable[[str, Any], Any], /, **needs: Any
    ) -> pd.DataFrame:
        import pandas as pd

        arguments = {need: as_argument(need, value) for need, value in needs.items()}
        with self._locating_errors(self.definitions[name].lineno):
            table = getattr(module, name)(**arguments)
            if isinstance(table, pd.Series):
                table = table.to_frame(name if table.name is None else table.name)
            if not isinstance(table, pd.DataFrame):
                raise TypeError(f"expected {name} to return a DataFrame, found {type(table).__name__}")
            # The keys of a groupby are columns of the table.
            keys = [key for key in table.index.names if key is not None and key not in table.columns]
            return (table.reset_index(keys) if keys else table).reset_index(drop=True)

    @contextmanager
    def _locating_errors(self, line: int) -> Iterator[None]:
        """Report a failure at the innermost line of this file."""
        try:
            yield
        except (Exception, SystemExit) as error:
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self.path]
            where = f"{own[-1].lineno}: in {own[-1].name}" if own else line
            raise PuzzlemillError(f"{self.path}:{where}: {type(error).__name__}: {error}") from error


def _required(arguments: ast.arguments) -> list[str]:
    positional = arguments.args[: max(0, len(arguments.args) - len(arguments.defaults))]
    named = [each for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if not default]
    return [argument.arg for argument in (*positional, *named)]


@cache
def _executed(file: StageFile) -> ModuleType:
    module = ModuleType(f"_puzzlemill_stages_{xxhash.xxh3_64_hexdigest(file.source)}")
    module.__file__ = file.path
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    with file._locating_errors(1):
        exec(compile(file.source, file.path, "exec", dont_inherit=True), vars(module))
    return module
