"""A grid's runs for the player: their names, their cells, and the combinations that still fit them."""

from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from pipeline.kakuro.combinations import DIGITS, Combination, combinations
from pipeline.kakuro.formats.grid import FrozenGrid, Grid, Place, cells_of, frozen, rows_of
from pipeline.kakuro.interactive.draft import STEPS
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.messages import run_name


class Run(NamedTuple):
    name: str
    head: Place
    """The black cell before it."""
    direction: str
    clue: int
    places: tuple[Place, ...]


class Runs(NamedTuple):
    every: list[Run]
    through: dict[Place, list[Run]]
    """The runs of each white cell, and those that start at each black one; across comes first."""


def runs_of(grid: Grid) -> Runs:
    return _runs(frozen(grid))


@lru_cache(maxsize=4)
def _runs(grid: FrozenGrid) -> Runs:
    from pipeline.kakuro.stages import runs

    found = sorted(rows_of(runs(cells_of(grid)), "direction", "r", "c", "length", "clue"))
    names = [run_name(r, c, way == "down", clue) for way, r, c, _, clue in found]
    namesakes, result = Counter(names), Runs([], {})
    for name, (way, r, c, length, clue) in zip(names, found, strict=True):
        dr, dc = STEPS[way]
        places = tuple((r + dr * step, c + dc * step) for step in range(1, length + 1))
        run = Run(f"{name}, at {r, c}" if namesakes[name] > 1 else name, (r, c), way, clue, places)
        result.every.append(run)
        for place in (run.head, *places):
            result.through.setdefault(place, []).append(run)
    return result


def digits_in(game: Game, run: Run) -> tuple[int, ...]:
    return tuple(filter(None, map(game.digit, run.places)))


def open_combinations(game: Game, run: Run) -> list[Combination]:
    """The combinations of a run that hold the digits already in it."""
    return _holding(run.clue, len(run.places), digits_in(game, run))


def fitting(game: Game, runs: list[Run]) -> str:
    """The digits that an empty cell's two runs still allow. These are its automatic pencil marks."""
    left = set(DIGITS).intersection(*(_unused(run.clue, len(run.places), digits_in(game, run)) for run in runs))
    return "".join(map(str, sorted(left)))


def combination_lines(game: Game, run: Run) -> tuple[str, str]:
    """A run's name and its open combinations."""
    if not run.clue:
        return run.name, "any different digits"
    return run.name, " ".join("".join(map(str, digits)) for digits in open_combinations(game, run)) or "none fits"


@lru_cache(maxsize=1 << 14)
def _holding(clue: int, length: int, digits: tuple[int, ...]) -> list[Combination]:
    return combinations(clue or None, length, digits) if len(set(digits)) == len(digits) else []


@lru_cache(maxsize=1 << 14)
def _unused(clue: int, length: int, digits: tuple[int, ...]) -> frozenset[int]:
    return frozenset().union(*_holding(clue, length, digits)).difference(digits)


@cache
def is_whole_clue(digit: int, length: int) -> bool:
    """Whether `digit` begins no two-digit clue for a run of this length, so that typing can move on."""
    return not any(combinations(digit * 10 + last, min(length, len(DIGITS))) for last in range(10))
