"""The failures that reach a user as a message and an exit status."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class PuzzlemillError(Exception):
    """The job failed. Earlier output is untouched."""

    exit_status = 1


class UsageError(PuzzlemillError, ValueError):
    """A wrong call, config or option. Nothing was done."""

    exit_status = 2
    key: object = None

    def at(self, key: object) -> "UsageError":
        """This error, marked with the key of a config that caused it."""
        self.key = key
        return self


class BadInput(PuzzlemillError, ValueError):
    """A file that cannot be read as puzzles. In a collection it becomes a row of `rejects`."""

    exit_status = 3

    def __init__(self, message: str, code: str = "unreadable", line: int = 1) -> None:
        super().__init__(message)
        self.code, self.line = code, line


class Interrupted(SystemExit):
    """The command got Ctrl-C or SIGTERM. Unlike `sys.exit`, it is not a fault of the code that was running."""

    received: "Interrupted | None" = None
    """The one that the command's signal handler raised, if any."""


@contextmanager
def interruptible() -> Iterator[None]:
    """End the block with `Interrupted` if a signal came, even where other code dropped or replaced that exception.

    Python and its libraries do so in places, especially during an import.
    """
    try:
        yield
    finally:
        if Interrupted.received:
            raise Interrupted.received


@contextmanager
def outside_failures() -> Iterator[None]:
    """Turn a failure of the disk or the network into a `PuzzlemillError`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PuzzlemillError(str(error)) from error


@contextmanager
def warning_on_failure(consequence: str) -> Iterator[None]:
    """Log a failure of a step that the job can do without."""
    try:
        yield
    except (OSError, PuzzlemillError) as error:
        logging.getLogger("puzzlemill").warning("%s: %s", consequence, error)


def unknown(what: str, name: object, choices: Iterable[str]) -> UsageError:
    """The error for a name that is not one of `choices`, with the nearest one and the whole list."""
    choices = list(choices)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return UsageError(f"unknown {what} {name!r}. {guess}Choose from: {', '.join(choices) or '(none)'}")
