"""Fitting a piece of text to the shape of a Kakuro: as a grid, or as the digits of the white cells in order."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLACK, EMPTY, NOT_A_DIGIT = "#", ".", "?"

ROW_NAME = re.compile(r"(?:^[-*|\" ]{0,6})?\b(?:row|col|r|c) ?\d+[*\"]*:?", re.MULTILINE)
ROW_END = re.compile(r"\][ ,]*+|;|/(?<= /) |\\\\(?=\s)|\\hline")
INDENT_IN_LIST = re.compile(r"\n(?:(?<=[\[,]\n) *| *(?=\]))")
DECORATION = str.maketrans("", "", "[](){}\"'`$")
NOT_A_ROW = re.compile(r"[\s|,.:!]{0,2}|[\s|]*|(?=[-+=:|\s\u2500-\u257f]*+$).*(?:--|==|[\u2500\u2550]).*")
ROW_LABEL = re.compile(r"[| ]*(\d{1,4})(?:[:.)]? *\||[:.)]?\s)")
CLUE = re.compile(r"\d{0,2}\\+\d{0,2}")
SIGNS = re.compile(r"-(?<![\w-]-)1\b|\.0\b")
"""-1, which is an empty cell, and the end of a float such as 3.0."""
NOT_DIGITS = re.compile(r"[^0-9]+")
HAS_DIGIT = re.compile(r"(?!-1$)[^1-9]*+[1-9]")
DIGITS = {f"{digit}{ending}": digit for digit in "123456789" for ending in ("", ".", ".0")}
SPLITTERS: tuple[Callable[[str], list[str]], ...] = (
    lambda line: [] if ", " in line.strip() else line.strip(" ,").removeprefix("|").removesuffix("|").split("|"),
    lambda line: line.replace("&", ",").replace("\t", ",").split(","),
    str.split,
    lambda line: [] if " " in line.strip() else list(line.strip(" ,")),
)
"""The ways to split a row into cells: at bars, commas, spaces, or every character."""


class Shape:
    """A puzzle's cells in reading order, each `BLACK`, `EMPTY` or a given digit, and the clues of each cell."""

    def __init__(self, cells: str, cols: int, down: NDArray[np.integer], across: NDArray[np.integer]) -> None:
        self.cells, self.cols, self.down, self.across = cells, cols, down, across
        self.rows = len(cells) // cols
        self.givens = cells.replace(BLACK, "")
        """For each white cell, `EMPTY` or its given digit."""

    def white_number(self, r: int, c: int) -> int | None:
        """The number of a white cell in reading order. None for any other position."""
        at = r * self.cols + c
        is_white = 0 <= r < self.rows and 0 <= c < self.cols and self.cells[at] != BLACK
        return at - self.cells.count(BLACK, 0, at) if is_white else None

    def has_clue(self, r: int, c: int, value: str) -> bool:
        at = r * self.cols + c
        return 0 <= r < self.rows and 0 <= c < self.cols and value in (str(self.down[at]), str(self.across[at]))


class Reading(NamedTuple):
    """What a part of a reply puts in the grid."""

    digits: str
    """For each white cell, a digit, `EMPTY` or `NOT_A_DIGIT`."""
    surplus: int = 0
    """How many more digits it has, which belong to no white cell."""
    length: int | None = None
    """If it does not fit the shape, how many digits it has."""
    names_cells: bool = False
    """Whether it gives its digits by position, as a correction does."""
    remarks: str = ""
    """The text that follows it, which may retract it."""
    is_corrected: bool = False
    """Whether that text changed any of its digits."""


def lines_of(block: str) -> list[str]:
    """The rows that are written in `block`, without names, brackets, quotes, and the rules of a table."""
    block = block.rstrip(' ,"') if '"' in block else block  # the end of a string in JSON
    plain = ROW_NAME.sub("\n", block) if "r" in block or "c" in block else block
    plain = ROW_END.sub("\n", INDENT_IN_LIST.sub("", plain) if "[" in plain else plain)
    plain = plain.replace("**", "").translate(DECORATION)
    return [line for line in plain.split("\n") if not NOT_A_ROW.fullmatch(line)]


def fitted(lines: list[str], shape: Shape) -> Reading | None:
    """Read `lines` as the rows of a grid, or else as the digits of the white cells in order."""
    misplaced = None
    for rows in _without_labels(lines, shape):
        grid = _of_rows(rows, shape)
        if grid and not grid.surplus:
            return grid
        if not grid and len(digits := digits_of("\n".join(rows))) == len(shape.givens) and EMPTY not in digits:
            return Reading(digits)
        misplaced = misplaced or grid
    return misplaced


def _without_labels(lines: list[str], shape: Shape) -> Iterator[list[str]]:
    """`lines` as they are, and without what may be a heading of column numbers or sizes, or row numbers."""
    choices = [lines]
    yield lines
    numbers = [int(number) for number in re.findall("[0-9]{1,4}", lines[0])] if lines else []
    sizes = [shape.rows, shape.cols], [shape.rows - 1, shape.cols - 1]
    if not numbers or numbers in sizes or (len(numbers) >= shape.cols - 1 and _counts_up(numbers)):
        choices.append(lines[1:])
        yield lines[1:]
    for rows in choices:
        labels = list(map(ROW_LABEL.match, rows))
        numbers = [int(label[1]) for label in labels if label]
        if len(numbers) >= shape.rows - 1 and _counts_up(numbers):
            yield [row[label.end() :] if label else row for row, label in zip(rows, labels, strict=True)]


def _counts_up(numbers: list[int]) -> bool:
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _of_rows(rows: list[str], shape: Shape) -> Reading | None:
    """Read `rows` by position, if they have a cell for each cell of the grid, with or without its border."""
    is_flat = len(rows) == 1
    for split in SPLITTERS if is_flat or shape.rows - len(rows) in (0, 1) else ():
        width, height = len(split(rows[0])), len(rows)
        if is_flat:  # all rows on one line
            width, height = (shape.cols, shape.rows) if width == len(shape.cells) else (shape.cols - 1, shape.rows - 1)
        top, left = shape.rows - height, shape.cols - width
        table = list(map(split, rows)) if left in (0, 1) else []
        if {len(row) * len(rows) for row in table} != {width * height}:
            continue
        cells = list(map(str.strip, chain(*table)))
        own = "".join(shape.cells[r * shape.cols + left : (r + 1) * shape.cols] for r in range(top, shape.rows))
        digits = [DIGITS.get(cell) or entry_of(cell) for cell, mark in zip(cells, own, strict=True) if mark != BLACK]
        surplus = sum(
            not shape.has_clue(top + at // width, left + at % width, cell[0])
            for at, cell in enumerate(cells)
            if own[at] == BLACK and cell in DIGITS and len(cell) < 3
        )
        if not is_flat or ("".join(digits).isdigit() and not surplus):  # a line may have the right length by chance
            return Reading("".join(digits), surplus)
    return None


def digits_of(text: str) -> str:
    """The digits of `text` that are no part of a clue. 0 and -1 stand for an empty cell."""
    text = CLUE.sub("", text) if "\\" in text else text
    return NOT_DIGITS.sub("", SIGNS.sub(lambda sign: "0" * (sign[0] == "-1"), text)).replace("0", EMPTY)


def entry_of(cell: str) -> str:
    return DIGITS.get(cell) or (NOT_A_DIGIT if HAS_DIGIT.match(cell) else EMPTY)
