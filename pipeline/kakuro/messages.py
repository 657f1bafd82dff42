"""The wording that several messages about rules and runs share."""

from pipeline.kakuro.combinations import LONGEST_RUN, greatest_sum, least_sum

RULES = {
    1: "symmetric",
    2: "no lone cell",
    3: "connected",
    4: "(1, 1) is black",
    5: "no run over nine",
    6: "across clues",
    7: "down clues",
    8: "clues can be made",
    9: "one solution",
}
"""A short name for each rule."""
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


def run_name(r: int, c: int, down: bool, clue: int) -> str:
    """The name of the run that follows the black cell (r, c)."""
    return f"{f'column {c} down' if down else f'row {r} across'}, {f'clue {clue}' if clue else 'no clue'}"


def why_not_made(clue: int, length: int) -> str:
    """Why no combination makes `clue` in `length` cells."""
    if length > LONGEST_RUN:
        return f"it has {length} cells, and there are only {LONGEST_RUN} digits"
    least, most = least_sum(length), greatest_sum(length)
    if length == 1:
        return f"one cell holds 1 to {most}, not {clue}"
    return (
        f"{length} different digits add up to {least if least == most else f'between {least} and {most}'}, not {clue}"
    )
