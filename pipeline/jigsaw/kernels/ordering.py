"""Sort poses by their pixels and ids alone, so that no result depends on the order of the tiles in the file."""

from pipeline.compiled.jit import as_int, helper, inlined
from pipeline.jigsaw.kernels.backtracking import Board
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat
from pipeline.jigsaw.kernels.matching import Chains, pose_order
from pipeline.jigsaw.kernels.poses import Packed, TileSet, swapped
from pipeline.jigsaw.schemas import MIRROR, SWAP, UPSIDE_DOWN


@helper
def sort_poses(packed: Packed, puzzle: TileSet, chains: Chains, poses: Flat, count: int) -> None:
    """Heapsort by pixels, then by id, then by orientation. numba's sorts take no comparison."""
    unheaped = count >> 1
    while count > 1:
        if unheaped:
            unheaped -= 1
        else:
            count -= 1
            poses[0], poses[count] = poses[count], poses[0]
        parent = unheaped
        while True:
            largest = parent
            for child in range(2 * parent + 1, min(2 * parent + 3, count)):
                a, b = as_int(poses[child]), as_int(poses[largest])
                order = pose_order(packed.strips, puzzle, chains.limbs, a, b)
                if (order or tile_id(packed, puzzle, a) - tile_id(packed, puzzle, b) or a - b) > 0:
                    largest = child
            if largest == parent:
                break
            poses[parent], poses[largest], parent = poses[largest], poses[parent], largest


@helper
def sort_chains(packed: Packed, puzzle: TileSet, chains: Chains, board: Board) -> None:
    """Sort each chain, and fill `board.next_unlike`, so that the search tries only one of several equal poses."""
    members = board.starts
    for head in range(8 * puzzle.tiles):
        # A chain starts at its highest pose, so the head that sorting gives it is one that this loop has passed.
        if chains.head[chains.slot[head]] != head:
            continue
        count, pose = as_int(0), head
        while pose != NONE:
            members[count] = pose
            count, pose = count + 1, chains.next[pose]
        sort_poses(packed, puzzle, chains, members, count)
        after = as_int(NONE)
        for i in range(count - 1, -1, -1):
            pose = as_int(members[i])
            alike = after != NONE and pose_order(packed.strips, puzzle, chains.limbs, pose, after) == 0
            chains.next[pose], board.next_unlike[pose] = after, board.next_unlike[after] if alike else after
            after = pose
        chains.head[chains.slot[head]] = after


@inlined
def tile_id(packed: Packed, puzzle: TileSet, pose: int) -> int:
    return packed.ids[puzzle.first + (pose >> 3)]


@inlined
def turned(board: Board, turn: int, r: int, c: int) -> int:
    """The pose at (r, c) once the whole grid has the orientation `turn`. Only a square can be swapped."""
    rows, cols = board.shape[0], board.shape[1]
    r, c = rows - 1 - r if turn & UPSIDE_DOWN else r, cols - 1 - c if turn & MIRROR else c
    pose = swapped(board.grid[c * cols + r]) if turn & SWAP else board.grid[r * cols + c]
    return pose ^ turn & (UPSIDE_DOWN | MIRROR)


@inlined
def turns(board: Board) -> int:
    """How many orientations keep the grid's shape."""
    return 8 if board.shape[0] == board.shape[1] else 4


@helper
def canonical_orientation(packed: Packed, puzzle: TileSet, chains: Chains, board: Board, assembly: Flat) -> None:
    """Copy the grid to `assembly`, turned to have the lowest id at the top left, and then at the top right."""
    rows, cols, best = as_int(board.shape[0]), as_int(board.shape[1]), 0
    for turn in range(1, turns(board)):
        order = 0
        for c in (0, cols - 1):
            ours, theirs = turned(board, turn, 0, c), turned(board, best, 0, c)
            order = order or tile_id(packed, puzzle, ours) - tile_id(packed, puzzle, theirs)
        # Ids cannot tell the two sides of a single row apart.
        if (
            order
            or pose_order(packed.strips, puzzle, chains.limbs, turned(board, turn, 0, 0), turned(board, best, 0, 0))
        ) < 0:
            best = turn
    for r in range(rows):
        for c in range(cols):
            assembly[puzzle.first + r * cols + c] = turned(board, best, r, c)
