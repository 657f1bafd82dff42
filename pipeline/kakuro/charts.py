"""What the report counts in a collection of Kakuro."""

from pipeline.core.kind import Chart

BREACHES = {
    1: "rule 1: not symmetric",
    2: "rule 2: a run of one cell",
    3: "rule 3: cut off from the rest",
    4: "rule 4: (1, 1) is not black",
    5: "rule 5: a run is too long",
    6: "rule 6: no across clue",
    7: "rule 7: no down clue",
    8: "rule 8: an impossible clue",
    9: "rule 9: no proven unique solution",
}
"""What is wrong where a rule is broken."""

CHARTS = (
    Chart("Levels", ("level",)),
    Chart("Ratings", ("rating",)),
    Chart("Sizes", ("rows", "cols")),
    Chart("Broken rules", ("rule",), "violations", BREACHES),
)
