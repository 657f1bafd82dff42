"""Building a collection's parts on this machine."""

from collections.abc import Callable

from pipeline.core.parallel import in_parallel
from pipeline.inputs.stream import Results, packed
from pipeline.inputs.text import Piece
from pipeline.runner.sources import Source
from pipeline.runner.work import Built, Task, build, group_pieces


def build_in_threads(
    task: Task, groups: list[list[Source]], advance: Callable[[int], None], threads: int | None
) -> list[list[Built]]:
    """The parts of each group. This thread reads while the others run the stages and write."""

    def work(item: tuple[int, list[Piece]]) -> tuple[int, Piece, int, Built]:
        index, pack = item
        return index, pack[0].outline, sum(piece.size for piece in pack), build(task, pack)

    # The largest first, so that the threads end together, on small batches.
    order = sorted(range(len(groups)), key=lambda i: -sum(source.size for source in groups[i]))
    packs = ((i, pack) for i in order for pack in packed(task.kind, group_pieces(task, groups[i])))
    results: list[Results[Built]] = [Results() for _ in groups]
    for index, first, size, built in in_parallel(work, packs, threads):
        results[index].add(first, built)
        advance(size)
    return [list(parts) for parts in results]
