"""Which tiles are most likely at fault in a puzzle that has no assembly."""

from pipeline.compiled.jit import kernel
from pipeline.jigsaw.kernels.bands import Packed, swapped, tile_set
from pipeline.jigsaw.kernels.intrinsics import Flat, inlined, unchecked
from pipeline.jigsaw.kernels.matching import Chains, first_match, is_crowded, is_lone, link_edges

# How suspect a tile is. CROWDED grows by one for each further edge that three or more poses have.
BLAMELESS, CORNER, CROWDED, BESIDE_GAP, STRAY = 0, 1, 2, 6, 7


@kernel
def rate_tiles(tiles: Packed, space: Chains, puzzles: Flat, suspicion: Flat, leader: Flat) -> None:
    """Also join the tiles that share edges into groups, in each of which just one tile is its own `leader`."""
    packed, chains = unchecked(tiles), unchecked(space)
    for p in puzzles:
        puzzle = tile_set(packed, p)
        link_edges(packed.bands, puzzle, chains)
        for tile in range(puzzle.tiles):
            suspicion[puzzle.first + tile] = _suspicion(chains, tile)
            for pose in range(8 * tile, 8 * tile + 8):
                other = puzzle.first + (chains.head[chains.code[pose]] >> 3)
                leader[_top(leader, puzzle.first + tile)] = _top(leader, other)


@inlined
def _top(leader: Flat, tile: int) -> int:
    while leader[tile] != tile:
        leader[tile] = leader[leader[tile]]
        tile = leader[tile]
    return tile


@inlined
def _suspicion(chains: Chains, tile: int) -> int:
    lone = crowded = 0
    worst = BLAMELESS
    for pose in range(8 * tile, 8 * tile + 8):
        if is_lone(chains, pose):
            lone += 1
            # Along a true border, the next tile's edge is lone too.
            if is_lone(chains, swapped(pose)):
                worst = max(worst, CORNER)
            elif not is_crowded(chains, swapped(pose)):
                beside = swapped(first_match(chains, swapped(pose)))
                worst = worst if is_lone(chains, beside) else BESIDE_GAP
        else:
            crowded += is_crowded(chains, pose)
    if lone == 8:
        return STRAY
    return max(worst, CROWDED + crowded // 2 - 1) if crowded else worst
