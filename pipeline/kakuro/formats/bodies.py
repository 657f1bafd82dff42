"""Finding where puzzles start and which format each has, with a finite automaton over the types of the lines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.jit import as_int, kernel
from pipeline.inputs.lines import Flags
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import line_types as line
from pipeline.kakuro.formats.line_types import TypedLines, numbers_on

STATES = range(17)
(
    GAP,  # between puzzles
    SIZED,  # between puzzles, after a line with a size
    KANPEN_GAP,
    LIST_GAP,
    FOREIGN_GAP,
    FRAME,  # the line above the top row of a boxed grid
    # From here on, the line is in the body of a puzzle.
    GRID,
    RULED,
    SIZED_GRID,
    KANPEN,
    LIST,
    ONE_LIST,
    LINK,
    PZPR,
    PAGE,
    MATRICES,
    FOREIGN,
) = STATES
START = 0x80  # added to a state: a new puzzle starts on this line
ROWS = (line.ROW, line.TOP, line.DOTS, line.NUMBERS)
TEXTS = (line.WORDS, line.LABEL)


def _transitions() -> NDArray[np.uint8]:
    """The automaton's table: [state before a line, the line's type] gives the state after the line."""
    heads = {line.LINK: LINK, line.LIST_WHOLE: ONE_LIST, line.LIST_HEAD: LIST, line.FOREIGN: FOREIGN}
    heads |= {
        line.PZPR_HEAD: PZPR,
        line.PAGE_HEAD: PAGE,
        line.MATRIX_HEAD: MATRICES,
        line.TOP: GRID,
        line.COLUMNS: FRAME,
    }
    anywhere = {head: state | START for head, state in heads.items()} | {line.BLANK: GAP, line.SIZE: SIZED}
    between = anywhere | dict.fromkeys(ROWS, GRID | START) | {line.RULE: FRAME | START, line.LIST_PART: LIST | START}
    in_grid = anywhere | dict.fromkeys(TEXTS, GAP)
    after_whole = between | dict.fromkeys(TEXTS, GAP)
    sized = dict.fromkeys(ROWS, SIZED_GRID | START) | {line.NUMBERS: KANPEN | START, line.BLANK: SIZED}
    # A type that is not listed leaves the state as it is.
    moves = {
        GAP: between | {line.INSIDE: PAGE},  # only a body's first line tells its format
        SIZED: between | sized,
        FRAME: anywhere | dict.fromkeys(ROWS, GRID),
        GRID: in_grid | {line.RULE: RULED},
        RULED: in_grid | {line.RULE: FRAME | START},
        SIZED_GRID: in_grid | {line.TOP: SIZED_GRID, line.RULE: RULED},
        KANPEN: anywhere | {line.BLANK: KANPEN_GAP, line.RULE: FRAME | START},
        KANPEN_GAP: between | {line.BLANK: KANPEN_GAP, line.DOTS: KANPEN, line.NUMBERS: KANPEN},
        LIST: anywhere | {line.BLANK: LIST_GAP, line.RULE: FRAME | START},
        LIST_GAP: between | {line.BLANK: LIST_GAP, line.LIST_PART: LIST},
        FOREIGN: anywhere | {line.BLANK: FOREIGN_GAP, line.FOREIGN: FOREIGN, line.RULE: FRAME | START},
        FOREIGN_GAP: between | {line.BLANK: FOREIGN_GAP, line.FOREIGN: FOREIGN},
        **dict.fromkeys((ONE_LIST, LINK, PZPR, PAGE, MATRICES), after_whole),
    }
    moves[RULED] |= dict.fromkeys(set(ROWS) - {line.TOP}, GRID)
    return np.array([[moves[state].get(each, state) for each in line.TYPES] for state in STATES], np.uint8)


TRANSITIONS = _transitions()


def states_of(lines: TypedLines, breaks: Offsets) -> NDArray[np.uint8]:
    """Run the automaton, and return its state after each line. It restarts at each of `breaks`."""
    is_break = np.zeros(len(lines) + 1, np.bool_)
    is_break[breaks] = True
    states = np.empty_like(lines.types)
    _walk(TRANSITIONS, lines.types, is_break, states)
    return states


@kernel
def _walk(transitions: NDArray[np.uint8], types: NDArray[np.uint8], is_break: Flags, states: NDArray[np.uint8]) -> None:
    state = as_int(GAP)
    for at in range(len(types)):
        states[at] = transitions[GAP if is_break[at] else state, types[at]]
        state = as_int(states[at]) & ~START


def block_starts(flags: Flags, breaks: Offsets, lines: Offsets) -> Offsets:
    """For each of `lines`, the first line of the block of consecutive flagged lines that it is in."""
    opens = np.append(flags, False) & ~np.append(False, flags)
    opens[breaks] = True
    firsts = np.flatnonzero(opens)
    return firsts[np.searchsorted(firsts, lines, "right") - 1]


class Bodies(NamedTuple):
    """Where some puzzles are in the text. Each field is an array with one entry for each puzzle."""

    puzzles: Offsets  # the puzzle's index in the batch
    heads: Offsets  # its first line, which may be a title
    firsts: Offsets  # the first line of its body
    ends: Offsets  # the line after its body
    formats: NDArray[np.uint8]  # the state at the body's first line, or GAP if there is no body

    def only(self, which: Flags | Offsets) -> "Bodies":
        return Bodies._make(column[which] for column in self)


def bodies_of(lines: TypedLines, states: NDArray[np.uint8], heads: Offsets, tails: Offsets) -> Bodies:
    """Find the body of each puzzle. Puzzle i takes the lines from `heads[i]` to just before `tails[i]`."""
    states = np.append(states & ~np.uint8(START), np.uint8(GRID))
    # Text below a body is not part of it. Text between its rows is a bad row.
    in_body = np.flatnonzero((states >= GRID) & np.append(lines.types > line.LABEL, True))
    firsts, lasts = in_body[np.searchsorted(in_body, heads)], in_body[np.searchsorted(in_body, tails) - 1]
    found = firsts < tails
    firsts, ends = np.where(found, firsts, heads), np.where(found, lasts + 1, tails)
    return Bodies(np.arange(len(heads)), heads, firsts, ends, np.where(found, states[firsts], GAP).astype(np.uint8))


def stated_sizes(lines: TypedLines, heads: Offsets, firsts: Offsets) -> tuple[Offsets, Offsets]:
    """Read the size that is written above each body, as two numbers on one line or on two lines.

    Returns the two numbers and the size's first line. For a body with no size, they are (0, 0) and its own first line.
    """
    sizes = np.append([-2, -2], lines.of_type(line.SIZE))
    after = np.searchsorted(sizes, firsts)
    last, before = sizes[after - 1], sizes[after - 2]
    (values, count), (earlier, earlier_count) = (numbers_on(lines, np.maximum(each, 0)) for each in (last, before))
    on_one_line = (count == 2) & (last >= heads)
    on_two_lines = (count == 1) & (earlier_count == 1) & (before >= heads) & (before == last - 1)
    stated = np.where(on_two_lines[:, None], np.column_stack([earlier[:, 0], values[:, 0]]), values[:, :2])
    first_line = np.select([on_one_line, on_two_lines], [last, before], firsts)
    return stated * (on_one_line | on_two_lines)[:, None], first_line
