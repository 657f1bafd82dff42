"""What `show` prints: a collection's tables, or the rows of one."""

from collections.abc import Iterator
from dataclasses import fields

import pyarrow as pa

from pipeline.config import Config
from pipeline.core.errors import UsageError, unknown
from pipeline.core.escaping import printable
from pipeline.core.messages import counted
from pipeline.core.paths import source_name
from pipeline.storage.output import Output, read_output
from pipeline.views.comparisons import string_literal
from pipeline.views.database import View, database, quoted, rows_of_query, stored_view
from pipeline.views.stored import files_of, holds, no_such_puzzle
from pipeline.views.terminal.columns import table_lines
from pipeline.views.terminal.rows import most_rows, print_rows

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
        with database() as connection:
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
    """The stored tables and the options that a table is made from. An unstored table is replaced by its inputs."""
    if table not in output.graph:  # it comes from the reader, or from the run itself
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
    puzzle: str | None,
    where: str | None,
    columns: list[str],
    form: str,
    limit: int | None,
) -> None:
    def chosen(output: Output) -> tuple[View, str | None]:
        schema = output.schema(table)
        for column in columns:
            if column not in schema.names:
                raise unknown("column", column, schema.names)
        if puzzle is None:
            files = _first_files(output, table, None if where else most_rows(form, limit))
            return stored_view(output, table, files), None
        if not schema.per_puzzle:
            raise UsageError(f"{table} has no column of puzzle ids; leave out --puzzle")
        for meant in source_name(puzzle), f"{source_name(puzzle)}#1":
            if holds(output, meant):
                return stored_view(output, table, files_of(output, table, meant)), meant
        raise no_such_puzzle(puzzle, [output])

    view, meant = read_output(config, collection, chosen)
    own = "true" if meant is None else f"puzzle = {string_literal(meant)}"
    query = (
        f"SELECT {', '.join(map(quoted, columns)) or '*'} FROM memory.{quoted(collection)}.{quoted(table)} "
        f"WHERE {own} AND (\n{where or 'true'}\n)"
    )
    with database() as connection:
        print_rows(rows_of_query(connection, {(collection, table): view}, query), form, limit)


def _first_files(output: Output, table: str, rows: int | None) -> Iterator[str]:
    """The files that hold the first `rows` rows of a table, or all of its files for None."""
    count = 0
    for name, part in output.manifest.files(table).items():
        yield name
        count += part.rows[table]
        if rows is not None and count >= rows:
            return
