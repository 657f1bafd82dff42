"""Grading replies to jigsaws. A reply gives the corner product."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from pipeline.core.grading import Mark
from pipeline.inputs.replies import number_mark

if TYPE_CHECKING:
    import pandas as pd

COLUMN = "corner_product"
TABLES: frozenset[str] = frozenset()


def marks(replies: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[Mark]:
    for reply, product in zip(replies["reply"].tolist(), replies[COLUMN].fillna("").tolist(), strict=True):
        yield number_mark(reply, product, "product", ("monsters?", "roughness"))
