"""The Python interface. Each function imports what it needs, so that importing the package costs nothing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from os import PathLike, fspath
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from pipeline.core.errors import UsageError
from pipeline.core.paths import CONFIG

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.config import Config
    from pipeline.runner.user_stages.definitions import GivenStage
    from pipeline.storage.log import RunRecord
    from pipeline.views.book.contents import Printed
    from pipeline.views.explanation import Explanation

AnyPath: TypeAlias = str | PathLike[str]
Puzzles: TypeAlias = "AnyPath | IO[Any] | pd.DataFrame | pd.Series[Any]"


def run(
    config: AnyPath = CONFIG,
    collections: Sequence[str] = (),
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    fail_on: str | Sequence[str] = (),
    allow_empty: bool = False,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
) -> RunRecord:
    """Bring `processed` up to date, and return the run's record as the log holds it."""
    from pipeline.core.fail_on import conditions
    from pipeline.runner.run import run_collections

    loaded = _config(config, raw, processed)
    chosen = loaded.choose(_listed(collections) or [])
    record, _ = run_collections(
        loaded,
        [replace(each, allow_empty=True) for each in chosen] if allow_empty else chosen,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
        fail_on=conditions(fail_on),
    )
    return record


def solve(
    paths: Puzzles | Iterable[Puzzles],
    kind: str | None = None,
    *,
    text_column: str | None = None,
    tables: Sequence[str] | None = None,
    stages: GivenStage | Iterable[GivenStage] | None = None,
    config: AnyPath = CONFIG,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """Every table for some puzzles, in memory. Without `kind`, each file's content tells its kind.

    `paths` is a file, a folder, a glob, FILE#3, an id, a URL, an open file, a DataFrame or a Series, or a list of
    them. `tables` names the tables to make, as in the config. `stages` is a function or a file of stages, or a list.
    """
    import pyarrow as pa

    from pipeline.core.schema import Table, answers_table
    from pipeline.core.tables import to_frame
    from pipeline.runner.solve import solved

    parts: dict[str, list[pa.Table]] = {}
    wanted = None if tables is None else {*(_listed(tables) or ()), "rejects"}
    schemas: dict[str, list[Table]] = {}
    own = [stages] if isinstance(stages, str | PathLike) or callable(stages) else stages
    config = _config_path(config, raw, processed)
    for record, made in solved(_each(paths), kind, options, wanted, own, config=config, text_column=text_column):
        for name, table in made.items():
            parts.setdefault(name, []).append(table)
        for schema in record.schemas if record else [answers_table()]:
            schemas.setdefault(schema.name, []).append(schema)
    return {
        name: to_frame(pa.concat_tables(made, promote_options="permissive"), *schemas.get(name, ()))
        for name, made in parts.items()
    }


def read_table(
    collection: str,
    table: str,
    config: AnyPath = CONFIG,
    *,
    columns: Sequence[str] | None = None,
    run: str | None = None,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
) -> pd.DataFrame:
    """A table of the last finished run, or of the kept `run`. It is whole even while another run publishes."""
    from pipeline.core.tables import to_frame
    from pipeline.storage.output import Output, read_output

    def read(output: Output) -> pd.DataFrame:
        return to_frame(output.table(table, _listed(columns)), output.schema(table))

    return read_output(_config(config, raw, processed, run), collection, read)


def export(
    collection: str,
    out: AnyPath,
    config: AnyPath = CONFIG,
    *,
    where: str | None = None,
    order_by: str | None = None,
    limit: int | None = None,
    distinct: bool = False,
    force: bool = False,
    run: str | None = None,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
) -> int:
    """Write chosen puzzles as text, or by the suffix of `out` as parquet or JSON Lines. Returns how many."""
    from pipeline.views import export
    from pipeline.views.choice import Choice

    return export.export(
        _config(config, raw, processed, run), collection, Choice(where, order_by, limit, distinct), out, force
    )


def status(
    config: AnyPath = CONFIG,
    collections: Sequence[str] = (),
    *,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
) -> dict[str, Any]:
    """The state of each collection, as `puzzlemill status --json` gives it."""
    from pipeline.views.terminal.status import statuses_of

    return {"collections": statuses_of(_config(config, raw, processed), _listed(collections) or [])}


def sql(
    query: str,
    config: AnyPath = CONFIG,
    *,
    run: str | None = None,
    memory: int | None = None,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
) -> pd.DataFrame:
    """The result of a DuckDB query over the tables, which are named `collection.table`. `memory` is in MB."""
    from pipeline.views.query import query_frame

    return query_frame(_config(config, raw, processed, run), query, memory)


def diff(
    collection: str,
    config: AnyPath = CONFIG,
    *,
    run: str | None = None,
    since: str | None = None,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
) -> pd.DataFrame:
    """The puzzles that `run` changed, by default the last run that changed any; or those that differ from `since`."""
    import pyarrow as pa

    from pipeline.core.tables import to_frame
    from pipeline.views.diff import diff_of

    with diff_of(_config(config, raw, processed, run), collection, since) as found:
        return to_frame(pa.Table.from_batches(found.batches, found.schema.arrow), found.schema)


def restore(
    collection: str, config: AnyPath = CONFIG, *, run: str, raw: AnyPath | None = None, processed: AnyPath | None = None
) -> RunRecord:
    """Publish the tables of the kept `run` again, and return the record of doing so."""
    from pipeline.runner.restore import restore

    return restore(_config(config, raw, processed), collection, run)[0]


def read_runs(
    config: AnyPath = CONFIG, *, raw: AnyPath | None = None, processed: AnyPath | None = None
) -> pd.DataFrame:
    """The log of runs: one row for each collection in each run."""
    from pipeline.core.tables import to_frame
    from pipeline.storage.log import runs_table
    from pipeline.storage.stores import open_store

    return to_frame(runs_table(open_store(_config(config, raw, processed).processed)))


def explain(
    puzzle: AnyPath,
    config: AnyPath = CONFIG,
    *,
    collection: str | None = None,
    kind: str | None = None,
    text_column: str | None = None,
    run: str | None = None,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
    **options: Any,
) -> Explanation:
    """One puzzle through the stages, by its id or its file. A notebook shows the result as a drawing."""
    from pipeline.views.lookup import explanation_of

    return explanation_of(
        fspath(puzzle), _config_path(config, raw, processed, run), collection, kind, options, text_column
    )


def generate(
    kind: str,
    out: AnyPath,
    count: int = 1,
    seed: int = 0,
    *,
    force: bool = False,
    jobs: int | None = None,
    **options: Any,
) -> list[str]:
    """Write `count` new puzzles to `out`. Returns a message for each listed name that cannot be hidden."""
    from pipeline.core.options import checked_options
    from pipeline.runner.generate import generator_of, write_puzzles

    generator = generator_of(kind)
    return write_puzzles(generator, checked_options(generator.options, options), out, count, seed, force, jobs)


def book(
    kind: str,
    puzzles: Puzzles | Iterable[Puzzles],
    out: AnyPath,
    *,
    force: bool = False,
    config: AnyPath = CONFIG,
    text_column: str | None = None,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
    **options: Any,
) -> Printed:
    """Write a PDF of `puzzles`, named as for `solve`. `options` are the flags of `book`, such as `paper="6x9in"`."""
    from pipeline.views.book.contents import write_book
    from pipeline.views.book.design import Design

    design = Design(**{field.name: options.pop(field.name) for field in fields(Design) if field.name in options})
    config = _config_path(config, raw, processed)
    return write_book(kind, _each(puzzles), out, design, options, force, config=config, text_column=text_column)


def grade(
    frame: pd.DataFrame,
    collection: str | None = None,
    *,
    answer_column: str = "answer",
    by: str | Sequence[str] | None = None,
    kind: str | None = None,
    text_column: str | None = None,
    config: AnyPath = CONFIG,
    raw: AnyPath | None = None,
    processed: AnyPath | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Grade the replies in `frame`, and return it with the columns `grade`, `score` and `why` added.

    Each row holds the text of its puzzle, or names a puzzle of `collection`. With `by`, one or more columns of `frame`
    or of the puzzles' answers, the result is the accuracy of each group instead. `options` are those of `solve`.
    """
    import pandas as pd

    from pipeline.inputs.tables.frames import arrow_of
    from pipeline.runner.grade import MARKS, Replies
    from pipeline.views.grades import accuracy

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"expected a DataFrame of replies, found {type(frame).__name__}")
    replies = Replies("the DataFrame", arrow_of(frame), str(answer_column))
    text_column = None if text_column is None else str(text_column)
    graded = replies.graded(_config_path(config, raw, processed), collection, kind, text_column, options)
    if (groups := _listed(by)) is not None:
        return accuracy(replies, graded, groups)
    return frame.assign(**{column: graded[column].array for column in MARKS})


def _config_path(config: AnyPath, raw: AnyPath | None, processed: AnyPath | None, run: str | None = None) -> AnyPath:
    if raw is None and processed is None and run is None:
        return config
    from pipeline.config import ConfigPath

    return ConfigPath(config, raw, processed, None if run is None else str(run))


def _config(config: AnyPath, raw: AnyPath | None, processed: AnyPath | None, run: str | None = None) -> Config:
    from pipeline.config import load_config

    return load_config(_config_path(config, raw, processed, run))


def _each(puzzles: Any) -> Iterable[Any]:
    import pandas as pd

    is_one = isinstance(puzzles, str | bytes | PathLike | pd.DataFrame | pd.Series) or hasattr(puzzles, "read")
    return [puzzles] if is_one or not isinstance(puzzles, Iterable) else puzzles


def _listed(names: Sequence[str] | None) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else None if names is None else list(names)
