"""What `show` prints: a collection's tables, or the rows of one."""

import pyarrow as pa
import pyarrow.dataset as ds
from duckdb import ColumnExpression, ConstantExpression

from pipeline.config import Config
from pipeline.core.errors import UsageError, unknown
from pipeline.core.messages import counted
from pipeline.core.paths import source_name
from pipeline.runner.output import Output, read_output
from pipeline.views.columns import table_lines
from pipeline.views.database import database, dataset
from pipeline.views.rows import print_rows
from pipeline.views.stored import files_of, holds, no_such_puzzle


def print_tables(config: Config, collection: str, form: str) -> None:
    output = read_output(config, collection, lambda output: output)
    schemas = [output.schema(table) for table in output.manifest.tables]
    if form != "table":
        described = [
            {"table": table.name, "rows": output.manifest.rows(table.name), "column": column.name}
            | {"type": column.type, "nullable": column.nullable, "description": column.description}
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
        print(f"{collection}.{table.name}: {counted(output.manifest.rows(table.name), 'row')}. {table.description}.")
        print(*(f"  {next(lines)}" for _ in table.columns), "", sep="\n")
    print(f"A type with ? may be null. For rows, run: puzzlemill show {collection} TABLE")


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
    def chosen(output: Output) -> tuple[ds.Dataset, str | None]:
        schema = output.schema(table)
        for column in columns:
            if column not in schema.names:
                raise unknown("column", column, schema.names)
        if puzzle is None:
            return dataset(output, table), None
        if not schema.per_puzzle:
            raise UsageError(f"{table} is the same for every puzzle; leave out --puzzle")
        for meant in source_name(puzzle), f"{source_name(puzzle)}#1":
            if holds(output, meant):
                return dataset(output, table, files_of(output, table, meant)), meant
        raise no_such_puzzle(puzzle, [output])

    source, meant = read_output(config, collection, chosen)
    with database({}) as connection:
        rows = connection.from_arrow(source).set_alias(table)
        if meant is not None:
            rows = rows.filter(ColumnExpression("puzzle") == ConstantExpression(meant))
        if where:
            rows = rows.filter(where)
        print_rows(rows.select(*map(ColumnExpression, columns)) if columns else rows, form, limit)
