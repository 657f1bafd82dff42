from itertools import pairwise
from random import Random

from pipeline.core.kind import FILE_OVERHEAD, STRETCH
from pipeline.runner.grouping import groups
from pipeline.storage.sources import Source

BATCH = 100_000
SOURCES = [Source(f"{i:05}.txt", Random(i).randrange(2000), 0) for i in range(5000)]


def test_groups_fit_a_batch_and_no_two_neighbours_would():
    found = list(groups(SOURCES, BATCH))
    weights = [sum(FILE_OVERHEAD + source.size for source in group) for group in found]
    assert [source for group in found for source in group] == SOURCES
    assert max(weights) <= BATCH * STRETCH < min(map(sum, pairwise(weights)))


def test_a_deleted_source_changes_only_a_few_groups():
    before = set(map(tuple, groups(SOURCES, BATCH)))
    for gone in range(0, len(SOURCES), 100):
        after = set(map(tuple, groups(SOURCES[:gone] + SOURCES[gone + 1 :], BATCH)))
        assert len(after - before) <= 3 < len(before) // 10
