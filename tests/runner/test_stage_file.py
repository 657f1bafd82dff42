"""Users' own stages."""

import json

import pandas as pd
import pytest

import pipeline
from tests.projects import MENDELEEV, grid_with, grids, judged

LENGTHS = '''
import pandas as pd
from pandas import concat


def _letters(names):
    return names.str.len()


def lengths(answers):
    """The letters in each name."""
    return answers.assign(letters=_letters(answers["name"]).astype("Int16"))[["puzzle", "letters"]]


def long_names(lengths, valid, least=9):
    long = valid[valid["puzzle"].isin(lengths.query("letters >= @least")["puzzle"])]
    return long.sort_values("digit").groupby("puzzle")["symbol"].agg(list)


def initials(symbols):
    return symbols["symbol"].str[0].value_counts()
'''


@pytest.fixture
def stages(project):
    project.configure(stages="mine.py")
    project.write("a.txt", MENDELEEV)
    (project.root / "mine.py").write_text(LENGTHS)
    return project.root / "mine.py"


def test_each_public_function_is_a_table_over_all_batches(project, stages, small_batches):
    project.write("b.txt", "\n".join(grids(12)))
    assert project.run()["batches"] > 2
    assert project.table("lengths")["letters"].tolist() == [len(judged(grid)[1]) for grid in (MENDELEEV, *grids(12))]
    long = pipeline.read_table("names", "long_names", project.config).set_index("puzzle")["symbol"]
    assert list(long["a.txt#1"]) == ["M", "EN", "DE", "LE", "EV"]
    assert project.table("initials")["count"].sum() == 118
    assert not {"concat", "_letters"} & {path.name for path in (project.out / "names").iterdir()}


def test_editing_the_file_redoes_its_tables_and_a_deleted_function_leaves_none(project, stages):
    project.run()
    assert not project.run()["changed"]
    stages.write_text("def lengths(answers): return answers[['puzzle']].assign(letters=-1)")
    assert project.run()["changed"]
    assert project.table("lengths")["letters"].tolist() == [-1]
    assert not (project.out / "names/long_names").exists()
    project.configure()
    project.run()
    assert not (project.out / "names/lengths").exists()


def test_a_copy_of_a_table_under_another_name_stays(project, stages):
    project.run()
    (project.out / "names/lengths").rename(project.out / "names/kept")
    project.run()
    assert project.table("kept").equals(project.table("lengths"))


def test_only_run_executes_the_file_and_the_views_see_its_tables(project, stages, mill):
    mark = project.root / "executed"
    stages.write_text(f"open({str(mark)!r}, 'w').close()\n{LENGTHS}")
    assert mill("run", "--dry-run").returncode == 0
    assert not mark.exists()
    project.run()
    mark.unlink()
    assert "The letters in each name" in mill("show", "names").stdout
    assert mill("sql", "select letters from names.lengths", "--format", "csv").stdout.split()[1:] == ["9"]
    assert "MENDELEEV" not in mill("show", "names", "long_names", "--puzzle", "a.txt").stdout
    assert pipeline.explain("a.txt#1", project.config).tables["lengths"]["letters"].tolist() == [9]
    assert "up to date" in mill("status").stdout
    assert not mark.exists()


def test_a_stage_gets_the_types_of_read_table_and_cannot_change_another_table(project, stages):
    stages.write_text(
        "import pandas as pd\n"
        "def types(valid):\n    found = valid.dtypes.astype(str).to_list()\n    valid['digit'] = 0\n"
        "    return pd.DataFrame({'type': found})\n"
        "def later(types, valid): return valid[['puzzle', 'digit']]\n"
    )
    project.run()
    valid = pipeline.read_table("names", "valid", project.config)
    assert project.table("types")["type"].tolist() == valid.dtypes.astype(str).tolist()
    assert sorted(project.table("later")["digit"]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("def a(answers):\n    return _b(answers)\ndef _b(x):\n    return x['nam']", 1, "mine.py:4: in _b: KeyError"),
        ("import sys\nsys.exit(0)\ndef a(answers): ...", 1, "mine.py:2: in <module>: SystemExit"),
        ("\ndef a(answers): pass", 1, "mine.py:2: TypeError: expected a to return a DataFrame, found NoneType"),
        ("def a(answers): return answers.assign(x=[{1: 2}])", 1, "mine.py:1: a: "),
        ("def a(answers): return answers.T", 1, "mine.py:1: a: expected columns that are named by text"),
        ("def a(answer): ...", 2, "mine.py:1: a: unknown table 'answer'. Did you mean 'answers'?"),
        ("def valid(circles): ...", 2, "mine.py:1: valid: this name is taken"),
        ("def a(b): ...\ndef b(a): ...", 2, "needs itself"),
        ("x = 1\ndef a(answers:\n", 2, "mine.py:2: not valid Python"),
        ("x = 1", 2, "expected a function for each table"),
    ],
)
def test_a_fault_names_the_line_and_publishes_nothing(project, stages, source, status, message):
    project.run()
    before = project.snapshot()
    stages.write_text(source)
    with pytest.raises(pipeline.PuzzlemillError) as caught:
        project.run()
    assert message in str(caught.value)
    assert (caught.value.exit_status, project.snapshot()) == (status, before)


def test_a_schema_that_differs_between_batches_publishes_nothing(project, stages, small_batches):
    project.run()
    before = project.snapshot()
    project.write("b.txt", "\n".join([grid_with(A=2)] * 9))
    stages.write_text("def a(answers): return answers.assign(n=1 if answers['name'].notna().all() else 0.5)[['n']]")
    for call in project.run, lambda: pipeline.solve([project.raw / "a.txt", project.raw / "b.txt"], stages=stages):
        with pytest.raises(pipeline.PuzzlemillError, match=r"mine.py:1: a: .*\(n int64\).*\(n double\)"):
            call()
    assert project.snapshot() == before


def test_a_batch_of_nothing_but_rejects_fails_no_stage(project, stages, small_batches):
    project.write("b.txt", "\n".join([MENDELEEV[1:]] * 9))
    stages.write_text("def first(answers): return answers.iloc[[0]]\ndef faults(rejects): return rejects[['line']]")
    assert project.run()["rejects"] == len(project.table("faults")) == 9
    assert project.table("first")["name"].tolist() == ["MENDELEEV"]


def test_a_collection_of_nothing_but_rejects_fails_no_stage(project, stages):
    project.write("a.txt", MENDELEEV[1:])
    stages.write_text(LENGTHS + "def first(answers): return answers.iloc[[0]]\n")
    assert project.run()["rejects"] == 1
    assert (len(project.table("first")), list(project.table("lengths"))) == (0, ["puzzle", "letters"])


def test_tables_chooses_among_them_and_only_needed_stages_run(project, stages):
    stages.write_text(LENGTHS + "def broken(circles): raise ValueError\n")
    project.configure(stages="mine.py", tables="[long_names]")
    project.run()
    assert project.table("long_names")["puzzle"].tolist() == ["a.txt#1"]
    assert not (project.out / "names/lengths").exists()
    project.configure(stages="mine.py", tables="[long_name]")
    with pytest.raises(pipeline.UsageError, match="Did you mean 'long_names'"):
        project.run()


def test_solve_takes_the_file_too(project, stages, mill):
    expected = pd.DataFrame({"puzzle": [f"{project.raw}/a.txt#1"], "letters": pd.array([9], "Int16")})
    pd.testing.assert_frame_equal(pipeline.solve(project.raw / "a.txt", stages=stages)["lengths"], expected)
    assert "lengths: 1 row" in mill("solve", "raw/a.txt", "--stages", "mine.py").stdout
    lines = mill("solve", "raw/a.txt", "--stages", "mine.py", "--json").stdout.splitlines()
    assert json.loads(lines[1]) == {"_table": "lengths", "puzzle": "raw/a.txt#1", "letters": 9}


def test_explain_and_the_report_take_tables_of_any_shape(project, stages, small_batches, mill):
    stages.write_text(
        "def counts(answers): return answers.groupby('status')[['puzzle']].count()\n"
        "def ids(answers): return answers[['puzzle']]\n"
    )
    project.write("b.txt", "\n".join(grids(12)))
    project.run()
    explained = pipeline.explain("b.txt#1", project.config)
    assert explained.tables["ids"]["puzzle"].tolist() == ["b.txt#1"]
    assert 0 < explained.tables["counts"]["puzzle"].sum() < 12  # of its own batch alone
    assert "ids: 1 row" in str(explained)
    assert mill("report").returncode == 0


def test_an_empty_list_of_rows_is_a_batch_with_no_rows(project, stages, small_batches):
    stages.write_text(
        "import pandas as pd\n"
        "def found(answers):\n"
        "    return pd.DataFrame([{'name': name, 'n': 1} for name in answers['name'] if name == 'MENDELEEV'])\n"
    )
    project.write("b.txt", "\n".join(grids(12)))
    assert project.run()["batches"] > 2
    assert project.table("found").values.tolist() == [["MENDELEEV", 1]]
    assert pipeline.solve(project.raw, stages=stages)["found"].values.tolist() == [["MENDELEEV", 1]]


def test_what_a_stage_prints_stays_out_of_the_json(project, stages, mill):
    stages.write_text("def a(rejects): print('seen'); return rejects")
    for command in ["run"], ["solve", "raw/a.txt", "--stages", "mine.py"]:
        done = mill(*command, "--json")
        assert json.loads(done.stdout)
        assert "seen" in done.stderr


def test_a_table_whose_ids_are_categories_with_gaps(project, monkeypatch):
    monkeypatch.setattr("pipeline.storage.parquet.GROUP_ROWS", 2)
    project.write("a.txt", "\n".join(grids(5)))
    (project.root / "mine.py").write_text(
        "def some(puzzles):\n    return puzzles[::-1].assign(puzzle=puzzles.puzzle.where(puzzles.position != 2))\n"
    )
    project.configure(stages="mine.py")
    project.run()
    found = project.table("some")
    assert found["position"].tolist() == [2, 1, 3, 4, 5]
    assert found["puzzle"].fillna("").tolist() == ["", "a.txt#1", "a.txt#3", "a.txt#4", "a.txt#5"]


def test_a_stage_of_rejects_takes_another_stage_as_it_is(project):
    project.write("a.txt", "%PDF-")
    (project.root / "mine.py").write_text(
        "import pandas as pd\n"
        "def notes():\n    return pd.DataFrame({'puzzle': ['a.txt#1'], 'note': ['scanned']})\n"
        "def noted(rejects, notes):\n    return rejects[['puzzle']].merge(notes)\n"
    )
    project.configure(stages="mine.py")
    project.run()
    assert project.table("noted").to_numpy().tolist() == [["a.txt#1", "scanned"]]
