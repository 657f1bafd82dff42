"""A source is a file of a collection, as it was when it was found."""

import re
import time
from collections.abc import Iterable
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from pipeline.core.errors import PuzzlemillError
from pipeline.core.paths import MARKER_FILES

WILDCARD = re.compile(r"[*?[]")


class Source(NamedTuple):
    name: str
    size: int
    stamp: int
    """Changes whenever the content may have. On disk it covers the inode's change time, which cannot be set back."""
    changed: float = 0
    """The inode's change time."""
    irregular: str | None = None
    """What it is, if not a regular file."""


class SourceChanged(PuzzlemillError):
    """A file is no longer the one that was planned for. The argument is its name."""


def glob_parts(glob: str) -> list[str]:
    parts = glob.split("/")
    return [*parts, "*"] if parts[-1] == "**" else parts


@cache
def part_pattern(part: str, is_last: bool) -> re.Pattern[str]:
    """The names that one part of a glob matches. It matches its own text too, since a name may hold brackets."""
    markers = rf"(?!(?:{MARKER_FILES})\Z)" if is_last else ""
    ignored = "" if part.startswith(".") else rf"(?!\.){markers}"
    return re.compile(rf"{re.escape(part)}\Z|{ignored}{translate(part)}")


def wait(sources: Iterable[Source]) -> None:
    """Wait until a further write to these files would change their stamps. Two writes in one tick get one time."""
    newest = max((source.changed for source in sources), default=0)
    tick = 0.02 if newest % 1 else 2  # some file systems count whole seconds, or pairs of them
    time.sleep(min(tick, max(0, newest + tick - time.time())))
