"""`puzzlemill init`, `run`, `restore` and `compile`."""

import json
import logging
import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.flags import DEFAULT_CONFIG, WHEN, ConfigFlag, FailOnFlag, JobsFlag
from pipeline.core.errors import PuzzlemillError
from pipeline.core.fail_on import conditions

log = logging.getLogger("puzzlemill")


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to start it.")] = Path()) -> None:
    """Start a project with a config and a few sample puzzles."""
    from pipeline.runner.init import start_project
    from pipeline.views.terminal.summary import print_started

    print_started(folder, start_project(folder))


def run(
    collections: Annotated[list[str] | None, typer.Argument(metavar="[COLLECTION]...", help="Default: all.")] = None,
    config: ConfigFlag = DEFAULT_CONFIG,
    force: Annotated[bool, typer.Option("--force", help="Build every table again.")] = False,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="If no file matches, write empty tables instead of failing.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would run and why; change nothing.")] = False,
    jobs: JobsFlag = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the run's record as JSON.")] = False,
    fail_on: FailOnFlag = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only what needs attention.")] = False,
) -> None:
    """Bring the tables in the processed folder up to date."""
    from pipeline.config import load_config
    from pipeline.runner.plan import plan_of
    from pipeline.runner.run import run_collections
    from pipeline.storage.stores import open_store
    from pipeline.views.terminal.summary import failure_lines, print_plans, run_summary

    loaded = load_config(config)
    chosen = [replace(each, allow_empty=True) if allow_empty else each for each in loaded.choose(collections or [])]
    failing = conditions(fail_on or ())
    if quiet:
        log.setLevel(logging.WARNING)
    if dry_run:
        print_plans([plan_of(loaded, each, open_store(loaded.processed), force) for each in chosen], as_json)
        return
    with redirect_stdout(sys.stderr):  # what a user's stage prints is no part of the result
        record, manifests = run_collections(
            loaded, chosen, force=force, jobs=jobs, scheduler=scheduler, fail_on=failing
        )
    try:
        if text := json.dumps(record) if as_json else run_summary(record, manifests, loaded.processed, quiet):
            print(text, flush=True)
    except OSError:  # the output is published, whether or not anyone reads the summary
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    for line in failure_lines(record, manifests):
        log.error("%s", line)
    raise typer.Exit(record["exit_status"] or 0)


def restore(
    collection: Annotated[str, typer.Argument(metavar="COLLECTION")],
    when: Annotated[str, typer.Option("--run", metavar="WHEN", help=f"The run to go back to: {WHEN}.")],
    config: ConfigFlag = DEFAULT_CONFIG,
) -> None:
    """Publish the tables of an earlier run again."""
    from pipeline.config import load_config
    from pipeline.runner.restore import restore
    from pipeline.views.terminal.summary import print_restored

    print_restored(*restore(load_config(config), collection, when))


def compile_kernels(jobs: JobsFlag = None) -> None:
    """Compile every kernel now, so that no later command has to."""
    from pipeline.compiled.cache import writable_folder
    from pipeline.runner import compile

    if (folder := writable_folder()) is None:
        raise PuzzlemillError("no folder can keep the kernels; set NUMBA_CACHE_DIR to a writable one")
    compile.compile_kernels(jobs)
    log.info("The kernels are in %s", folder)
