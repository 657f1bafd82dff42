"""Building a collection's parts on this machine."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from pipeline.core.parallel import in_parallel, worker_count
from pipeline.inputs.pack import Pack, Results, packed
from pipeline.inputs.text import Piece
from pipeline.runner.sources import Source
from pipeline.runner.work import Built, Task, build, group_pieces, is_read_in_pieces, reread

FORK_BATCHES = 4
"""Less input than this does not repay a fork."""

Item = tuple[int, Pack]
"""The number of a group, and one of its batches."""
Done = tuple[int, Piece, int, Built]
"""That number, the batch's first piece, its bytes, and its part."""


def build_locally(
    task: Task, groups: list[list[Source]], advance: Callable[[int], None], jobs: int | None, may_fork: bool = False
) -> list[list[Built]]:
    """The parts of each group. This thread reads while the workers run the stages and write."""

    def work(item: Item) -> Done:
        index, pack = item
        return index, pack.piece(0).outline, pack.size, build(task, pack)

    # The largest first, so that the workers end together, on small batches.
    sizes = [sum(source.size for source in group) for group in groups]
    order = sorted(range(len(groups)), key=lambda i: -sizes[i])
    items = ((i, pack) for i in order for pack in packed(task.kind, group_pieces(task, groups[i])))
    workers = worker_count(jobs)
    if may_fork and workers > 1 and sum(sizes) >= FORK_BATCHES * task.kind.batch_bytes and _is_forkable(task):
        finished = _in_processes(task, groups, work, items, workers)
    else:
        finished = in_parallel(work, items, workers)
    results: list[Results[Built]] = [Results() for _ in groups]
    for index, first, size, built in finished:
        results[index].add(first, built)
        advance(size)
    return [list(parts) for parts in results]


def _is_forkable(task: Task) -> bool:
    """Neither a user's code nor a connection to a server is known to survive a fork."""
    from pipeline.core.processes import can_fork

    return task.kind.forks and not task.stage_file and task.raw.is_local and task.drafts.is_local and can_fork()


def _in_processes(
    task: Task, groups: list[list[Source]], work: Callable[[Item], Done], items: Iterable[Item], workers: int
) -> Iterator[Done]:
    """A worker reads a piece of a large file again, which is quicker than a pipe."""
    from pipeline.core.processes import in_processes

    def is_left_out(index: int, pack: Pack) -> bool:
        return pack.piece(0).fills_batch and is_read_in_pieces(task.kind, groups[index][0])

    def work_on_copy(item: Item) -> Done:
        index, pack = item
        return work((index, reread(task.raw, groups[index][0], pack.piece(0))) if is_left_out(*item) else item)

    sent = ((i, replace(pack, text=b"") if is_left_out(i, pack) else pack) for i, pack in items)
    return in_processes(work_on_copy, sent, workers)
