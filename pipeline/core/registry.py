"""The kinds of puzzle, in the order in which they are asked to recognise a file."""

import logging
from importlib import import_module
from importlib.metadata import entry_points

from pipeline.core.errors import unknown
from pipeline.core.kind import Kind

ENTRY_POINTS = "puzzlemill.kinds"


def _installed_kinds() -> dict[str, Kind]:
    kinds = {name: import_module(f"pipeline.{name}.record").KIND for name in ["names", "jigsaw", "kakuro"]}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            kind = entry.load()
            if not isinstance(kind, Kind) or kind.name in kinds:
                raise TypeError("expected a Kind with a name of its own")
            kinds[kind.name] = kind
        except Exception as error:  # another package's fault costs no other kind its answers
            logging.getLogger("puzzlemill").warning("the kind %s (%s) is left out: %r", entry.name, entry.value, error)
    return kinds


KINDS = _installed_kinds()


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise unknown("kind", name, KINDS)
    return KINDS[name]
