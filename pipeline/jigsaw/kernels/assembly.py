"""Assemble each puzzle, and prove that no other assembly gives another answer."""

import math
from typing import NamedTuple

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.jigsaw.kernels.bands import MIRROR, UPSIDE_DOWN, Packed, TileSet, swapped, tile_set
from pipeline.jigsaw.kernels.intrinsics import Flat, inlined, unchecked
from pipeline.jigsaw.kernels.matching import NONE, Chains, first_match, inside_order, is_lone, link_edges, pose_order
from pipeline.jigsaw.kernels.ordering import canonical_orientation, sort_chains, sort_poses, tile_id, turned, turns
from pipeline.jigsaw.kernels.search import Board, clear, next_assembly, plan_route
from pipeline.jigsaw.kernels.single_row import may_be_one_row

PROVEN, OTHER_SHAPE, OTHER_PICTURE, OTHER_CORNERS, NO_ASSEMBLY, UNFINISHED, UNPROVEN = range(7)


class Assemblies(NamedTuple):
    """What the search found for each puzzle of `Packed`."""

    outcome: Flat
    rows: Flat
    """Of the first assembly, or 0. There are never more rows than columns."""
    other_rows: Flat
    """Of the last assembly."""
    layout: Flat
    """The poses of the first assembly in reading order, each puzzle in the place of its tiles."""
    blamed: Flat
    """By tile: whether it makes its puzzle ambiguous."""


@kernel
def assemble(tiles: Packed, edges: Chains, space: Board, budget: int, results: Assemblies) -> None:
    packed, chains, board, found = unchecked(tiles), unchecked(edges), unchecked(space), unchecked(results)
    for p in range(len(tiles.size)):
        puzzle = tile_set(packed, p)
        repeats = link_edges(packed.bands, puzzle, chains)
        if _uses_every_repeat(puzzle.tiles, repeats, chains, board):
            canonical_orientation(packed, puzzle, chains, board, found.layout)
            found.outcome[p], found.rows[p] = PROVEN, board.shape[0]
        else:
            found.outcome[p] = _try_everything(packed, puzzle, repeats, chains, board, budget, found, p)


@inlined
def _joints(rows: int, cols: int) -> int:
    return 2 * rows * cols - rows - cols


@inlined
def _uses_every_repeat(tiles: int, repeats: int, chains: Chains, board: Board) -> bool:
    """Look for an assembly that is its own proof.

    A joint makes two repeats, one for each direction; a palindrome or any other match makes more. If the joints
    make them all, each pose has at most one neighbour on each side, and any one pose fixes all the others.
    """
    rows = int(math.sqrt(tiles))
    while rows and (tiles % rows or 2 * _joints(rows, tiles // rows) > repeats):
        rows -= 1
    if rows == 0 or 2 * _joints(rows, tiles // rows) != repeats:
        return False
    # Go up to the border and then left, stepping onto each neighbour as it lies beside the last.
    corner = 0
    for _ in range(2):
        for _ in range(tiles // rows):
            above = first_match(chains, corner)
            if above == NONE:
                break
            corner = above ^ UPSIDE_DOWN
        corner = swapped(corner)
    plan_route(board, rows, tiles // rows)
    for start in (corner, swapped(corner)):
        clear(board, tiles)
        if next_assembly(chains, board, chains.next, start, 4 * tiles)[0]:
            return True
    return False


@helper
def _try_everything(
    packed: Packed, puzzle: TileSet, repeats: int, chains: Chains, board: Board, steps: int, found: Assemblies, p: int
) -> int:
    """Go through every assembly of every shape, until two disagree."""
    tiles = puzzle.tiles
    comparing = tiles * ((puzzle.size + 5) >> 3) ** 2  # steps for a picture: one for 8 x 8 pixels
    sort_chains(packed, puzzle, chains, board)
    starts, lone_edges, corners = _choose_starts(packed, puzzle, chains, board)
    clear(board, tiles)
    for rows in range(int(math.sqrt(tiles)), 0, -1):
        cols = tiles // rows
        if rows * cols != tiles or 2 * _joints(rows, cols) > repeats:
            continue
        if lone_edges > 2 * (rows + cols) or corners > 4:
            continue
        if rows == 1 and not may_be_one_row(packed, puzzle, chains, board):
            continue
        plan_route(board, rows, cols)
        for i in range(starts):
            complete, steps = next_assembly(chains, board, board.unlike, as_int(board.starts[i]), steps)
            while complete:
                found.other_rows[p] = rows
                if found.rows[p] == 0:
                    found.rows[p] = rows
                    canonical_orientation(packed, puzzle, chains, board, found.layout)
                if found.rows[p] != rows:
                    return OTHER_SHAPE
                if _other_picture(packed, puzzle, board, found):
                    return OTHER_PICTURE
                if _other_corners(packed, puzzle, chains, board, found):
                    return OTHER_CORNERS
                complete, steps = next_assembly(chains, board, board.unlike, as_int(NONE), steps - comparing)
            if steps < 0:
                return UNPROVEN if found.rows[p] else UNFINISHED
    return PROVEN if found.rows[p] else NO_ASSEMBLY


@inlined
def _choose_starts(packed: Packed, puzzle: TileSet, chains: Chains, board: Board) -> tuple[int, int, int]:
    """Fill `board.starts`: (how many, the lone edges, the tiles that can only be corners).

    Where two lone edges meet is a corner of every assembly, and any assembly can be turned to have that corner at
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
        board.starts[1], count = swapped(board.starts[0]), 2
    kept = 1
    for i in range(1, count):
        if pose_order(packed.bands, puzzle, chains, as_int(board.starts[i]), as_int(board.starts[kept - 1])):
            board.starts[kept] = board.starts[i]
            kept += 1
    return kept, lone_edges, corners


@inlined
def _other_picture(packed: Packed, puzzle: TileSet, board: Board, found: Assemblies) -> bool:
    """Whether the grid's picture is not the first one in any orientation. If so, blame the fewest tiles."""
    cols, differing = board.shape[1], board.spare
    fewest, nearest = puzzle.tiles + 1, 0
    # One more round, with the nearest orientation, leaves its differences in `differing`.
    for attempt in range(turns(board) + 1):
        turn, count = attempt if attempt < turns(board) else nearest, 0
        for cell in range(puzzle.tiles):
            ours, theirs = found.layout[puzzle.first + cell], turned(board, turn, cell // cols, cell % cols)
            if ours != theirs and inside_order(packed.bands, puzzle, as_int(ours), theirs):
                differing[count] = ours >> 3
                count += 1
                if count > fewest:
                    break
        if count == 0:
            return False
        if count < fewest:
            fewest, nearest = count, turn
    for i in range(fewest):
        found.blamed[puzzle.first + differing[i]] = True
    return True


@inlined
def _other_corners(packed: Packed, puzzle: TileSet, chains: Chains, board: Board, found: Assemblies) -> bool:
    """Whether the grid's corner product is not the first one, or is not once a corner swaps with its double."""
    rows, cols, corners = board.shape[0], board.shape[1], board.spare
    count = min(rows, 2) * min(cols, 2)
    for i in range(count):
        cell = (i >> 1) * (rows - 1) * cols + (i & 1) * (cols - 1)
        corners[i], corners[4 + i] = found.layout[puzzle.first + cell], board.grid[cell]
    for i in range(4, 4 + count):
        own = corners[i]
        double = chains.head[chains.code[own]]
        while double != NONE:
            is_free = True
            for j in range(4, 4 + count):
                is_free &= j == i or corners[j] >> 3 != double >> 3
            corners[i] = double
            if (
                is_free
                and board.unlike[double] == board.unlike[own]
                and not _same_product(packed, puzzle, board, count)
            ):
                for j in range(count):
                    found.blamed[puzzle.first + (corners[j] >> 3)] ^= True
                    found.blamed[puzzle.first + (corners[4 + j] >> 3)] ^= True
                return True
            double = chains.next[double]
        corners[i] = own
    return False


@inlined
def _same_product(packed: Packed, puzzle: TileSet, board: Board, count: int) -> bool:
    """Whether the ids of the first `count` spare poses, and of as many from the fifth on, have one product."""
    factors, zeros = board.factors, 0
    for i in range(8):
        factors[i] = tile_id(packed, puzzle, board.spare[i]) if i & 3 < count else 1
        zeros |= (factors[i] == 0) << (i >> 2)
    if zeros:
        return zeros == 0b11
    # The products may overflow, so cancel them against each other.
    for i in range(4):
        for j in range(4, 8):
            common = math.gcd(factors[i], factors[j])
            factors[i], factors[j] = factors[i] // common, factors[j] // common
    for i in range(8):  # noqa: SIM110 (numba has no generators)
        if factors[i] != 1:
            return False
    return True
