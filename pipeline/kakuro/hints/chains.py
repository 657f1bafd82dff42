"""The shortest way up the ladder to one more digit.

Deductions are made in *waves*: all that the lowest fruitful rung yields from the same marks. Once a wave places a
digit, the eliminations that it rests on are traced back, and the rest are dropped.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.kakuro.hints.sheet import LONGEST_CONTRADICTION, Consequence, Marks, Sheet
from pipeline.kakuro.solving.masks import COUNT, digits_of, mask_of
from pipeline.kakuro.solving.propagation import EXPERT, HARD, MEDIUM

CONTRADICTION_LIMITS = 6, 20, 60, LONGEST_CONTRADICTION
LINKS_COMPARED = 12
"""Other digits of the last wave are traced, in search of a shorter chain, until this many links have been."""


class Wave(NamedTuple):
    rung: int
    limit: int
    before: Marks
    left: Marks
    """By cell and direction. A contradiction has no direction, and fills both alike."""


class Link(NamedTuple):
    """One deduction in a chain. `cause` is the run that rules digits out of the cell, or a refuted digit's mask."""

    rung: int
    cell: int
    cause: int
    consequences: list[Consequence]
    """For a contradiction, what follows from the digit."""


def waves(sheet: Sheet, rung: int, history: list[Wave]) -> bool:
    """Add waves up to `rung` until one leaves a cell with at most one candidate. False if they dry up first."""
    empty = sheet.empty
    while wave := next((each for each in _attempts(sheet, rung, history) if _bears_fruit(sheet, each)), None):
        history.append(wave)
        sheet.marks[empty] &= wave.left[empty, 0] & wave.left[empty, 1]
        if COUNT[sheet.marks[empty]].min() <= 1:
            return True
    return False


def _attempts(sheet: Sheet, highest: int, history: list[Wave]) -> Iterator[Wave]:
    before = sheet.marks.copy()
    for rung in range(MEDIUM, min(highest, HARD) + 1):
        # A run has nothing new to say unless one of its cells has changed since this rung last looked at it.
        last = next((wave.before for wave in reversed(history) if wave.rung >= rung), None)
        runs = sheet.runs if last is None else np.unique(sheet.runs_of[last != before])
        yield Wave(rung, 0, before, sheet.left_by(rung, runs))
    for limit in CONTRADICTION_LIMITS if highest == EXPERT else ():
        yield Wave(EXPERT, limit, before, np.column_stack([sheet.left_by_contradictions(limit)] * 2))


def _bears_fruit(sheet: Sheet, wave: Wave) -> bool:
    return bool((wave.before[:, None] & ~wave.left)[sheet.empty].any())


def shortest_chain(sheet: Sheet, history: list[Wave]) -> list[Link]:
    """The links, in order, to one of the digits that the last wave placed. The marks go back to their start."""
    placed = sheet.empty[COUNT[sheet.marks[sheet.empty]] == 1]
    goals = list(zip(placed.tolist(), sheet.marks[placed].tolist(), strict=True))
    sheet.marks[:] = history[0].before
    chains: list[list[Link]] = []
    for cell, digit in sorted(goals, key=lambda goal: COUNT[sheet.marks[goal[0]]]):
        chains.append(_chain(sheet, history, cell, int(sheet.marks[cell]) & ~digit))
        if len(chains[-1]) == 1 or sum(map(len, chains)) >= LINKS_COMPARED:
            break
    return min(chains, key=len)


def _chain(sheet: Sheet, history: list[Wave], goal: int, unwanted: int) -> list[Link]:
    needed, links = {goal: unwanted}, []
    for index, wave in reversed(list(enumerate(history))):
        for cell, digits in list(needed.items()):
            for cause, removed in _causes(sheet, wave, cell, digits & int(wave.before[cell])):
                links.append(Link(wave.rung, cell, cause, []))
                for other, gone in _premises(sheet, history[: index + 1], links[-1], removed).items():
                    needed[other] = needed.get(other, 0) | gone
    return links[::-1]


def _causes(sheet: Sheet, wave: Wave, cell: int, digits: int) -> Iterator[tuple[int, int]]:
    """(cause, digits) for those of `digits` that the wave took from a cell."""
    across, down = (digits & ~left for left in wave.left[cell].tolist())
    if wave.rung == EXPERT:
        yield from ((mask_of([digit]),) * 2 for digit in digits_of(across))
    elif across or down:
        across = across if across & ~down else 0
        causes = zip(sheet.runs_of[cell].tolist(), (across, down & ~across), strict=True)
        yield from ((run, removed) for run, removed in causes if removed)


def _premises(sheet: Sheet, history: list[Wave], link: Link, removed: int) -> dict[int, int]:
    """By cell, earlier eliminations that a link of the last wave cannot do without. It gets its consequences."""
    marks, start, wave = sheet.marks, history[0].before, history[-1]
    if link.rung == EXPERT:
        marks[:] = wave.before
        cells = sheet.empty_in(*(run for run, _ in sheet.consequences(link.cell, link.cause, wave.limit)))
        marks[:] = start
    else:
        cells = [cell for cell in sheet.empty_in(link.cause) if cell != link.cell]

    marks[cells] = wave.before[cells]
    premises: dict[int, int] = {}
    # The latest eliminations have the longest chains behind them, so they are the first to be tried without.
    stages = np.array([each.before[cells] for each in history])
    taken = stages[:-1] & ~stages[1:]
    for index, i in np.argwhere(taken)[::-1].tolist():
        cell, digits = cells[i], int(taken[index, i])
        marks[cell] |= digits
        if not _holds(sheet, link, removed, wave.limit):
            marks[cell] &= ~digits
            premises[cell] = premises.get(cell, 0) | digits
    if link.rung == EXPERT:
        link.consequences.extend(sheet.consequences(link.cell, link.cause, wave.limit))
    marks[cells] = start[cells]
    return premises


def _holds(sheet: Sheet, link: Link, removed: int, limit: int) -> bool:
    if link.rung == EXPERT:
        return bool(sheet.refutes(link.cell, link.cause, limit))
    return not sheet.left_in(link.cell, link.rung, link.cause) & removed
