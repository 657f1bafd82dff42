"""Writing a file of generated puzzles, the same on any number of cores."""

from numbers import Integral
from os import PathLike
from typing import Any

from pipeline.errors import UsageError, outside_failures
from pipeline.files import create
from pipeline.kind import Maker
from pipeline.kinds import kind_named
from pipeline.progress import progress
from pipeline.stream import in_parallel


def maker_of(kind: str) -> Maker:
    maker = kind_named(kind).maker
    if maker is None:
        raise UsageError(f"the kind {kind} has no generator")
    return maker


def write_puzzles(
    maker: Maker, options: Any, out: str | PathLike[str], count: int, seed: int, force: bool, threads: int | None
) -> None:
    for name, number, least in (("count", count, 1), ("seed", seed, 0)):
        if not (isinstance(number, Integral) and least <= number < 2**63):
            raise UsageError(f"{name}: expected a whole number of at least {least} and below 2^63, found {number}")
    chunk = maker.chunk(options)

    def make(first: int) -> bytes:
        return maker.make(options, seed, first, min(chunk, count - first))

    with outside_failures(), create(out, force) as file, progress("generating", count) as advance:
        for text in in_parallel(make, range(0, count, chunk), threads):
            file.write(text)
            advance(chunk)
