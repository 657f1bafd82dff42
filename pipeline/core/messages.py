"""Phrases that the kinds and the views share."""

from collections.abc import Iterable

from pipeline.core.escaping import printable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def listed(items: Iterable[object], word: str = "and") -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def rejected(source: str, line: int, message: str) -> str:
    return printable(f"{source}:{line}: rejected: {message}")
