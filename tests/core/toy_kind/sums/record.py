from dataclasses import dataclass

from pipeline.core.kind import Kind, Lazy, option
from pipeline.core.schema import METADATA, PUZZLE, REJECTS, Column, Table, answers_table


@dataclass(frozen=True)
class Options:
    least: int = option(0, "The least number that may be missing")


TERMS = Table(
    "terms", "The numbers given", (PUZZLE, Column("term", "int64", "Left"), Column("total", "int64", "Right"))
)
KIND = Kind(
    name="sums",
    schemas=(REJECTS, METADATA, TERMS, answers_table(Column("missing", "int64", "The number in place of the ?"))),
    options=Options,
    recognise=lambda head: b"+ ? =" in head,
    batch_bytes=1 << 20,
    puzzle_bytes=1 << 10,
    split=Lazy("sums.reader:split"),
    read=Lazy("sums.reader:read"),
    stages="sums.stages",
)
