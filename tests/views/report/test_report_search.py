import json
import random

import pandas as pd
import pytest

import pipeline
from tests.conftest import ROOT
from tests.views.report.pages import ONE_WAY, TWO_WAYS, WIDE, listed

COUNT = 18
METADATA = {
    "Year": ["1850", "1900", "n/a", "999", "2001", None],
    "weight": ["2.5", "2.25", "1e-7", "10", "-3"],
    "author": ["Ann", "ann", "O'Neil", "Bo Li", None, "hard", "Ann"],
    "page": ["10", "9", "ix", "2.5", "2.25"],
    "code": ["007", "7", "08"],
    "rating": ["5", "1"],
}
LITERALS = {
    "year": ["1900", "999", "1.9e3", "1899.5"],
    "YEAR": ["1850"],
    "weight": ["2.25", "2.5", "1e-7", "-3", "10", ".5"],
    '"weight"': ["0"],
    "rows": ["3", "10", "5.5"],
    "rating": ["1", "2.39", "3"],
    "metadata_rating": ["1", "5"],
    "level": ["'easy'", "'medium'", "'hard'", "'expert'"],
    "status": ["'solved'", "'ambiguous'", "'unsolvable'"],
}
TEXTS = {"author": ["'Ann'", "'ann'", "'O''Neil'", "'Bo Li'", "'hard'"], "page": ["'9'", "'ix'"], "code": ["'7'"]}
SIGNS = ["=", "==", "!=", "<>", "<", "<=", ">", ">="]
STRAY = ["+ 1", "- 1", "cols", "null", "true", "is", "not", "in (3)", "like 'A%'", "between 1 and 5", "'Hard'", "7"]
STRAY += ["'10'", "(", ")", "::int", "isnull", "collate nocase", "= 1", "--", "*", "and", "or", "'", '"author"', "e'a'"]
SEARCH = """texts => texts.map((text) => {
    const box = document.querySelector("input[type=search]");
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    const ids = [...document.querySelectorAll(".list tbody th")].map((cell) => cell.textContent);
    return document.querySelector("output").value.startsWith("Not understood") ? null : ids.sort();
})"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Kakuro of every level with metadata of every type, then a reject. All fit on the list's first page."""
    root = tmp_path_factory.mktemp("search")
    (root / "data/raw").mkdir(parents=True)
    levels = (ROOT / "data/raw/kakuro/levels.txt").read_text().strip().split("\n\n")
    grids = [*levels, TWO_WAYS, ONE_WAY, WIDE, ONE_WAY.replace("\\4", "\\9")]
    columns = {"text": grids, **METADATA}
    table = pd.DataFrame({name: [values[at % len(values)] for at in range(COUNT)] for name, values in columns.items()})
    table.loc[COUNT, "text"] = "no puzzle"
    table.to_csv(root / "data/raw/a.csv", index=False)
    (root / "config.yaml").write_text("collections:\n  k: {kind: kakuro, files: a.csv}\n")
    assert pipeline.run(root / "config.yaml")["collections"][0]["rejects"] == 1
    return root


def exported(project, condition):
    pipeline.export("k", out := project / "chosen.jsonl", project / "config.yaml", where=condition, force=True)
    return sorted(json.loads(line)["puzzle"] for line in out.read_text().splitlines())


def random_condition(rng, depth=2):
    if depth and rng.random() < 0.6:
        form = rng.choice(["{} and {}", "{} OR {}", "not {}", "({} or {}) AND {}", "NOT ({} and {})"])
        return form.format(*(random_condition(rng, depth - 1) for _ in range(3)))
    column, values = rng.choice([*LITERALS.items(), *TEXTS.items()])
    if rng.random() < 0.15:
        return f"{column} is {rng.choice(['null', 'NOT NULL'])}"
    return f"{column}{rng.choice(['', ' '])}{rng.choice(SIGNS[:4] if column in TEXTS else SIGNS)} {rng.choice(values)}"


def test_a_condition_finds_the_rows_that_export_writes(opened, project):
    rng = random.Random(1)
    conditions = ["year < 1900", "level >= 'hard'", "weight != 10", *(random_condition(rng) for _ in range(80))]
    found = opened(project).evaluate(SEARCH, conditions)
    assert dict(zip(conditions, found, strict=True)) == {each: exported(project, each) for each in conditions}
    assert len(set(map(tuple, found))) > 30


def test_any_other_sql_finds_the_same_rows_or_is_not_understood(opened, project):
    rng, conditions = random.Random(2), ["page < '9'", "page < 9", "code = 7", "rows > cols", "rows > '2.5'"]
    for _ in range(1_000):
        words = random_condition(rng, 1).split(" ")
        at = rng.randrange(1, len(words) + 1)
        words[at : at + rng.randrange(2)] = [rng.choice([*STRAY, *SIGNS])]
        conditions.append(" ".join(words))
    found = dict(zip(conditions, opened(project).evaluate(SEARCH, conditions), strict=True))
    assert [found[each] for each in conditions[:5]] == [None] * 5
    compared = 0
    for condition, rows in found.items():
        try:
            assert rows is None or rows == exported(project, condition), condition
        except pipeline.PuzzlemillError:  # a short form that only the page has, such as `year 7`
            continue
        compared += rows is not None
    assert compared > 10


def test_short_forms_and_words(opened, project):
    pairs = {
        "level >= hard": "level >= 'hard'",
        "cols 6": "cols = 6",
        "COLS > 3  level easy": "cols > 3 and level = 'easy'",
        "author:an": "author ilike '%an%'",
        "author ann": "author ilike 'ann'",
        "author = \N{LEFT SINGLE QUOTATION MARK}Bo Li\N{RIGHT SINGLE QUOTATION MARK}": "author = 'Bo Li'",
        "o'neil": "author = 'O''Neil'",
        "two solutions": "status = 'ambiguous'",
        "3x6": "cols = 6",
        "a.csv#1": "position = 1",
        "#12": "position = 12",
    }
    wanted = [exported(project, condition) for condition in pairs.values()]
    assert all(wanted)
    assert opened(project).evaluate(SEARCH, list(pairs)) == wanted


def test_says_what_was_not_understood_and_which_rejects_it_left_out(opened, project):
    page = opened(project)
    for typed, words in {
        "level >= 'Hard'": "Not understood: level is one of easy, medium, hard, expert.",
        "yeer < 1900": "Not understood: there is no column yeer. The columns are puzzle, status",
        "page > '3'": "Not understood: page holds text",
        "status != solved": "4 of 19 listed. This leaves out 1 rejected; add: or status = 'rejected'",
        "status != solved or status = 'rejected'": "5 of 19 listed.",
    }.items():
        page.get_by_role("searchbox").fill(typed)
        assert page.inner_text("output").startswith(words)


def test_a_columns_filter(opened, project):
    page = opened(project)
    for typed, condition in {
        "!=10": "weight != 10",
        "> 0 <2.5": "weight > 0 and weight < 2.5",
        "-3": "weight = -3",
    }.items():
        page.get_by_role("textbox", name="Filter by weight").fill(typed)
        assert sorted(listed(page, "puzzle")) == exported(project, condition)
    page.get_by_role("textbox", name="Filter by weight").fill("2-3")
    assert page.inner_text("output").startswith("Not understood")


def test_columns_sort_by_value(opened, project):
    page = opened(project)
    for column, values in {
        "weight": ["-3", "1e-7", "2.25", "2.5", "10", ""],
        "page": ["2.25", "2.5", "9", "10", "ix", ""],
        "level": ["easy", "medium", "hard", "expert", ""],
        "status": ["solved", "ambiguous", "unsolvable", "rejected"],
    }.items():
        page.get_by_role("button", name=column, exact=True).click()
        assert list(dict.fromkeys(listed(page, column))) == values
