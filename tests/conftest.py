import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.browser import chromium, visit  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "pipeline"]


@pytest.fixture(scope="session")
def shared():
    """The folder of published puzzles that lies beside some checkouts."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def mill(tmp_path):
    """Run the real command, by default in the test's own folder."""

    def run(*args, cwd=tmp_path, input="", env=None, **more):
        environment = {**os.environ, "PUZZLEMILL_HOME": str(tmp_path / "home"), **(env or {})}
        done = subprocess.run(
            [*COMMAND, *map(str, args)], cwd=cwd, input=input, env=environment, capture_output=True, text=True, **more
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def project(tmp_path):
    """A project with one collection of hidden names and no sources yet."""
    from tests.projects import Project

    return Project(tmp_path)


@pytest.fixture
def small_batches(monkeypatch):
    """Batches of five hidden names, so that a few puzzles meet every seam."""
    from pipeline.core.registry import KINDS

    monkeypatch.setitem(KINDS, "names", dataclasses.replace(KINDS["names"], batch_bytes=4000, puzzle_bytes=20_000))
    monkeypatch.setattr("pipeline.runner.executors.BATCHES_A_PROCESS", 10**6)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """The file system of a moto server that has the bucket `puzzles`."""
    from tests.servers import moto_server

    with moto_server(tmp_path_factory.mktemp("aws")) as fs:
        yield fs
