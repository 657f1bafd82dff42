"""A printable book of any kind of puzzle: a title page, the rules, the puzzles by level, and the answers."""
