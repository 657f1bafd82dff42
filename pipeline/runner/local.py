"""Building a collection's parts on this machine."""

from collections.abc import Callable, Iterator

from pipeline.core.parallel import in_parallel, worker_count
from pipeline.core.processes import in_processes, most_processes
from pipeline.inputs.pack import Pack, Results, packed
from pipeline.inputs.text import Piece
from pipeline.runner.work import Built, Task, build, group_pieces
from pipeline.storage.sources import Source

FORK_BATCHES = 4
"""Fewer batches than this do not repay a fork."""


def build_locally(
    task: Task, groups: list[list[Source]], advance: Callable[[int], None], jobs: int | None, may_fork: bool = False
) -> list[list[Built]]:
    """The parts of each group. This thread reads while the workers run the stages and write."""

    def work(item: tuple[int, Pack]) -> tuple[int, Piece, int, Built]:
        index, pack = item
        return index, pack.piece(0).outline, pack.size, build(task, pack)

    def numbered_packs(indexes: list[int]) -> Iterator[tuple[int, Pack]]:
        for index in indexes:
            for pack in packed(task.kind, group_pieces(task, groups[index])):
                yield index, pack
                del pack  # before the next text is read

    # The largest first, so that the workers end together, on small batches.
    sizes = [sum(source.size for source in group) for group in groups]
    order = sorted(range(len(groups)), key=lambda i: -sizes[i])
    items = numbered_packs(order)
    workers, batches = worker_count(jobs), sum(sizes) // task.kind.batch_bytes
    processes = min(workers, batches)
    if may_fork and batches >= FORK_BATCHES and _is_forkable(task) and 1 < processes <= most_processes():
        finished = in_processes(work, items, processes)
    else:
        finished = in_parallel(work, items, workers)
    results: list[Results[Built]] = [Results() for _ in groups]
    for index, first, size, built in finished:
        results[index].add(first, built)
        advance(size)
    return [list(parts) for parts in results]


def _is_forkable(task: Task) -> bool:
    """Neither a user's code nor a connection to a server is known to survive a fork."""
    return task.kind.forks and not task.stage_file and task.raw.is_local and task.drafts.is_local
