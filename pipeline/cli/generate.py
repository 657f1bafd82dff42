"""`puzzlemill generate KIND`."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from pipeline.cli.flags import JobsFlag, OverwriteFlag, given, group, with_flags_of
from pipeline.core.errors import BadInput
from pipeline.core.kind import Generator
from pipeline.core.registry import KINDS

app = group("Make puzzles that have exactly one answer.")


def _command(generator: Generator) -> Callable[..., None]:
    @with_flags_of([("", generator.options)])
    def generate(
        out: Annotated[
            str,
            typer.Option(
                metavar="FILE|FOLDER/", help="Where to write. .gz compresses. A folder gets one file per puzzle."
            ),
        ] = "-",
        count: Annotated[int, typer.Option(help="How many puzzles.")] = 1,
        seed: Annotated[int, typer.Option(help="The same seed gives the same file.")] = 0,
        force: OverwriteFlag = False,
        jobs: JobsFlag = None,
        **options: Any,
    ) -> None:
        from pipeline.runner.generate import write_puzzles

        left_out = write_puzzles(generator, generator.options(**given(options)), out, count, seed, force, jobs)
        if left_out:
            raise typer.Exit(BadInput.exit_status)

    return generate


for kind in KINDS.values():
    if kind.generator:
        app.command(kind.name, help=f"Make puzzles of the kind {kind.name}.")(_command(kind.generator))
