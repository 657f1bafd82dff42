import gzip
import json
import os
import pty
import re
import subprocess
import sys

import duckdb
import polars as pl
import pytest

import pipeline
from pipeline.core.registry import KINDS
from pipeline.jigsaw import picture
from tests.conftest import COMMAND, ROOT
from tests.projects import ELEMENT_TABLE, MENDELEEV, TABLES, grid_with


def test_init_and_run_solve_every_kind(mill, tmp_path):
    assert mill("init", "new").returncode == 0
    done = mill("run", "--json", cwd=tmp_path / "new")
    assert done.returncode == 0
    assert {row["collection"] for row in json.loads(done.stdout)["collections"] if row["solved"]} == set(KINDS)
    assert "name=MENDELEEV" in mill("run", "--force", cwd=tmp_path / "new").stdout
    for kind in KINDS.values():
        for schema in map(kind.schema, kind.default_tables):
            folder = tmp_path / "new/data/processed" / kind.name / schema.name
            table = pipeline.read_table(kind.name, schema.name, tmp_path / "new/config.yaml")
            assert list(table.columns) == pl.read_parquet(folder).columns == schema.names
            assert duckdb.read_parquet(f"{folder}/*.parquet").shape == table.shape


def test_init_overwrites_nothing(mill, tmp_path):
    (tmp_path / "data/raw").mkdir(parents=True)
    (tmp_path / "data/raw/symbols.csv").write_text("mine")
    assert [mill("init").returncode, mill("init").returncode] == [0, 2]
    assert (tmp_path / "data/raw/symbols.csv").read_text() == "mine"


def test_solve_gives_the_tables_of_a_run(project, monkeypatch):
    project.write("a.txt", MENDELEEV + "\n" + grid_with(A=2) + "\n" + MENDELEEV[1:])
    project.run()
    monkeypatch.chdir(project.raw)
    tables = pipeline.solve(["a.txt", "a.txt"])
    assert sorted(tables) == sorted(TABLES)
    for name, table in tables.items():
        assert table.equals(pipeline.read_table("names", name, project.config)), name


def test_solve_tells_the_kinds_apart(tmp_path):
    (tmp_path / "notes.txt").write_text("to do\n")
    samples = [ROOT / "data/raw" / name for name in ("names/mendeleev.txt", "jigsaw/example.txt", "kakuro/example.txt")]
    tables = pipeline.solve([*samples, tmp_path / "notes.txt"])
    assert tables["answers"]["status"].tolist() == ["solved", "solved", "ambiguous"]
    assert tables["rejects"]["code"].tolist() == ["no_puzzle"]


def test_solve_reads_standard_input_and_prints_json_lines(mill):
    done = mill("solve", "-", "--json", input=MENDELEEV + "\n" + MENDELEEV.replace("3", "x", 1))
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"puzzle": "-#1", "source": "-", "position": 1, "status": "solved", "reason": None, "name": "MENDELEEV"}
        | {"line": 1, "title": None, "fingerprint": "53b50e14c2420e650ef33b0ab8c70db5"}
    ]
    assert (done.returncode, done.stderr) == (3, "-:28: rejected: expected a digit, found 'x'\n")


def test_solve_takes_another_element_table(mill, project):
    project.write("a.txt", grid_with(H=1, A=2))
    project.write("t.csv", ELEMENT_TABLE.replace("1,H,Hydrogen\n", ""))
    assert "name=HA" in mill("solve", "raw/a.txt", "--elements", "raw/t.csv", "--column", "2").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "gone.txt"], "no such file"),
        (["solve", "config.yaml", "--kind", "name"], "Did you mean 'names'?"),
        (["run", "nams"], "Did you mean 'names'?"),
        (["run", "--config", "gone.yaml"], "puzzlemill init"),
        (["run", "--jobs", "0"], "--jobs"),
        (["generate", "names", "--count", "0"], "at least 1"),
    ],
)
def test_a_wrong_call_ends_with_status_2(mill, project, arguments, message):
    done = mill(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_file_name_cannot_steer_the_terminal(mill, project):
    project.write("\x1b[31m\nred.txt", MENDELEEV)
    project.write("\x1b]0;bad.txt", "")
    for arguments in (["run", "--dry-run"], ["run"], ["solve", *project.raw.iterdir()]):
        done = mill(*arguments)
        assert "\x1b" not in done.stdout + done.stderr
    assert "\\x1b[31m\\nred.txt#1" in done.stdout


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(mill, project):
    project.write("a.txt", MENDELEEV)
    assert "\x1b" not in mill("run").stderr
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([*COMMAND, "run", "--force"], cwd=project.root, stderr=terminal, env=environment, check=True)
    assert "100%" in os.read(screen, 1 << 16).decode()


def test_help_and_an_idle_run_load_no_heavy_library(project):
    project.write("a.txt", MENDELEEV)
    project.run()
    for arguments in (["--help"], ["run"]):
        command = [sys.executable, "-X", "importtime", "-m", "pipeline", *arguments]
        lines = subprocess.run(
            command, cwd=project.root, capture_output=True, text=True, check=True
        ).stderr.splitlines()
        loaded = {line.split("|")[-1].strip() for line in lines}
        assert "typer" in loaded
        assert not loaded & {"pandas", "numpy", "numba", "pyarrow", "rich"}


@pytest.mark.parametrize(("kind", "count"), [("names", 9000), ("jigsaw", 300), ("kakuro", 40)])
def test_a_seed_gives_the_same_file_on_any_number_of_cores(tmp_path, kind, count):
    for name, seed, jobs in (("one.txt", 5, 1), ("many.txt.gz", 5, 3), ("other.txt", 6, 3)):
        pipeline.generate(kind, tmp_path / name, count, seed, jobs=jobs)
    text = (tmp_path / "one.txt").read_bytes()
    assert text == gzip.decompress((tmp_path / "many.txt.gz").read_bytes()) != (tmp_path / "other.txt").read_bytes()
    assert pipeline.solve(tmp_path / "one.txt")["answers"]["status"].tolist() == ["solved"] * count


def test_generate_overwrites_only_when_asked(mill, tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    assert mill("generate", "names", "--out", "a.txt").returncode == 2
    assert (tmp_path / "a.txt").read_text() == "mine"
    assert mill("generate", "names", "--out", "a.txt", "--force").returncode == 0
    assert len((tmp_path / "a.txt").read_text().split()) == 26


def test_each_solved_puzzle_gets_its_own_picture(mill, tmp_path):
    pipeline.generate("jigsaw", tmp_path / "tiles.txt", 12, size="3x3", monsters=1)
    tables = pipeline.solve(tmp_path / "tiles.txt")
    files = [ROOT / "data/raw/kakuro" / name for name in ("example.txt", "small.txt")]
    *jigsaws, ambiguous, kakuro, _ = mill("solve", "--picture", "tiles.txt", *files).stdout.split("\n\n")
    assert [text.partition("\n")[2] for text in jigsaws] == [picture(tables, id) for id in tables["answers"]["puzzle"]]
    assert "\n" not in ambiguous
    heading, _, board = kakuro.partition("\n")
    assert f"solution={''.join(re.findall(r'  ([1-9])  [|]', board))} " in heading
