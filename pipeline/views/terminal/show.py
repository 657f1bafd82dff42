"""What `show` prints: a collection's tables, or the rows of one."""

from dataclasses import fields

import pyarrow as pa
import pyarrow.dataset as ds
from duckdb import ColumnExpression, ConstantExpression

from pipeline.config import Config
from pipeline.core.errors import UsageError, unknown
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.paths import source_name
from pipeline.core.schema import Table
from pipeline.storage.output import Output, read_output
from pipeline.views.choice import rows_where
from pipeline.views.database import database, dataset
from pipeline.views.stored import files_of, holds, no_such_puzzle
from pipeline.views.terminal.columns import table_lines
from pipeline.views.terminal.rows import print_rows

SOURCES = "the sources"


def print_tables(config: Config, collection: str, form: str) -> None:
    output = read_output(config, collection, lambda output: output)
    schemas = [output.schema(table) for table in output.manifest.tables]
    if form != "table":
        described = [
            {"table": table.name, "rows": output.manifest.rows(table.name), "column": column.name}
            | {"type": column.type, "nullable": column.nullable, "description": column.description}
            | {"made_from": ", ".join(_made_from(output, table.name)) or None}
            for table in schemas
            for column in table.columns
        ]
        with database({}) as connection:
            print_rows(connection.from_arrow(pa.Table.from_pylist(described)), form, None)
        return
    columns = [
        {"column": column.name, "type": column.type + "?" * column.nullable, "description": column.description}
        for table in schemas
        for column in table.columns
    ]
    lines = iter(table_lines(pa.Table.from_pylist(columns))[2:])
    for table in schemas:
        made_from = ", ".join(_made_from(output, table.name))
        sentences = (
            counted(output.manifest.rows(table.name), "row"),
            table.description,
            made_from and f"Made from {made_from}",
        )
        print(printable(f"{collection}.{table.name}: {' '.join(f'{text}.' for text in sentences if text)}"))
        print(*(f"  {next(lines)}" for _ in table.columns), "", sep="\n")
    print(f"A type with ? may be null. For rows, run: puzzlemill show {collection} TABLE")


def _made_from(output: Output, table: str) -> list[str]:
    """The stored tables and the options behind a table. A stage that is not stored stands for what it needs."""
    if table not in output.graph:  # the reader gives it, or the run does
        return [SOURCES] if output.graph and table in output.kind.table_names else []
    options = {field.name for field in fields(output.kind.options)}
    is_shared = table in output.manifest.tables and not output.schema(table).per_puzzle
    found = []
    for need in output.graph[table]:
        if need in output.manifest.tables:
            found.append(need)
        elif need in output.graph:
            found += _made_from(output, need)
        else:
            found.append(f"the option {need}" if need in options else "the options" if is_shared else SOURCES)
    return list(dict.fromkeys(found))


def print_table(
    config: Config,
    collection: str,
    table: str,
    *,
    puzzle: str | None,
    where: str | None,
    columns: list[str],
    form: str,
    limit: int | None,
) -> None:
    def chosen(output: Output) -> tuple[ds.Dataset, Table, str | None]:
        schema = output.schema(table)
        for column in columns:
            if column not in schema.names:
                raise unknown("column", column, schema.names)
        if puzzle is None:
            return dataset(output, table), schema, None
        if not schema.per_puzzle:
            raise UsageError(f"{table} has no column of puzzle ids; leave out --puzzle")
        for meant in source_name(puzzle), f"{source_name(puzzle)}#1":
            if holds(output, meant):
                return dataset(output, table, files_of(output, table, meant)), schema, meant
        raise no_such_puzzle(puzzle, [output])

    source, schema, meant = read_output(config, collection, chosen)
    with database({collection: {table: source}}) as connection:
        rows = connection.from_arrow(source).set_alias(table)
        if meant is not None:
            rows = rows.filter(ColumnExpression("puzzle") == ConstantExpression(meant))
        if where:
            rows = rows_where(rows, schema, where)
        print_rows(rows.select(*map(ColumnExpression, columns)) if columns else rows, form, limit)
