"""Reading and writing headings. A *heading* is the text above a puzzle, and gives its title and metadata.

The *body* is the puzzle itself. By default, `identities` works out where each heading ends and each body starts. A
reader that has found the bodies already can save that work: its `split` calls `with_headings`, and its `read` passes
the bodies to `identities`.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.core.schema import METADATA
from pipeline.core.tables import TEXT, frame_of
from pipeline.inputs.batch import Batch
from pipeline.inputs.columns import TITLE
from pipeline.inputs.lines import BLANK, CELLS, EMPTY, FIELD, KEY, Flags, Lines, classify, lines_between, matches
from pipeline.inputs.text import Bytes, Offsets, Text

SPACES = " \t\n\x0b\x0c\x1a\xa0"
WORDY = r"[A-WYZa-wyz#\x80-\xff]"
PLAIN_KEY = re.compile(KEY)
PLAIN_VALUE = re.compile(r'[^\s,;"](.*[^\s,;])?')
FIELDS = pa.schema([("index", pa.int64()), ("key", pa.large_string()), ("value", pa.large_string())])
"""The schema of metadata for the puzzles of a batch, by index."""


def heading(title: str | None, metadata: Mapping[str, str] | Iterable[tuple[str, str]] = ()) -> str:
    """Write a heading for a puzzle of any kind. Reading it gives back exactly this title and metadata."""
    fields = [] if title is None else [(TITLE, title)]
    for key, value in dict(metadata).items():
        is_plain = key.isascii() and PLAIN_KEY.fullmatch(key) and key.lower() != TITLE
        fields.append((key if is_plain else _quoted(key).replace(":", r"\u003a"), value))
    return "".join(
        f"# {key}: {value if value.isprintable() and PLAIN_VALUE.fullmatch(value) else _quoted(value)}\n"
        for key, value in fields
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def with_headings(text: Text, bodies: Offsets, body_ends: Offsets) -> Offsets:
    """The offset at which each puzzle's heading starts. `bodies` and `body_ends` are offsets of line starts.

    A heading is all the text after the previous body, except that body's footer. A footer is text directly below a body
    that has a blank line after it.
    """
    fronts = text.bounds[np.searchsorted(text.bounds, bodies, "right") - 1]
    gaps = np.maximum(fronts, np.append(0, body_ends)[:-1])
    headed = np.flatnonzero(bodies - gaps > 1)
    starts = bodies.copy()
    if len(headed):
        texts, owners, offsets = lines_between(text.array, gaps[headed], bodies[headed])
        blank = matches(texts, EMPTY)
        footer_ends = _first(owners[blank], offsets[blank], gaps[headed])
        kept = ~blank & ((offsets >= footer_ends[owners]) | (gaps == fronts)[headed][owners])
        starts[headed] = _first(owners[kept], offsets[kept], bodies[headed])
    return starts


def _first(owners: Offsets, values: Offsets, defaults: Offsets) -> Offsets:
    """Group `values` by the sorted indexes `owners`, and take the first of each. Empty group i gets `defaults[i]`."""
    firsts = np.diff(owners, prepend=-1) > 0
    found = defaults.copy()
    found[owners[firsts]] = values[firsts]
    return found


def identities(
    batch: Batch,
    good: Offsets,
    fingerprints: Sequence[str] | None = None,
    bodies: Offsets | None = None,
    fields: Sequence[pa.Table] = (),
) -> dict[str, pd.DataFrame]:
    """Build the tables `puzzles` and `metadata`. `good` holds the indexes of the puzzles that are not rejected.

    Titles and metadata come from the heading above each puzzle. Pass `bodies`, the offsets at which the headings end,
    if `split` used `with_headings`. `fields` is more metadata that the reader found, with the schema `FIELDS`.
    """
    if bodies is None:
        data, heads, ends, bodies = _found_headings(batch, good)
    else:
        data, heads, ends = batch.array, batch.starts[good], bodies
    headed = ends > heads
    titles, facts = pa.nulls(len(good), pa.large_string()), FIELDS.empty_table()
    if headed.any() or fields:
        named, facts = _read_headings(data, good[headed], heads[headed], ends[headed])
        for own in fields:
            own = own.filter(np.isin(own["index"], good))
            is_title = pc.equal(own["key"], TITLE)
            named = pa.concat_tables([named, own.filter(is_title)])
            facts = pa.concat_tables([facts, own.filter(pc.invert(is_title))])
        last = np.full(len(batch), -1)
        np.maximum.at(last, named["index"].to_numpy(), np.arange(len(named)))
        titles = named["value"].take(pa.array(last[good], mask=last[good] < 0))
    description = {
        "line": batch.lines(good, bodies),
        "title": pd.array(titles, TEXT),
        "fingerprint": pd.array(pa.array(fingerprints or pa.nulls(len(good)), pa.large_string()), TEXT),
    }
    puzzles = frame_of(batch.identity(good) | description)
    return batch.with_columns({"puzzles": puzzles, "metadata": _metadata(batch, facts)})


def _found_headings(batch: Batch, good: Offsets) -> tuple[Bytes, Offsets, Offsets, Offsets]:
    """Find the headings of the puzzles `good`.

    Returns a text that holds the headings, their starts and ends in that text, and the offsets of the bodies in the
    batch.
    """
    # The heading of a text's first puzzle may lie before the cut, so the puzzle before it is put back.
    above = [batch.above.get(i, b"") for i in range(len(batch.lengths))]
    texts = (batch.data[begin:end] for begin, end in pairwise(batch.bounds.tolist()))
    shifts = np.cumsum([0, *map(len, above)])
    text = Text(b"".join(chain.from_iterable(zip(above, texts, strict=True))), batch.bounds + shifts)
    shift = shifts[np.searchsorted(batch.bounds, batch.starts, "right")]
    starts = np.union1d(batch.starts + shift, text.bounds[:-1][np.diff(shifts) > 0])
    bodies, body_ends = _bodies(text, starts)
    at = np.searchsorted(starts, (batch.starts + shift)[good])
    return text.array, with_headings(text, bodies, body_ends)[at], bodies[at], bodies[at] - shift[good]


def _bodies(text: Text, starts: Offsets) -> tuple[Offsets, Offsets]:
    """The offsets at which each puzzle's body starts and ends, judged by the rules that all kinds share."""
    lines = Lines.of(text.array)
    texts = lines.texts(np.arange(len(lines)))
    classes = classify(texts)
    firsts = np.searchsorted(lines.begins, starts, "right") - 1
    file_ends = np.searchsorted(lines.begins, text.bounds[np.searchsorted(text.bounds, starts, "right")])
    limits = np.minimum(np.append(firsts[1:], len(lines)), file_ends)
    # A line such as `17` or `1.2.3` is a row if it starts a puzzle or touches another such line, and else a title.
    has_no_word = (classes != BLANK) & ~(matches(texts, WORDY) & (classes != CELLS))
    opens = np.isin(np.arange(len(lines)), np.append(firsts, file_ends))
    follows = has_no_word & np.roll(has_no_word, 1) & ~opens
    is_row = (classes == CELLS) | follows | np.roll(follows, -1)
    is_row[firsts] |= has_no_word[firsts]
    rows = np.append(np.flatnonzero(is_row), len(lines))
    tops, bottoms = rows[np.searchsorted(rows, firsts)], rows[np.searchsorted(rows, limits) - 1] + 1
    # A puzzle that is all words is its first paragraph.
    blanks = np.append(np.flatnonzero(classes == BLANK), len(lines))
    paragraph_ends = np.minimum(blanks[np.searchsorted(blanks, firsts)], limits)
    has_rows = tops < limits
    bodies = np.maximum(starts, lines.begins[np.where(has_rows, tops, firsts)])
    return bodies, np.maximum(bodies, lines.begins[np.where(has_rows, bottoms, paragraph_ends)])


def _metadata(batch: Batch, facts: pa.Table) -> pd.DataFrame:
    """The table `metadata`. If a puzzle has a key twice, the last value counts."""
    if len(facts) > 1:
        keys = facts["key"].combine_chunks().dictionary_encode()
        pairs = pd.Series(facts["index"].to_numpy() * len(keys.dictionary) + keys.indices.to_numpy())
        facts = facts.filter(~pairs.duplicated(keep="last").to_numpy()).sort_by("index")
    columns = batch.ids(facts["index"].to_numpy()), pd.array(facts["key"], TEXT), pd.array(facts["value"], TEXT)
    return frame_of(dict(zip(METADATA.names, columns, strict=True)))


def _read_headings(data: Bytes, index: Offsets, starts: Offsets, ends: Offsets) -> tuple[pa.Table, pa.Table]:
    """Parse headings into two tables with the schema `FIELDS`: the possible titles, and the other fields.

    The caller keeps each puzzle's last possible title, so a `title:` line wins. Otherwise the title is the first line
    that is not `Key: value`, in the last paragraph that has such a line.
    """
    raw, owners, _ = lines_between(data, starts, ends)
    blank, is_field = matches(raw, EMPTY), matches(raw, FIELD)
    lines = pc.utf8_trim(_decoded(raw), SPACES + ",;")
    lines = _replaced(lines, matches(lines, '^"[^"]*"$'), lambda cells: pc.utf8_trim(cells, '"'))  # as a CSV has it
    lines = pc.utf8_ltrim(lines, SPACES + "#/")

    plain = pc.utf8_trim(lines, SPACES + "*=-")
    candidates = np.flatnonzero(~blank & ~is_field & (pc.binary_length(plain).to_numpy() > 0))
    paragraphs = (np.cumsum(blank) + owners)[candidates]
    candidates = candidates[np.diff(paragraphs, prepend=-1) > 0]
    titles = pa.table([index[owners[candidates]], pa.nulls(len(candidates)), plain.take(candidates)], schema=FIELDS)

    halves = pc.split_pattern(lines.filter(is_field), ":", max_splits=1)
    keys, values = (pc.utf8_trim(pc.list_element(halves, half), SPACES + ",") for half in (0, 1))
    fields = pa.table([index[owners[is_field]], _unquoted(keys), _unquoted(values)], schema=FIELDS)
    is_title = pc.equal(pc.ascii_lower(keys), TITLE)
    return pa.concat_tables([titles, fields.filter(is_title)]), fields.filter(pc.invert(is_title))


def _decoded(raw: pa.Array) -> pa.Array:
    """Binary values as text, with U+FFFD for what is not UTF-8."""
    try:
        return raw.cast(pa.large_string())
    except pa.ArrowInvalid:
        return pa.array([value.decode(errors="replace") for value in raw.to_pylist()], pa.large_string())


def _unquoted(texts: pa.Array) -> pa.Array:
    def value_of(text: str) -> str:
        with suppress(ValueError):
            return json.loads(text, strict=False).encode(errors="replace").decode()
        return text

    quoted = pc.starts_with(texts, '"').to_numpy(False)
    return _replaced(texts, quoted, lambda some: pa.array(map(value_of, some.to_pylist()), texts.type))


def _replaced(texts: pa.Array, which: Flags, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return pc.replace_with_mask(texts, which, change(texts.filter(which))) if which.any() else texts
