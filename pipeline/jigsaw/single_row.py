"""Whether the tiles make a single row, the shape that backtracking is worst at: only one edge tests each tile.

Take each distinct edge, read either way, as a vertex. A tile in a row is a link between its left and right edges, or
on its other *axis*, between its top and bottom ones. A tile can always be flipped to fit, so a row is a choice of axes
whose links form an Euler trail: they are connected, and all vertices but the two ends have even degree. Degrees
modulo 2 are linear in the choices, so Gaussian elimination over GF(2) leaves few choices to try, and mostly none.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import chain
from random import Random
from typing import NamedTuple, TypeAlias

from pipeline.jigsaw.pictures import Pixels

Link: TypeAlias = tuple[int, int]

STEPS_A_LINK = 50  # trying a choice takes about so many steps of the search for each tile


class Elimination(NamedTuple):
    """The equations of degree, one a vertex, in echelon form."""

    equations: list[set[int]]
    """By vertex: the tiles whose change of axis changes its degree."""
    pivots: list[tuple[int, int]]
    """(vertex, the tile that its equation was solved for)."""
    additions: list[tuple[int, int]]
    """(vertex, the vertex whose equation was added to its own)."""


def has_row(tiles: Pixels, steps: int) -> tuple[bool | None, int]:
    """Return whether the tiles [tile, r, c] make a row, or None if `steps` do not suffice, and the steps left."""
    axes = _axes(tiles)
    system, steps = _eliminate(axes, steps)
    if steps < 0:
        return None, 0
    for choice in _choices(axes, system):
        if (steps := steps - STEPS_A_LINK * len(axes) - len(system.additions)) < 0:
            return None, 0
        if _is_trail([pair[axis] for pair, axis in zip(axes, choice, strict=True)]):
            return True, steps
    return False, steps


def _axes(tiles: Pixels) -> list[tuple[Link, Link]]:
    """The two links of each tile. They are numbered and sorted by pixels, so the order of arrival does not matter."""
    size, sides = tiles.shape[1], []
    for side in tiles[:, 0], tiles[:, -1], tiles[:, :, 0], tiles[:, :, -1]:
        text = side.tobytes()
        sides.append([min(edge := text[at : at + size], edge[::-1]) for at in range(0, len(text), size)])
    vertex = {edge: i for i, edge in enumerate(sorted(set().union(*sides)))}
    top, bottom, left, right = (map(vertex.__getitem__, side) for side in sides)
    links = ([(min(ends), max(ends)) for ends in zip(*pair, strict=True)] for pair in ((top, bottom), (left, right)))
    return sorted((min(pair), max(pair)) for pair in zip(*links, strict=True))


def _eliminate(axes: list[tuple[Link, Link]], steps: int) -> tuple[Elimination, int]:
    """The shortest equation is always the next pivot, which keeps the others sparse (Markowitz's rule)."""
    equations: list[set[int]] = [set() for _ in range(1 + max(max(one[1], other[1]) for one, other in axes))]
    holders: list[set[int]] = [set() for _ in axes]
    for tile, links in enumerate(axes):
        for vertex in chain(*links):
            equations[vertex] ^= {tile}
            holders[tile] ^= {vertex}
    system, done = Elimination(equations, [], []), set()
    heapify(queue := [(len(equation), vertex) for vertex, equation in enumerate(equations)])
    while queue and steps >= 0:
        length, vertex = heappop(queue)
        if vertex in done or length != len(equations[vertex]) or length == 0:
            continue
        tile = min(equations[vertex], key=lambda tile: (len(holders[tile]), tile))
        others = holders[tile] - {vertex}
        done.add(vertex)
        system.pivots.append((vertex, tile))
        for each in equations[vertex]:
            holders[each] ^= others
            holders[each].remove(vertex)
        for other in others:
            equations[other] ^= equations[vertex]
            system.additions.append((other, vertex))
            heappush(queue, (len(equations[other]), other))
        steps -= length * (1 + len(others))
    return system, steps


def _choices(axes: list[tuple[Link, Link]], system: Elimination) -> Iterator[list[int]]:
    """Every choice of axes that leaves at most two vertices of odd degree."""
    odd = [0] * len(system.equations)
    for (a, b), _ in axes:
        odd[a] ^= 1
        odd[b] ^= 1
    free = sorted(set(range(len(axes))).difference(tile for _, tile in system.pivots))
    for ends in _possible_ends(odd, system):
        sums = odd.copy()
        for end in ends:
            sums[end] ^= 1
        for vertex, added in system.additions:
            sums[vertex] ^= sums[added]
        for bits in range(1 << len(free)):
            choice = [0] * len(axes)
            for i, tile in enumerate(free[: bits.bit_length()]):
                choice[tile] = bits >> i & 1
            for vertex, tile in reversed(system.pivots):
                choice[tile] = (sums[vertex] + sum(choice[each] for each in system.equations[vertex])) & 1
            yield choice


def _possible_ends(odd: list[int], system: Elimination) -> Iterator[tuple[int, ...]]:
    """The pairs of ends for which the equations can be solved, or no ends for a closed trail.

    Each equation that was eliminated to nothing is a parity check. A vertex's *syndrome* says which checks it enters,
    and those of the two ends must add up to those of the `odd` vertices. Syndromes are hashed to 64 bits, which
    can only let a wrong pair through.
    """
    random = Random(0)
    syndromes = [0 if equation else random.getrandbits(64) for equation in system.equations]
    for vertex, added in reversed(system.additions):
        syndromes[added] ^= syndromes[vertex]
    wanted, earlier = 0, defaultdict[int, list[int]](list)
    for syndrome, is_odd in zip(syndromes, odd, strict=True):
        wanted ^= syndrome * is_odd
    if wanted == 0:
        yield ()
    for vertex, syndrome in enumerate(syndromes):
        yield from ((other, vertex) for other in earlier.get(wanted ^ syndrome, ()))
        earlier[syndrome].append(vertex)


def _is_trail(links: list[Link]) -> bool:
    neighbours = defaultdict(list)
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    if sum(len(each) & 1 for each in neighbours.values()) > 2:
        return False
    reached = [links[0][0]]
    for vertex in reached:
        reached += neighbours.pop(vertex, ())
    return not neighbours
