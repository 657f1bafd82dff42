"""Writing a file of generated puzzles, the same on any number of cores."""

import gzip
from contextlib import nullcontext
from numbers import Integral
from os import PathLike, fspath
from typing import Any

from pipeline.errors import UsageError, outside_failures
from pipeline.files import create
from pipeline.kind import Maker
from pipeline.kinds import kind_named
from pipeline.paths import is_compressed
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
    if not (isinstance(count, Integral) and count >= 1 and isinstance(seed, Integral) and 0 <= seed < 2**63):
        raise UsageError("expected a whole count of at least 1, and a seed from 0 to 2^63 - 1")
    chunk = maker.chunk(options)

    def make(first: int) -> bytes:
        return maker.make(options, seed, first, min(chunk, count - first))

    with outside_failures(), create(out, force) as file, progress("generating", count) as advance:
        # No name and no time in the gzip header, so that a seed gives the same bytes.
        packing = gzip.GzipFile("", "wb", 1, file, mtime=0) if is_compressed(fspath(out)) else nullcontext(file)
        with packing as stream:
            for index, text in enumerate(in_parallel(make, range(0, count, chunk), threads)):
                stream.write(maker.between if index else b"")
                stream.write(text)
                advance(chunk)
