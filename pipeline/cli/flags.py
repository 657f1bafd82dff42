"""Flags that several commands share, and flags made from a kind's options."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args, get_type_hints

import typer
from typer.core import TyperGroup

from pipeline.core.fail_on import CONDITIONS, EVENTS
from pipeline.core.paths import CONFIG

if TYPE_CHECKING:
    from pipeline.config import Config

Command = TypeVar("Command", bound=Callable[..., None])

DEFAULT_CONFIG = Path(CONFIG)
ConfigFlag = Annotated[Path, typer.Option("--config", metavar="FILE", help="The project's config.")]
WHEN = "a run's id, previous, or a date or time in UTC"
RunFlag = Annotated[str | None, typer.Option("--run", metavar="WHEN", help=f"Read the tables as they were: {WHEN}.")]
WHICH_PUZZLES = "a file, a folder, a glob, FILE#3, an id from answers, a saved game, a URL, or - for standard input"
PuzzlesArgument = Annotated[list[str], typer.Argument(metavar="PUZZLES...", help=f"Each is {WHICH_PUZZLES}.")]
TextColumnFlag = Annotated[
    str | None, typer.Option(metavar="NAME", help="In a table, the column of puzzles. Default: found from the content.")
]
JobsFlag = Annotated[
    int | None, typer.Option("--jobs", min=1, max=1024, help="Batches to work on at once. Default: one a core.")
]
FailOnFlag = Annotated[
    list[str] | None,
    typer.Option("--fail-on", metavar="A,B", help=f"End with status 4 on any of: {', '.join([*CONDITIONS, *EVENTS])}."),
]
OverwriteFlag = Annotated[bool, typer.Option("--force", help="Overwrite the file if it exists.")]


class _Group(TyperGroup):
    def invoke(self, context: Any) -> Any:
        with suppress(BrokenPipeError):  # `| head` has all that it wanted; typer would call that a failure
            return super().invoke(context)


def group(description: str) -> typer.Typer:
    # Plain help needs no import of rich.
    return typer.Typer(
        cls=_Group,
        help=description,
        no_args_is_help=True,
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def with_flags_of(records: Iterable[tuple[str, type[Any]]]) -> Callable[[Command], Command]:
    """Give a command that ends in `**options` one flag for each field of these (label, options dataclass)."""
    types: dict[str, type] = {}
    helps: dict[str, list[str]] = {}
    for label, record in records:
        hints = get_type_hints(record)
        for field in fields(record):
            allowed = get_args(hints[field.name]) or [hints[field.name]]
            types[field.name] = int if int in allowed and str not in allowed else str
            default = "" if field.default is None else f" Default: {field.default}."
            helps.setdefault(field.name, []).append(f"{label}{field.metadata['description'].rstrip('.')}.{default}")
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[types[name] | None, typer.Option(f"--{name.replace('_', '-')}", help=" ".join(texts))],
        )
        for name, texts in helps.items()
    ]

    def decorate(command: Command) -> Command:
        *named, _ = inspect.signature(command).parameters.values()
        command.__signature__ = inspect.Signature([*named, *flags])  # type: ignore[attr-defined]
        return command

    return decorate


def config_at(path: Path, run: str | None = None) -> "Config":
    """Load the config, for reading the tables of `run`. The import is late, so that --help starts at once."""
    from pipeline.config import ConfigPath, load_config

    return load_config(ConfigPath(path, run=run))


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
