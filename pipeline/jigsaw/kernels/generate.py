"""The kernel that draws a random sheet, cuts it into tiles, shuffles and turns them, and writes their text.

On the *sheet*, neighbouring tiles share one line of pixels. The pixels where those lines cross are its *vertices*.
"""

from typing import NamedTuple

from pipeline.compiled.jit import as_int, helper, inlined, kernel
from pipeline.compiled.rng import below, random_word
from pipeline.jigsaw.grammar import DOT, HASH, NEWLINE, ZERO
from pipeline.jigsaw.kernels.intrinsics import Flat, unchecked
from pipeline.jigsaw.schemas import MIRROR, SWAP, UPSIDE_DOWN

BEFORE_ID, AFTER_ID = tuple(b"Tile "), tuple(b":\n")
FIRST_ID, USUAL_IDS = 1000, 9000
FLIPS_A_VERTEX = 1000


class Plan(NamedTuple):
    rows: int
    cols: int
    size: int
    monster_rows: int
    monster_cols: int
    prefix: int
    """Only this many pixels at each end of an edge are compared."""


class Scratch(NamedTuple):
    state: Flat
    """The state of the random generator."""
    monster: Flat
    sheet: Flat
    taken: Flat
    """By prefix: whether an edge starts or ends with it."""
    supply: Flat
    """By the number of `#` at an edge's two ends: the distinct edges that there are."""
    spare: Flat
    """`supply`, less the edges that the current vertices need."""
    sample: Flat
    ids: Flat


@kernel
def cut_puzzles(plan: Plan, space: Scratch, seeds: Flat, monsters: Flat, sparsity: int, into: Flat, ends: Flat) -> None:
    """Write the text of one puzzle for each seed, with its `monsters`. One background pixel in 2**sparsity is `#`."""
    scratch, text, at = unchecked(space), unchecked(into), as_int(0)
    for p in range(len(seeds)):
        scratch.state[0] = seeds[p]
        _draw_background(plan, scratch, sparsity)
        if _draw_vertices(plan, scratch):
            _draw_edges(plan, scratch)
            _draw_monsters(plan, scratch, monsters[p])
            at = _write_tiles(plan, scratch, text, at)
        ends[p] = at


@inlined
def _width(plan: Plan) -> int:
    return plan.cols * (plan.size - 1) + 1


@helper
def _sample(scratch: Scratch, population: int, count: int) -> None:
    """Put `count` of the numbers below `population`, at random, at the start of `sample` (Fisher-Yates)."""
    for i in range(population):
        scratch.sample[i] = i
    for i in range(count):
        j = i + below(scratch.state, population - i)
        scratch.sample[i], scratch.sample[j] = scratch.sample[j], scratch.sample[i]


@inlined
def _draw_background(plan: Plan, scratch: Scratch, sparsity: int) -> None:
    for at in range(0, (plan.rows * (plan.size - 1) + 1) * _width(plan), 64):
        pixels = -1
        for _ in range(sparsity):
            pixels &= random_word(scratch.state)
        for i in range(64):
            scratch.sheet[at + i] = pixels >> i & 1


@inlined
def _draw_vertices(plan: Plan, scratch: Scratch) -> bool:
    """Choose the vertices, by local search, so that there are enough distinct edges for each pair of ends."""
    vertices = (plan.rows + 1) * (plan.cols + 1)
    for ends in range(3):
        scratch.spare[ends] = scratch.supply[ends]
    scratch.spare[0] -= 2 * plan.rows * plan.cols + plan.rows + plan.cols
    for vertex in range(vertices):
        scratch.sheet[(vertex // (plan.cols + 1) * _width(plan) + vertex % (plan.cols + 1)) * (plan.size - 1)] = 0
    for vertex in range(vertices):
        if random_word(scratch.state) & 1:
            _flip_vertex(plan, scratch, vertex)
    for _ in range(FLIPS_A_VERTEX * vertices):
        before, vertex = _shortage(scratch), below(scratch.state, vertices)
        if before == 0:
            return True
        _flip_vertex(plan, scratch, vertex)
        if _shortage(scratch) > before:
            _flip_vertex(plan, scratch, vertex)
    return False


@inlined
def _shortage(scratch: Scratch) -> int:
    return -min(scratch.spare[0], 0) - min(scratch.spare[1], 0) - min(scratch.spare[2], 0)


@helper
def _flip_vertex(plan: Plan, scratch: Scratch, vertex: int) -> None:
    r, c = divmod(vertex, plan.cols + 1)
    at = (r * _width(plan) + c) * (plan.size - 1)
    was = as_int(scratch.sheet[at])
    for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        if 0 <= r + down <= plan.rows and 0 <= c + across <= plan.cols:
            other = scratch.sheet[at + (down * _width(plan) + across) * (plan.size - 1)]
            scratch.spare[other + was] += 1
            scratch.spare[other + 1 - was] -= 1
    scratch.sheet[at] = 1 - was


@inlined
def _draw_edges(plan: Plan, scratch: Scratch) -> None:
    for prefix in range(1 << plan.prefix):
        scratch.taken[prefix] = False
    for r in range(plan.rows + 1):
        for c in range(plan.cols + 1):
            at = (r * _width(plan) + c) * (plan.size - 1)
            if c < plan.cols:
                _draw_edge(plan, scratch, at, 1)
            if r < plan.rows:
                _draw_edge(plan, scratch, at, _width(plan))


@inlined
def _draw_edge(plan: Plan, scratch: Scratch, at: int, step: int) -> None:
    """Draw edges between two vertices until one is new and no palindrome."""
    last, bits = plan.size - 1, 0
    while True:
        for i in range(1, last):
            bits = random_word(scratch.state) if i & 63 == 1 else bits >> 1
            scratch.sheet[at + i * step] = bits & 1
        forward = backward = 0
        for i in range(plan.prefix):
            forward = 2 * forward + scratch.sheet[at + i * step]
            backward = 2 * backward + scratch.sheet[at + (last - i) * step]
        if forward != backward and not scratch.taken[forward]:
            scratch.taken[forward] = scratch.taken[backward] = True
            return


@inlined
def _draw_monsters(plan: Plan, scratch: Scratch, count: int) -> None:
    """Give each monster a cell of its own in the coarsest grid that holds them all, and any place in that cell."""
    if count == 0:
        return
    inside = plan.size - 2
    height, width = plan.rows * inside, plan.cols * inside
    across = width // plan.monster_cols
    down = -(-count // across)
    _sample(scratch, across * down, count)
    for i in range(count):
        top = scratch.sample[i] // across * (height // down) + below(
            scratch.state, height // down - plan.monster_rows + 1
        )
        left = scratch.sample[i] % across * (width // across) + below(
            scratch.state, width // across - plan.monster_cols + 1
        )
        for pixel in range(plan.monster_rows * plan.monster_cols):
            if scratch.monster[pixel]:
                y, x = top + pixel // plan.monster_cols, left + pixel % plan.monster_cols
                scratch.sheet[(y + y // inside + 1) * _width(plan) + x + x // inside + 1] = 1


@inlined
def _write_tiles(plan: Plan, scratch: Scratch, text: Flat, at: int) -> int:
    tiles, last = plan.rows * plan.cols, plan.size - 1
    spacing = max(1, USUAL_IDS // tiles)
    _sample(scratch, tiles, tiles)
    for i in range(tiles):
        scratch.ids[i] = FIRST_ID + scratch.sample[i] * spacing + below(scratch.state, spacing)
    _sample(scratch, tiles, tiles)
    for i in range(tiles):
        at = _write_header(text, at, scratch.ids[i])
        origin = (scratch.sample[i] // plan.cols * _width(plan) + scratch.sample[i] % plan.cols) * last
        orientation = random_word(scratch.state)
        down, across = _width(plan), 1
        if orientation & SWAP:
            down, across = across, down
        if orientation & UPSIDE_DOWN:
            origin, down = origin + last * down, -down
        if orientation & MIRROR:
            origin, across = origin + last * across, -across
        for r in range(plan.size):
            for c in range(plan.size):
                text[at + c] = DOT + (HASH - DOT) * scratch.sheet[origin + r * down + c * across]
            text[at + plan.size] = NEWLINE
            at += plan.size + 1
        text[at] = NEWLINE
        at += 1
    return at


@inlined
def _write_header(text: Flat, at: int, number: int) -> int:
    for byte in BEFORE_ID:
        text[at] = byte
        at += 1
    digits = 1
    while 10**digits <= number:
        digits += 1
    for i in range(digits - 1, -1, -1):
        number, digit = divmod(number, 10)
        text[at + i] = ZERO + digit
    text[at + digits], text[at + digits + 1] = AFTER_ID
    return at + digits + len(AFTER_ID)
