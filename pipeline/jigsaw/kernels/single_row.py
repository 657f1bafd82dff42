"""A quick proof that the tiles make no single row, which is the shape that search is worst at ruling out.

In a row, each tile has two edges *along* it and two *across* it, and each edge across is a joint or one of the two
ends. So, the ends aside, a lone edge lies along the row, and two edges that match only each other lie the same
way. Following this from tile to tile may lead to a *conflict*: a tile that would have to lie both ways. Some edge
on the way there is then an end, and three conflicts that share no edge need one end too many.
"""

from pipeline.compiled.jit import as_int, helper
from pipeline.jigsaw.kernels.bands import SWAP, UPSIDE_DOWN, Packed, TileSet, swapped
from pipeline.jigsaw.kernels.intrinsics import inlined
from pipeline.jigsaw.kernels.matching import NONE, Chains, first_match, is_crowded, is_lone
from pipeline.jigsaw.kernels.ordering import sort_poses
from pipeline.jigsaw.kernels.search import Board

ENDS = 2


@helper
def may_be_one_row(packed: Packed, puzzle: TileSet, chains: Chains, board: Board) -> bool:
    # An entry of the queue is twice the pose whose top edge leads into a tile, plus 1 if that edge lies across.
    queue, spent, reached = board.queue, board.spent, board.spare
    lone = as_int(0)
    for pose in range(8 * puzzle.tiles):
        spent[pose >> 1] = False
        if is_lone(chains, pose):
            queue[lone] = pose
            lone += 1
    sort_poses(packed, puzzle, chains, queue, lone)
    for i in range(lone):
        queue[i] *= 2
    for _ in range(ENDS + 1):
        entry = _find_conflict(chains, board, puzzle.tiles, lone)
        if entry == NONE:
            return True
        for edge in (entry >> 1, reached[entry >> 4] >> 1):
            spent[edge >> 1] = True
            while not is_lone(chains, edge):
                before = first_match(chains, edge)
                edge = reached[before >> 3] >> 1
                spent[before >> 1] = spent[edge >> 1] = True
    return False


@inlined
def _find_conflict(chains: Chains, board: Board, tiles: int, queued: int) -> int:
    """The first entry, breadth first, that disagrees with the one by which its tile was reached, or NONE."""
    queue, reached, done = board.queue, board.spare, 0
    for tile in range(tiles):
        reached[tile] = NONE
    while done < queued:
        entry, done = queue[done], done + 1
        if board.spent[entry >> 2]:
            continue
        if reached[entry >> 4] == NONE:
            reached[entry >> 4] = entry
            for side in range(4):
                across = side >> 1
                edge = (swapped(_along(entry)) if across else _along(entry)) ^ UPSIDE_DOWN * (side & 1)
                if not is_lone(chains, edge) and not is_crowded(chains, edge):
                    queue[queued] = 2 * first_match(chains, edge) + across
                    queued += 1
        elif (_along(entry) ^ _along(reached[entry >> 4])) & SWAP:
            return entry
    return NONE


@inlined
def _along(entry: int) -> int:
    """A pose of the entry's tile whose top edge lies along the row."""
    return swapped(entry >> 1) if entry & 1 else entry >> 1
