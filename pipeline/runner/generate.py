"""Writing a file of generated puzzles, the same on any number of cores."""

from numbers import Integral
from os import PathLike
from typing import Any

from pipeline.core.errors import UsageError, outside_failures
from pipeline.core.kind import Generator
from pipeline.core.output_file import create
from pipeline.core.parallel import in_parallel
from pipeline.core.progress import progress
from pipeline.core.registry import kind_named


def generator_of(kind: str) -> Generator:
    generator = kind_named(kind).generator
    if generator is None:
        raise UsageError(f"the kind {kind} has no generator")
    return generator


def write_puzzles(
    generator: Generator,
    options: Any,
    out: str | PathLike[str],
    count: int,
    seed: int,
    force: bool,
    threads: int | None,
) -> None:
    for name, number, least in (("count", count, 1), ("seed", seed, 0)):
        if not (isinstance(number, Integral) and least <= number < 2**63):
            raise UsageError(f"{name}: expected a whole number of at least {least} and below 2^63, found {number}")
    chunk = generator.chunk(options)

    def make(first: int) -> bytes:
        return generator.make(options, seed, first, min(chunk, count - first))

    with outside_failures(), create(out, force) as file, progress("generating", count) as advance:
        for text in in_parallel(make, range(0, count, chunk), threads):
            file.write(text)
            advance(chunk)
