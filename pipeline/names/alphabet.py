"""The lettering of the grid."""

from string import ascii_uppercase

SIDE = len(ascii_uppercase)
DIGITS = 9
SYMBOL_AT = [row if row == column else row + column for row in ascii_uppercase for column in ascii_uppercase]
"""The symbol of each position, in reading order."""
