"""Each deduction by name, with its reason in words. The kernels decide what follows; this only tells why."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from pipeline.kakuro.combinations import DIGITS, Combination
from pipeline.kakuro.formats.grid import Place
from pipeline.kakuro.hints.sheet import Consequence, Sheet
from pipeline.kakuro.messages import listed
from pipeline.kakuro.schemas import LEVELS
from pipeline.kakuro.solving.masks import digits_of
from pipeline.kakuro.solving.propagation import EASY, EXPERT, HARD, MEDIUM

TECHNIQUES = {
    "last cell": EASY,
    "unique combinations": EASY,
    "crossing": EASY,
    "pair sum": MEDIUM,
    "only place": MEDIUM,
    "combinations left": MEDIUM,
    "region sum": HARD,
    "subset": HARD,
    "sum limits": HARD,
    "exact fit": HARD,
    "contradiction": EXPERT,
    "trial and error": EXPERT,
}
NUMBERS = "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"
COMBINATIONS_NAMED = 4
CLUES_NAMED = 8


class Step(NamedTuple):
    """One deduction, which leaves `digits` as the candidates of the cell at `place`."""

    technique: str
    reason: str
    place: Place
    digits: tuple[int, ...]
    cells: tuple[Place, ...]
    """The cells that the reason speaks of."""

    @property
    def level(self) -> str:
        return LEVELS[TECHNIQUES[self.technique]]

    def __str__(self) -> str:
        return f"{self.technique.capitalize()}: {self.reason}."


def _step(sheet: Sheet, technique: str, why: str, cell: int, left: int, cells: Iterable[int]) -> Step:
    place, digits = sheet.place(cell), digits_of(left)
    outcome = f"holds {digits[0]}" if len(digits) == 1 else f"is {_either(digits)}"
    # These reasons pick from the cell's own marks, so the reader has to see them.
    picks = TECHNIQUES[technique] > EASY and technique not in ("only place", "region sum")
    marks = f", which could be {_either(digits_of(sheet.marks[cell]))}," if picks else ""
    return Step(technique, f"{why}, so {place}{marks} {outcome}", place, digits, tuple(map(sheet.place, cells)))


def _either(digits: tuple[int, ...]) -> str:
    unbroken = len(digits) > 3 and digits[-1] - digits[0] == len(digits) - 1
    return f"{digits[0]} to {digits[-1]}" if unbroken else listed(digits, "or")


def by_clues(sheet: Sheet, cell: int, left: list[int]) -> Step:
    """The step for a cell whose two runs leave it `left`, with one digit in common."""
    runs, digit = sheet.runs_of[cell].tolist(), left[0] & left[1]
    for run, own in zip(runs, left, strict=True):
        if own == digit:
            digits = sheet.digits_in(run)
            has = f"has one cell left beside its {listed(digits)}" if digits else "has only one cell"
            return _step(sheet, "last cell", f"{sheet.name(run)}, {has}", cell, digit, sheet.cells(run))
    ways = [sheet.combinations(run) for run in runs]
    across, down = (_ways(sheet, *each) for each in zip(runs, ways, left, strict=True))
    why = f"{across}; {down}; they have only {digits_of(digit)[0]} in common"
    technique = "unique combinations" if len(ways[0]) == len(ways[1]) == 1 else "crossing"
    return _step(sheet, technique, why, cell, digit, dict.fromkeys([*sheet.cells(runs[0]), *sheet.cells(runs[1])]))


def _ways(sheet: Sheet, run: int, ways: list[Combination], left: int) -> str:
    if sheet.clue(run) and len(ways) <= COMBINATIONS_NAMED:
        return f"{_need(sheet, run)}, which is {_sums(ways)}"
    barred = [digit for digit in DIGITS if digit not in digits_of(left)]
    return f"{_need(sheet, run)}, which rules out {listed(barred)}"


def _need(sheet: Sheet, run: int) -> str:
    count, digits = len(sheet.empty_in(run)), sheet.digits_in(run)
    beside = f" beside its {listed(digits)}" if digits else ""
    if not sheet.clue(run):
        return f"{sheet.name(run)}, needs {NUMBERS[count]} different digit{'s' * (count > 1)}{beside}"
    return f"{sheet.name(run)}, needs {sheet.rest(run)} in {NUMBERS[count]}{beside}"


def _sums(ways: list[Combination]) -> str:
    return listed(("+".join(map(str, digits)) for digits in ways), "or")


def by_run(sheet: Sheet, cell: int, left: int, rung: int, run: int) -> Step:
    """The step for a cell that the marks of its run's other cells reduce to `left`."""
    others = {sheet.place(other): digits_of(sheet.marks[other]) for other in sheet.empty_in(run) if other != cell}
    if rung == MEDIUM:
        technique, why = _by_offer(sheet, run, others, digits_of(left))
    else:
        technique, why = _by_fit(sheet, run, others, digits_of(sheet.marks[cell] & ~left))
    return _step(sheet, technique, f"{_need(sheet, run)}; {why}", cell, left, sheet.cells(run))


def _marks(cells: dict[Place, tuple[int, ...]]) -> str:
    return "; ".join(f"{place} can be {_either(digits)}" for place, digits in cells.items())


def _by_offer(sheet: Sheet, run: int, others: dict[Place, tuple[int, ...]], left: tuple[int, ...]) -> tuple[str, str]:
    if len(others) == 1:
        return "pair sum", _marks(others)
    offered, ways = set().union(*others.values()), sheet.combinations(run)
    if len(left) == 1 and left[0] not in offered and all(left[0] in digits for digits in ways):
        return "only place", f"that takes {_a(left[0])}, which no other cell of the run can hold"
    ways = [digits for digits in ways if any(d in digits and offered >= set(digits) - {d} for d in left)]
    why = f"its other cells can hold only {listed(sorted(offered))}"
    return "combinations left", f"{why}, which leaves {_sums(ways)}" if 0 < len(ways) <= COMBINATIONS_NAMED else why


def _a(digit: int) -> str:
    return f"an {digit}" if digit == 8 else f"a {digit}"


def _by_fit(sheet: Sheet, run: int, others: dict[Place, tuple[int, ...]], removed: tuple[int, ...]) -> tuple[str, str]:
    for size in range(2, len(others) + 1):
        for places in itertools.combinations(others, size):
            shared = set().union(*(others[place] for place in places))
            if len(shared) == size and shared.issuperset(removed):
                return "subset", f"{listed(places)} take {listed(sorted(shared))} between them"
    least, most = (sum(map(end, others.values())) for end in (min, max))
    if sheet.clue(run) and not any(least <= sheet.rest(run) - digit <= most for digit in removed):
        return "sum limits", f"{_marks(others)}; together they make at least {least} and at most {most}"
    return "exact fit", f"{_marks(others)}; they cannot make up the rest beside {listed(map(_a, removed), 'or')}"


def by_region(sheet: Sheet, cell: int, left: int, runs: list[int]) -> Step:
    """The step for a cell that only runs[0] joins to the region of `runs`."""
    cells, down = sheet.empty_in(*runs), runs[0] & 1
    covering, other = (_total([sheet.rest(run) for run in runs if run & 1 == way]) for way in (down, 1 - down))
    ways = ("down", "across") if down else ("across", "down")
    corners = [tuple(end(each) for each in zip(*map(sheet.place, cells), strict=True)) for end in (min, max)]
    why = (
        f"in a region of {len(cells)} empty cells between {corners[0]} and {corners[1]}, the runs {ways[0]} still "
        f"need {covering}; the runs {ways[1]} cover all of it but {sheet.place(cell)} and need {other}"
    )
    return _step(sheet, "region sum", why, cell, left, cells)


def _total(sums: list[int]) -> str:
    return f"{'+'.join(map(str, sums))} = {sum(sums)}" if 1 < len(sums) <= CLUES_NAMED else str(sum(sums))


def by_contradiction(sheet: Sheet, cell: int, mask: int, consequences: list[Consequence]) -> Step:
    """The step for a cell whose digit `mask` has these consequences."""
    *earlier, (failed, _) = consequences
    involved, told = dict.fromkeys(sheet.empty_in(failed)), []
    for run, changes in reversed(earlier):
        if relevant := [each for each in changes if each in involved]:
            news = (f"{sheet.place(each)} {_either(digits_of(changes[each]))}" for each in relevant)
            told.append(f"{sheet.name(run)}, makes {listed(news)}; ")
            involved |= dict.fromkeys(sheet.empty_in(run))
    why = f"suppose {sheet.place(cell)} is {digits_of(mask)[0]}: {''.join(told[::-1])}"
    why += f"then {sheet.name(failed)}, cannot be filled"
    return _step(sheet, "contradiction", why, cell, sheet.marks[cell] & ~mask, involved)


def by_search(sheet: Sheet, cell: int, left: int) -> Step:
    others = _either(digits_of(sheet.marks[cell] & ~left))
    why = f"no short argument is left, but every way to go on from {others} at {sheet.place(cell)} fails"
    return _step(sheet, "trial and error", why, cell, left, [cell])
