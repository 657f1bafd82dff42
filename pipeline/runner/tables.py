"""One batch through the reader and the stages."""

from collections.abc import Iterator, Set
from typing import Any

import pyarrow as pa

from pipeline.core.graph import evaluate
from pipeline.core.kind import Kind
from pipeline.core.schema import Table
from pipeline.core.tables import checked
from pipeline.inputs.batch import Batch


def made_tables(kind: Kind, batch: Batch, setup: dict[str, Any], wanted: Set[str]) -> Iterator[tuple[Table, pa.Table]]:
    """Each wanted table, checked against its schema."""
    ordered = [name for name in kind.table_names if name in wanted]
    for name, frame in evaluate(kind.graph, setup | kind.read(batch), ordered):
        if name in wanted:
            yield kind.schema(name), checked(frame, kind.schema(name))
