"""`puzzlemill compile`, and small inputs before it."""

import ast
import json
import shutil

import pandas as pd

import pipeline
from tests.conftest import ROOT


def test_after_compile_every_kernel_is_stored_and_nothing_compiles(mill, tmp_path):
    done = mill("compile")
    folder = tmp_path / done.stderr.partition("The kernels are in ")[2].strip()
    kernels = {
        ".".join([*path.relative_to(ROOT).with_suffix("").parts, node.name]).replace(".__init__", "")
        for path in (ROOT / "pipeline").rglob("*.py")
        for node in ast.parse(path.read_text()).body
        if "kernel" in map(ast.unparse, getattr(node, "decorator_list", ()))
    }
    assert len(kernels) > 20
    assert kernels - {file.name.partition("-")[0] for file in folder.iterdir()} == set()
    for command in (
        "init",
        "generate kakuro --count 300 --level hard --out data/raw/kakuro/new.txt",
        "generate jigsaw --count 3 --out data/raw/jigsaw/new.txt",
        "run",
        "report",
        "kakuro hint data/raw/kakuro/small.txt --all",
        "kakuro repair data/raw/kakuro/example.txt",
        "kakuro convert data/raw/kakuro/new.txt --to url --out urls.txt",
        "solve urls.txt",
    ):
        done = mill(*command.split())
        assert (command, done.returncode, "Compiling" in done.stderr) == (command, 0, False)


def test_one_real_puzzle_needs_no_compiler(mill, tmp_path, shared):
    published = (shared / "kakuro/janko.txt").read_text().split("\n\n")
    (tmp_path / "one.txt").write_text(published[0])
    (tmp_path / "hard.txt").write_text(published[259])  # few published puzzles take longer to explain
    shutil.copy(shared / "jigsaw/real/01.txt", tmp_path / "day20.txt")
    empty = {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    for command in (
        "solve day20.txt",
        "solve one.txt",
        "kakuro hint one.txt",
        "kakuro convert one.txt --to html",
        "kakuro convert hard.txt --to html",
        "generate kakuro --seed 1",
    ):
        cold, warm = mill(*command.split(), env=empty), mill(*command.split())
        assert (command, cold.returncode, cold.stdout) == (command, 0, warm.stdout)
        assert not list((tmp_path / "kernels").rglob("pipeline.*")), command


def test_the_samples_need_no_compiler_and_give_the_same_tables(mill, tmp_path):
    mill("init", "cold")
    shutil.copytree(tmp_path / "cold", tmp_path / "warm")
    empty = {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert mill("run", cwd=tmp_path / "cold", env=empty).stderr == ""
    assert not list((tmp_path / "kernels").rglob("pipeline.*"))
    mill("compile")
    mill("run", cwd=tmp_path / "warm")
    for folder in (tmp_path / "warm/data/processed").glob("*/*/"):
        cold, warm = (
            pipeline.read_table(folder.parent.name, folder.name, tmp_path / project / "config.yaml")
            for project in ("cold", "warm")
        )
        pd.testing.assert_frame_equal(cold, warm)
    assert json.loads(mill("status", "--json", cwd=tmp_path / "cold").stdout)["collections"][1]["ambiguous"] == 1
