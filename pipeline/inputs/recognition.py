"""Recognising which kind of puzzle a file, a table or an archive's member holds, from its first bytes."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

import pyarrow as pa

from pipeline.core.errors import BadInput
from pipeline.core.kind import Kind
from pipeline.core.paths import is_archive, source_name
from pipeline.inputs import archives
from pipeline.inputs.file_types import refuse_other_types
from pipeline.inputs.files import Input
from pipeline.inputs.stream import as_bad_input, content_of, members_of, opened
from pipeline.inputs.tables import with_text_column
from pipeline.inputs.tables.cells import Chunk, first_cells
from pipeline.inputs.tables.frames import sliced
from pipeline.inputs.text import RECOGNITION_BYTES, plain


def by_kind(given: Input, kinds: Sequence[Kind]) -> Iterator[tuple[Kind | BadInput, Input]]:
    """Yield (kind, input), or (error, input) if no kind fits. An archive yields one input for each kind in it.

    A table with no rows yields nothing, since it has no kind and is not an error.
    """
    if given.kind:
        yield given.kind, given
        return
    members: dict[int, tuple[Kind | BadInput, set[str]]] = {}
    for source, found in _kinds_in(given, kinds).items():
        if found is None:
            continue
        if source == source_name(given.name):
            yield found, given
        else:
            members.setdefault(id(found), (found, set()))[1].add(source)
    for found, names in members.values():
        chosen = tuple(puzzle for puzzle in given.chosen if puzzle[0] in names)
        yield found, replace(given, members=frozenset(names), chosen=chosen)


def _kinds_in(given: Input, kinds: Sequence[Kind]) -> dict[str, Kind | BadInput | None]:
    """For each source of an input: the first of `kinds` that recognises it, an error, or None for an empty table."""
    source, column = source_name(given.name), given.text_column
    try:
        if isinstance(given.content, pa.Table):
            return {source: _of_table(kinds, source, sliced(given.content), column)}
        with opened(given.name, given.content) as (stream, size):
            if not is_archive(source):
                return {source: _of_file(kinds, source, stream, True, column)}
            found: dict[str, Kind | BadInput | None] = {}
            for name, _, open_member in members_of(source, stream, size):
                if given.members is None or name in given.members:
                    try:
                        found[name] = _of_file(kinds, name, open_member(), False, column)
                    except archives.DAMAGE as error:
                        found[name] = archives.member_fault(error)
            return found
    except (BadInput, OSError) as error:
        return {source: as_bad_input(error)}


def _of_file(kinds: Sequence[Kind], source: str, stream: IO[bytes], seekable: bool, column: str | None) -> Kind | None:
    content = content_of(kinds, source, stream, seekable, column)
    if isinstance(content, Generator):
        return _of_table(kinds, source, content, column)
    head = content.read(RECOGNITION_BYTES)
    refuse_other_types(head)
    return _of_texts(kinds, [head])


def _of_table(kinds: Sequence[Kind], source: str, chunks: Iterable[Chunk], text_column: str | None) -> Kind | None:
    if (found := with_text_column(kinds, source, chunks, text_column)) is None:
        return None
    column, chunks = found
    return _of_texts(kinds, first_cells(next(chunks).table[column]))


def _of_texts(kinds: Sequence[Kind], texts: list[bytes]) -> Kind:
    for text in map(plain, texts):
        for kind in kinds:
            if kind.recognise(text):
                return kind
    if not any(plain(text).strip() for text in texts):
        raise BadInput("expected a puzzle, found an empty file", "no_puzzle")
    advice = "See docs/running.md#files for the formats, or name the kind with --kind to learn more"
    raise BadInput(f"expected a puzzle, found text of no known kind. {advice}", "no_puzzle")
