"""`show` and `sql`."""

import csv
import io
import json
import os
import pty
import re
import signal
import subprocess
import time

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import pipeline
from pipeline.config import load_config
from pipeline.core.escaping import UNPRINTABLE
from pipeline.storage.output import current_output
from pipeline.views.database import stored_view
from pipeline.views.terminal.columns import table_lines
from tests.conftest import COMMAND
from tests.projects import wait_for
from tests.views.grids import ADA, DEED, HOSTILE, HOSTILE_SHOWN, make_project


def records(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_describes_the_tables(look, mixed):
    text = look("show", "names", cwd=mixed).stdout
    assert "names.circles: 20 rows. Every circle" in text
    assert "digit int32 The digit in the circle" in " ".join(text.split())
    made_from = dict(re.findall(r"^names\.(\w+): .* Made from (.*)\.$", text, re.MULTILINE))
    assert (made_from["circles"], made_from["valid"]) == ("the sources", "circles, symbols")
    described = records(look("show", "names", "--format", "json", cwd=mixed))
    assert {row["table"]: row["rows"] for row in described} == {
        path.name: len(pd.read_parquet(path)) for path in (mixed / "out/names").iterdir() if path.is_dir()
    }


def test_rows_are_those_of_the_parquet_files_in_order(look, long):
    shown = pd.read_csv(io.StringIO(look("show", "names", "circles", "--format", "csv", cwd=long).stdout))
    pd.testing.assert_frame_equal(shown, pd.read_parquet(long / "out/names/circles"), check_dtype=False)


def test_chooses_rows_and_columns(look, long):
    flags = "--puzzle", "long.txt#25000", "--where", "digit < 7", "--columns", "digit, r", "--limit", 2
    assert look("show", "names", "circles", *flags, cwd=long).stdout == "digit  r\n-----  -\n    1  3\n    2  4\n"


def test_a_limit_that_reaches_into_a_later_part(look, long):
    assert len(records(look("show", "names", "answers", "--limit", 29_999, "--format", "json", cwd=long))) == 29_999


def test_a_source_stands_for_its_first_puzzle(look, long):
    flags = "--puzzle", "long.txt", "--columns", "puzzle", "--format", "json"
    assert records(look("show", "names", "answers", *flags, cwd=long)) == [{"puzzle": "long.txt#1"}]


def test_json_has_null_for_numbers_that_are_not_finite(look, mixed):
    query = r"""select 'nan'::double as "NaN", ['-inf'::float, 1, 'inf'] b, {'x': -'nan'::double} c, '\":NaN' d"""
    assert records(look("sql", query, "--format", "json", cwd=mixed)) == [
        {"NaN": None, "b": [None, 1, None], "c": {"x": None}, "d": r"\":NaN"}
    ]


def test_no_rows_still_have_a_heading(look, mixed):
    flags = "show", "names", "valid", "--puzzle", "mixed.txt#4", "--columns", "r,c"
    assert look(*flags, cwd=mixed).stdout == "r  c\n-  -\n"
    assert look(*flags, "--format", "csv", cwd=mixed).stdout == '"r","c"\n'


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (["show", "name"], "Choose from: names"),
        (["show", "names", "circle"], "Choose from: rejects, metadata, symbols, circles, valid, answers"),
        (["show", "names", "valid", "--columns", "r,digits"], "Choose from: puzzle, r, c, digit, symbol"),
        (["show", "names", "valid", "--puzzle", "mixed.txt#6"], "no puzzle 'mixed.txt#6' in names; mixed.txt has 5"),
        (["show", "names", "valid", "--where", "digit >"], "Parser Error"),
        (["show", "names", "--where", "r = 1"], "name a table"),
        (["sql", "from names.circle"], "names.circles, names.valid, names.answers, names.changes, runs"),
        (["sql", "select name::int from names.answers"], "Conversion Error"),
        (["sql", ""], "expected a query"),
    ],
)
def test_a_wrong_call_says_what_is_right(look, mixed, call, words):
    done = look(*call, cwd=mixed)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_joins_tables_and_the_log(look, mixed):
    query = """
        select name, sum(digit) as total, 1 / 3e12 as small, list(symbol order by digit) as parts,
            any_value(rejects) as bad
        from names.answers join names.valid using (puzzle), runs where source = 'mixed.txt' and status = 'solved'
        group by name order by name desc
    """
    assert records(look("sql", query, "--format", "json", cwd=mixed)) == [
        {"name": "DEED", "total": 3, "small": 1 / 3e12, "parts": ["DE", "ED"], "bad": 2},
        {"name": "ADA", "total": 3, "small": 1 / 3e12, "parts": ["A", "DA"], "bad": 2},
    ]


def test_a_query_reaches_no_file_and_no_extension(look, mixed, tmp_path):
    for query in f"copy names.answers to '{tmp_path}/a.csv'", "from 'raw/mixed.txt'", "set enable_external_access = 1":
        assert look("sql", query, cwd=mixed).returncode == 2
    assert not (tmp_path / "a.csv").exists()
    settings = "select value from duckdb_settings() where name like 'auto%_known_extensions'"
    assert records(look("sql", settings, "--format", "json", cwd=mixed)) == [{"value": "false"}] * 2


def test_hostile_text_stays_text(look, mixed):
    table, as_csv, as_json = (
        look("show", "names", "rejects", "--format", f, cwd=mixed) for f in ("table", "csv", "json")
    )
    for done in table, as_csv, as_json:
        assert not UNPRINTABLE.search(done.stdout.replace("\n", ""))
    assert HOSTILE_SHOWN in table.stdout
    assert next(csv.DictReader(io.StringIO(as_csv.stdout)))["source"] == f"'{HOSTILE_SHOWN}"
    assert records(as_json)[0]["source"] == HOSTILE


def test_csv_disarms_formulas_and_leaves_numbers(look, mixed):
    query = """select '=a' as "@h", '+a' b, '-a' c, ' @a' d, 'a=b' e, -1 f, -1.5 g, '=a'::enum('=a') h"""
    head, row = csv.reader(io.StringIO(look("sql", query, "--format", "csv", cwd=mixed).stdout))
    assert (head[0], row) == ("'@h", ["'=a", "'+a", "'-a", "' @a", "a=b", "-1", "-1.5", "'=a"])


@given(st.lists(st.none() | st.text(st.sampled_from("a =\x1b\n\x9b\u202eé漢")), min_size=1))
def test_columns_line_up_whatever_they_hold(texts):
    lines = table_lines(pa.table({"text": pa.array(texts, pa.string()), "n": [1] * len(texts)}))
    assert len(lines) == len(texts) + 2
    assert len(set(map(cell_len, lines))) == 1
    assert not UNPRINTABLE.search("".join(lines))


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_closed_pipe_ends_it_quietly(long, form):
    command = [*COMMAND, "show", "names", "circles", "--format", form]
    with subprocess.Popen(command, cwd=long, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as show:
        assert b"puzzle" in show.stdout.readline()
        show.stdout.close()
        assert (show.stderr.read(), show.wait()) == (b"", 0)


def test_a_terminal_gets_a_screenful(long):
    screen, terminal = pty.openpty()
    done = subprocess.run([*COMMAND, "show", "names", "circles"], cwd=long, stdout=terminal, stderr=subprocess.PIPE)
    assert os.read(screen, 1 << 16).count(b"long.txt") == 40
    assert b"the first 40 rows" in done.stderr
    os.close(screen)
    os.close(terminal)


def test_a_slow_reader_gets_the_whole_of_a_table_that_is_replaced(tmp_path):
    config = make_project(tmp_path, {"a.txt": ADA}) / "config.yaml"
    pipeline.run(config)
    unread = stored_view(current_output(load_config(config), "names"), "answers")
    (tmp_path / "raw/a.txt").write_text(DEED)
    pipeline.run(config)
    assert unread.rows.to_table()["name"].to_pylist() == ["ADA"]
    assert pipeline.read_table("names", "answers", config)["name"].tolist() == ["DEED"]


@pytest.mark.parametrize("name", ["my-names", "main", "temp", "runs"])
def test_any_collection_name_can_be_queried(look, tmp_path, name):
    config = make_project(tmp_path, {"a.txt": ADA}) / "config.yaml"
    config.write_text(config.read_text().replace("  names:", f"  {name}:"))
    pipeline.run(config)
    assert records(look("sql", f'select name from memory."{name}".answers', "--format", "json")) == [{"name": "ADA"}]


def test_ctrl_c_stops_a_long_query(mixed, tmp_path):
    command = [*COMMAND, "sql", "select count(*) from range(1000000000000000) where range % 7 = 3"]
    with subprocess.Popen(command, cwd=mixed, env=os.environ | {"TMPDIR": str(tmp_path)}) as query:
        try:
            wait_for(lambda: any(tmp_path.glob("puzzlemill-*")))  # its folder to spill in
            time.sleep(1)
            query.send_signal(signal.SIGINT)
            assert query.wait(60) == 130
        finally:
            query.kill()
    assert not any(tmp_path.iterdir())


def test_rows_from_several_parts_are_aligned_as_one(look, long):
    flags = "--where", "position in (1, 25000)", "--columns", "puzzle,name"
    assert look("show", "names", "answers", *flags, cwd=long).stdout.splitlines()[2:] == [
        "long.txt#1      ADA",
        "long.txt#25000  DEED",
    ]


def test_one_wide_cell_does_not_widen_the_other_rows():
    lines = table_lines(pa.table({"text": ["a", "b" * 100_000, "c"], "n": [1, 2, 3]}))
    assert [len(line) for line in lines] == [123, 123, 123, 100_003, 123]


def test_json_keeps_columns_of_the_same_name_apart(look, mixed):
    query = "select 1 a, 2 a, date '2020-01-02' b, 2::hugeint << 70 c"
    assert (
        look("sql", query, "--format", "json", cwd=mixed).stdout
        == f'{{"a":1,"a_1":2,"b":"2020-01-02","c":{2 << 70}}}\n'
    )
