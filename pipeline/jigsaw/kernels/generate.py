"""The kernel that draws a random sheet, cuts it into tiles, shuffles and turns them, and writes their text.

On the *sheet*, neighbouring tiles share one line of pixels. The pixels where those lines cross are *knots*.
"""

from typing import NamedTuple

from pipeline.compiled.jit import as_int, helper, kernel
from pipeline.compiled.rng import below, random_word
from pipeline.jigsaw.kernels.bands import MIRROR, SWAP, UPSIDE_DOWN
from pipeline.jigsaw.kernels.intrinsics import Flat, inlined, unchecked

NEWLINE, HASH, DOT, ZERO = b"\n#.0"
BEFORE_ID, AFTER_ID = tuple(b"Tile "), tuple(b":\n")
FIRST_ID, USUAL_IDS = 1000, 9000
TRIES_A_KNOT = 1000


class Plan(NamedTuple):
    rows: int
    cols: int
    size: int
    monsters: int
    monster_rows: int
    monster_cols: int
    prefix: int
    """Edges are told apart by so many pixels at each end."""


class Workshop(NamedTuple):
    state: Flat
    """Of the random generator."""
    monster: Flat
    sheet: Flat
    taken: Flat
    """By prefix: whether an edge starts or ends with it."""
    supply: Flat
    """By the number of `#` at an edge's two ends: the distinct edges that there are."""
    spare: Flat
    """The same, less those that the knots ask for."""
    deck: Flat
    ids: Flat


@kernel
def cut_puzzles(plan: Plan, space: Workshop, seeds: Flat, calm: int, into: Flat, ends: Flat) -> None:
    """Write the text of one puzzle for each seed. One pixel in 2**calm of the background is `#`."""
    shop, text, at = unchecked(space), unchecked(into), as_int(0)
    for p in range(len(seeds)):
        shop.state[0] = seeds[p]
        _draw_water(plan, shop, calm)
        if _tie_knots(plan, shop):
            _draw_edges(plan, shop)
            _draw_monsters(plan, shop)
            at = _write_tiles(plan, shop, text, at)
        ends[p] = at


@inlined
def _width(plan: Plan) -> int:
    return plan.cols * (plan.size - 1) + 1


@helper
def _deal(shop: Workshop, cards: int, count: int) -> None:
    """Put `count` of the numbers below `cards`, at random, at the start of the deck."""
    for i in range(cards):
        shop.deck[i] = i
    for i in range(count):
        j = i + below(shop.state, cards - i)
        shop.deck[i], shop.deck[j] = shop.deck[j], shop.deck[i]


@inlined
def _draw_water(plan: Plan, shop: Workshop, calm: int) -> None:
    for at in range(0, (plan.rows * (plan.size - 1) + 1) * _width(plan), 64):
        waves = -1
        for _ in range(calm):
            waves &= random_word(shop.state)
        for i in range(64):
            shop.sheet[at + i] = waves >> i & 1


@inlined
def _tie_knots(plan: Plan, shop: Workshop) -> bool:
    """Choose the knots so that there are enough distinct edges for each pair of ends."""
    knots = (plan.rows + 1) * (plan.cols + 1)
    for ends in range(3):
        shop.spare[ends] = shop.supply[ends]
    shop.spare[0] -= 2 * plan.rows * plan.cols + plan.rows + plan.cols
    for knot in range(knots):
        shop.sheet[(knot // (plan.cols + 1) * _width(plan) + knot % (plan.cols + 1)) * (plan.size - 1)] = 0
    for knot in range(knots):
        if random_word(shop.state) & 1:
            _flip_knot(plan, shop, knot)
    for _ in range(TRIES_A_KNOT * knots):
        before, knot = _shortage(shop), below(shop.state, knots)
        if before == 0:
            return True
        _flip_knot(plan, shop, knot)
        if _shortage(shop) > before:
            _flip_knot(plan, shop, knot)
    return False


@inlined
def _shortage(shop: Workshop) -> int:
    return -min(shop.spare[0], 0) - min(shop.spare[1], 0) - min(shop.spare[2], 0)


@helper
def _flip_knot(plan: Plan, shop: Workshop, knot: int) -> None:
    r, c = divmod(knot, plan.cols + 1)
    at = (r * _width(plan) + c) * (plan.size - 1)
    was = as_int(shop.sheet[at])
    for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        if 0 <= r + down <= plan.rows and 0 <= c + across <= plan.cols:
            other = shop.sheet[at + (down * _width(plan) + across) * (plan.size - 1)]
            shop.spare[other + was] += 1
            shop.spare[other + 1 - was] -= 1
    shop.sheet[at] = 1 - was


@inlined
def _draw_edges(plan: Plan, shop: Workshop) -> None:
    for prefix in range(1 << plan.prefix):
        shop.taken[prefix] = False
    for r in range(plan.rows + 1):
        for c in range(plan.cols + 1):
            at = (r * _width(plan) + c) * (plan.size - 1)
            if c < plan.cols:
                _draw_edge(plan, shop, at, 1)
            if r < plan.rows:
                _draw_edge(plan, shop, at, _width(plan))


@inlined
def _draw_edge(plan: Plan, shop: Workshop, at: int, step: int) -> None:
    """Draw edges between two knots until one is new and no palindrome."""
    last, bits = plan.size - 1, 0
    while True:
        for i in range(1, last):
            bits = random_word(shop.state) if i & 63 == 1 else bits >> 1
            shop.sheet[at + i * step] = bits & 1
        forward = backward = 0
        for i in range(plan.prefix):
            forward = 2 * forward + shop.sheet[at + i * step]
            backward = 2 * backward + shop.sheet[at + (last - i) * step]
        if forward != backward and not shop.taken[forward]:
            shop.taken[forward] = shop.taken[backward] = True
            return


@inlined
def _draw_monsters(plan: Plan, shop: Workshop) -> None:
    """Give each monster its own pen out of a grid of pens, as few as hold them all, and any place in it."""
    if plan.monsters == 0:
        return
    inside = plan.size - 2
    height, width = plan.rows * inside, plan.cols * inside
    across = width // plan.monster_cols
    down = -(-plan.monsters // across)
    _deal(shop, across * down, plan.monsters)
    for i in range(plan.monsters):
        top = shop.deck[i] // across * (height // down) + below(shop.state, height // down - plan.monster_rows + 1)
        left = shop.deck[i] % across * (width // across) + below(shop.state, width // across - plan.monster_cols + 1)
        for pixel in range(plan.monster_rows * plan.monster_cols):
            if shop.monster[pixel]:
                y, x = top + pixel // plan.monster_cols, left + pixel % plan.monster_cols
                shop.sheet[(y + y // inside + 1) * _width(plan) + x + x // inside + 1] = 1


@inlined
def _write_tiles(plan: Plan, shop: Workshop, text: Flat, at: int) -> int:
    tiles, last = plan.rows * plan.cols, plan.size - 1
    spacing = max(1, USUAL_IDS // tiles)
    _deal(shop, tiles, tiles)
    for i in range(tiles):
        shop.ids[i] = FIRST_ID + shop.deck[i] * spacing + below(shop.state, spacing)
    _deal(shop, tiles, tiles)
    for i in range(tiles):
        at = _write_header(text, at, shop.ids[i])
        origin = (shop.deck[i] // plan.cols * _width(plan) + shop.deck[i] % plan.cols) * last
        orientation = random_word(shop.state)
        down, across = _width(plan), 1
        if orientation & SWAP:
            down, across = across, down
        if orientation & UPSIDE_DOWN:
            origin, down = origin + last * down, -down
        if orientation & MIRROR:
            origin, across = origin + last * across, -across
        for r in range(plan.size):
            for c in range(plan.size):
                text[at + c] = DOT + (HASH - DOT) * shop.sheet[origin + r * down + c * across]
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
