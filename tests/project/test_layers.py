"""Data flows one way, and so do imports."""

import ast

import pytest

from pipeline.kinds import KINDS
from tests.conftest import ROOT

PACKAGE = ROOT / "pipeline"
# The modules that call down into every layer, and those that know the list of kinds.
FRONT = {"__init__", "__main__", "api"}
LISTING = {"kinds", "config", "memory", "generation", "starter"}
FORBIDDEN = {
    "shared": {"batch", "views", "cli", *KINDS, *LISTING},
    "listing": {"batch", "views", "cli", *KINDS},
    "batch": {"views", "cli", *KINDS},
    "views": {"cli", *KINDS},
    "cli": set(),
    "front": set(KINDS),
    **{kind: {"batch", "views", "cli", "api", *LISTING, *KINDS} - {kind} for kind in KINDS},
}


def layer_of(path):
    first = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    if (PACKAGE / first).is_dir():
        return first
    return "front" if first in FRONT else "listing" if first in LISTING else "shared"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "checksums of the code follow absolute imports only"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            assert not any(alias.name.startswith("pipeline") for alias in node.names), "use `from pipeline... import`"


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_nothing_from_above_or_beside_it(layer):
    files = [path for path in PACKAGE.rglob("*.py") if layer_of(path) == layer]
    uses = {
        (path.name, name.split(".")[1]) for path in files for name in imported_by(path) if name.startswith("pipeline.")
    }
    assert uses
    assert [use for use in uses if use[1] in FORBIDDEN[layer]] == []


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_the_same_files_for_the_same_jobs(kind):
    jobs = {"record", "options", "schemas", "reader", "stages", "wiring", "drawing", "generator"}
    assert jobs <= {path.stem for path in (PACKAGE / kind).iterdir()}
