"""An answer and a reject, each as one line of text."""

from collections.abc import Mapping
from typing import Any

from pipeline.core.escaping import printable
from pipeline.core.messages import rejected
from pipeline.core.schema import SOLVED, answers_table

COMMON = frozenset(answers_table().names)


def answer_line(row: Mapping[str, Any]) -> str:
    found = "  ".join(f"{name}={value}" for name, value in row.items() if name not in COMMON and value is not None)
    return printable(f"{row['puzzle']}  {row['status']}  {found if row['status'] == SOLVED else row['reason']}")


def reject_line(row: Mapping[str, Any]) -> str:
    return rejected(row["source"], row["line"], row["message"])
