"""Which tiles are most likely at fault in a puzzle that has no assembly."""

from pipeline.compiled.jit import as_int, inlined, kernel
from pipeline.jigsaw.kernels.backtracking import CORNERS
from pipeline.jigsaw.kernels.intrinsics import NONE, Flat, unchecked
from pipeline.jigsaw.kernels.matching import Chains, first_match, is_lone, link_edges
from pipeline.jigsaw.kernels.outcomes import BESIDE_GAP, CORNER_ONLY, CROWDED, SEVERAL_PUZZLES, STRAY, Assemblies
from pipeline.jigsaw.kernels.poses import Packed, swapped, tile_set

DEGREES = 8  # suspicion is DEGREES * fault, plus the number of crowded edges if the fault is CROWDED


@kernel
def find_suspects(tiles: Packed, edges: Chains, puzzles: Flat, parent_space: Flat, results: Assemblies) -> None:
    """Mark the most suspect tiles of these puzzles, and say where the tiles look like those of several puzzles."""
    packed, chains, parent, found = unchecked(tiles), unchecked(edges), unchecked(parent_space), unchecked(results)
    for i in range(len(puzzles)):
        p = as_int(puzzles[i])
        puzzle = tile_set(packed, p)
        link_edges(packed.strips, puzzle, chains)
        worst, corners, components = NONE, 0, puzzle.tiles
        for tile in range(puzzle.tiles):
            suspicion = found.fault[puzzle.first + tile] = _suspicion(chains, tile)
            worst, parent[tile] = max(worst, suspicion), tile
            corners += suspicion == DEGREES * CORNER_ONLY
        for at in range(puzzle.first, puzzle.first + puzzle.tiles):
            found.fault[at] = worst // DEGREES if found.fault[at] == worst else NONE
        for pose in range(8 * puzzle.tiles):
            ours, theirs = _root(parent, pose >> 3), _root(parent, chains.head[chains.slot[pose]] >> 3)
            parent[ours] = theirs
            components -= ours != theirs
        # A chance match can connect two puzzles, but it leaves most of their corners.
        if components > 1 or corners > CORNERS:
            found.outcome[p] = SEVERAL_PUZZLES


@inlined
def _root(parent: Flat, tile: int) -> int:
    """Union-find, with path halving."""
    while parent[tile] != tile:
        parent[tile] = parent[parent[tile]]
        tile = parent[tile]
    return tile


@inlined
def _is_crowded(chains: Chains, pose: int) -> bool:
    """Whether three or more poses have this top edge."""
    second = chains.next[chains.head[chains.slot[pose]]]
    return second != NONE and chains.next[second] != NONE


@inlined
def _suspicion(chains: Chains, tile: int) -> int:
    lone, crowded, fault = 0, 0, NONE
    for pose in range(8 * tile, 8 * tile + 8):
        if is_lone(chains, pose):
            lone += 1
            if is_lone(chains, swapped(pose)):
                fault = max(fault, CORNER_ONLY)
            # Along a true border, the next tile's edge is lone too.
            elif not _is_crowded(chains, swapped(pose)):
                beside = swapped(as_int(first_match(chains, swapped(pose))))
                fault = fault if is_lone(chains, beside) else BESIDE_GAP
        else:
            crowded += _is_crowded(chains, pose)
    return DEGREES * STRAY if lone == 8 else max(DEGREES * fault, DEGREES * CROWDED + crowded // 2 if crowded else NONE)
