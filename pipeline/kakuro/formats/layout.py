"""Where puzzles start and which layout each has: a small automaton over the sorts of the lines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.compiled.jit import kernel
from pipeline.inputs.text import Offsets
from pipeline.kakuro.formats import line_types as line
from pipeline.kakuro.formats.line_types import Lines

STATES = range(17)
(
    FRONT,  # before a file's first puzzle, where any text is a title
    GAP,
    PROSE,  # text with something like a cell in it: the title of what follows at once, or else a bad puzzle
    STRAY,  # text among puzzles of one line each: a bad puzzle
    HEAD,  # sizes or column numbers
    FRAME,  # the top rule of a boxed grid
    KANPEN_GAP,
    PZPR_GAP,
    LIST_GAP,
    # From here on, the line is in the body of a puzzle.
    GRID,
    RULED,
    SIZED_GRID,
    KANPEN,
    PZPR,
    LIST,
    ONE_LIST,
    LINK,
) = STATES
START = 0x80  # added to a state: a new puzzle starts on this line
ROWS = (line.ROW, line.DOTS, line.NUMBERS, line.LIST_PART)
FRAMING = (line.SIZE, line.NUMBERS, line.RULE)
TEXTS = (line.TEXT, line.PZPR_TRAILER)


def _transitions() -> NDArray[np.uint8]:
    """The state after a line, by the state before it and the line's sort."""
    own = {line.LINK: LINK, line.PZPR_HEAD: PZPR, line.LIST_WHOLE: ONE_LIST, line.LIST_HEAD: LIST}
    opening = dict.fromkeys(ROWS, GRID) | own
    opening |= {line.SIZE: HEAD, line.NUMBERS: HEAD, line.RULE: FRAME, line.LIST_PART: LIST}
    anywhere = {sort: state | START for sort, state in own.items()} | {line.BLANK: GAP}
    between = {sort: state | START for sort, state in opening.items()} | dict.fromkeys(TEXTS, PROSE | START)
    after_one_line = between | dict.fromkeys((*TEXTS, line.WORDS), STRAY | START) | {line.BLANK: GAP}
    # A sort that is not listed leaves the state as it is.
    moves = {
        FRONT: between | dict.fromkeys(TEXTS, FRONT),
        GAP: between,
        PROSE: opening | {line.BLANK: GAP},
        STRAY: after_one_line,
        HEAD: anywhere | dict.fromkeys(ROWS, SIZED_GRID) | {line.NUMBERS: KANPEN, line.RULE: FRAME, line.BLANK: HEAD},
        FRAME: anywhere | dict.fromkeys(ROWS, GRID),
        GRID: anywhere | {line.RULE: RULED},
        RULED: anywhere | dict.fromkeys(ROWS, GRID) | {sort: between[sort] for sort in FRAMING},
        SIZED_GRID: anywhere | {line.SIZE: HEAD | START},
        KANPEN: anywhere | {line.SIZE: HEAD | START, line.BLANK: KANPEN_GAP},
        KANPEN_GAP: between | {line.DOTS: KANPEN},
        PZPR: {line.PZPR_HEAD: PZPR | START, line.BLANK: PZPR_GAP},  # a trailer may hold links and lists
        PZPR_GAP: between | {line.PZPR_TRAILER: PZPR},
        LIST: anywhere | {line.BLANK: LIST_GAP},
        LIST_GAP: between | {line.LIST_PART: LIST},
        ONE_LIST: after_one_line | {line.WORDS: GAP},
        LINK: after_one_line,
    }
    return np.array([[moves[state].get(sort, state) for sort in line.SORTS] for state in STATES], np.uint8)


TRANSITIONS = _transitions()


def states_of(lines: Lines, fronts: Offsets) -> NDArray[np.uint8]:
    """The state after each line, with `START` added. A file begins at each of the offsets `fronts`."""
    is_front = np.zeros(len(lines.begins), np.bool_)
    is_front[np.searchsorted(lines.begins, fronts)] = True
    states = np.empty_like(lines.sorts)
    _walk(TRANSITIONS, lines.sorts, is_front, states)
    return states


@kernel
def _walk(
    transitions: NDArray[np.uint8], sorts: NDArray[np.uint8], is_front: NDArray[np.bool_], states: NDArray[np.uint8]
) -> None:
    state = np.int64(FRONT)
    for at in range(len(sorts)):
        states[at] = transitions[FRONT if is_front[at] else state, sorts[at]]
        state = states[at] & ~START


class Bodies(NamedTuple):
    """Puzzle puzzles[i] starts at line heads[i], and its body is the lines from firsts[i] to before ends[i]."""

    puzzles: Offsets
    heads: Offsets
    firsts: Offsets
    ends: Offsets

    def only(self, which: NDArray[np.bool_]) -> "Bodies":
        return Bodies(*(column[which] for column in self))


def bodies_of(lines: Lines, starts: Offsets, ends: Offsets) -> tuple[Bodies, NDArray[np.uint8]]:
    """The lines of the puzzles that lie between these offsets, and the state of each one's body: `PROSE` if none."""
    states = np.append(states_of(lines, starts) & ~np.uint8(START), np.uint8(GRID))
    heads, tails = np.searchsorted(lines.begins, starts), np.searchsorted(lines.begins, ends)
    # Words below a body are no part of it. Between its rows they are a garbled row.
    in_body = np.flatnonzero(
        (states >= GRID) & np.append((lines.sorts != line.WORDS) & (lines.sorts != line.COMMENT), True)
    )
    firsts, lasts = in_body[np.searchsorted(in_body, heads)], in_body[np.searchsorted(in_body, tails) - 1]
    return Bodies(np.arange(len(starts)), heads, firsts, lasts + 1), np.where(firsts < tails, states[firsts], PROSE)
