"""Output as earlier releases stored it. The files in `stored/` are never made anew."""

import shutil
from pathlib import Path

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
