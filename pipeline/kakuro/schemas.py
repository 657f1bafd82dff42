"""The tables of a Kakuro collection."""

from pipeline.core.schema import METADATA, PUZZLE, REJECTS, Column, Table, answers_table

LEVELS = "easy", "medium", "hard", "expert"
DIRECTIONS = "across", "down"

POSITION = (
    Column("r", "int32", "The cell's row; the black top row is 0"),
    Column("c", "int32", "The cell's column; the black left column is 0"),
)
CELLS = Table(
    "cells",
    "One row for each cell of each grid, in reading order",
    (
        PUZZLE,
        *POSITION,
        Column("white", "bool", "Whether the cell takes a digit"),
        Column("digit", "int32", "The digit given in the cell, or 0"),
        Column("down", "int32", "The clue for the run below the cell, or 0"),
        Column("across", "int32", "The clue for the run to the right of the cell, or 0"),
    ),
)
RUNS = Table(
    "runs",
    "One row for each run, at the black cell before it",
    (
        PUZZLE,
        *POSITION,
        Column("direction", "string", "across or down"),
        Column("length", "int32", "The number of white cells in the run"),
        Column("clue", "int32", "The sum of the run's digits, or 0 if it has no clue"),
    ),
)
MEMBERS = Table(
    "members",
    "Two rows for each white cell, one for each of its runs",
    (
        PUZZLE,
        *POSITION,
        Column("direction", "string", "across or down"),
        Column("run_r", "int32", "The run's r in runs: the row of the black cell before it"),
        Column("run_c", "int32", "The run's c in runs"),
    ),
)
SOLUTIONS = Table(
    "solutions",
    "One row for each white cell of each solution: one solution if solved, two if ambiguous",
    (
        PUZZLE,
        Column("number", "int32", "Which solution, 1 or 2"),
        *POSITION,
        Column("digit", "int32", "The digit in the cell"),
    ),
)
VIOLATIONS = Table(
    "violations",
    "One row for each place where a puzzle breaks one of the nine rules",
    (
        PUZZLE,
        Column("rule", "int32", "The rule's number, 1 to 9"),
        *POSITION,
        Column("message", "string", "What is wrong at that cell"),
        Column("style_only", "bool", "Whether it is only a matter of style, as rules 1 to 4 are"),
    ),
)
STEPS = Table(
    "steps",
    "One row for each hint on the way through each solved puzzle",
    (
        PUZZLE,
        Column("step", "int32", "The hint's place on the path, from 1"),
        *POSITION,
        Column("digit", "int32", "The digit that it puts in the cell"),
        Column("technique", "string", "The hardest technique in its argument, such as pair sum"),
        Column("level", "string", "The level of that technique", categories=LEVELS),
        Column("text", "string", "The argument in words"),
    ),
    on_request=True,
)
ANSWERS = answers_table(
    Column("rows", "int32", "The grid's height, with the black top row"),
    Column("cols", "int32", "The grid's width, with the black left column"),
    Column("solution", "string", "The digits of the white cells in reading order"),
    Column(
        "level",
        "string",
        "The easiest deductions that solve it: easy, medium, hard or expert",
        categories=LEVELS,
    ),
    Column("rating", "float64", "Its difficulty. The whole part is the level, from 1 (easy) to 4 (expert)"),
)
SCHEMAS = REJECTS, METADATA, CELLS, RUNS, MEMBERS, SOLUTIONS, VIOLATIONS, STEPS, ANSWERS
