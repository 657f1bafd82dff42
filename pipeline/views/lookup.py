"""Finding the puzzle that `explain` is given. An id is read from the stored tables, and a file is solved now."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from pipeline.config import Collection, Config, ConfigPath
from pipeline.core.errors import BadInput, UsageError
from pipeline.core.kind import Kind
from pipeline.core.paths import CONFIG
from pipeline.core.registry import KINDS, kind_named
from pipeline.inputs.files import Input, batches
from pipeline.inputs.recognition import by_kind
from pipeline.runner.resolve import NotFound, Resolver
from pipeline.runner.solve import setup_of
from pipeline.storage.folders import Disk
from pipeline.storage.output import Output, read_output
from pipeline.views.explanation import Explanation
from pipeline.views.stored import holds, no_such_puzzle, rows_of
from pipeline.views.traces import Trace, solved_traces, stored_traces, unchanged_source

log = logging.getLogger("puzzlemill")


def explanation_of(
    puzzle: str,
    config_path: str | PathLike[str],
    collection: str | None,
    kind: str | None,
    options: Mapping[str, Any],
    text_column: str | None = None,
) -> Explanation:
    """Explain a puzzle, named in any way that `Resolver` accepts. If the name selects several, the first is taken."""
    kinds = [kind_named(kind)] if kind else list(KINDS.values())
    resolver = Resolver(list(KINDS.values()), config_path, text_column, collection)
    try:
        given = resolver.inputs([puzzle])[0]
    except NotFound as error:
        if resolver.outputs:
            raise UsageError(f"{puzzle}: no such file, and {no_such_puzzle(puzzle, resolver.outputs)}") from None
        if os.path.exists(config_path):
            raise UsageError(f"{puzzle}: no such file, and there is no output yet; run: puzzlemill run") from None
        raise error
    if given.collections:
        owner = _only(puzzle, [resolver.config.collection(name) for name in given.collections])
        if kind or options:
            raise UsageError(f"{puzzle} is explained as the run solved it; --kind and options go with a file")
        assert owner
        return read_output(resolver.config, owner.name, partial(_from_output, resolver.config, given))
    if isinstance(config_path, ConfigPath) and config_path.run:
        raise UsageError(f"{puzzle} is a file, which is solved now; --run goes with an id from answers or rejects")
    try:
        config = resolver.config
    except UsageError as error:
        if os.fspath(config_path) != CONFIG or collection:
            raise
        if os.path.exists(CONFIG):  # it may be another program's
            log.warning("the file is solved without the config: %s", error)
        return _from_file(given, None, None, kinds, options)
    owners = config.choose([collection] if collection else [])
    owner = owners[0] if collection else _only(given.name, [c for c in owners if _takes(config, c, given.name)])
    return _from_file(given, config, owner if owner and owner.kind in kinds else None, kinds, options)


def _only(puzzle: str, owners: list[Collection]) -> Collection | None:
    if len(owners) > 1:
        raise UsageError(f"{puzzle} is in {' and '.join(owner.name for owner in owners)}; choose with --collection")
    return owners[0] if owners else None


def _takes(config: Config, collection: Collection, path: str) -> bool:
    """Whether the file is one of the collection's sources."""
    if "://" in config.raw:
        return False
    file, raw = Path(path), Disk(config.raw)
    sources = (source.name for glob in collection.globs for source in raw.matches(glob))
    namesakes = (Path(raw.path(name)) for name in sources if name.rpartition("/")[2] == file.name)
    return any(source.resolve() == file.resolve() for source in namesakes)


def _from_output(config: Config, given: Input, output: Output) -> Explanation:
    source = output.first_member(given.name) if given.members is None else None
    puzzle = f"{source or given.source}#{given.chosen[0][1] if given.chosen else 1}"
    if not holds(output, puzzle):
        raise no_such_puzzle(puzzle, [output])
    trace: Trace | None
    if len(rejects := rows_of(output, "rejects", [puzzle])):
        trace = Trace(puzzle, output.kind, {"rejects": rejects})
    elif (trace := next(stored_traces(config, output, [puzzle]), None)) is None:
        raise no_such_puzzle(puzzle, [output])
    notes = [f"From the collection {output.collection}, run {output.manifest.run}."]
    if config.run is None and unchanged_source(config, output, puzzle) is None:
        notes.append(f"Its source has changed or gone since; to catch up, run: puzzlemill run {output.collection}")
    return Explanation(trace, notes)


def _from_file(
    given: Input, config: Config | None, owner: Collection | None, kinds: list[Kind], options: Mapping[str, Any]
) -> Explanation:
    given = replace(given, text_column=given.text_column or (owner and owner.text_column) or None)
    known = owner.kind if owner else kinds[0] if len(kinds) == 1 else None
    found, given = (known, given) if known else next(by_kind(given, kinds), (BadInput("it has no puzzles"), given))
    if isinstance(found, BadInput):
        raise BadInput(f"{given.source}: {found}")
    notes = [f"Solved now, from the file{f', with the options of the collection {owner.name}' if owner else ''}."]
    if not given.chosen:
        first = next(batches(found, [given]))
        given = given.only([(source := first.sources[0], 1)])
        if f"{source}#2" in first.id_texts.to_pylist():
            notes.append(f"For its next puzzle, name {source}#2")
    return Explanation(next(solved_traces(found, setup_of(found, options, config, owner), given)), notes)
