"""What `sql` prints."""

from functools import partial

import duckdb
import pyarrow as pa

from pipeline.config import Config
from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.storage.log import RUNS, runs_table
from pipeline.storage.output import current_output, read_output
from pipeline.storage.stores import open_store
from pipeline.views.database import MEMORY_MEGABYTES, computed_dataset, database, dataset
from pipeline.views.terminal.rows import print_rows


def print_query(config: Config, query: str, form: str, limit: int | None, megabytes: int | None = None) -> None:
    collections = {
        name: read_output(config, name, lambda output: {t: dataset(output, t) for t in output.manifest.tables})
        for name in config.collections
        if current_output(config, name)
    }
    tables = [f"{name}.{table}" for name, tables in collections.items() for table in tables]
    # In microseconds, a time is DuckDB's plain TIMESTAMP, which every operator can compare with now().
    log_schema = RUNS.arrow.set(RUNS.names.index("started"), pa.field("started", pa.timestamp("us")))
    log = {RUNS.name: computed_dataset(log_schema, partial(runs_table, open_store(config.processed)))}
    megabytes = megabytes or MEMORY_MEGABYTES
    with database(collections | {"main": collections.get("main", {}) | log}, megabytes) as connection:
        try:
            rows = connection.sql(query)
        except duckdb.CatalogException as error:
            lines = [str(error).splitlines()[0], f"The tables are: {', '.join([*tables, RUNS.name])}"]
            if absent := " ".join(name for name in config.collections if name not in collections):
                lines.append(f"For the tables of collections with no output yet, run: puzzlemill run {absent}")
            raise UsageError("\n".join(lines)) from None
        if rows is None:
            raise UsageError("expected a query that gives rows, such as SELECT")
        try:
            print_rows(rows, form, limit)
        except duckdb.OutOfMemoryException:
            raise PuzzlemillError(f"the query needs more than {megabytes} MB; allow more with --memory MB") from None
