"""Grading replies to jigsaws. A reply gives the corner product."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from pipeline.core.grading import Mark
from pipeline.inputs.numbers import number_marks

if TYPE_CHECKING:
    import pandas as pd

COLUMN = "corner_product"
TABLES: frozenset[str] = frozenset()


def marks(replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[Mark]:
    products = replies[COLUMN].fillna("").tolist()
    return number_marks(replies["reply"].tolist(), products, "product|part 1", ("monsters?", "roughness"))
