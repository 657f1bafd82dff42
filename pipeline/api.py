"""The Python interface. Each function imports what it needs, so that importing the package costs nothing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from pipeline.core.paths import CONFIG

if TYPE_CHECKING:
    import pandas as pd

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
) -> RunRecord:
    """Bring `processed` up to date, and return the run's record as the log holds it."""
    from pipeline.config import load_config
    from pipeline.core.fail_on import conditions
    from pipeline.runner.run import run_collections

    loaded = load_config(config)
    return run_collections(
        loaded,
        loaded.choose(_listed(collections) or []),
        force=force,
        jobs=jobs,
        scheduler=scheduler,
        fail_on=conditions(fail_on),
    ).record


def solve(
    paths: Puzzles | Iterable[Puzzles],
    kind: str | None = None,
    *,
    text_column: str | None = None,
    tables: Sequence[str] | None = None,
    stages: AnyPath | None = None,
    config: AnyPath = CONFIG,
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """Every table for some puzzles, in memory. Without `kind`, each file's content tells its kind.

    `paths` is a file, a folder, a glob, FILE#3, an id, a URL, an open file, a DataFrame or a Series, or a list of
    them. `tables` names the tables to make, as in the config.
    """
    import pyarrow as pa

    from pipeline.core.schema import Table, answers_table
    from pipeline.core.tables import to_frame
    from pipeline.runner.solve import solved

    parts: dict[str, list[pa.Table]] = {}
    wanted = None if tables is None else {*(_listed(tables) or ()), "rejects"}
    schemas: dict[str, list[Table]] = {}
    for record, made in solved(_each(paths), kind, options, wanted, stages, config=config, text_column=text_column):
        for name, table in made.items():
            parts.setdefault(name, []).append(table)
        for schema in record.schemas if record else [answers_table()]:
            schemas.setdefault(schema.name, []).append(schema)
    return {
        name: to_frame(pa.concat_tables(made, promote_options="permissive"), *schemas.get(name, ()))
        for name, made in parts.items()
    }


def read_table(
    collection: str, table: str, config: AnyPath = CONFIG, *, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """A table of the last finished run, whole even while another run publishes."""
    from pipeline.config import load_config
    from pipeline.core.tables import to_frame
    from pipeline.storage.output import Output, read_output

    def read(output: Output) -> pd.DataFrame:
        return to_frame(output.table(table, _listed(columns)), output.schema(table))

    return read_output(load_config(config), collection, read)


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
) -> int:
    """Write chosen puzzles as text, or by the suffix of `out` as parquet or JSON Lines. Returns how many."""
    from pipeline.config import load_config
    from pipeline.views import export
    from pipeline.views.choice import Choice

    return export.export(load_config(config), collection, Choice(where, order_by, limit, distinct), out, force)


def read_runs(config: AnyPath = CONFIG) -> pd.DataFrame:
    """The log of runs: one row for each collection in each run."""
    from pipeline.config import load_config
    from pipeline.core.tables import to_frame
    from pipeline.storage.log import runs_table
    from pipeline.storage.stores import open_store

    return to_frame(runs_table(open_store(load_config(config).processed)))


def explain(
    puzzle: AnyPath,
    config: AnyPath = CONFIG,
    *,
    collection: str | None = None,
    kind: str | None = None,
    text_column: str | None = None,
    **options: Any,
) -> Explanation:
    """One puzzle through the stages, by its id or its file. A notebook shows the result as a drawing."""
    from pipeline.views.lookup import explanation_of

    return explanation_of(fspath(puzzle), config, collection, kind, options, text_column)


def generate(
    kind: str,
    out: AnyPath,
    count: int = 1,
    seed: int = 0,
    *,
    force: bool = False,
    jobs: int | None = None,
    **options: Any,
) -> None:
    """Write `count` new puzzles, each with exactly one answer, to the file `out`."""
    from pipeline.core.options import checked_options
    from pipeline.runner.generate import generator_of, write_puzzles

    generator = generator_of(kind)
    write_puzzles(generator, checked_options(generator.options, options), out, count, seed, force, jobs)


def book(
    kind: str,
    puzzles: Puzzles | Iterable[Puzzles],
    out: AnyPath,
    *,
    force: bool = False,
    config: AnyPath = CONFIG,
    text_column: str | None = None,
    **options: Any,
) -> Printed:
    """Write a PDF of `puzzles`, named as for `solve`. `options` are the flags of `book`, such as `paper="6x9in"`."""
    from dataclasses import fields

    from pipeline.views.book.contents import write_book
    from pipeline.views.book.design import Design

    design = Design(**{field.name: options.pop(field.name) for field in fields(Design) if field.name in options})
    return write_book(kind, _each(puzzles), out, design, options, force, config=config, text_column=text_column)


def _each(puzzles: Any) -> Iterable[Any]:
    import pandas as pd

    is_one = isinstance(puzzles, str | bytes | PathLike | pd.DataFrame | pd.Series) or hasattr(puzzles, "read")
    return [puzzles] if is_one or not isinstance(puzzles, Iterable) else puzzles


def _listed(names: Sequence[str] | None) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else names
