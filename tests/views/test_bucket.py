"""Every view follows the pointer on S3. The server is moto, on 127.0.0.1."""

import pipeline
from tests.browser import report_data
from tests.views.grids import ADA, DEED, make_project


def test_views_see_only_the_current_run(s3, look, tmp_path):
    config = make_project(tmp_path, {}, processed="s3://puzzles/views/out") / "config.yaml"
    config.write_text(config.read_text().replace("raw: raw", "raw: s3://puzzles/views/raw"))
    for text in ADA, DEED:
        s3.pipe("puzzles/views/raw/a [1].txt", text.encode())
        pipeline.run(config)
    assert len(s3.glob("puzzles/views/out/names/*/answers/*")) == 2

    assert "up to date" in look("status").stdout
    assert look("show", "names", "answers", "--columns", "name").stdout == "name\n----\nDEED\n"
    assert look("sql", "select count(*) n from names.answers, runs", "--format", "json").stdout == '{"n":2}\n'
    explained = str(pipeline.explain("a [1].txt#1", config))
    assert "name    DEED" in explained
    assert "changed" not in explained
    assert report_data(look("report", "--out", "-").stdout)["columns"]["name"] == ["DEED"]


def test_show_with_a_limit_downloads_only_the_first_file(s3, look, tmp_path, small_batches):
    config = make_project(tmp_path, {"a.txt": "\n".join([ADA] * 30)}, processed="s3://puzzles/first/out")
    pipeline.run(config / "config.yaml")
    _, *others = sorted(s3.glob("puzzles/first/out/names/*/answers/*"))
    s3.rm(others)
    assert look("show", "names", "answers", "--columns", "name", "--limit", "2").stdout == "name\n----\nADA\nADA\n"
    assert "is missing" in look("show", "names", "answers").stderr
