"""Whether a file looks like Kakuro, at a glance and with no heavy import."""

import re

SIGNS = re.compile(
    rb"""
      \d\ ?\\ | \\\ ?\d                                   # a clue with a backslash
    | \?\S*kakuro | kakuro\.html\? | ^\s*kakuro/ | pzprv3
    | \[\s*\[\s*0
    | ^\ *\d+\s+\d+\s+\d+\ +\d+\ +-?\d+\ +-?\d+\s*$       # Kanpen
    | ^[\ \t|"]*(?P<corner>[^\w\s]{1,5}|x+|nd|-1|0([,:/]0)?)[\ \t,;|"]+  # a black corner, then more or a clue
      ((?P=corner)([\ \t,;|"]+(?P=corner))+[\ \t,;|"]*\r?$ | ((?P=corner)[\ \t,;|"]+){0,500}(\d\d?[-,:/]|0?[-,:/]\d))
    | ^\s*\+-----\+-----\+
    | ^\#\ +\#\s+\#\ +[.1-9]
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
GLANCE_BYTES = 1 << 14


def recognise(head: bytes) -> bool:
    return SIGNS.search(head[:GLANCE_BYTES]) is not None
