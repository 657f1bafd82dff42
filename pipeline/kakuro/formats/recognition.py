"""Guessing from the start of a file whether it holds Kakuro. This module imports neither pandas nor numba."""

import re

# A corner shares no character with a gap, and gaps are possessive, so that no text makes the search slow.
SIGNS = re.compile(
    rb"""
      \d\ ?\\ | \\\ ?\d                                # a clue with a backslash
    | \?\S{0,200}kakuro | kakuro\.html\? | ^\ *kakuro/ | pzprv3
    | ^\ *puzzle\ +kakuro | ^[\ "]*horizontal[\ ",;\t]*+\n[\ "]*+[-\#x] | ^[\ "]*+\*[,;\ \t*"]*+C\d
    | \[\s*+\[\s*+0
    | ^\ *\d+\s+\d+\s+\d+\ +\d+\ +-?\d+\ +-?\d+\s*$    # Kanpen
    | ^[\ \t|"]*+ (?P<corner>[^\w\s,;|"]{1,5}|x+|nd|-1|0([,:/]0)?) GAP
      ( (?P=corner) (GAP (?P=corner))++ (GAP)? \r?$    # a black top row
      | ((?P=corner) GAP)*+ (\d\d?[-,:/]|0?[-,:/]\d|(?<=\ ,)\d) )  # a top row with a clue
    | ^\ *\+-----\+-----\+
    | ^\#\ +\#\s+\#\ +[.1-9]
    """.replace(b"GAP", rb'[\ \t,;|"]++'),
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
GLANCE_BYTES = 1 << 14


def recognise(head: bytes) -> bool:
    return SIGNS.search(head[:GLANCE_BYTES]) is not None
