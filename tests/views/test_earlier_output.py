"""Output that release 0.1.0 stored, in every view, before it is run again. The stored files are never made anew."""

import json
import shutil

import pandas as pd
import pytest

import pipeline
from pipeline.core.registry import KINDS
from tests.conftest import ROOT

STORED = ROOT / "tests/runner/stored/format_1_all_kinds"
TABLES = sorted((path.parent.name, path.name) for path in STORED.glob("out/*/*") if path.is_dir())
PUZZLES = {
    "names/a.txt#1": "MENDELEEV",
    "kakuro/a.txt#1": "two solutions differ in 8 cells",
    "kakuro/b.txt#1": "1231",
    "kakuro/c.txt#1": "the across clues add up to 8",
    "kakuro/d.txt#1": "an empty file",
    "jigsaw/a.txt#1": "224280734048460",
    "jigsaw/b.txt#1": "the 11 tiles make no rectangle",
}


@pytest.fixture(autouse=True)
def config(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return tmp_path / "config.yaml"


def records(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(("kind", "table"), TABLES)
def test_a_table_has_its_stored_values_and_null_in_later_columns(look, config, kind, table):
    stored = pd.read_parquet(STORED / "out" / kind / table)
    later = dict.fromkeys(set(KINDS[kind].schema(table).names) - set(stored))
    expected = [row | later for row in json.loads(stored.to_json(orient="records"))]
    assert json.loads(pipeline.read_table(kind, table, config).to_json(orient="records")) == expected
    assert records(look("show", kind, table, "--format", "json")) == expected
    assert records(look("sql", f"from {kind}.{table}", "--format", "json")) == expected


def test_later_columns_can_be_chosen(look, config):
    assert pipeline.read_table("names", "answers", config, columns=["title"])["title"].isna().tolist() == [True]
    flags = "--where", "fingerprint is null", "--columns", "name,title", "--puzzle", "names/a.txt", "--format", "json"
    assert records(look("show", "names", "answers", *flags)) == [{"name": "MENDELEEV", "title": None}]


def test_a_later_table_is_said_to_be_missing(look):
    assert "kakuro.answers: 3 rows" in look("show", "kakuro").stdout
    done = look("show", "kakuro", "metadata")
    assert (done.returncode, "by an earlier version" in done.stderr) == (2, True)


def test_status(look):
    [figures] = records(look("status", "--json"))
    assert [(each["solved"], each["duplicates"], each["reasons"][0]) for each in figures["collections"]] == [
        (1, None, "the code changed")
    ] * 3


@pytest.mark.parametrize("has_sources", [True, False])
def test_explain_and_report(look, tmp_path, has_sources):
    if not has_sources:
        shutil.rmtree(tmp_path / "raw")
    for puzzle, words in PUZZLES.items():
        done = look("explain", puzzle)
        assert words in " ".join(done.stdout.split()), done.stderr
        assert look("explain", puzzle, "--out", "a.svg", "--force").returncode == 0
    done = look("report", "--out", "-")
    assert (done.returncode, "written without" in done.stdout) == (0, False), done.stderr


def test_the_next_run_carries_it_on(config):
    assert [figures["solved"] for figures in pipeline.run(config)["collections"]] == [1, 1, 1]
    assert all(pipeline.read_table(kind, "answers", config)["fingerprint"].notna().all() for kind in KINDS)
    assert len(pipeline.read_runs(config)) == 6


@pytest.mark.parametrize("kind", KINDS)
def test_export_and_diff(look, config, kind):
    done = look("export", kind, "--where", "status = 'solved'", "--order-by", "title", "--out", "chosen.txt")
    assert done.returncode == 0, done.stderr
    assert pipeline.solve("chosen.txt")["answers"]["status"].tolist() == ["solved"]
    assert look("export", kind, "--out", "all.jsonl").returncode == 0
    assert "stored without fingerprints" in look("export", kind, "--distinct", "--out", "once.txt").stderr
    assert "has no record of changes yet" in look("diff", kind).stderr
