"""The stage graph. A stage is named after the table that it returns, and its parameters after what it needs."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Stage:
    function: Callable[..., Any]
    needs: tuple[str, ...]
    """The names of its parameters: tables and options."""


def per_puzzle(function: Function) -> Function:
    """Mark a stage whose rows for one puzzle do not depend on any other puzzle.

    A run then calls it batch by batch, and only for new and changed batches. Its table needs the column `puzzle`.
    """
    function.per_puzzle = True  # type: ignore[attr-defined]
    return function


def stages_in(module: ModuleType) -> dict[str, Stage]:
    """The public functions that a module defines itself."""
    return {
        name: Stage(function, tuple(inspect.signature(function).parameters))
        for name, function in vars(module).items()
        if inspect.isfunction(inspect.unwrap(function)) and function.__module__ == module.__name__ and name[0] != "_"
    }


def evaluate(stages: Mapping[str, Stage], known: Mapping[str, Any], wanted: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Each table that is wanted or needed on the way, as soon as it is made. No other stage runs."""
    values = dict(known)
    for name in dict.fromkeys(step for table in wanted for step in _steps(stages, known, table)):
        if name not in values:
            stage = stages[name]
            values[name] = stage.function(**{need: values[need] for need in stage.needs if need in values})
        yield name, values[name]


def _steps(stages: Mapping[str, Stage], known: Mapping[str, Any], name: str) -> list[str]:
    """List the tables that `name` depends on, in the order in which to make them, and then `name` itself."""
    needs = () if name in known else [need for need in stages[name].needs if need in known or need in stages]
    return list(dict.fromkeys([*(step for need in needs for step in _steps(stages, known, need)), name]))


def upstream(needs: Mapping[str, Iterable[str]], name: str) -> set[str]:
    """Return everything that a table depends on, directly or indirectly. `needs` has each stage's parameters."""
    direct = set(needs.get(name, ()))
    return direct.union(*(upstream(needs, need) for need in direct))
