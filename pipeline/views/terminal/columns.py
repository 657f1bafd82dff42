"""Rows as aligned columns of text that is safe to print."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.escaping import printable

GUTTER = "  "
WIDEST = 120
"""A longer text overflows its column, so that one such cell does not pad every row."""


def escaped(texts: pa.Array, escape: Callable[[str], str] = printable) -> pa.Array:
    """Apply `escape` to the texts that hold anything but printable ASCII."""
    unusual = pc.invert(pc.ascii_is_printable(texts)).fill_null(False)
    if not unusual.true_count:
        return texts
    replacements = pa.array(map(escape, texts.filter(unusual).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, unusual, replacements)


def aligned(
    names: Sequence[str], numeric: Sequence[bool], batches: Iterable[Sequence[pa.Array]]
) -> Iterator[list[str]]:
    """Yield the lines of each batch, with a heading before the first. A later batch may widen a column."""
    widths = [0] * len(names)
    for index, batch in enumerate(batches):
        padded = []
        for at, column in enumerate(batch):
            texts = _as_text(column).fill_null("")
            texts = escaped(texts if index else pa.concat_arrays([pa.array([names[at]]), texts]))
            lengths = _lengths(texts)
            widths[at] = min(max(widths[at], pc.max(lengths).as_py() or 0), WIDEST)
            padding = pc.binary_repeat(" ", pc.max_element_wise(pc.subtract(widths[at], lengths), 0))
            padded.append(pc.binary_join_element_wise(*((padding, texts) if numeric[at] else (texts, padding)), ""))
        lines = pc.ascii_rtrim(pc.binary_join_element_wise(*padded, GUTTER), " ").to_pylist()
        yield lines if index else [lines[0], GUTTER.join("-" * width for width in widths), *lines[1:]]


def table_lines(table: pa.Table) -> list[str]:
    numeric = [pa.types.is_integer(field.type) for field in table.schema]
    return next(aligned(table.column_names, numeric, [[column.combine_chunks() for column in table.columns]]))


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_list(column.type):
        return pa.array([None if items is None else str(items) for items in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _lengths(texts: pa.Array) -> pa.Array:
    """How many cells of a terminal each text takes."""
    if not pc.string_is_ascii(texts).false_count:
        return pc.binary_length(texts)
    from rich.cells import cell_len

    return pa.array(map(cell_len, texts.to_pylist()), pa.int32())
