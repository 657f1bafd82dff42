"""The tables of a collection of hidden names."""

from pipeline.core.schema import METADATA, PUZZLE, REJECTS, Column, Table, answers_table

ROW = Column("r", "int32", "The row, from 0 for A")
COLUMN = Column("c", "int32", "The column, from 0 for A")
DIGIT = Column("digit", "int32", "The digit in the circle, 1 to 9", compress=False, dictionary=True)
SYMBOL = Column("symbol", "string", "The row's letter and the column's, or the one letter on the diagonal")

SCHEMAS = (
    REJECTS,
    METADATA,
    Table("symbols", "The symbols to ignore, with their positions", (SYMBOL, ROW, COLUMN)),
    Table("circles", "Every circle of every puzzle", (PUZZLE, ROW, COLUMN, DIGIT)),
    Table("valid", "The circles that stand on none of the ignored symbols", (PUZZLE, ROW, COLUMN, DIGIT, SYMBOL)),
    answers_table(Column("name", "string", "The hidden name, in upper case")),
)
