import threading

import pytest

from pipeline.core.parallel import in_parallel, in_slices


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_slices_cover_each_index_once_however_busy_the_pool(threads):
    def covered(count):
        found = []
        in_slices(lambda some: found.extend(range(count + 9)[some]), count)
        return sorted(found)

    counts = [0, 1, 2, 17, 1000] * 5
    assert list(in_parallel(covered, counts, threads)) == [*map(covered, counts)] == [list(range(n)) for n in counts]


def test_an_idle_thread_helps_and_its_error_is_the_callers():
    both = threading.Barrier(2, timeout=60)

    def batch(_):
        caller = threading.current_thread()

        def work(some):
            both.wait()
            if threading.current_thread() is not caller:
                raise KeyError("from the helper")

        in_slices(work, 2)

    with pytest.raises(KeyError, match="from the helper"):
        list(in_parallel(batch, [0], 2))
