"""Counting the digits and other characters in each line of a text, with numpy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.lines import BLANK, CELLS, Flags, Lines, classify
from pipeline.inputs.text import NEWLINE, Bytes, Offsets
from pipeline.names.alphabet import CELL_SEPARATORS, SEPARATORS, SIDE, SURE_DIGITS

ZERO = np.uint8(ord("0"))
IS_SEPARATOR = np.isin(np.arange(256), list(SEPARATORS))


@dataclass(frozen=True)
class LineCounts:
    data: bytes

    @cached_property
    def lines(self) -> Lines:
        return Lines.of(np.frombuffer(self.data, np.uint8))

    @cached_property
    def widths(self) -> Offsets:
        return np.diff(self.lines.begins) - 1

    @cached_property
    def separators(self) -> bytes:
        """The separators that occur in the text."""
        return bytes(separator for separator in SEPARATORS if separator in self.data)

    @cached_property
    def is_digit(self) -> Flags:
        return self.lines.data - ZERO < 10

    @cached_property
    def others(self) -> tuple[Bytes, Offsets]:
        """The bytes that are neither digits nor line ends, and the line of each."""
        offsets = np.flatnonzero(~self.is_digit & (self.lines.data != NEWLINE))
        runs = np.flatnonzero(np.diff(offsets, prepend=-2) > 1)
        lines = np.searchsorted(self.lines.begins, offsets[runs], "right") - 1
        return self.lines.data[offsets], lines.repeat(np.diff(runs, append=len(offsets)))

    @cached_property
    def is_packed(self) -> bool:
        """Whether nearly all bytes are digits. Listing the other bytes is then faster than counting by line."""
        return int(np.count_nonzero(self.is_digit)) + len(self.lines) > 0.9 * len(self.data)

    @cached_property
    def digits(self) -> Offsets:
        if self.is_packed:
            return self.widths - np.bincount(self.others[1], minlength=len(self.lines))
        return self._count(self.is_digit)

    @cached_property
    def strays(self) -> Offsets:
        """For each line, how many bytes are neither digits nor separators."""
        if self.is_packed:
            others, lines = self.others
            return np.bincount(lines[~IS_SEPARATOR[others]], minlength=len(self.lines))
        known = self.is_digit | (self.lines.data == NEWLINE)
        for separator in self.separators:
            known |= self.lines.data == separator
        return np.zeros(len(self.lines), np.int64) if known.all() else self._count(~known)

    @cached_property
    def is_row(self) -> Flags:
        """Whether a line is surely a row of this kind of puzzle, even if it has a typing error."""
        return (self.digits >= SURE_DIGITS) & (self.strays <= 1)

    @cached_property
    def classes(self) -> NDArray[np.uint8]:
        classes = self.is_row * np.uint8(CELLS - BLANK) + np.uint8(BLANK)
        unknown = np.flatnonzero(~self.is_row & (self.widths > 0))
        classes[unknown] = classify(self.lines.texts(unknown))
        return classes

    @cached_property
    def is_sound(self) -> Flags:
        """Whether a line is a valid row: 26 digits, no stray character, and no spreadsheet cell with two digits."""
        sound = (self.digits == SIDE) & (self.strays == 0)
        wide = sound & (self.widths >= SIDE + SIDE // 2)
        if wide.any() and any(separator in CELL_SEPARATORS for separator in self.separators):
            pairs = self._count(np.append(self.is_digit[1:] & self.is_digit[:-1], False))
            doubtful = wide & (pairs > 0) & (pairs < SIDE - 1)
            if doubtful.any():
                in_cells = self._count(np.isin(self.lines.data, list(CELL_SEPARATORS), kind="table")) >= SIDE // 2
                sound &= ~(doubtful & in_cells)
        return sound

    def rows(self, lines: Offsets) -> Bytes:
        """The digits of these valid rows, as an array [row, column] of characters."""
        if not len(lines):
            return np.empty((0, SIDE), np.uint8)
        array, begins = self.lines.data, self.lines.begins
        if (self.widths[lines] > SIDE).any():
            array = np.frombuffer(self.data.translate(None, self.separators), np.uint8)
            begins = np.append(0, np.cumsum(self.digits + self.strays + 1))
        # As items of 26 bytes, whole rows are copied at once.
        windows = np.ndarray(len(array) - SIDE + 1, f"V{SIDE}", array, strides=(1,))
        return windows[begins[lines]].view(np.uint8).reshape(-1, SIDE)

    def _count(self, mask: Flags) -> Offsets:
        # Narrow sums are faster.
        narrow = np.uint8 if self.widths.max(initial=0) < 256 else np.int64
        return np.add.reduceat(mask.view(np.uint8), self.lines.begins[:-1], dtype=narrow).astype(np.int64)
