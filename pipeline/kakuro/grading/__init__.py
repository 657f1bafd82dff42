"""Grading replies to Kakuro: `marking` checks an answer against the rules, and the other modules read it."""

from pipeline.core.kind import Lazy

COLUMN = "solution"
TABLES = frozenset({"cells"})
marks = Lazy("pipeline.kakuro.grading.marking:marks")
