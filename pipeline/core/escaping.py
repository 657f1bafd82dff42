"""Keeping users' text from acting on a terminal or a spreadsheet."""

import re

# Control characters, the marks that reorder a line, and bytes of a file name that are not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
FORMULA = r"^(?:\s*[=+\-@]|\t)"
"""The start of a cell that a spreadsheet would run as a formula."""


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal would obey written as an escape."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
