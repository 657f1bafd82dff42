"""Data flows one way, and so do imports."""

import ast
from graphlib import TopologicalSorter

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
    """What a file imports, also inside functions and only for type checking."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    else:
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


def test_no_modules_import_each_other():
    paths = {
        ".".join(p.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): p for p in PACKAGE.rglob("*.py")
    }

    def modules_of(path):
        names = (name for name in imported_by(ast.parse(path.read_text())) if name != "pipeline.__version__")
        return {name if name in paths else name.rpartition(".")[0] for name in names} & paths.keys()

    graph = {module: modules_of(path) - {module} for module, path in paths.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_the_same_files_for_the_same_jobs(kind):
    jobs = {"record", "options", "schemas", "reader", "stages", "drawing", "generator"}
    assert jobs <= {path.stem for path in (PACKAGE / kind).iterdir()}
