"""Listing the proposals for many puzzles, and writing the chosen ones."""

import json
import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from pipeline.core.errors import BadInput, UsageError
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.output_file import create_text, refuse_sources
from pipeline.core.schema import SOLVED
from pipeline.kakuro.formats.writers import format_named
from pipeline.kakuro.interactive.export import as_text
from pipeline.kakuro.interactive.sources import Puzzle, Source
from pipeline.kakuro.repair import Repair, repair

log = logging.getLogger("puzzlemill")


class Output(NamedTuple):
    path: str
    format: str
    choice: int
    """The number of the proposal to take, from 1."""
    overwrite: bool


def repair_all(source: Source, budget: int, keep_clues: bool, as_json: bool, output: Output | None) -> None:
    """Raises `BadInput` at the end if a puzzle cannot be read or mended."""
    is_piped = output is not None and output.path == "-"
    if as_json and is_piped:
        raise UsageError("--json takes standard output; name a file for --out")
    tell: Callable[[str], None] = partial(log.warning, "%s") if as_json or is_piped else print
    total = faulty = unmended = 0
    with ExitStack() as stack:
        if output:
            format_named(output.format)
            refuse_sources(output.path, [each.source for each in source.inputs])
            stream = stack.enter_context(create_text(output.path, output.overwrite))
        for puzzle in source.puzzles():
            found = repair(puzzle.grid, budget, keep_clues)
            total += 1
            faulty += found.status != SOLVED
            unmended += found.status != SOLVED and not found.proposals
            if as_json and found.proposals:
                print("\n".join(map(json.dumps, found.rows(puzzle.id))))
            elif found.status != SOLVED:
                tell(f"{printable(puzzle.id)}  " + "\n".join(found.lines))
            if output:
                stream.write(_mended(puzzle, found, output).encode())
        if not total:
            source.finish()
    if not faulty:
        log.info("nothing to mend: %s with exactly one solution", counted(total, "puzzle"))
    elif output:
        mended = f"{faulty - unmended:,} mended by proposal {output.choice}"
        log.info("wrote %s: %s, %s", output.path, counted(total, "puzzle"), mended)
    source.finish()
    if unmended:
        raise BadInput(f"{counted(unmended, 'puzzle')} could not be mended")


def _mended(puzzle: Puzzle, found: Repair, output: Output) -> str:
    try:
        grid = found.proposal(output.choice).grid if found.proposals else puzzle.grid
    except UsageError as error:
        raise UsageError(f"{puzzle.id}: {error}") from None
    return as_text(puzzle._replace(grid=grid), output.format)
