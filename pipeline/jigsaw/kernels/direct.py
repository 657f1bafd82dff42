"""Assembly without search, for puzzles whose only equal edges are the joints of one assembly.

A *joint* is a pair of edges that touch. It adds two to the repeats that `link_edges` counts, one for each direction.
A palindrome or any other match adds more. If the joints explain all repeats, each pose has at most one neighbour on
each side. Then any one pose fixes all the others, and the assembly is unique.
"""

from pipeline.compiled.jit import as_int, inlined, kernel
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, unchecked
from pipeline.jigsaw.kernels.matching import LIMB, Chains, edge_order, first_match, link_edges, number_edges
from pipeline.jigsaw.kernels.outcomes import UNIQUE, Assemblies
from pipeline.jigsaw.kernels.poses import Packed, TileSet, swapped, tile_set
from pipeline.jigsaw.schemas import UPSIDE_DOWN


@kernel
def assemble_directly(tiles: Packed, edges: Chains, used_space: Flat, number_space: Flat, results: Assemblies) -> None:
    """Number the edges of all puzzles, and solve those that need no search.

    `used_space` is by tile, all NONE, and `number_space` by slot.
    """
    packed, chains, used_by, found = unchecked(tiles), unchecked(edges), unchecked(used_space), unchecked(results)
    for p in range(len(tiles.size)):
        puzzle = tile_set(packed, p)
        repeats = link_edges(packed.strips, puzzle, chains)
        number_edges(packed.by_id, puzzle, chains, unchecked(number_space), found.sides, found.lone)
        corner, cols = _top_left(packed, puzzle, chains)
        rows = puzzle.tiles // max(cols, 1)
        if rows * cols != puzzle.tiles or repeats != 2 * joints(rows, cols):
            continue
        for cell in range(puzzle.tiles):
            at = puzzle.first + cell
            if cell >= cols:
                pose = first_match(chains, found.assembly[at - cols] ^ UPSIDE_DOWN)
            else:
                pose = swapped(first_match(chains, swapped(found.assembly[at - 1]) ^ UPSIDE_DOWN)) if cell else corner
            if pose < 0 or used_by[pose >> 3] == p:
                break
            found.assembly[at], used_by[pose >> 3] = pose, p
        else:
            if _rows_fit(chains, found.assembly, puzzle.first, rows, cols):
                found.outcome[p], found.rows[p] = UNIQUE, rows


@inlined
def joints(rows: int, cols: int) -> int:
    return 2 * rows * cols - rows - cols


@inlined
def _top_left(packed: Packed, puzzle: TileSet, chains: Chains) -> tuple[int, int]:
    """The first pose of the assembly in its canonical orientation, and the number of columns (0 if none is found).

    Two walks from any tile lead to a corner, and four more go once around the border.
    """
    start, best, cols, best_ids = as_int(0), as_int(0), 0, (0, 0)
    for walk in range(6):
        end, length = start, 1
        while length <= puzzle.tiles:
            below = as_int(first_match(chains, end ^ UPSIDE_DOWN))
            if below == NONE:
                break
            end, length = below, length + 1
        end ^= UPSIDE_DOWN
        if walk >= 2 and length * length >= puzzle.tiles:
            for _ in range(2):
                start, end = end, start
                ids = packed.ids[puzzle.first + (start >> 3)], packed.ids[puzzle.first + (end >> 3)]
                order = ids[0] - best_ids[0] or ids[1] - best_ids[1] if cols else -1
                # Ids cannot tell the two sides of a single row apart.
                if (order or edge_order(chains.limbs, (puzzle.size + LIMB - 1) // LIMB, swapped(start), best)) < 0:
                    best, cols, best_ids = swapped(start), length, ids
        start = swapped(end)
    return best, cols


@inlined
def _rows_fit(chains: Chains, assembly: Flat, first: int, rows: int, cols: int) -> bool:
    for start in range(first + cols, first + rows * cols, cols):
        for at in range(start + 1, start + cols):
            if chains.slot[swapped(assembly[at])] != chains.slot[swapped(assembly[at - 1]) ^ UPSIDE_DOWN]:
                return False
    return True
