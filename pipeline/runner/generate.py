"""Writing generated puzzles to a file or a folder. The output does not depend on the number of cores."""

import os
from collections.abc import Callable, Iterator
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from pipeline.core.errors import UsageError, outside_failures
from pipeline.core.kind import Generator
from pipeline.core.options import option_files
from pipeline.core.output_file import create_in_folder, create_text
from pipeline.core.parallel import in_parallel
from pipeline.core.progress import progress
from pipeline.core.registry import kind_named

MOST_FILES = 1_000_000
MOST_REPEATS = 1_000
"""After this many duplicates in a row, we assume that the options allow no further puzzle."""

Chunks = Callable[[int, int], Iterator[Any]]
"""(first, end) -> what `make` gives for the puzzles at these positions, a chunk at a time."""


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
) -> list[str]:
    """Write one file, or a file for each puzzle if `out` is a folder or ends in a slash.

    Returns a message for each requested puzzle that could not be made, such as a name that cannot be hidden.
    """
    for name, number, least in (("count", count, 1), ("seed", seed, 0)):
        if not (isinstance(number, Integral) and least <= number < 2**63):
            raise UsageError(f"{name}: expected a whole number of at least {least} and below 2^63, found {number}")
    settings = options
    if generator.prepare:
        files = option_files(options, lambda name: open(name, "rb"))  # noqa: SIM115
        settings, count = generator.prepare(options, files, count)
    chunk = generator.chunk(options)

    with outside_failures(), progress("generating", count) as advance:

        def chunks(first: int, end: int) -> Iterator[Any]:
            def make(start: int) -> Any:
                return generator.make(settings, seed, start, min(chunk, end - start))

            for made in in_parallel(make, range(first, end, chunk), threads):
                yield made
                advance(chunk)

        texts = _without_repeats(generator, chunks, count) if generator.skips_repeats else chunks(0, count)
        if os.fspath(out).endswith(("/", os.sep)) or Path(out).is_dir():
            puzzles = (puzzle for text in texts for puzzle in _each_puzzle(generator, text))
            create_in_folder(Path(out), _file_names(count), puzzles, force)
        else:
            with create_text(out, force) as file:
                file.writelines(texts)
    return getattr(settings, "left_out", [])


def _each_puzzle(generator: Generator, text: bytes) -> list[bytes]:
    return [puzzle + b"\n" for puzzle in text.split(b"\n" + generator.separator)[:-1]]


def _file_names(count: int) -> list[str]:
    """Names that sort in the order of the puzzles, and tell nothing of their answers."""
    if count > MOST_FILES:
        raise UsageError(f"expected at most {MOST_FILES:,} puzzles in a folder, found {count:,}; name a file")
    digits = max(4, len(str(count)))
    return [f"puzzle-{number:0{digits}}.txt" for number in range(1, count + 1)]


def _without_repeats(generator: Generator, chunks: Chunks, count: int) -> Iterator[bytes]:
    """The first `count` different puzzles. More puzzles are generated to replace the duplicates."""
    seen: set[str] = set()
    end = repeats = 0
    while True:
        first, end = end, end + max(count - len(seen), repeats)
        for text, fingerprints in chunks(first, end):
            for puzzle, fingerprint in zip(_each_puzzle(generator, text), fingerprints, strict=True):
                repeats = repeats + 1 if fingerprint in seen else 0
                if repeats == MOST_REPEATS:
                    raise UsageError(f"found only {len(seen):,} different puzzles with these options, not {count:,}")
                if not repeats:
                    seen.add(fingerprint)
                    yield puzzle + generator.separator
                    if len(seen) == count:
                        return
