"""The lettering of the grid, and the characters of its text."""

from string import ascii_uppercase

SIDE = len(ascii_uppercase)
DIGITS = 9
ONE_OR_TWO_LETTERS = "[A-Za-z]{1,2}"
SYMBOL_AT = [row if row == column else row + column for row in ascii_uppercase for column in ascii_uppercase]
"""The symbol of each position, in reading order."""

CELL_SEPARATORS = b",;\t|"
SEPARATORS = CELL_SEPARATORS + b' "\x1a'
"""The characters that are allowed between the digits of a row."""
SURE_DIGITS = 20
"""A line with at least this many digits is a row, and not a title."""
