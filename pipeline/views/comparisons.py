"""Comparisons in SQL that mean what they do in pandas, or else are refused.

A categorical column is an ENUM. DuckDB sorts an ENUM in its own order, but compares it with a string as text, which
puts 'medium' above 'hard'. The query's plan shows where DuckDB would convert an ENUM to text. At those places in the
query's syntax tree, the string is cast to the ENUM instead.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any

import duckdb

from pipeline.core.errors import UsageError, unknown

Node = dict[str, Any]
"""A node of a syntax tree or of a plan, in DuckDB's JSON."""

ORDERING = {
    *("COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO", "COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO"),
    *("COMPARE_BETWEEN", "greatest", "least", "min", "max", "ASCENDING", "DESCENDING", "ORDER_DEFAULT"),
}
EQUALITY = {
    *("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM"),
    *("COMPARE_IN", "COMPARE_NOT_IN"),
}
LIST_SEARCH = {"contains", "list_contains"}
ALTERNATIVES = {"CASE_EXPR", "OPERATOR_COALESCE"}


def enum_type(categories: Sequence[str]) -> str:
    return f"ENUM({', '.join(map(string_literal, categories))})"


def with_category_casts(connection: duckdb.DuckDBPyConnection, statement: str) -> str | None:
    """`statement`, changed so that it compares categories in their own order. None if DuckDB gives no plan for it."""
    # A cast can make an outer expression categorical, as in coalesce(level, 'easy') >= 'hard'. So this repeats.
    while not (plan := _serialized(connection, "plan", statement))["error"]:
        tree = _serialized(connection, "sql", statement)
        casts = {node["query_location"] for node in _nodes(tree) if node.get("class") == "CAST"}
        needed = [found for node in _nodes(plan) for found in _strings_to_cast(node, casts)]
        if not needed:
            for node in _nodes(plan):
                _refuse_text_order(node, casts)
            return statement
        if not _cast_strings(connection, tree, {string["query_location"]: values for string, values in needed}):
            string, categories = needed[0]
            text = string_literal(_string(string) or "")
            raise UsageError(f"here {text} would be compared as text; write {text}::{enum_type(categories)}")
        [(statement,)] = connection.execute("SELECT json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()
    return None


def columns_ordered_by(connection: duckdb.DuckDBPyConnection, query: str) -> set[str]:
    """The lower-case names of the columns that a query sorts by or compares with < or >, with no cast or function."""
    uses = (node for node in _nodes(_serialized(connection, "sql", query)) if _operation(node) in ORDERING)
    # A function's argument may be wrapped in a node that has only a name.
    operands = [child.get("expression", child) for node in uses for child in _children(node)]
    for operand in operands:  # the list grows, to take in what keeps a column's type
        operands += _children(operand) if _operation(operand) in ("OPERATOR_COALESCE", "COLLATE") else []
    return {operand["column_names"][-1].lower() for operand in operands if operand.get("class") == "COLUMN_REF"}


def _strings_to_cast(node: Node, casts: Collection[int]) -> list[tuple[Node, list[str]]]:
    """The strings that a node of a plan uses as categories, each with the categories. Raises for an unknown one."""
    operation, operands = _operation(node), _operands(node)
    if operation in LIST_SEARCH and (lists := [each for each in operands if _operation(each) == "list_value"]):
        operation, operands = "COMPARE_IN", [*operands, *_operands(lists[0])]
    categories = next(filter(None, (_converted_categories(operand, casts) for operand in operands)), [])
    strings = [(constant, text) for operand in operands if (text := _string(constant := _uncast(operand))) is not None]
    if not categories or operation not in ORDERING | EQUALITY | ALTERNATIVES:
        return []
    for _, text in strings:
        if text not in categories:
            if operation in ALTERNATIVES:  # coalesce(level, 'none') is meant to give text
                return []
            raise unknown("category", text, categories)
    return [] if operation in EQUALITY else [(constant, categories) for constant, _ in strings]


def _refuse_text_order(node: Node, casts: Collection[int]) -> None:
    if _operation(node) not in ORDERING:
        return
    operands = _operands(node)
    for operand in operands:  # the list grows, to take in nested alternatives
        operands += _operands(operand) if _operation(operand) in ALTERNATIVES else []
        if categories := _converted_categories(operand, casts):
            raise UsageError(
                f"the query orders a category together with other text, which would be alphabetical. Cast that text "
                f"with ::{enum_type(categories)}, or cast the category with ::VARCHAR for alphabetical order"
            )


def _converted_categories(operand: Node, casts: Collection[int]) -> list[str]:
    """The values of an ENUM that DuckDB converts to text here, unless the query asks for that with a cast."""
    if operand["type"] != "OPERATOR_CAST" or operand["query_location"] in casts or _categories(operand):
        return []
    return _categories(_uncast(operand))


def _cast_strings(connection: duckdb.DuckDBPyConnection, tree: Node, categories: dict[int, list[str]]) -> bool:
    """Cast the strings at these locations of a syntax tree. Return whether there were any."""
    # A plan has an expression only once, even if the query repeats it in GROUP BY. Every copy needs the same cast.
    strings: list[tuple[Node, tuple[str, int]]] = []
    for parent in _nodes(tree):
        constants = [child for child in _children(parent) if child.get("class") == "CONSTANT"]
        if constants and parent.get("class") != "CAST":
            expression = json.dumps(_without_locations(parent))
            strings += [(constant, (expression, place)) for place, constant in enumerate(constants)]
    uses = {use: categories[at] for string, use in strings if (at := string["query_location"]) in categories}
    for string, use in strings:
        if use in uses:
            template = _serialized(connection, "sql", f"SELECT NULL::{enum_type(uses[use])}")
            cast = template["statements"][0]["node"]["select_list"][0] | {"child": dict(string)}
            string.clear()
            string.update(cast)
    return bool(uses)


def _serialized(connection: duckdb.DuckDBPyConnection, form: str, statement: str) -> Node:
    [(text,)] = connection.execute(f"SELECT json_serialize_{form}(?)", [statement]).fetchall()
    try:
        return dict(json.loads(text))
    except RecursionError:
        raise UsageError("the query's expressions are nested too deeply") from None


def _children(parent: Node | list[Any]) -> list[Node]:
    children: list[Node] = []
    for value in parent.values() if isinstance(parent, dict) else parent:
        children += [value] if isinstance(value, dict) else _children(value) if isinstance(value, list) else []
    return children


def _nodes(root: Node) -> list[Node]:
    found = [root]
    for node in found:  # the list grows
        found += _children(node)
    return found


def _without_locations(value: Any) -> Any:
    if isinstance(value, dict):
        ignored = "query_location", "query_location_length", "alias"
        return {key: _without_locations(item) for key, item in value.items() if key not in ignored}
    return [*map(_without_locations, value)] if isinstance(value, list) else value


def _operation(node: Node) -> str:
    """The name of a function, or the type of another expression or of a join's condition."""
    if node.get("type") == "BOUND_FUNCTION":
        return str(node.get("name") or node["qname"]["path"][-1])  # DuckDB 1 and 2
    return str(node.get("function_name") or node.get("comparison") or node.get("type"))


def _operands(node: Node) -> list[Node]:
    """The expressions directly below a node of a plan. For CASE, those are its results."""
    children = (child.get("then_expr", child) for child in _children(node))
    return [child for child in children if "expression_class" in child]


def _uncast(operand: Node) -> Node:
    return _operands(operand)[0] if operand["type"] == "OPERATOR_CAST" else operand


def _categories(expression: Node) -> list[str]:
    enums = (node for node in _nodes(expression.get("return_type", {})) if node.get("type") == "ENUM_TYPE_INFO")
    return next((enum["values"] for enum in enums), [])


def _string(expression: Node) -> str | None:
    is_string = expression["type"] == "VALUE_CONSTANT" and expression["value"]["type"]["id"] == "VARCHAR"
    return expression["value"].get("value") if is_string else None


def string_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
