"""Edits to a game's grid. Each edit is one step for undo, and an edit that fails changes nothing."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pipeline.core.errors import UsageError
from pipeline.core.options import grid_size
from pipeline.kakuro.combinations import DIGITS, LARGEST_SUM
from pipeline.kakuro.formats.grid import BLACK, MAX_SIDE, WHITE, Cell, Grid, Place
from pipeline.kakuro.interactive.game import Game

if TYPE_CHECKING:
    from pipeline.kakuro.repair import Proposal

STEPS = {"down": (1, 0), "across": (0, 1)}


class Slot(NamedTuple):
    """Where a clue belongs: half of a black cell that has a white cell after it."""

    place: Place
    direction: str


def blank(size: str) -> Game:
    """A grid of `size`, such as 10x10, that is white but for its top row and left column."""
    try:
        rows, cols = grid_size(size)
    except UsageError:
        rows = cols = 0  # refused below, by the message that gives the range
    if min(rows, cols) < 2 or max(rows, cols) > MAX_SIDE:
        raise UsageError(f"expected a size such as 10x10, from 2x2 to {MAX_SIDE}x{MAX_SIDE}; found {size!r}")
    return Game.of([[WHITE if r and c else BLACK for c in range(cols)] for r in range(rows)])


def slots_at(grid: Grid, place: Place) -> list[Slot]:
    r, c = place
    ahead = {direction: (r + dr, c + dc) for direction, (dr, dc) in STEPS.items() if not grid[r][c].white}
    return [
        Slot(place, way) for way, (r, c) in ahead.items() if r < len(grid) and c < len(grid[0]) and grid[r][c].white
    ]


def slots(grid: Grid) -> list[Slot]:
    """Every slot in reading order; in a cell, down comes before across."""
    black = ((r, c) for r, row in enumerate(grid) for c, cell in enumerate(row) if not cell.white)
    return [slot for place in black for slot in slots_at(grid, place)]


def clue_in(grid: Grid, slot: Slot) -> int:
    return getattr(grid[slot.place[0]][slot.place[1]], slot.direction)


def paint(game: Game, whiteness: Mapping[Place, bool], mirror: bool) -> None:
    """Make cells white or black, and with `mirror` those a half turn away too."""
    rows, cols = game.size
    mirrored = {(rows - r, cols - c): white for (r, c), white in whiteness.items() if mirror and r and c}
    every = {**whiteness, **mirrored, **whiteness}
    _apply(game, {at: WHITE if white else BLACK for at, white in every.items() if game.cell(at).white != white})


def toggle(game: Game, place: Place, mirror: bool) -> None:
    paint(game, {place: not game.cell(place).white}, mirror)


def write(game: Game, place: Place, cells: Sequence[Cell]) -> None:
    """Set whole cells from `place` to the right, just as they are given."""
    _apply(game, {(place[0], c): cell for c, cell in enumerate(cells, place[1])})


def set_clues(game: Game, clues: Mapping[Slot, int]) -> None:
    """0 removes a clue."""
    cells: dict[Place, Cell] = {}
    for slot, clue in clues.items():
        cell = cells.get(slot.place, game.cell(slot.place))
        if slot not in slots_at(game.grid, slot.place):
            raise UsageError(f"{slot.place} is not a black cell with a run {slot.direction} after it")
        if not 0 <= clue <= LARGEST_SUM:
            raise UsageError(f"expected a clue from 1 to {LARGEST_SUM}, or 0 for none; found {clue}")
        cells[slot.place] = cell._replace(down=clue) if slot.direction == "down" else cell._replace(across=clue)
    game.cells.change(cells)


def give(game: Game, place: Place, digit: int) -> None:
    """Set a given digit; 0 removes it."""
    game.white(place)
    if digit and digit not in DIGITS:
        raise UsageError(f"expected a digit from 1 to 9, or 0 for none; found {digit}")
    game.cells.change({place: Cell(True, digit)})


def apply_repair(game: Game, proposal: "Proposal") -> None:
    if game.grid != proposal.original:
        raise UsageError("the grid has changed since this repair was found")
    repaired = proposal.grid
    game.cells.change({(r, c): repaired[r][c] for r, c, *_ in proposal.changes})


def _apply(game: Game, cells: dict[Place, Cell]) -> None:
    for place, cell in list(cells.items()):
        was_white = game.cell(place).white
        if cell.white and 0 in place:
            raise UsageError(f"{place} is in the top row or the left column, which stay black")
        if was_white and not cell.white:
            # A clue goes when the run after it does.
            above, left = (place[0] - 1, place[1]), (place[0], place[1] - 1)
            cells[above] = cells.get(above, game.cells[above])._replace(down=0)
            cells[left] = cells.get(left, game.cells[left])._replace(across=0)
    game.cells.change(cells)
