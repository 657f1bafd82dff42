"""The output of `print`, `rules`, `check`, `hint` and `combos`. With several puzzles, each is headed by its id."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pipeline.core.errors import UsageError
from pipeline.core.escaping import printable
from pipeline.core.schema import SOLVED
from pipeline.kakuro.combinations import combinations
from pipeline.kakuro.formats.grid import Grid, filled, grids, rows_of
from pipeline.kakuro.formats.writers import board
from pipeline.kakuro.interactive.check import check
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.hint import hint, path
from pipeline.kakuro.interactive.rule_check import rule_checks
from pipeline.kakuro.interactive.sources import Source
from pipeline.kakuro.messages import why_not_made

log = logging.getLogger("puzzlemill")
Part = tuple[str, list[str]]
"""A puzzle's id and the lines about it."""


def boards(source: Source, solved: bool) -> Iterator[str]:
    as_played = ((puzzle.id, puzzle.grid) for puzzle in source.puzzles(with_entries=True))
    shown = _solved_grids(source) if solved else as_played
    return _joined(source, ((puzzle, [board(grid).rstrip("\n")]) for puzzle, grid in shown))


def rules(source: Source) -> Iterator[str]:
    return _joined(source, ((id_, result.lines) for cells in source.tables() for id_, result in rule_checks(cells)))


def checks(source: Source) -> Iterator[str]:
    return _joined(source, ((puzzle, check(game).lines) for puzzle, game in source.games()))


def check_records(source: Source) -> Iterator[dict[str, Any]]:
    yield from ({"puzzle": puzzle, **check(game).as_json()} for puzzle, game in source.games())
    source.finish()


def hints(source: Source, every: bool, parts: int | None) -> Iterator[str]:
    """The next hint, or only its first `parts`, or every hint to the end."""

    def lines(game: Game) -> list[str]:
        if every:
            return path(game)
        return [part.text for part in hint(game).parts[:parts]] if parts else hint(game).lines

    return _joined(source, ((puzzle, lines(game)) for puzzle, game in source.games()))


def combination_list(total: int, length: int, needed: list[str], barred: list[str]) -> list[str]:
    found = combinations(total, length, _digits(needed), _digits(barred))
    if not found:
        why = "--with and --without rule out every one" if combinations(total, length) else why_not_made(total, length)
        log.info("No combination: %s.", why)
    return [" ".join(map(str, digits)) for digits in found]


def _digits(words: list[str]) -> list[int]:
    for word in words:
        if not re.fullmatch(r"[1-9,+\s]+", word):
            raise UsageError(f"expected digits from 1 to 9, such as 1 or 1,7; found {word!r}")
    return [int(character) for character in "".join(words) if character.isdigit()]


def _solved_grids(source: Source) -> Iterator[tuple[str, Grid]]:
    """Each grid with a solution filled in, if it has one. A puzzle that is not `solved` is logged with its reason."""
    from pipeline.kakuro.stages import verdicts

    for cells in source.tables():
        outcomes = rows_of(verdicts(cells), "status", "reason", "first")
        for (puzzle, grid), (status, reason, digits) in zip(grids(cells), outcomes, strict=True):
            has_solution = isinstance(digits, str)
            if status != SOLVED:
                log.warning(
                    "%s is %s: %s.%s", printable(puzzle), status, reason, " This is one of them." * has_solution
                )
            yield puzzle, filled(grid, digits) if has_solution else grid


def _joined(source: Source, parts: Iterable[Part]) -> Iterator[str]:
    parts = iter(parts)
    first = list(islice(parts, 2))
    several = len(first) + source.rejected > 1
    for count, (puzzle, lines) in enumerate(chain(first, parts)):
        heading = [*[""] * bool(count), f"# puzzle {printable(puzzle)}"] if several else []
        yield "\n".join(heading + lines)
    source.finish()
