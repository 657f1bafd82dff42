"""Dividing the sources into groups that share a batch.

The groups depend only on the sources. A series of runs therefore gives the same files as a single run.

The method is content-defined chunking on the hashes of the file names. A group that is too large is cut before the name
with the highest hash. Neighbours that fit in one batch are then joined again. A new or deleted file moves only the cuts
next to it, whereas filling batches in order would move every later cut.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

from xxhash import xxh3_64_intdigest

from pipeline.core.kind import FILE_OVERHEAD, STRETCH
from pipeline.core.paths import formats_of, is_archive
from pipeline.storage.sources import Source

COMPRESSION_RATIO = 4


def groups(sources: list[Source], batch_bytes: int) -> Iterator[list[Source]]:
    """`sources`, sorted by name, in consecutive groups. An archive, or a file of a batch or more, stands alone."""
    for large, run in groupby(sources, lambda source: source.size >= batch_bytes or is_archive(source.name)):
        if large:
            yield from ([source] for source in run)
        else:
            yield from _small_groups(list(run), batch_bytes)


def text_bytes(source: Source) -> int:
    """An estimate of how much text a source holds."""
    compression, container = formats_of(source.name)
    return source.size * COMPRESSION_RATIO if compression or container in ("zip", "parquet") else source.size


def _small_groups(sources: list[Source], batch_bytes: int) -> Iterator[list[Source]]:
    weights = [FILE_OVERHEAD + text_bytes(source) for source in sources]
    before = [0, *accumulate(weights)]
    ranks = [xxh3_64_intdigest(source.name.encode(errors="surrogateescape")) for source in sources]
    cuts, waiting = [0, len(sources)], [(0, len(sources))]
    while waiting:
        start, stop = waiting.pop()
        if stop - start > 1 and before[stop] - before[start] > batch_bytes:
            cuts.append(cut := ranks.index(max(ranks[start + 1 : stop]), start + 1))
            waiting += [(cut, stop), (start, cut)]
    cuts.sort()
    for cut in sorted(cuts[1:-1], key=ranks.__getitem__):
        at = bisect_left(cuts, cut)
        if before[cuts[at + 1]] - before[cuts[at - 1]] <= batch_bytes * STRETCH:
            del cuts[at]
    return (sources[start:stop] for start, stop in pairwise(cuts))
