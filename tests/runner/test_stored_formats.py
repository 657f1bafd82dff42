"""Output as earlier releases stored it. The files in `stored/` are never made anew."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import pipeline


def test_output_and_log_of_format_1_open_whole_and_are_carried_on(tmp_path):
    shutil.copytree(Path(__file__).parent / "stored/format_1", tmp_path, dirs_exist_ok=True)
    config = tmp_path / "config.yaml"
    for _ in range(2):
        assert pipeline.read_table("names", "answers", config)["name"].tolist() == ["MENDELEEV"]
        assert pipeline.read_table("names", "rejects", config)["source"].tolist() == ["empty.txt"]
        assert len(pipeline.read_table("names", "circles", config)) == 123
        assert pipeline.run(config)["exit_status"] == 3
    assert pipeline.read_runs(config)["solved"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("name", ["format_1", "format_1_all_kinds", "format_2"])
def test_stored_output_opens_whole_and_becomes_the_first_kept_run(tmp_path, name):
    stored = Path(__file__).parent / "stored" / name
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    config = tmp_path / "config.yaml"

    def assert_tables_are_the_stored_ones(**run):
        for folder in (path for path in stored.glob("out/*/*") if path.is_dir()):
            expected = pd.read_parquet(folder)
            found = pipeline.read_table(folder.parent.name, folder.name, config, **run)[expected.columns]
            if folder.name != "changes" or not restored:
                pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected)

    restored = False
    assert_tables_are_the_stored_ones()
    for figures in pipeline.run(config)["collections"]:
        assert [figures[f"puzzles_{change}"] for change in ("added", "removed", "changed")] == [0, 0, 0]
    assert_tables_are_the_stored_ones(run="previous")
    for folder in stored.glob("out/*"):
        pipeline.restore(folder.name, config, run="previous")
    restored = True
    assert_tables_are_the_stored_ones()
    assert all(figures["changed"] for figures in pipeline.run(config)["collections"])


def test_a_sample_of_changes_in_format_2_is_not_taken_for_all(tmp_path):
    shutil.copytree(Path(__file__).parent / "stored/format_2", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "out/kakuro/_puzzlemill.json"
    manifest = json.loads(path.read_text())
    manifest["changes"]["added"] = 2  # as after a first run, of which the table has one row
    path.write_text(json.dumps(manifest))
    for _ in range(2):
        assert len(pipeline.diff("kakuro", tmp_path / "config.yaml")) == 2
        pipeline.run(tmp_path / "config.yaml")
    assert not (tmp_path / "out/kakuro/changes").exists()
