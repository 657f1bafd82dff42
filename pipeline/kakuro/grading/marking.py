"""Checking answers against the rules of Kakuro. The check uses only the puzzles' cells, and nothing of the solver."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import eq

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.core.grading import FULL_MARKS, UNREADABLE, WRONG, Mark
from pipeline.inputs.replies import REPLIES_AT_ONCE
from pipeline.kakuro.grading.finding import final_answer
from pipeline.kakuro.grading.fitting import BLACK, EMPTY, NOT_A_DIGIT, Reading, Shape
from pipeline.kakuro.grading.remarks import withdrawn

WITHDRAWN = Mark(UNREADABLE, 0.0, "the text after the last answer retracts it, or lists other digits")


def marks(replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[Mark]:
    shapes = _shapes(tables["cells"])
    for start in range(0, len(replies), REPLIES_AT_ONCE):
        rows = replies.iloc[start : start + REPLIES_AT_ONCE]
        own = [shapes[puzzle] for puzzle in rows["puzzle"].tolist()]
        readings = list(map(final_answer, rows["reply"].tolist(), own))
        digits = "".join(each.digits if each else shape.givens for each, shape in zip(readings, own, strict=True))
        solutions = rows["solution"].fillna("").tolist()
        yield from map(_mark, readings, own, solutions, _checked(digits, own), withdrawn(readings, own))


def _shapes(cells: pd.DataFrame) -> dict[str, Shape]:
    """The shape of each puzzle. `cells` is in reading order, as it is stored."""
    codes = (cells["digit"] + ord("0")).where(cells["digit"] > 0, ord(EMPTY)).where(cells["white"], ord(BLACK))
    text = codes.to_numpy("uint8").tobytes().decode()
    down, across, c = (cells[column].to_numpy() for column in ("down", "across", "c"))
    starts = np.flatnonzero((cells["r"].to_numpy() == 0) & (c == 0)).tolist()
    return {
        puzzle: Shape(text[start:end], int(c[end - 1]) + 1, down[start:end], across[start:end])
        for puzzle, (start, end) in zip(cells["puzzle"].iloc[starts].tolist(), pairwise([*starts, len(c)]), strict=True)
    }


def _checked(digits: str, shapes: Sequence[Shape]) -> Iterator[tuple[int, str | None]]:
    """For each grid filled from `digits`: how many of its cells break a rule, and a message about the first one."""
    puzzles = np.frombuffer("".join(shape.cells for shape in shapes).encode(), np.uint8)
    grids = puzzles.copy()
    grids[puzzles != ord(BLACK)] = np.frombuffer(digits.encode(), np.uint8)
    sizes, cols = np.array([(len(shape.cells), shape.cols) for shape in shapes]).T
    starts = sizes.cumsum() - sizes
    r, c = np.divmod(np.arange(len(grids)) - starts.repeat(sizes), cols.repeat(sizes))
    by_column = starts.repeat(sizes) + c * (sizes // cols).repeat(sizes) + r  # where each cell goes when transposed
    order = np.empty_like(by_column)
    order[by_column] = np.arange(len(grids))

    across = _in_broken_run(grids, np.concatenate([shape.across for shape in shapes]))
    down = _in_broken_run(grids[order], np.concatenate([shape.down for shape in shapes])[order])[by_column]
    changed = (grids != puzzles) & (puzzles != ord(EMPTY))
    broken, text = across | down | changed, grids.tobytes().decode()
    for shape, start, count in zip(shapes, starts.tolist(), np.add.reduceat(broken, starts, dtype=int), strict=True):
        if not count:
            yield 0, None
            continue
        end = start + len(shape.cells)
        at = int(broken[start:end].argmax())  # the first cell of a broken run, or a given digit
        if changed[start + at]:
            yield count, f"the given {shape.cells[at]} at {divmod(at, shape.cols)} is changed"
        else:
            yield count, _fault_of_run(text[start:end], shape, at, across[start + at])


def _in_broken_run(cells: NDArray[np.uint8], clues: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Whether each cell is in a run that lacks a digit, repeats one, or misses the clue before it."""
    is_white, is_digit = cells != ord(BLACK), (cells >= ord("1")) & (cells <= ord("9"))
    values = np.where(is_digit, cells - ord("0"), 0).astype(np.int32)
    heads = np.flatnonzero(~is_white)
    lengths = np.diff(heads, append=len(cells)) - 1
    distinct = np.bitwise_count(np.bitwise_or.reduceat(is_digit << values, heads))
    misses_clue = (clues[heads] > 0) & (np.add.reduceat(values, heads) != clues[heads])
    return ((distinct < lengths) | misses_clue).repeat(lengths + 1) & is_white


def _fault_of_run(grid: str, shape: Shape, first: int, is_across: bool) -> str:
    direction, step, clues = ("across", 1, shape.across) if is_across else ("down", shape.cols, shape.down)
    run = grid[first::step].partition(BLACK)[0]
    if not run.isdigit():
        fault = "has a cell that is not one digit from 1 to 9" if NOT_A_DIGIT in run else "has an empty cell"
    elif len(set(run)) < len(run):
        fault = f"repeats a digit: {' '.join(run)}"
    else:
        fault = f"adds up to {sum(map(int, run))}, not {clues[first - step]}"
    return f"the {direction} run from {divmod(first, shape.cols)} {fault}"


def _mark(
    reading: Reading | None, shape: Shape, solution: str, checked: tuple[int, str | None], is_withdrawn: bool
) -> Mark:
    size, (broken_cells, why) = len(shape.givens), checked
    if reading is None:
        return Mark(UNREADABLE, 0.0, f"found no grid or list that fills the {size:,} white cells")
    if reading.length not in (None, size):
        why = f"expected {size:,} digits, found {reading.length:,}"
    elif reading.surplus:
        why = "a digit is not in a white cell"
    elif reading.length is not None:
        why = why or "the digits do not fit the grid"
    if why is None:
        return WITHDRAWN if is_withdrawn else FULL_MARKS
    # Without a single solution to compare with, a cell is right if both of its runs keep the rules.
    right = sum(map(eq, reading.digits, solution)) if solution else size - broken_cells
    return Mark(WRONG, min(right, size + reading.surplus - 1) / (size + reading.surplus), why)
