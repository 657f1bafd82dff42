"""The report's figures for a whole collection: its charts, its stage graph and its past runs."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from pipeline.core.kind import Chart
from pipeline.core.schema import COMPARISONS
from pipeline.storage.output import Output

MOST_BARS = 9
READ = "read"


class Bar(NamedTuple):
    label: str
    puzzles: int
    filters: Mapping[str, str]
    """For each column, what finds these puzzles in the list."""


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
    """Empty where the output lacks the chart's columns."""
    if chart.table not in output.manifest.tables or not {*chart.columns} <= {*output.schema(chart.table).names}:
        return []
    counts: Counter[tuple[Any, ...]] = Counter()
    for name in output.manifest.files(chart.table):
        rows = output.read_part(name, ["puzzle", *chart.columns], coded=["puzzle"]).drop_null()
        distinct = rows.unify_dictionaries().group_by(rows.column_names).aggregate([])
        for *values, count in map(
            dict.values, distinct.group_by(chart.columns).aggregate([([], "count_all")]).to_pylist()
        ):
            counts[tuple(values)] += count

    categories = next(
        column.categories for column in output.schema(chart.table).columns if column.name == chart.columns[0]
    )
    if labels := chart.labels or {value: value for value in categories or ()}:
        made = [_bar(chart, (value,), counts[value,], label) for value, label in labels.items() if counts[value,]]
    elif len(counts) <= MOST_BARS:
        made = [_bar(chart, values, counts[values]) for values in sorted(counts)]
    elif all(isinstance(values[-1], int | float) for values in counts):
        made = _histogram(chart, counts)
    else:
        made = [_bar(chart, *common) for common in counts.most_common(MOST_BARS - 1)]
        made.append(Bar(f"{len(counts) - len(made):,} others", counts.total() - sum(bar.puzzles for bar in made), {}))
    return made if chart.table == "answers" else [bar._replace(filters={}) for bar in made]


def _bar(chart: Chart, values: tuple[Any, ...], puzzles: int, label: str = "") -> Bar:
    filters = {column: f"={value}" for column, value in zip(chart.columns, values, strict=True)}
    return Bar(label or " \N{MULTIPLICATION SIGN} ".join(map(str, values)), puzzles, filters)


def _histogram(chart: Chart, counts: Mapping[tuple[Any, ...], int]) -> list[Bar]:
    """The last column in bins of a round width, each with its lower end and without its upper one."""
    numbers = [values[-1] for values in counts]
    whole = all(isinstance(number, int) for number in numbers)
    least = max((max(numbers) - min(numbers)) / MOST_BARS, whole) or 1
    decade = 10 ** math.floor(math.log10(least))
    width = next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
    bins: Counter[int] = Counter()
    for number, count in zip(numbers, counts.values(), strict=True):
        bins[math.floor(round(number / width, 9))] += count
    column, made = chart.columns[-1], []
    for index in range(min(bins), max(bins) + 1):
        low, high, last = (f"{end:.12g}" for end in (index * width, (index + 1) * width, (index + 1) * width - whole))
        label = (low if low == last else f"{low} to {last}") + f" {column}" * (len(chart.columns) > 1)
        made.append(Bar(label, bins[index], {column: f">={low} <{high}"}))
    return made


def _needs(output: Output) -> dict[str, list[str]]:
    """Each table, after those that it is made from, with those."""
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


def table_order(output: Output) -> list[str]:
    """The stored tables, each after those that it is made from."""
    return [name for name in _needs(output) if name in output.manifest.tables]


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
