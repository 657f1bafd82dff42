"""The kinds of puzzle, in the order in which they are asked to recognise a file."""

from importlib import import_module

from pipeline.core.errors import unknown
from pipeline.core.kind import Kind

KINDS: dict[str, Kind] = {name: import_module(f"pipeline.{name}.record").KIND for name in ["names", "jigsaw", "kakuro"]}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise unknown("kind", name, KINDS)
    return KINDS[name]
