"""Users' own stages."""

import json
import sys

import pandas as pd
import pyarrow as pa
import pytest

import pipeline
from pipeline.runner.user_stages import building
from tests.conftest import ROOT
from tests.projects import MENDELEEV, grid_with, grids, judged, wait_for

PER_PUZZLE = "import pipeline\n@pipeline.per_puzzle\n"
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
    assert "only a run can tell" in mill("status").stdout
    assert pipeline.status(project.config)["collections"][0]["up_to_date"] is None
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
        ("\ndef a(answers): pass", 1, "mine.py:2: a: expected a to return a DataFrame"),
        ("def a(answers): return answers.assign(x=[{1: 2}])", 1, "mine.py:1: a: "),
        (
            "def a(valid): return valid.groupby('r')[['c']].max().rename(columns={'c': 'r'})",
            1,
            "mine.py:1: a: the index",
        ),
        (f"{PER_PUZZLE}def a(answers): return answers[['name']]", 1, "mine.py:3: a: a per_puzzle stage must return"),
        (f"{PER_PUZZLE}def a(symbols): return symbols", 1, "must take a table that comes in batches"),
        (f"{PER_PUZZLE}def a(answers): return answers.assign(puzzle='x')", 1, "'x' is not among them"),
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
    stages.write_text(
        f"{PER_PUZZLE}def a(answers): return answers.assign(n=1 if answers['name'].notna().all() else 0.5)"
    )
    with pytest.raises(pipeline.PuzzlemillError, match=r"mine.py:3: a: .*\(n int64\).*\(n double\)"):
        project.run()
    assert project.snapshot() == before


def test_a_batch_of_nothing_but_rejects_fails_no_stage(project, stages, small_batches):
    project.write("b.txt", "\n".join([MENDELEEV[1:]] * 9))
    stages.write_text(
        f"{PER_PUZZLE}def first(answers): return answers.iloc[[0]]\ndef faults(rejects): return rejects[['line']]"
    )
    assert project.run()["rejects"] == len(project.table("faults")) == 9
    assert project.table("first")["name"].tolist() == ["MENDELEEV"]


def test_a_collection_of_nothing_but_rejects_fails_no_stage(project, stages):
    project.write("a.txt", MENDELEEV[1:])
    stages.write_text(LENGTHS + "def first(answers): return answers.iloc[[0]]\n")
    assert project.run()["rejects"] == 1
    assert (len(project.table("first")), list(project.table("lengths"))) == (0, ["puzzle", "letters"])


def test_tables_chooses_among_them_and_only_needed_stages_run(project, stages, caplog):
    stages.write_text(LENGTHS + "def broken(circles): raise ValueError\n")
    project.configure(stages="mine.py", tables="[long_names]")
    project.run()
    assert project.table("long_names")["puzzle"].tolist() == ["a.txt#1"]
    assert not (project.out / "names/lengths").exists()
    project.configure(stages="mine.py", tables="[answers]")
    project.run()
    assert "`tables` lists none of your stages" in caplog.text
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
    assert explained.tables["counts"]["puzzle"].sum() == 13
    assert "ids: 1 row" in str(explained)
    assert mill("report").returncode == 0


def test_an_empty_list_of_rows_is_a_batch_with_no_rows(project, stages, small_batches):
    stages.write_text(
        f"import pandas as pd\n{PER_PUZZLE}"
        "def found(answers):\n"
        "    return pd.DataFrame([{'puzzle': r.puzzle, 'n': 1} for r in answers.itertuples() if 'MENDEL' in r.name])\n"
    )
    project.write("b.txt", "\n".join(grids(12)))
    assert project.run()["batches"] > 2
    assert project.table("found").values.tolist() == [["a.txt#1", 1]]
    assert pipeline.solve(project.raw, stages=stages)["found"]["n"].tolist() == [1]


def test_what_a_stage_prints_stays_out_of_the_json(project, stages, mill):
    stages.write_text("def a(rejects): print('seen'); return rejects")
    for command in ["run"], ["solve", "raw/a.txt", "--stages", "mine.py"]:
        done = mill(*command, "--json")
        assert json.loads(done.stdout)
        assert "seen" in done.stderr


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


def test_totals_and_rankings_are_those_of_the_whole_collection(project, stages, small_batches):
    project.write("b.txt", "\n".join(grids(22)))
    stages.write_text(
        "def by_status(answers): return answers.groupby('status').size()\n"
        "def longest(answers): return answers.assign(n=answers['name'].str.len()).nlargest(3, 'n')[['name', 'n']]\n"
        "def total(answers): return len(answers)\n"
    )
    assert project.run()["batches"] > 3
    lengths = sorted(len(judged(grid)[1]) for grid in (MENDELEEV, *grids(22)))
    assert project.table("by_status").values.tolist() == [["solved", 23]]
    assert project.table("longest").drop(columns="name").to_dict("list") == {"n": lengths[:-4:-1]}
    assert project.table("total").to_dict("list") == {"total": [23]}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("t.groupby(['k', 'n'])['n'].count()", {"k": ["a", "b"], "n": [5, 7], "a": [2, 1]}),
        ("t[['n']].describe().loc[['count', 'max']]", {"index": ["count", "max"], "n": [3, 7]}),
        ("t.groupby(t['n'].to_numpy() * 2).size()", {"index": [10, 14], "a": [2, 1]}),
        ("t.groupby('k').agg({'n': ['min', 'size']})", {"k": ["a", "b"], "n_min": [5, 7], "n_size": [2, 1]}),
        ("pd.crosstab(t['k'], t['n'])", {"k": ["a", "b"], "5": [2, 0], "7": [0, 1]}),
        ("(t['n'].astype('int32') % 5 // 2).rename(None).value_counts()", {"index": [0, 1], "count": [2, 1]}),
        ("t.groupby([t['n'].to_numpy(), 'k']).size()", {"level_0": [5, 7], "k": ["a", "b"], "a": [2, 1]}),
        ("t.groupby('n')['k'].unique()", {"n": [5, 7], "k": [["a"], ["b"]]}),
        ("t['k'].describe()[['top', 'freq']]", {"index": ["top", "freq"], "k": ["a", "2"]}),
        ("t['n'].value_counts(bins=[4, 6, 8])", {"index": ["(3.999, 6.0]", "(6.0, 8.0]"], "count": [2, 1]}),
        ("t.assign(puzzle=t['k'].astype('category'))[::-1][['puzzle']]", {"puzzle": ["b", "a", "a"]}),
        ("pd.Series({2: 5, 4: 6, 6: 7})", {"index": [2, 4, 6], "a": [5, 6, 7]}),
        ("pd.Series({2026: 5, 2027: 9})", {"index": [2026, 2027], "a": [5, 9]}),
        ("t[t['n'] > 5]", {"k": ["b"], "n": [7]}),
        ("t.set_index('k', drop=False).tail(1)", {"k": ["b"], "n": [7]}),
    ],
)
def test_the_keys_of_a_result_are_kept(project, stages, body, expected):
    stages.write_text(
        f"import pandas as pd\nt = pd.DataFrame({{'k': list('aab'), 'n': [5, 5, 7]}})\ndef a(): return {body}"
    )
    assert pipeline.solve(project.raw, stages=stages)["a"].pipe(pa.table).to_pydict() == expected


PRICED = """
from pathlib import Path
import pandas as pd
import pipeline
from lib.rates import rate

FEE = pd.read_csv(Path(__file__).with_name("fee.txt"), header=None)[0].max()

def prices():
    return pd.read_csv(Path(__file__).with_name("prices.csv"))

@pipeline.per_puzzle
def priced(answers, prices):
    from discount import DISCOUNT
    return answers[["puzzle"]].assign(price=prices["price"][0] * rate() + FEE - DISCOUNT)

def total(priced):
    return priced["price"].sum()
"""


@pytest.fixture
def priced(project, stages, small_batches):
    (project.root / "lib").mkdir()
    files = {"prices.csv": "price\n10", "fee.txt": "0", "discount.py": "DISCOUNT = 0", "mine.py": PRICED}
    files |= {
        "lib/__init__.py": "",
        "lib/rates.py": "from .base import BASE\ndef rate(): return BASE",
        "lib/base.py": "BASE = 1",
    }
    for name, text in files.items():
        (project.root / name).write_text(text)
    project.write("b.txt", "\n".join(grids(12)))
    project.run()
    return project


@pytest.mark.parametrize(
    ("file", "text", "price"),
    [
        ("prices.csv", "price\n20", 20),
        ("lib/base.py", "BASE = 3", 30),
        ("discount.py", "DISCOUNT = 1", 9),
        ("fee.txt", "2", 12),
        ("mine.py", PRICED.replace("+ FEE", "+ 5"), 15),
    ],
)
def test_no_row_stays_stale_and_no_puzzle_is_solved_again(priced, file, text, price):
    (priced.root / file).write_text(text)
    assert priced.run()["stage_seconds"].keys() == {"prices", "priced", "total"}
    assert priced.table("priced")["price"].tolist() == [price] * 13
    assert priced.table("total")["total"].tolist() == [price * 13]


def test_a_helper_that_the_caller_imported_is_read_afresh_and_then_put_back(priced, monkeypatch):
    monkeypatch.syspath_prepend(priced.root)
    import discount

    (priced.root / "discount.py").write_text("DISCOUNT = 4")
    priced.run()
    assert (set(priced.table("priced")["price"]), sys.modules.pop("discount")) == ({6}, discount)


@pytest.mark.parametrize("function", ["importlib.import_module", "__import__"])
def test_a_module_that_a_per_puzzle_stage_imports_by_name_is_never_stale(project, stages, function):
    stages.write_text(
        f"import importlib\n{PER_PUZZLE}def a(answers):\n    return answers.assign(n={function}('rate' + 's').N)\n"
    )
    for number in 1, 22:
        (project.root / "rates.py").write_text(f"N = {number}")
        project.run()
        assert set(project.table("a")["n"]) == {number}


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("class Rates:\n    _n = int(open(FILE).read())", "Rates._n"),
        ("class Rates:\n    def n(self, n=int(open(FILE).read())): return n", "Rates().n()"),
        ("import functools\n@functools.cache\ndef _n(n=int(open(FILE).read())): return n", "_n()"),
        (
            "def _make(n):\n    def f(again=False): return f() if again else n\n    return f\n"
            "_f = _make(int(open(FILE).read()))",
            "_f()",
        ),
        ("def _n():\n    sys.path.append(FOLDER)\n    from late import N\n    sys.path.pop()\n    return N", "_n()"),
    ],
)
def test_a_value_in_a_class_a_closure_or_a_late_import_is_never_stale(project, stages, definition, use):
    (folder := project.root / "lib").mkdir()
    stages.write_text(
        f"import sys\nFILE, FOLDER = {str(folder / 'n.txt')!r}, {str(folder)!r}\n{definition}\n"
        f"{PER_PUZZLE}def a(answers): return answers.assign(n={use})"
    )
    for number in 1, 22:
        (folder / "n.txt").write_text(str(number))
        (folder / "late.py").write_text(f"N = {number}")
        project.run()
        assert project.table("a")["n"].tolist() == [number]


def test_classes_and_decorators_do_not_make_a_per_puzzle_table_rebuild(project, stages):
    stages.write_text(
        "import abc, dataclasses, enum, typing\nfrom pandas import concat, merge\n"
        "try: import absent_library\nexcept ImportError: pass\n"
        "class Colour(enum.Enum):\n    RED = 1\nclass Base(abc.ABC): pass\n"
        "class Pair(typing.NamedTuple):\n    n: int = 1\n"
        f"@dataclasses.dataclass\nclass Point:\n    n: int = 1\n{PER_PUZZLE}def a(answers): return answers"
    )
    project.run()
    assert not project.run()["changed"]


def test_two_helpers_of_one_name_are_refused(project):
    for name in "a", "b":
        (project.root / name).mkdir()
        (project.root / name / "helpers.py").write_text(f"NAME = {name!r}")
        (project.root / name / "mine.py").write_text(f"import helpers\ndef {name}(): return helpers.NAME")
    project.configure(stages="[a/mine.py, b/mine.py]")
    project.write("a.txt", MENDELEEV)
    with pytest.raises(pipeline.UsageError, match=r"a/helpers.py or .*b/helpers.py; rename one"):
        project.run()


@pytest.mark.parametrize("code", ["os.chdir('raw')\ndef a(): return 1", "def a(): return os.chdir('raw') or 1"])
def test_a_change_of_the_working_directory_is_refused_and_undone(project, stages, monkeypatch, code):
    stages.write_text(f"import os\n{code.replace('raw', str(project.raw))}")
    monkeypatch.chdir(project.root)
    with pytest.raises(pipeline.PuzzlemillError, match=r"mine\.py:.*must not change the working directory"):
        pipeline.run()
    assert project.root.samefile(".")


def test_categories_of_numbers_stay_numbers(project):
    def stars():
        return pd.Series(pd.Categorical([3, 1, 3], [3, 2, 1], ordered=True))

    def threes(stars):
        return (stars["stars"] == 3).sum()

    def alike():
        return pd.Series(pd.Categorical([1, "1"]))

    project.write("a.txt", MENDELEEV)
    assert pipeline.solve(project.raw, stages=[stars, threes])["threes"]["threes"].tolist() == [2]
    with pytest.raises(pipeline.PuzzlemillError, match="the same as text"):
        pipeline.solve(project.raw, stages=[alike])


def test_an_unchanged_result_publishes_nothing(priced, stages, mill):
    before = priced.snapshot()
    stages.write_text(PRICED.replace("].sum()", "].sum() + 0  # the same"))
    assert (priced.run()["changed"], priced.snapshot()) == (False, before)


def test_a_per_puzzle_stage_gets_only_new_batches(project, stages, small_batches):
    calls = project.root / "calls"
    stages.write_text(
        f"{PER_PUZZLE}def a(answers):\n    print(*answers.puzzle, file=open({str(calls)!r}, 'a'))\n    return answers\n"
    )
    project.write("b.txt", "\n".join(grids(12)))
    project.run()
    calls.unlink()
    project.write("c.txt", MENDELEEV)
    stages.write_text(f"# a comment\n{stages.read_text()}def other(a): return len(a)\n")
    project.run()
    assert (calls.read_text(), project.table("other")["other"].tolist()) == ("c.txt#1\n", [14])


def test_a_stage_can_name_tables_that_are_not_stored(project, stages):
    project.write("a.txt", (ROOT / "data/raw/kakuro/levels.txt").read_text())
    stages.write_text(
        "def hard(verdicts, puzzles, texts, budget):\n"
        "    return verdicts[verdicts['level'] >= 'hard'].merge(puzzles).merge(texts)[['position', 'text']]\n"
    )
    project.configure(kind="kakuro", stages="mine.py", tables="[hard]")
    project.run()
    assert project.table("hard")["position"].tolist() == [3, 4]
    assert pipeline.solve(project.table("hard")["text"])["answers"]["level"].tolist() == ["hard", "expert"]
    assert {path.name for path in (project.out / "names").glob("[a-z]*")} == {"hard", "rejects"}
    stages.write_text(stages.read_text().replace(">=", ">"))
    assert project.run()["stage_seconds"].keys() == {"hard"}


def test_categories_keep_their_order(project, stages, mill):
    project.write("b.txt", "\n".join([grid_with(A=1), grid_with(A=1, D=2, E=3)]))
    stages.write_text(
        f"import pandas as pd\n{PER_PUZZLE}def sizes(answers):\n    letters = answers['name'].str.len()\n"
        "    size = pd.cut(letters, [0, 2, 5, 99], labels=['small', 'medium', 'large'])\n"
        "    return answers[['puzzle']].assign(size=size, bin=pd.cut(letters, [0, 2, 10, 99]))\n"
    )
    project.run()
    solved = pipeline.solve(project.raw, stages=stages)["sizes"]
    for table in project.table("sizes"), pipeline.read_table("names", "sizes", project.config), solved:
        assert table["size"].sort_values().tolist() == ["small", "medium", "large"]
        assert table["bin"].cat.categories.tolist() == ["(0, 2]", "(2, 10]", "(10, 99]"]
    query = "select size from names.sizes where size > 'small' order by size"
    assert pipeline.sql(query, project.config)["size"].tolist() == ["medium", "large"]


def test_an_exception_shows_the_lines_of_the_users_modules(project, stages, mill):
    (project.root / "helper.py").write_text("def column(table):\n    return table['absent']\n")
    stages.write_text("import helper\n\ndef a(answers):\n    return helper.column(answers)\n")
    lines = [line.strip() for line in mill("run").stderr.splitlines()]
    assert lines[0].endswith("helper.py:2: in column: KeyError: 'absent'")
    assert [line for line in lines if line.startswith("return")] == [
        "return helper.column(answers)",
        "return table['absent']",
    ]
    assert "pandas" not in "".join(lines)


def test_tables_past_the_memory_limit_are_refused(project, stages, monkeypatch):
    monkeypatch.setattr(building, "MEMORY_BYTES", 2000)
    stages.write_text("def a(circles): return circles")
    with pytest.raises(pipeline.PuzzlemillError, match=r"mine.py:1: a: the whole of circles .*per_puzzle"):
        project.run()
    stages.write_text(f"{PER_PUZZLE}def a(circles): return circles")
    project.run()
    assert len(project.table("a")) == 123


def test_stages_may_be_several_files_and_functions(project, stages):
    def doubled(lengths):
        return lengths["letters"].sum() * 2

    (project.root / "more.py").write_text("def tripled(lengths): return lengths['letters'].sum() * 3")
    project.configure(stages="[more.py, mine.py]")
    project.run()
    assert project.table("tripled")["tripled"].tolist() == [27]
    assert pipeline.solve(project.raw, stages=[doubled, stages])["doubled"]["doubled"].tolist() == [18]
    with pytest.raises(pipeline.UsageError, match="defined with def"):
        pipeline.solve(project.raw, stages=lambda answers: answers)


def test_what_a_stage_wrote_to_an_open_file_is_kept_and_atexit_runs(project, stages, mill):
    stages.write_text(
        "import atexit\nnotes = open('notes.txt', 'w')\natexit.register(lambda: open('ended', 'w').close())\n"
        "def a(answers):\n    notes.write('seen')\n    return answers\n"
    )
    assert mill("run").returncode == 0
    assert ((project.root / "notes.txt").read_text(), (project.root / "ended").exists()) == ("seen", True)


def test_sigterm_during_a_stage_is_not_the_stages_fault(project, stages):
    stages.write_text("import time\ndef slow():\n    open('began', 'w')\n    time.sleep(600)")
    process = project.start()
    wait_for((project.root / "began").exists)
    process.terminate()
    assert (process.communicate()[1], process.returncode) == ("", 143)
