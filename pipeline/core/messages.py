"""Phrases that the kinds and the views share."""

from pipeline.core.escaping import printable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def rejected(source: str, line: int, message: str) -> str:
    return printable(f"{source}:{line}: rejected: {message}")
