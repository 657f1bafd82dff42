"""The report's figures for a whole collection: its charts and its stage graph."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from pipeline.core.kind import Chart
from pipeline.core.schema import COMPARISONS
from pipeline.storage.output import Output
from pipeline.views.report.listing import parts_of

MOST_BARS = 9
READ = "read"


class Bar(NamedTuple):
    label: str
    puzzles: int
    search: str = ""
    """The condition that finds these puzzles in the list."""


class Node(NamedTuple):
    """A row of the stage graph."""

    name: str
    needs: list[str]
    lane: int
    """The column of its dot. Lines leave from there, down to the rows that need it."""
    rows: int | None
    """None for a table that is not stored."""
    seconds: float | None


def bars(output: Output, chart: Chart) -> list[Bar]:
    """How many puzzles have each value. Empty where the output lacks the chart's columns."""
    counts: Counter[tuple[Any, ...]] = Counter()
    for rows in parts_of(output, chart.table, chart.columns):
        distinct = rows.drop_null().unify_dictionaries().group_by(rows.column_names).aggregate([])
        for row in distinct.group_by(chart.columns).aggregate([([], "count_all")]).to_pylist():
            counts[tuple(row[column] for column in chart.columns)] += row["count_all"]
    if not counts:
        return []
    categories = {column.name: column.categories for column in output.schema(chart.table).columns}
    orders = [list(chart.labels or categories[column] or ()) for column in chart.columns]

    def rank(values: tuple[Any, ...]) -> list[Any]:
        return [[*order, value].index(value) if order else value for order, value in zip(orders, values, strict=True)]

    if all(orders) or len(counts) <= MOST_BARS:
        return [_bar(chart, values, counts[values]) for values in sorted(counts, key=rank)]
    if all(isinstance(values[-1], int | float) for values in counts):
        return _histogram(chart, counts)
    made = [_bar(chart, *common) for common in counts.most_common(MOST_BARS - 1)]
    return [*made, Bar(f"{len(counts) - len(made):,} others", counts.total() - sum(bar.puzzles for bar in made))]


def _list_column(chart: Chart, column: str) -> str:
    return column if chart.table == "answers" else f"{chart.table}.{column}"


def _bar(chart: Chart, values: tuple[Any, ...], puzzles: int) -> Bar:
    literals = (value if type(value) in (int, float) else "'" + str(value).replace("'", "''") + "'" for value in values)
    tests = (f"{_list_column(chart, name)} = {value}" for name, value in zip(chart.columns, literals, strict=True))
    label = chart.labels.get(values[0]) or " \N{MULTIPLICATION SIGN} ".join(map(str, values))
    return Bar(label, puzzles, " and ".join(tests))


def _histogram(chart: Chart, counts: Mapping[tuple[Any, ...], int]) -> list[Bar]:
    """The last column in bins of a round width. A bin includes its lower end and excludes its upper end."""
    numbers = [values[-1] for values in counts]
    whole = all(isinstance(number, int) for number in numbers)
    least = max((max(numbers) - min(numbers)) / MOST_BARS, whole) or 1
    decade = 10 ** math.floor(math.log10(least))
    width = next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
    bins: Counter[int] = Counter()
    for number, count in zip(numbers, counts.values(), strict=True):
        bins[math.floor(round(number / width, 9))] += count
    column, made = _list_column(chart, chart.columns[-1]), []
    for index in range(min(bins), max(bins) + 1):
        low, high, last = (f"{end:.12g}" for end in (index * width, (index + 1) * width, (index + 1) * width - whole))
        label = (low if low == last else f"{low} to {last}") + f" {column}" * (len(chart.columns) > 1)
        made.append(Bar(label, bins[index], f"{column} >= {low} and {column} < {high}"))
    return made


def _needs(output: Output) -> dict[str, list[str]]:
    """For each table, the tables that it is made from. Every table comes after those that it needs."""
    stored = output.manifest.tables
    graph = output.graph | {name: ["answers"] for name in COMPARISONS if name in stored}
    tables = {*graph, *stored, *(["puzzles"] * any("puzzles" in needs for needs in graph.values()))}
    declared = [name for name in output.kind.table_names if name in tables]
    order: dict[str, list[str]] = {}

    def visit(name: str) -> None:
        if name not in order:
            needs = [need for need in graph.get(name, ()) if need in tables]
            for need in needs:
                visit(need)
            order[name] = needs

    for name in [*declared, *graph, *stored]:
        visit(name)
    return order


def stage_graph(output: Output, seconds: Mapping[str, float]) -> list[Node]:
    needs, stored = _needs(output), output.manifest.tables
    if output.graph:
        needs = {READ: []} | {name: sources or [READ] * (name not in output.graph) for name, sources in needs.items()}
    order = list(needs)
    lanes: list[int] = []  # the last row that each lane reaches
    nodes = []
    for row, name in enumerate(order):
        last = max((at for at, other in enumerate(order) if name in needs[other]), default=row)
        lane = next((lane for lane, end in enumerate(lanes) if end <= row), len(lanes))
        lanes[lane : lane + 1] = [last]
        rows = output.manifest.rows(name) if name in stored else None
        nodes.append(Node(name, needs[name], lane, rows, seconds.get(name)))
    return nodes
