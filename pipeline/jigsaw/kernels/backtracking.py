"""The backtracking search for the assemblies of one shape that have a given pose at the top left."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled.jit import helper
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat
from pipeline.jigsaw.kernels.matching import Chains, first_match
from pipeline.jigsaw.kernels.poses import Packed, swapped
from pipeline.jigsaw.schemas import UPSIDE_DOWN

CORNERS = 4


class Board(NamedTuple):
    """Working space for searching one puzzle."""

    shape: Flat
    """(rows, columns), for which `route` is planned."""
    route: Flat
    """The cells in the order in which they are filled: twice the cell, plus 1 if a cell lies to its left."""
    grid: Flat
    """By cell, in reading order: its pose."""
    used: Flat
    """By tile."""
    next_unlike: Flat
    """By pose: the next one in its chain that looks different."""
    starts: Flat
    """Poses to try at the top left."""
    differing: Flat
    """The tiles at which two pictures differ."""
    corners: Flat
    """The corner tiles of the first assembly, and then those of the grid."""
    factors: Flat
    """Their ids."""

    @classmethod
    def fitting(cls, packed: Packed) -> "Board":
        tiles = np.diff(packed.first).max(initial=0)
        lengths = 2, tiles, tiles, tiles, 8 * tiles, 8 * tiles, tiles, 2 * CORNERS
        return cls._make([*(np.zeros(length, np.int32) for length in lengths), np.zeros(2 * CORNERS, np.int64)])


@helper
def plan_route(board: Board, rows: int, cols: int) -> None:
    """Order the cells by diagonal. Only one edge constrains a border cell, so its inner neighbour follows at once."""
    board.shape[0], board.shape[1] = rows, cols
    if rows == 1:
        for c in range(cols):
            board.route[c] = 2 * c + 1
        return
    depth = 1
    for diagonal in range(2, rows + cols - 1):
        for r in range(max(1, diagonal - cols + 1), min(rows, diagonal)):
            c = diagonal - r
            if r == 1:
                board.route[depth] = 2 * c + 1
                depth += 1
            if c == 1:
                board.route[depth] = 2 * r * cols
                depth += 1
            board.route[depth] = 2 * (r * cols + c) + 1
            depth += 1


@helper
def next_assembly(chains: Chains, board: Board, start: int, steps: int) -> tuple[bool, int]:
    """Find an assembly that begins with `start`, or with NONE the one after the assembly in the grid.

    Return whether one was found, and the steps left, which are negative if the search was cut short. A step tests one
    pose. A search that runs to its end leaves no tile marked as used.
    """
    grid, used, next_unlike, cols = board.grid, board.used, board.next_unlike, board.shape[1]
    cells, forward = board.shape[0] * cols, start != NONE
    depth = 1 if forward else cells - 1
    if forward:
        grid[0], used[start >> 3] = start, True
    while 0 < depth < cells and steps >= 0:
        cell = board.route[depth] >> 1
        # Chains link top edges, but the top row is matched by left edges. So its poses are searched swapped.
        on_top, has_two_neighbours = cell < cols, cell >= cols and board.route[depth] & 1
        right_edge = swapped(grid[cell - 1]) ^ UPSIDE_DOWN  # of the cell before
        if forward:
            pose = first_match(chains, right_edge if on_top else grid[cell - cols] ^ UPSIDE_DOWN)
        else:
            used[grid[cell] >> 3] = False
            pose = next_unlike[swapped(grid[cell]) if on_top else grid[cell]]
        steps -= 1
        while pose != NONE:
            if used[pose >> 3]:
                pose = chains.next[pose]
            elif has_two_neighbours and chains.slot[swapped(pose)] != chains.slot[right_edge]:
                pose = next_unlike[pose]
            else:
                grid[cell], used[pose >> 3] = swapped(pose) if on_top else pose, True
                forward, depth = True, depth + 1
                break
            steps -= 1
        else:
            forward, depth = False, depth - 1
    if depth == 0:
        used[grid[0] >> 3] = False
    return depth == cells, steps
