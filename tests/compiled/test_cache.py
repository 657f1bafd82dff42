"""The cache of compiled kernels, tried on a copy of the package with one small kernel added."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.projects import UNPRIVILEGED, needs_permissions

OUTER = (
    "from pipeline.inner import part\nfrom pipeline.compiled.jit import kernel\n@kernel\ndef whole(): return part()\n"
)
CALL = """
import logging
from pipeline.compiled import interpreter
from pipeline.outer import whole

logging.basicConfig(level=logging.INFO)
interpreter.disable()
print(whole())
"""
INNER = "from pipeline.compiled.jit import helper\n@helper\ndef part(): return {}\n"


@pytest.fixture
def package(tmp_path):
    shutil.copytree(ROOT / "pipeline", tmp_path / "pipeline", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "pipeline/outer.py").write_text(OUTER)
    (tmp_path / "pipeline/inner.py").write_text(INNER.format(1))
    (tmp_path / "home").mkdir()
    return tmp_path / "pipeline"


def called(package, prefix=()):
    """The kernel's result, and whether it was compiled for this call."""
    command = [*prefix, sys.executable, "-B", "-c", CALL]
    environment = {"HOME": str(package.parent / "home"), "PATH": os.environ["PATH"]}
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), "Compiling" in done.stderr


def test_a_kernel_is_compiled_again_just_when_code_that_it_calls_changes(package):
    assert [called(package), called(package)] == [(1, True), (1, False)]
    (package / "inner.py").write_text(INNER.format(2))
    assert called(package) == (2, True)


def test_a_changed_constant_counts_as_changed_code(package):
    (package / "inner.py").write_text("LIMIT = 1")
    (package / "outer.py").write_text(OUTER.replace("part()", "LIMIT").replace("part", "LIMIT"))
    assert called(package) == (1, True)
    (package / "inner.py").write_text("LIMIT = 2")
    assert called(package) == (2, True)


def test_a_constant_that_is_read_from_a_module_counts_too(package):
    (package / "outer.py").write_text(
        OUTER.replace("part()", "inner.LIMIT").replace(".inner import part", " import inner")
    )
    for limit in 1, 2:
        (package / "inner.py").write_text(f"LIMIT = {limit}")
        assert called(package) == (limit, True)


def test_a_change_in_code_that_no_kernel_calls_keeps_the_cache(package):
    (package / "outer.py").write_text(f"from pipeline.other import plain\n{OUTER}")
    for result in 1, 2:
        (package / "other.py").write_text(f"def plain(): return {result}")
        assert called(package) == (1, result == 1)


def test_the_cache_serves_a_fresh_install_elsewhere(package, tmp_path_factory):
    called(package)
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "pipeline"
    shutil.copytree(package, elsewhere, copy_function=shutil.copyfile)
    assert called(elsewhere) == (1, False)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-4096] + bytes(4096)], ids=["empty", "zeroed"])
def test_a_damaged_cache_file_is_compiled_again(package, damage):
    called(package)
    [file] = package.rglob("pipeline.outer.whole-*")
    file.write_bytes(damage(file.read_bytes()))
    assert [called(package), called(package)] == [(1, True), (1, False)]


@needs_permissions
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_works(package, home_is_writable):
    (package / "compiled").chmod(0o555)
    (package.parent / "home").chmod(0o755 if home_is_writable else 0o555)
    results = [called(package, UNPRIVILEGED) for _ in range(2)]
    (package / "compiled").chmod(0o755)
    assert results == [(1, True), (1, not home_is_writable)]
