"""What `sql` prints."""

from pipeline.config import Config
from pipeline.views.query import query_rows
from pipeline.views.terminal.rows import print_rows


def print_query(config: Config, query: str, form: str, limit: int | None, megabytes: int | None = None) -> None:
    with query_rows(config, query, megabytes) as rows:
        print_rows(rows, form, limit)
