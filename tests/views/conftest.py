import pytest

import pipeline
from tests.views.grids import ADA, HOSTILE, HOSTILE_LINE, MIXED, grid, make_project, with_line


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A finished project with every status and with hostile text. Tests only read it."""
    files = {"mixed.txt": MIXED, HOSTILE: f"{ADA}\n{with_line(ADA, 2, HOSTILE_LINE)}"}
    root = make_project(tmp_path_factory.mktemp("mixed"), files)
    pipeline.run(root / "config.yaml")
    return root


@pytest.fixture(scope="session")
def long_text():
    """30,000 puzzles, which take three batches. Each is ADA but the 25,000th, DEED, and the last, a gap."""
    return "\n".join([ADA] * 24_999 + [grid(DE=1, ED=2)] + [ADA] * 4_999 + [grid(A=2)])


@pytest.fixture(scope="session")
def long(tmp_path_factory, long_text):
    root = make_project(tmp_path_factory.mktemp("long"), {"long.txt": long_text})
    assert pipeline.run(root / "config.yaml")["collections"][0]["batches"] == 3
    return root
