"""Categories and metadata compare in `sql`, `show` and `export` as they do in pandas."""

import json
import operator
import shutil

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.config import load_config
from pipeline.core.errors import UsageError
from pipeline.core.schema import Column, Table
from pipeline.views.database import View, database, rows_of_query
from pipeline.views.metadata import typed
from pipeline.views.query import query_frame
from tests.conftest import ROOT
from tests.inputs.samples import texts

LEVELS = ["easy", "medium", "hard", "expert"]
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
STAGES = """
import pandas as pd

def sizes(answers):
    return answers[["puzzle", "level"]].assign(size=pd.cut(answers.index, [-1, 0, 2, 4], labels=["S", "M", "L"]))
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """A Kakuro of each level, in order, and then one that has no level."""
    root = tmp_path_factory.mktemp("levels")
    (root / "raw").mkdir()
    for number, level in enumerate(LEVELS):
        pipeline.generate("kakuro", root / f"raw/{number}.txt", 1, 1, level=level)
    shutil.copy(ROOT / "tests/runner/stored/format_1_all_kinds/raw/kakuro/a.txt", root / "raw/4.txt")
    (root / "stages.py").write_text(STAGES)
    (root / "config.yaml").write_text(
        "raw: raw\nprocessed: out\ncollections:\n  k: {kind: kakuro, files: '*', stages: stages.py}\n"
    )
    pipeline.run(root / "config.yaml")
    return root / "config.yaml"


def sql(config, query):
    return query_frame(load_config(config), query)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("level >= 'hard'", [2, 3]),
        ("'medium' > LEVEL -- 'é'", [0]),
        ("level BETWEEN 'medium' AND 'hard'", [1, 2]),
        ("level NOT BETWEEN 'medium' AND 'hard'", [0, 3]),
        ("level IN ('easy', 'expert') OR level IN ['hard']", [0, 2, 3]),
        ("CASE WHEN level > 'hard' THEN true ELSE status > 'solved' END", [3, 4]),
        ("CASE status WHEN 'solved' THEN level ELSE 'expert' END > 'medium'", [2, 3, 4]),
        ("coalesce(level, 'easy') < 'hard'", [0, 1, 4]),
        ("coalesce(level, 'none') = 'none'", [4]),
        ("nullif(level, 'expert') >= 'hard'", [2]),
        ("greatest(level, 'hard') = 'expert'", [3]),
        ("level = (SELECT max(level) FROM {answers})", [3]),
        ("puzzle IN (WITH t(id, x) AS (SELECT puzzle, level FROM {answers}) SELECT id FROM t WHERE x > 'hard')", [3]),
        ("EXISTS (FROM {answers} b WHERE b.level > answers.level AND b.level <= 'hard')", [0, 1]),
        ("level::VARCHAR >= 'hard' AND CAST(level AS TEXT) <> 'Hard'", [1, 2]),
        ("level LIKE 'e%' AND source <> 'hard' AND source < 'solved'", [0, 3]),
        ("level IN (SELECT 'hard')", [2]),
    ],
)
def test_a_condition_gives_the_same_rows_everywhere(look, config, tmp_path, condition, expected):
    ids, where = [f"{number}.txt#1" for number in expected], condition.format(answers="k.answers")
    assert sorted(sql(config, f"FROM k.answers WHERE {where}")["puzzle"]) == ids
    shown = look("show", "k", "answers", "--where", where, "--format", "json", "--config", config)
    assert sorted(json.loads(line)["puzzle"] for line in shown.stdout.splitlines()) == ids
    pipeline.export("k", tmp_path / "a.parquet", config, where=condition.format(answers="answers"))
    assert pd.read_parquet(tmp_path / "a.parquet")["puzzle"].tolist() == ids


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("level >= 'Hard'", "Did you mean 'hard'"),
        ("level = 'Hard' AND false", "easy, medium, hard, expert"),
        ("level NOT IN ('easy', 'tough')", "'tough'"),
        ("level IN ['tough']", "'tough'"),
        ("CASE status WHEN 'Solved' THEN true END", "solved, ambiguous"),
        ("level >= title", "::ENUM('easy', 'medium', 'hard', 'expert')"),
        ("level >= 'hard'::VARCHAR", "::ENUM("),
        ("level >= ANY (SELECT 'hard')", "::ENUM("),
        ("coalesce(level, '') >= 'hard'", "::ENUM("),
        ("level > status", "::ENUM("),
        ("(level, 1) >= (title, 1)", "::ENUM("),
    ],
)
def test_a_condition_that_would_mislead_is_refused_everywhere(look, config, condition, words):
    for call in (
        ["sql", f"FROM k.answers WHERE {condition}"],
        ["show", "k", "answers", "--where", condition],
        ["export", "k", "--where", condition],
    ):
        done = look(*call, "--config", config)
        assert (done.returncode, done.stdout) == (2, "")
        assert words in done.stderr


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT level FROM k.answers WHERE status = 'solved' ORDER BY level DESC", [[x] for x in LEVELS[::-1]]),
        ("SELECT size FROM k.sizes WHERE size >= 'M' AND level < 'expert' ORDER BY size", [["M"], ["M"]]),
        ("SELECT min(size), max(size) FROM k.sizes", [["S", "L"]]),
        ("SELECT min(level), max(level) FROM k.answers", [["easy", "expert"]]),
        ("SELECT new_level FROM k.changes WHERE new_level > 'hard' AND new_status < 'rejected'", [["expert"]]),
        ("SELECT count(*) FROM k.answers a JOIN k.changes c ON a.level < c.new_level AND a.level > 'easy'", [[3]]),
        ("SELECT count(*) FROM k.answers JOIN k.changes ON status = new_status", [[17]]),
        (
            "SELECT level > 'hard' x, count(*) FROM k.answers GROUP BY level > 'hard' HAVING x NOT NULL ORDER BY 1",
            [[False, 3], [True, 1]],
        ),
        ("SELECT count(*) FILTER (level > 'hard'), count(*) FILTER (level > 'hard') FROM k.answers", [[1, 1]]),
        ("PIVOT (FROM k.answers SELECT level WHERE level > 'hard') ON level IN ('medium', 'expert')", [[0, 1]]),
        ("SELECT solved, ambiguous FROM (PIVOT (FROM k.answers SELECT status) ON status)", [[4, 1]]),
        ("SELECT count(*) FROM k.answers WHERE level > 'hard'::ENUM('easy', 'medium', 'hard', 'expert')", [[1]]),
    ],
)
def test_sorts_joins_and_groups(config, query, expected):
    assert sql(config, query).to_numpy().tolist() == expected


@pytest.mark.parametrize(
    "query",
    [
        "PIVOT (FROM k.answers WHERE level >= 'hard') ON status",
        "CREATE TABLE t AS FROM k.answers WHERE level >= 'hard'; FROM t",
        "USE k; FROM answers WHERE level >= 'hard'",
    ],
)
def test_a_statement_that_cannot_be_checked_is_refused(config, query):
    with pytest.raises(UsageError, match="Write one SELECT statement"):
        sql(config, query)


def test_explain_needs_no_check(look, config):
    assert look("sql", "EXPLAIN FROM k.answers WHERE level >= 'hard'", "--config", config).returncode == 0


def test_a_long_query_works_and_a_very_deep_one_is_refused(config):
    ids = ", ".join(f"'{number}.txt#1'" for number in range(5000))
    assert len(sql(config, f"FROM k.answers WHERE puzzle IN ({ids}) AND level > 'easy'")) == 3
    with pytest.raises(UsageError, match=r"depth|nested"):
        sql(config, f"SELECT position {'+ 1' * 5000} FROM k.answers")


def test_a_table_whose_name_is_computed_is_not_taken_for_empty(config):
    with pytest.raises(UsageError, match="spells out its name"):
        sql(config, "SELECT count(*) FROM query_table('k.ans' || 'wers')")


def test_a_frame_has_the_types_of_read_table(config):
    columns = ["puzzle", "status", "level", "rating", "rows"]
    stored = pipeline.read_table("k", "answers", config, columns=columns)
    query = f"SELECT {', '.join(map('answers.{}'.format, columns))} FROM k.answers"
    pd.testing.assert_frame_equal(sql(config, query), stored)
    assert sql(config, f"{query} WHERE false").dtypes.equals(stored.dtypes)
    totals = sql(config, "SELECT sum(position) n, 1.5 n, bool_or(level > 'hard') FROM k.answers")
    assert list(totals.dtypes.astype(str)) == ["Int64", "float64", "bool"]
    assert "ENUM" not in totals.columns[2]


def test_exported_levels_are_ordered(config, tmp_path):
    pipeline.export("k", tmp_path / "a.parquet", config, order_by="level DESC")
    levels = pd.read_parquet(tmp_path / "a.parquet")["level"]
    assert levels[:4].tolist() == LEVELS[::-1]
    assert (levels >= "hard").tolist() == [True, True, False, False, False]


def test_statuses_that_were_stored_as_text_keep_their_order():
    query = "SELECT status FROM kakuro.answers WHERE status > 'solved' ORDER BY status DESC"
    found = sql(ROOT / "tests/runner/stored/format_1_all_kinds/config.yaml", query)
    assert found["status"].tolist() == ["unsolvable", "ambiguous"]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.text("aB'\"é\\ 1", max_size=3), min_size=1, unique=True), st.sampled_from([*OPERATORS]), st.data())
def test_any_categories_compare_as_in_pandas(categories, symbol, data):
    bound = data.draw(st.sampled_from(categories))
    schema = Table("t", "", (Column('a "b', "string", "", categories=tuple(categories)),))
    views = {("main", "t"): View(schema, pa.table({'a "b': categories}))}
    query = f"""SELECT "a ""b" {symbol} '{bound.replace("'", "''")}' FROM t"""
    with database() as connection:
        found = [row[0] for row in rows_of_query(connection, views, query).fetchall()]
    assert found == OPERATORS[symbol](pd.Categorical(categories, categories, ordered=True), bound).tolist()


@given(st.lists(st.floats(allow_nan=False), min_size=1) | st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1))
def test_a_numeric_column_survives_being_stored_as_text(numbers):
    column = pa.chunked_array([pa.array(numbers).cast(pa.string()), ["n/a", None]])
    assert [float(x) for x in typed(column).to_pylist()[:-2]] == [float(x) for x in numbers]


def exported(project, values, **choice):
    for number, (value, text) in enumerate(zip(values, texts("names"), strict=False)):
        project.write(f"{number}.jsonl", json.dumps({"grid": text, "size": value}))
    project.run()
    pipeline.export("names", project.root / "a.parquet", project.config, force=True, **choice)
    return pd.read_parquet(project.root / "a.parquet")["size"]


def test_an_exponent_or_a_missing_marker_leaves_a_key_numeric(project, small_batches):
    found = exported(project, [10, "n/a", 9, 1e-7], order_by="size")
    pd.testing.assert_series_equal(found, pd.Series([1e-7, 9, 10, None], name="size"))


@pytest.mark.parametrize("other", ["large", "007", "9" * 20])
def test_a_key_of_numbers_and_words_is_ordered_only_as_the_query_says(project, other):
    values = ["10", other, "9"]
    orders = ({"order_by": each} for each in ("Size DESC", "coalesce(size, '0')", "size COLLATE nocase"))
    for choice in *orders, {"where": "size < '5'"}, {"where": "answers.size BETWEEN 1 AND 9"}:
        with pytest.raises(UsageError, match=r'TRY_CAST\("size" AS DOUBLE\)'):
            exported(project, values, **choice)
    assert exported(project, values, where=f"size = '{other}'").tolist() == [other]
    assert exported(project, values, order_by='"size"::VARCHAR').tolist() == sorted(values)
    by_number = exported(project, values, order_by='TRY_CAST("size" AS DOUBLE)').tolist()
    assert [value for value in by_number if value != other] == ["9", "10"]


def test_numbers_with_a_decimal_comma_are_not_ordered_as_text(project):
    values = ["10,25", "9,5", "2,5"]
    with pytest.raises(UsageError, match="For decimal commas"):
        exported(project, values, order_by="size")
    assert exported(project, values, order_by="replace(size, ',', '.')::DOUBLE").tolist() == values[::-1]
