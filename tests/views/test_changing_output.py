"""The views while runs publish, and on output that was tampered with."""

import threading
from itertools import cycle

import pytest

import pipeline
from tests.views.grids import ADA, DEED, make_project

QUERY = """
    select name, string_agg(symbol, '' order by digit) as spelled
    from names.answers full join names.valid using (puzzle) group by name
"""


def test_tables_are_never_of_two_runs(tmp_path):
    config = make_project(tmp_path, {"a.txt": ADA}) / "config.yaml"
    pipeline.run(config)

    def publish():
        for _, text in zip(range(25), cycle([DEED, ADA])):
            (tmp_path / "raw/a.txt").write_text(text)
            pipeline.run(config)

    publisher, seen = threading.Thread(target=publish), set()
    publisher.start()
    while publisher.is_alive():
        [row] = pipeline.sql(QUERY, config).itertuples(index=False, name=None)
        seen.add(row)
        tables = pipeline.explain("a.txt#1", config).tables
        seen.add((tables["answers"]["name"].item(), "".join(tables["valid"].sort_values("digit")["symbol"])))
    assert seen == {("ADA", "ADA"), ("DEED", "DEED")}


@pytest.mark.parametrize("call", [["show", "names", "answers"], ["sql", "from names.answers"], ["explain", "a.txt"]])
def test_a_damaged_or_lost_file_is_an_error(look, tmp_path, call):
    pipeline.run(make_project(tmp_path, {"a.txt": ADA}) / "config.yaml")
    [part] = (tmp_path / "out/names/answers").iterdir()
    for harm in lambda: part.write_bytes(part.read_bytes()[:100]), part.unlink:
        harm()
        done = look(*call)
        assert (done.returncode, done.stdout) == (1, "")
        assert "run: puzzlemill run" in done.stderr
