"""The names and parameters of a user's stages. They are read from the files without executing them."""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from graphlib import CycleError, TopologicalSorter
from os import PathLike, fspath
from typing import Any, NamedTuple

from pipeline.core.errors import UsageError, unknown
from pipeline.core.kind import Kind
from pipeline.core.options import OPTION_FILE_BYTES
from pipeline.core.schema import COMPARISONS

GivenStage = str | PathLike[str] | Callable[..., Any]
"""A file of stages, or one function."""


class SourceFile(NamedTuple):
    path: str
    source: bytes


@dataclass(frozen=True)
class UserStage:
    name: str
    needs: tuple[str, ...]
    required: tuple[str, ...]
    """The names of its parameters, and of those that have no default."""
    description: str
    place: str
    """Its file and line."""
    origin: SourceFile | Callable[..., Any]

    def __str__(self) -> str:
        return f"{self.place}: {self.name}"


def read_stages(given: Iterable[GivenStage]) -> dict[str, UserStage]:
    """The stages by name, each after those that it needs."""
    stages: dict[str, UserStage] = {}
    for each in given:
        for stage in [_of_function(each)] if callable(each) else _in_file(each):
            for other in (other for other in stages.values() if other.name.lower() == stage.name.lower()):
                raise UsageError(f"{stage}: this name is taken by the function at {other.place}; rename one")
            stages[stage.name] = stage
    try:
        order = list(TopologicalSorter({name: stage.needs for name, stage in stages.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise UsageError(f"{stages[cycle[0]]}: needs itself: {' <- '.join(reversed(cycle))}") from None
    return {name: stages[name] for name in order if name in stages}


def check_stages(stages: Mapping[str, UserStage], kind: Kind) -> None:
    """Refuse a stage whose name is taken, or that has a required parameter which is neither a table nor an option."""
    offered = [*kind.nameable_tables, *(field.name for field in fields(kind.options))]
    taken = {*offered, *COMPARISONS, *(need for stage in kind.graph.values() for need in stage.needs)}
    for stage in stages.values():
        if stage.name.lower() in taken:
            raise UsageError(f"{stage}: this name is taken; rename the function")
        for need in stage.required:
            if need not in offered and need not in stages:
                hint = unknown("table", need, dict.fromkeys([*offered, *stages]))
                raise UsageError(f"{stage}: {hint}. If the function is not a stage, start its name with _")


def parsed(file: SourceFile) -> ast.Module:
    try:
        return ast.parse(file.source, file.path)
    except (SyntaxError, ValueError) as error:
        line, message = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise UsageError(f"{file.path}:{line}: not valid Python: {message}") from None


def stage_nodes(module: ast.Module) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in module.body if isinstance(node, ast.FunctionDef) and node.name[0] != "_"}


def _in_file(path: str | PathLike[str]) -> Iterator[UserStage]:
    try:
        with open(fspath(path), "rb") as stream:
            file = SourceFile(fspath(path), stream.read(OPTION_FILE_BYTES + 1))
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"stages: cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(file.source) > OPTION_FILE_BYTES:
        raise UsageError(f"stages: {path} is larger than {OPTION_FILE_BYTES >> 20} MB")
    if not (nodes := stage_nodes(parsed(file))):
        raise UsageError(f"{file.path}: expected a function for each table to add, found none")
    for name, node in nodes.items():
        positional, named = node.args.args, node.args.kwonlyargs
        required = positional[: max(0, len(positional) - len(node.args.defaults))]
        required += [each for each, default in zip(named, node.args.kw_defaults, strict=True) if not default]
        needs, without_default = (tuple(each.arg for each in some) for some in ([*positional, *named], required))
        description = _description(name, ast.get_docstring(node))
        yield UserStage(name, needs, without_default, description, f"{file.path}:{node.lineno}", file)


def _of_function(function: Callable[..., Any]) -> UserStage:
    name, code = getattr(function, "__name__", ""), getattr(inspect.unwrap(function), "__code__", None)
    if not name.isidentifier() or code is None:
        raise UsageError(
            f"stages: expected a function defined with def, as its name names its table; found {function!r}"
        )
    parameters = inspect.signature(function).parameters.values()
    named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    needs = tuple(each.name for each in named)
    required = tuple(each.name for each in named if each.default is each.empty)
    place = f"{code.co_filename}:{code.co_firstlineno}"
    return UserStage(name, needs, required, _description(name, inspect.getdoc(function)), place, function)


def _description(name: str, docstring: str | None) -> str:
    return (docstring or f"Made by the function {name}").partition("\n")[0].rstrip(".")
