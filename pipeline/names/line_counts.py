"""What each line of a text holds, counted without a Python loop."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.text import NEWLINE, Bytes, Offsets
from pipeline.names.alphabet import CELL_SEPARATORS, SEPARATORS, SIDE, SURE_DIGITS

ZERO = np.uint8(ord("0"))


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
        if len(known) - np.count_nonzero(known) > len(self.ends):
            return self._count(~known)
        return np.bincount(np.searchsorted(self.ends, np.flatnonzero(~known)), minlength=len(self.ends))

    @cached_property
    def digits(self) -> Offsets:
        return self._count(self.is_digit) if self.separators else self.ends - self.starts - self.strays

    @cached_property
    def is_blank(self) -> NDArray[np.bool_]:
        return self.digits + self.strays == 0

    @cached_property
    def is_row(self) -> NDArray[np.bool_]:
        """Whether a line is surely meant as a row: it is mostly digits and nearly long enough, or one of a kind."""
        sure = (self.digits >= SURE_DIGITS) & (self.digits > self.strays)
        # Titles come in ones and twos. Three lines alike are a grid of another size, or one with dots for zeros.
        others = np.flatnonzero(~sure & ~self.is_blank)
        width = (self.digits + self.strays)[others]
        shape = np.where(self.strays[others] == 0, 0, np.where(width >= SURE_DIGITS, width, -1 - others))
        alike = (np.diff(others) == 1) & (np.diff(shape) == 0)
        middles = others[1:-1][alike[:-1] & alike[1:]]
        sure[middles - 1] = sure[middles] = sure[middles + 1] = True
        return sure

    @cached_property
    def is_row_like(self) -> NDArray[np.bool_]:
        """Whether a line is a row if one is missing in its place, and else a title."""
        return (self.digits > self.strays) | (self.digits + self.strays == SIDE)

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
        # Narrow sums are faster.
        narrow = np.uint8 if (self.ends - self.starts).max(initial=0) < 256 else np.int64
        return np.add.reduceat(mask.view(np.uint8), self.starts, dtype=narrow).astype(np.int64)
