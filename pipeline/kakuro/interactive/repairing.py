"""`kakuro repair`: listing the proposals for many puzzles, and writing the chosen ones."""

import json
import logging
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from pipeline.core.errors import BadInput, UsageError
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.output_file import create_text, refuse_sources
from pipeline.kakuro.formats.grid import Puzzle
from pipeline.kakuro.formats.writers import format_named
from pipeline.kakuro.interactive.export import as_text
from pipeline.kakuro.interactive.sources import Source
from pipeline.kakuro.repair import Repair, repair

log = logging.getLogger("puzzlemill")
NOTE = "repaired"
"""The metadata key under which a written puzzle lists its changes."""


class Output(NamedTuple):
    path: str
    format: str
    choices: dict[str, int]
    """The number of the proposal to take, by puzzle id, or 0 for none. The key "" stands for all other puzzles."""
    overwrite: bool


def choices_in(flags: list[str]) -> dict[str, int]:
    """Read the values of --choose, each `N` or `PUZZLE=N`, as `Output.choices`."""
    choices: dict[str, int] = {}
    for flag in flags:
        puzzle, _, number = (part.strip() for part in flag.rpartition("="))
        if not re.fullmatch(r"[0-9]{1,9}", number):
            raise UsageError(f"--choose: expected N or PUZZLE=N, such as 2 or puzzles.txt#3=2; found {flag!r}")
        if choices.setdefault(puzzle, int(number)) != int(number):
            raise UsageError(f"--choose: {puzzle or 'the default'} is given two different numbers")
    return {"": 1} | choices


def repair_all(source: Source, budget: int, keep_clues: bool, as_json: bool, output: Output | None) -> None:
    """Raises `BadInput` at the end if a puzzle cannot be read or repaired."""
    is_piped = output is not None and output.path == "-"
    if as_json and is_piped:
        raise UsageError("--json takes standard output; name a file for --out")
    tell: Callable[[str], None] = partial(log.warning, "%s") if as_json or is_piped else print
    total = faulty = unrepaired = changed = 0
    unmatched = set(output.choices if output else ()) - {""}
    with ExitStack() as stack:
        if output:
            format_named(output.format)
            refuse_sources(output.path, [each.source for each in source.inputs])
            stream = stack.enter_context(create_text(output.path, output.overwrite))
        for puzzle in source.puzzles():
            found = repair(puzzle.grid, budget, keep_clues)
            total += 1
            faulty += found.is_needed
            unrepaired += found.is_needed and not found.proposals
            if as_json and found.proposals:
                print("\n".join(map(json.dumps, found.rows(puzzle.id))))
            elif found.is_needed:
                tell(f"{printable(puzzle.id)}  " + "\n".join(found.lines))
            if output:
                repaired = _repaired(puzzle, found, output.choices)
                stream.write(as_text(repaired, output.format).encode())
                changed += repaired.grid != puzzle.grid
                unmatched.discard(puzzle.id)
        if not total:
            source.finish()
        if unmatched:
            raise UsageError(f"--choose: no puzzle has the id {min(unmatched)!r}; write it like {puzzle.id!r}")
    if not faulty:
        log.info("nothing to repair: %s with exactly one solution", counted(total, "puzzle"))
    elif output:
        log.info("wrote %s: %s, %s repaired", output.path, counted(total, "puzzle"), f"{changed:,}")
    source.finish()
    if unrepaired:
        raise BadInput(f"{counted(unrepaired, 'puzzle')} could not be repaired")


def _repaired(puzzle: Puzzle, found: Repair, choices: dict[str, int]) -> Puzzle:
    if not (number := choices.get(puzzle.id, choices[""] if found.proposals else 0)):
        return puzzle
    try:
        proposal = found.proposal(number)
    except UsageError as error:
        raise UsageError(f"{puzzle.id}: {error}; choose another with --choose '{puzzle.id}=N'") from None
    notes = filter(None, [puzzle.metadata.get(NOTE), *map(str, proposal.changes)])
    return puzzle._replace(grid=proposal.grid, metadata=puzzle.metadata | {NOTE: "; ".join(notes)})
