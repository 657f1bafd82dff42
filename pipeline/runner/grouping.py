"""Which sources share a batch.

The groups follow from the sources alone, not from earlier runs, so the output of many runs is that of one, file
for file. A group that is too heavy is cut before the name with the highest hash, and neighbours that fit in one
batch are joined again, at the lowest hash first. A new, changed or deleted source thus moves only the cuts beside
it, where filling batches in order would move all that follow.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

from xxhash import xxh3_64_intdigest

from pipeline.core.kind import FILE_OVERHEAD, STRETCH
from pipeline.core.paths import is_archive, is_compressed
from pipeline.storage.sources import Source

GZIP_RATIO = 4


def groups(sources: list[Source], batch_bytes: int) -> Iterator[list[Source]]:
    """`sources`, sorted by name, in consecutive groups. An archive, or a file of a batch or more, stands alone."""
    for large, run in groupby(sources, lambda source: source.size >= batch_bytes or is_archive(source.name)):
        if large:
            yield from ([source] for source in run)
        else:
            yield from _small_groups(list(run), batch_bytes)


def _small_groups(sources: list[Source], batch_bytes: int) -> Iterator[list[Source]]:
    weights = [FILE_OVERHEAD + (s.size * GZIP_RATIO if is_compressed(s.name) else s.size) for s in sources]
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
