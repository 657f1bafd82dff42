"""Data flows one way, and so do imports."""

import ast

import pytest

from pipeline.core.registry import KINDS
from tests.conftest import ROOT

PACKAGE = ROOT / "pipeline"
BELOW_KINDS = {"core", "drawing", "inputs", "compiled"}
ALLOWED = {
    "core": set(),
    "compiled": {"core"},
    "drawing": {"core"},
    "inputs": {"core"},
    **dict.fromkeys(KINDS, BELOW_KINDS),
    "storage": {"core", "config", "__version__"},
    "checks": {"core", "inputs", "storage"},
    "runner": {"core", "inputs", "config", "storage", "checks", "__version__"},
    "views": {"core", "drawing", "inputs", "config", "storage", "checks", "runner", "__version__"},
}


def imported_by(node):
    """What a file imports when it runs."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


@pytest.mark.parametrize("layer", ALLOWED)
def test_a_layer_imports_nothing_from_above_or_beside_it(layer):
    uses = {
        (path.name, name.split(".")[1])
        for path in (PACKAGE / layer).rglob("*.py")
        for name in imported_by(ast.parse(path.read_text()))
        if name.startswith("pipeline.")
    }
    assert uses
    assert [use for use in uses if use[1] not in {layer, *ALLOWED[layer]}] == []


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_the_same_files_for_the_same_jobs(kind):
    jobs = {"record", "options", "schemas", "reader", "stages", "drawing", "generator"}
    assert jobs <= {path.stem for path in (PACKAGE / kind).iterdir()}
