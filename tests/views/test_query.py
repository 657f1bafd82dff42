"""The log in `sql`, and its limit on memory."""

import json
import os

import pytest

from pipeline.views import query

SORT = """
    select count(*) as n from (
        select row_number() over (order by md5(range::varchar)) as place from range(3000000)
    ) where place % 2 = 0
"""


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_run_started_just_before_now_in_any_time_zone(mill, mixed, zone):
    recent = "select count(*) n from runs where started between now() - interval 5 hours and now()"
    assert mill("sql", recent, "--format", "json", cwd=mixed, env={"TZ": zone}).stdout == '{"n":1}\n'


def test_the_log_is_read_only_for_a_query_that_needs_it(look, mixed, monkeypatch):
    reads, runs_table = [], query.runs_table
    monkeypatch.setattr(query, "runs_table", lambda store: reads.append(store) or runs_table(store))
    for table, expected in ("names.answers", 0), ("runs", 1):
        assert look("sql", f"from {table}", cwd=mixed).returncode == 0
        assert len(reads) == expected


def test_a_sort_past_the_limit_spills_to_a_folder_that_is_then_removed(mill, mixed, tmp_path):
    done = mill("sql", SORT, "--memory", 100, "--format", "json", cwd=mixed, env={"TMPDIR": str(tmp_path)})
    assert (json.loads(done.stdout), os.listdir(tmp_path)) == ({"n": 1_500_000}, [])


def test_a_query_that_cannot_spill_says_what_to_do(look, mixed):
    done = look("sql", "select len(list(range)) from range(50000000)", "--memory", 100, cwd=mixed)
    assert (done.returncode, done.stdout) == (1, "")
    assert "more than 100 MB" in done.stderr
    assert "--memory" in done.stderr


@pytest.mark.parametrize("setting", ["memory_limit = '9GB'", "temp_directory = 'raw'", "allowed_directories = ['.']"])
def test_a_query_cannot_move_the_limits(look, mixed, setting):
    assert look("sql", f"set {setting}; select 1", cwd=mixed).returncode == 2
