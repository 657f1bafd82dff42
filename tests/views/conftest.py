from subprocess import CompletedProcess

import pytest
from typer.testing import CliRunner

import pipeline
from pipeline.cli.app import app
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
    """30,000 puzzles, which take more than one batch. Each is ADA but the 25,000th, DEED, and the last, a gap."""
    return "\n".join([ADA] * 24_999 + [grid(DE=1, ED=2)] + [ADA] * 4_999 + [grid(A=2)])


@pytest.fixture(scope="session")
def long(tmp_path_factory, long_text):
    root = make_project(tmp_path_factory.mktemp("long"), {"long.txt": long_text})
    assert pipeline.run(root / "config.yaml")["collections"][0]["batches"] > 1
    return root


@pytest.fixture
def look(tmp_path, monkeypatch):
    """Like `mill`, but in this process, which saves the imports of each call."""

    def run(*args, cwd=tmp_path):
        monkeypatch.chdir(cwd)
        done = CliRunner().invoke(app, list(map(str, args)))
        if isinstance(done.exception, pipeline.PuzzlemillError):
            return CompletedProcess(args, done.exception.exit_status, done.stdout, str(done.exception))
        assert isinstance(done.exception, SystemExit | None), done.exc_info
        return CompletedProcess(args, done.exit_code, done.stdout, done.stderr)

    return run
