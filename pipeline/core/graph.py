"""The stage graph. A stage is named after the table that it returns, and its parameters after what it needs."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any


@dataclass(frozen=True)
class Stage:
    function: Callable[..., Any]
    needs: tuple[str, ...]
    """The names of its parameters: tables and options."""


def stages_in(module: ModuleType) -> dict[str, Stage]:
    """The public functions that a module defines itself."""
    return {
        name: Stage(function, tuple(inspect.signature(function).parameters))
        for name, function in vars(module).items()
        if inspect.isfunction(inspect.unwrap(function)) and function.__module__ == module.__name__ and name[0] != "_"
    }


def evaluate(stages: Mapping[str, Stage], known: Mapping[str, Any], wanted: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Each table that is wanted or needed on the way, as soon as it is made. No other stage runs."""
    values, told = dict(known), set()

    def made(name: str) -> Iterator[tuple[str, Any]]:
        if name not in values:
            stage = stages[name]
            needs = [need for need in stage.needs if need in values or need in stages]  # the rest have defaults
            for need in needs:
                yield from made(need)
            values[name] = stage.function(**{need: values[need] for need in needs})
        if name not in told:
            told.add(name)
            yield name, values[name]

    for name in wanted:
        yield from made(name)


def upstream(stages: Mapping[str, Stage], name: str) -> set[str]:
    """All that a table is made from, at any remove."""
    needs = stages[name].needs if name in stages else ()
    return set(needs).union(*(upstream(stages, need) for need in needs))
