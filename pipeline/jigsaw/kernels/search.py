"""Go through every assembly of every shape, until two give different answers."""

import math

from pipeline.compiled.jit import as_int, inlined, kernel
from pipeline.jigsaw.kernels import outcomes
from pipeline.jigsaw.kernels.backtracking import CORNERS, Board, next_assembly, plan_route
from pipeline.jigsaw.kernels.direct import joints
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, unchecked
from pipeline.jigsaw.kernels.matching import Chains, inside_order, is_lone, link_edges, pose_order
from pipeline.jigsaw.kernels.ordering import canonical_orientation, sort_chains, sort_poses, turned, turns
from pipeline.jigsaw.kernels.outcomes import Assemblies
from pipeline.jigsaw.kernels.poses import Packed, TileSet, swapped, tile_set
from pipeline.jigsaw.schemas import MIRROR

ROW_TRIAL_STEPS, ROW_TRIAL_STEPS_A_TILE = 10_000, 16


@kernel
def search(tiles: Packed, edges: Chains, space: Board, puzzles: Flat, resumed: bool, results: Assemblies) -> None:
    """Search these puzzles, shape by shape.

    The last shape is the single row, which gets only a short trial. If that is not enough, the puzzle is left undecided
    and keeps its other steps. A second call with `resumed` spends those steps on the single row.
    """
    packed, chains, board, found = unchecked(tiles), unchecked(edges), unchecked(space), unchecked(results)
    for i in range(len(puzzles)):
        p = as_int(puzzles[i])
        found.outcome[p] = _try_every_shape(packed, tile_set(packed, p), chains, board, resumed, found, p)


@inlined
def _try_every_shape(
    packed: Packed, puzzle: TileSet, chains: Chains, board: Board, resumed: bool, found: Assemblies, p: int
) -> int:
    tiles, steps, held_back = puzzle.tiles, found.steps[p], 0
    picture_steps = tiles * ((puzzle.size + 5) >> 3) ** 2  # one for each block
    repeats = link_edges(packed.strips, puzzle, chains)
    sort_chains(packed, puzzle, chains, board)
    starts, lone_edges, corners = _choose_starts(packed, puzzle, chains, board)
    for tile in range(tiles):
        board.used[tile] = False
    for rows in range(1 if resumed else int(math.sqrt(tiles)), 0, -1):
        cols = tiles // rows
        if rows * cols != tiles or 2 * joints(rows, cols) > repeats:
            continue
        if lone_edges > 2 * (rows + cols) or corners > CORNERS:
            continue
        if rows == 1 and not resumed:
            held_back = max(0, steps - ROW_TRIAL_STEPS - ROW_TRIAL_STEPS_A_TILE * tiles)
            steps -= held_back
        plan_route(board, rows, cols)
        for i in range(starts):
            complete, steps = next_assembly(chains, board, as_int(board.starts[i]), steps)
            while complete:
                if found.rows[p] == 0:
                    found.rows[p] = rows
                    canonical_orientation(packed, puzzle, chains, board, found.assembly)
                if found.rows[p] != rows:
                    found.other_rows[p] = rows
                    return outcomes.OTHER_SHAPE
                if _other_picture(packed, puzzle, board, found):
                    return outcomes.OTHER_PICTURE
                if _other_corners(packed, puzzle, chains, board, found):
                    return outcomes.OTHER_CORNERS
                complete, steps = next_assembly(chains, board, as_int(NONE), steps - picture_steps)
            if steps < 0:
                found.steps[p] = held_back
                return outcomes.UNPROVEN if found.rows[p] else outcomes.UNFINISHED
    return outcomes.UNIQUE if found.rows[p] else outcomes.NO_ASSEMBLY


@inlined
def _choose_starts(packed: Packed, puzzle: TileSet, chains: Chains, board: Board) -> tuple[int, int, int]:
    """Fill `board.starts`. Return the numbers of starts, of lone edges, and of tiles that can only be corners.

    A tile with two adjacent lone edges is a corner in every assembly, and any assembly can be turned to have it at
    the top left. Without such a tile, every pose has to be tried there.
    """
    count = lone_edges = corners = as_int(0)
    for pose in range(8 * puzzle.tiles):
        if is_lone(chains, pose):
            lone_edges += pose & MIRROR
            if is_lone(chains, swapped(pose)):
                corners += count == 0 or board.starts[count - 1] >> 3 != pose >> 3
                board.starts[count] = pose
                count += 1
    if count == 0:
        count = 8 * puzzle.tiles
        for pose in range(count):
            board.starts[pose] = pose
    sort_poses(packed, puzzle, chains, board.starts, count)
    if corners:
        board.starts[1], count = swapped(as_int(board.starts[0])), 2
    kept = 1
    for i in range(1, count):
        if pose_order(packed.strips, puzzle, chains.limbs, as_int(board.starts[i]), as_int(board.starts[kept - 1])):
            board.starts[kept] = board.starts[i]
            kept += 1
    return kept, lone_edges, corners


@inlined
def _other_picture(packed: Packed, puzzle: TileSet, board: Board, found: Assemblies) -> bool:
    """Whether the grid's picture differs from the first in every orientation. If so, mark the tiles that differ."""
    cols, fewest, nearest = board.shape[1], puzzle.tiles + 1, 0
    # One more round, with the nearest orientation, leaves its differences in `differing`.
    for attempt in range(turns(board) + 1):
        turn, count = attempt if attempt < turns(board) else nearest, 0
        for cell in range(puzzle.tiles):
            ours, theirs = found.assembly[puzzle.first + cell], turned(board, turn, cell // cols, cell % cols)
            if ours != theirs and inside_order(packed.strips, puzzle, as_int(ours), theirs):
                board.differing[count] = ours >> 3
                count += 1
                if count > fewest:
                    break
        if count == 0:
            return False
        if count < fewest:
            fewest, nearest = count, turn
    for i in range(fewest):
        found.fault[puzzle.first + board.differing[i]] = outcomes.DIFFERS
    return True


@inlined
def _other_corners(packed: Packed, puzzle: TileSet, chains: Chains, board: Board, found: Assemblies) -> bool:
    """Whether the corner product differs from the first, in the grid or once a corner swaps with an identical tile."""
    rows, cols, corners = board.shape[0], board.shape[1], board.corners
    count = min(rows, 2) * min(cols, 2)
    for i in range(CORNERS):
        cell = (i >> 1) * (rows - 1) * cols + (i & 1) * (cols - 1)
        corners[i] = found.assembly[puzzle.first + cell] if i < count else NONE
        corners[CORNERS + i] = board.grid[cell] if i < count else NONE
    for i in range(CORNERS, CORNERS + count):
        own = corners[i]
        twin = chains.head[chains.slot[own]]
        while twin != NONE:
            fits = board.next_unlike[twin] == board.next_unlike[own]
            for j in range(CORNERS, CORNERS + count):
                fits &= j == i or corners[j] >> 3 != twin >> 3
            corners[i] = twin
            if fits and not _same_product(packed, puzzle, board):
                for j in range(2 * CORNERS):
                    if corners[j] != NONE:  # a tile that is a corner of both assemblies is marked, and unmarked again
                        tile = puzzle.first + (corners[j] >> 3)
                        found.fault[tile] = outcomes.OPTIONAL_CORNER if found.fault[tile] == NONE else NONE
                return True
            twin = chains.next[twin]
        corners[i] = own
    return False


@inlined
def _same_product(packed: Packed, puzzle: TileSet, board: Board) -> bool:
    """Whether the ids of the two halves of `board.corners` have one product."""
    factors, halves_with_zero = board.factors, 0
    for i in range(2 * CORNERS):
        factors[i] = 1 if board.corners[i] == NONE else packed.ids[puzzle.first + (board.corners[i] >> 3)]
        halves_with_zero |= (factors[i] == 0) << i // CORNERS
    if halves_with_zero:
        return halves_with_zero == 0b11
    # The products may overflow, so cancel them against each other.
    for pair in range(CORNERS * CORNERS):
        i, j = pair // CORNERS, CORNERS + pair % CORNERS
        common = math.gcd(factors[i], factors[j])
        factors[i], factors[j] = factors[i] // common, factors[j] // common
    for i in range(2 * CORNERS):  # noqa: SIM110 (numba has no generators)
        if factors[i] != 1:
            return False
    return True
