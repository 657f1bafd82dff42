"""From what a user calls a puzzle to its explanation: an id in the output, or a file."""

import logging
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, fields
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from pipeline.config import Collection, Config, load_config
from pipeline.core.errors import BadInput, UsageError
from pipeline.core.kind import Kind
from pipeline.core.options import checked_options, option_files
from pipeline.core.paths import CONFIG, source_name
from pipeline.core.registry import KINDS, kind_named
from pipeline.inputs.batch import Batch
from pipeline.inputs.files import Input
from pipeline.inputs.stream import file_pieces
from pipeline.inputs.text import Piece
from pipeline.runner.folders import Disk, folder_at
from pipeline.runner.output import Output, current_output, read_output
from pipeline.runner.sources import matches
from pipeline.views.explanation import Explanation
from pipeline.views.stored import holds, no_such_puzzle, rows_of
from pipeline.views.traces import Trace, solved_traces, stored_traces, unchanged_source

log = logging.getLogger("puzzlemill")

NUMBERED = re.compile(r"(.+)#([0-9]{1,11})", re.DOTALL)


def explanation_of(
    puzzle: str, config_path: str | PathLike[str], collection: str | None, kind: str | None, options: Mapping[str, Any]
) -> Explanation:
    """`puzzle` is an id, a source, a file or FILE#position. With no position, it is the file's first puzzle."""
    numbered = None if os.path.exists(puzzle) else NUMBERED.fullmatch(puzzle)
    name, position = (numbered[1], int(numbered[2])) if numbered else (puzzle, 1)
    is_file = name == "-" or os.path.exists(name)
    try:
        config = load_config(config_path)
    except UsageError as error:
        if os.fspath(config_path) != CONFIG or collection or (os.path.exists(CONFIG) and not is_file):
            raise
        if os.path.exists(CONFIG):  # it may be another program's
            log.warning("the file is solved without the config: %s", error)
        return _from_file(name, position, None, None, kind, options)
    collections = config.choose([collection] if collection else [])
    if is_file:
        owner = collections[0] if collection else _only(name, [c for c in collections if _takes(config, c, name)])
        return _from_file(name, position, config, owner, kind, options)

    outputs = [output for each in collections if (output := current_output(config, each.name))]
    # A source's own name may end in # and a number.
    for wanted in dict.fromkeys([f"{source_name(name)}#{position}", f"{source_name(puzzle)}#1"]):
        if owner := _only(
            puzzle, [config.collection(output.collection) for output in outputs if output.part_of(wanted)]
        ):
            if kind or options:
                raise UsageError(f"{puzzle} is explained as the run solved it; --kind and options go with a file")
            return read_output(config, owner.name, partial(_from_output, config, wanted))
    if not outputs:
        raise UsageError(f"{name}: no such file, and there is no output yet; run: puzzlemill run")
    raise UsageError(f"{name}: no such file, and {no_such_puzzle(puzzle, outputs)}")


def _only(puzzle: str, owners: list[Collection]) -> Collection | None:
    if len(owners) > 1:
        raise UsageError(f"{puzzle} is in {' and '.join(owner.name for owner in owners)}; choose with --collection")
    return owners[0] if owners else None


def _takes(config: Config, collection: Collection, path: str) -> bool:
    """Whether the file is one of the collection's sources."""
    if "://" in config.raw:
        return False
    file, raw = Path(path), Disk(config.raw)
    sources = (source.name for glob in collection.globs for source in matches(raw, glob))
    namesakes = (Path(raw.path(name)) for name in sources if name.rpartition("/")[2] == file.name)
    return any(source.resolve() == file.resolve() for source in namesakes)


def _from_output(config: Config, puzzle: str, output: Output) -> Explanation:
    if not holds(output, puzzle):
        raise no_such_puzzle(puzzle, [output])
    trace: Trace | None
    if len(rejects := rows_of(output, "rejects", [puzzle])):
        trace = Trace(puzzle, output.kind, {"rejects": rejects})
    elif (trace := next(stored_traces(config, output, [puzzle]), None)) is None:
        raise no_such_puzzle(puzzle, [output])
    notes = [f"From the collection {output.collection}, run {output.manifest.run}."]
    if unchanged_source(config, output, puzzle) is None:
        notes.append(f"Its source has changed or gone since; to catch up, run: puzzlemill run {output.collection}")
    return Explanation(trace, notes)


def _from_file(
    path: str,
    position: int,
    config: Config | None,
    owner: Collection | None,
    kind: str | None,
    given: Mapping[str, Any],
) -> Explanation:
    file = Input(path)
    try:
        record = kind_named(kind) if kind else owner.kind if owner else file.kind(KINDS.values())
    except BadInput as fault:
        raise BadInput(f"{path}: {fault}") from None
    note = "Solved now, from the file."
    if config and owner and owner.kind is record:
        note = f"Solved now, from the file, with the options of the collection {owner.name}."
        setup = _setup(record, asdict(owner.options), given, config.raw)
    else:
        setup = _setup(record, {}, given, os.curdir)

    piece, count = _piece_at(record, file, position)
    puzzle = f"{source_name(path)}#{position}"
    if (trace := next(solved_traces(record, setup, [piece], [puzzle]), None)) is None:
        raise UsageError(f"{path} has no puzzle {position}: {piece.fault or f'it has {count:,}'}")
    return Explanation(trace, [note] if count <= 1 or position > 1 else [note, f"For its next puzzle, name {path}#2"])


def _setup(kind: Kind, configured: Mapping[str, Any], given: Mapping[str, Any], raw: str) -> Any:
    """A configured file lies in `raw`, and a given one in the working folder."""
    files = {field.name for field in fields(kind.options) if field.metadata["file"]}
    located = {key: os.path.abspath(value) if key in files and value else value for key, value in given.items()}
    options = checked_options(kind.options, {**configured, **located})
    contents = option_files(options, lambda name: folder_at("/" if os.path.isabs(name) else raw).open(name))
    return kind.setup(options, contents)


def _piece_at(kind: Kind, file: Input, position: int) -> tuple[Piece, int]:
    """The piece that would hold `position`, and how many puzzles the file has."""
    # The file is read to its end, as a late fault can make all of it one reject.
    pieces = file_pieces(kind, file.name, file.open)
    found = last = next(pieces)
    for last in pieces:
        if last.position <= position:
            found = last
    return found, last.position - 1 + max(len(Batch.of(kind, [last])), 1)
