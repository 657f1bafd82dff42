"""What each line of a text holds, counted without a Python loop."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.names.alphabet import SIDE
from pipeline.text import NEWLINE, Bytes, Offsets

ZERO = np.uint8(ord("0"))
CELL_SEPARATORS = b",;\t|"
SEPARATORS = CELL_SEPARATORS + b' "\x1a'


@dataclass(frozen=True)
class Lines:
    data: bytes

    @cached_property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def ends(self) -> Offsets:
        return np.flatnonzero(self.array == NEWLINE)

    @cached_property
    def starts(self) -> Offsets:
        return np.append(0, self.ends + 1)[:-1]

    @cached_property
    def separators(self) -> bytes:
        """Those that occur."""
        return bytes(separator for separator in SEPARATORS if separator in self.data)

    @cached_property
    def is_digit(self) -> NDArray[np.bool_]:
        return self.array - ZERO < 10

    @cached_property
    def strays(self) -> Offsets:
        """For each line, how many bytes are neither digits nor separators."""
        known = self.is_digit | (self.array == NEWLINE)
        for separator in self.separators:
            known |= self.array == separator
        return np.bincount(np.searchsorted(self.ends, np.flatnonzero(~known)), minlength=len(self.ends))

    @cached_property
    def digits(self) -> Offsets:
        return self._count(self.is_digit) if self.separators else self.ends - self.starts - self.strays

    @cached_property
    def is_row(self) -> NDArray[np.bool_]:
        """Whether a line is meant as a row of a grid. The others are empty, or titles such as "Puzzle 12"."""
        return (self.digits >= SIDE // 2) & (self.digits > self.strays) | (self.digits > 0) & (self.strays == 0)

    @cached_property
    def is_sound(self) -> NDArray[np.bool_]:
        """Whether a line is a whole row, with no two digits in one cell of a spreadsheet."""
        sound = (self.digits == SIDE) & (self.strays == 0)
        if any(separator in CELL_SEPARATORS for separator in self.separators):
            touching = np.append(self.is_digit[1:] & self.is_digit[:-1], False)
            if touching.any():
                pairs = self._count(touching)
                in_cells = self._count(np.isin(self.array, list(CELL_SEPARATORS), kind="table")) >= SIDE // 2
                sound &= (pairs == 0) | (pairs == SIDE - 1) | ~in_cells
        return sound

    def rows(self, lines: Offsets) -> Bytes:
        """The digits of these sound lines, as characters, one row each."""
        if not len(lines):
            return np.empty((0, SIDE), np.uint8)
        array, starts = self.array, self.starts
        if self.separators:
            array = np.frombuffer(self.data.translate(None, self.separators), np.uint8)
            starts = np.append(0, np.cumsum(self.digits + self.strays + 1))
        return np.lib.stride_tricks.sliding_window_view(array, SIDE)[starts[lines]]

    def _count(self, mask: NDArray[np.bool_]) -> Offsets:
        # Narrow sums are several times as fast.
        narrow = np.uint8 if (self.ends - self.starts).max(initial=0) < 256 else np.int64
        return np.add.reduceat(mask.view(np.uint8), self.starts, dtype=narrow).astype(np.int64)
