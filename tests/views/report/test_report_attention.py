import shlex
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

import pipeline
from pipeline.views.report import data, listing
from tests.browser import PHONE
from tests.conftest import COMMAND
from tests.projects import wait_for
from tests.views.grids import ADA, DEED, GAP, TWICE, grid, make_project
from tests.views.report.pages import follow, listed

TWO = """
raw: raw
processed: out
collections:
  first: {{kind: names, files: a.txt}}
  second: {{kind: names, files: b.txt{}}}
"""


@pytest.fixture
def project(tmp_path):
    """Two collections that have not run yet."""
    root = make_project(tmp_path / "project", {"a.txt": ADA, "b.txt": DEED})
    (root / "config.yaml").write_text(TWO.format(""))
    return root


def line(page):
    return page.locator("#attention a").all_text_contents()


def cards(page):
    """For each card, its first line after the name, and whether it is greyed out."""
    found = page.locator(".cards > a").all()
    return [(card.inner_text().splitlines()[1], "earlier" in card.get_attribute("class")) for card in found]


def table(page, name):
    return [row.split("\t") for row in page.get_by_role("group", name=name, exact=True).locator("tr").all_inner_texts()]


def test_a_sound_project_says_so(opened, project):
    pipeline.run(project / "config.yaml")
    page = opened(project)
    assert page.inner_text("#attention").strip() == "Nothing needs attention"
    assert cards(page) == [("1 puzzle, no problems", False)] * 2


def test_the_line_is_on_screen_in_every_view_of_a_phone(opened, project):
    (project / "raw/a.txt").write_text(f"{ADA}\n{GAP}")
    pipeline.run(project / "config.yaml")
    (project / "raw/b.txt").write_text(ADA)
    for view in "", "collection=first&search=ADA", "collection=first&puzzle=a.txt%231", "collection=first&table=valid":
        page = opened(project, f"#{view}", **PHONE)
        assert line(page) == ["second: out of date", "first: 1 unsolvable"]
        assert page.evaluate("scrollTo(0, 1e6), document.documentElement.scrollWidth") == 390
        expect(page.get_by_role("link", name="second: out of date", exact=True)).to_be_in_viewport(ratio=1)
        assert page.locator("#attention").bounding_box()["height"] < 48
    page.get_by_role("button", name="All 2").tap()
    assert "changed: b.txt; run: puzzlemill run second" in page.inner_text("#attention")
    page.get_by_role("link", name="first: 1 unsolvable").tap()
    expect(page.get_by_role("link", name="a.txt#2")).to_be_in_viewport()


def test_a_run_that_ended_with_status_4(opened, look, project):
    (project / "raw/b.txt").write_text(TWICE)
    assert look("run", "--fail-on", "ambiguous", cwd=project).returncode == 4
    page = opened(project)
    assert line(page) == ["second: failed on ambiguous", "second: 1 ambiguous"]
    assert cards(page)[0] == ("1 puzzle, no problems", False)
    assert "exit status 4" in cards(page)[1][0]


def test_an_earlier_run_is_not_called_the_last(look, project):
    for text in TWICE, ADA:
        (project / "raw/b.txt").write_text(text)
        look("run", "--fail-on", "ambiguous", cwd=project)
    page = look("report", "second", "--run", "previous", "--out", "-", cwd=project).stdout
    assert "that run ended with exit status 4" in page


def test_one_collections_failure_leaves_the_other_alone(opened, look, project):
    pipeline.run(project / "config.yaml")
    (project / "mine.py").write_text("def broken(valid):\n    raise ValueError('<b>no</b>')\n")
    (project / "config.yaml").write_text(TWO.format(", stages: mine.py"))
    assert look("run", cwd=project).returncode == 1
    page = opened(project)
    assert line(page) == ["second: the last run failed", "second: out of date"]
    first, second = cards(page)
    assert first == ("1 puzzle, no problems", False)
    assert ("<b>no</b>" in second[0], second[1]) == (True, True)
    past = [page.locator(f".collection[data-name={name}] .history title") for name in ("first", "second")]
    assert [[run.rpartition(": ")[2] for run in each.all_text_contents()] for each in past] == [
        ["1 solved"],
        ["1 solved", "failed"],
    ]


def test_a_missing_raw_folder(opened, project):
    pipeline.run(project / "config.yaml")
    shutil.rmtree(project / "raw")
    assert line(opened(project)) == ["first: cannot run", "second: cannot run"]


def test_a_report_is_written_before_any_run_and_after_a_failed_first_run(opened, look, project):
    assert line(opened(project)) == ["first: no output yet", "second: no output yet"]
    (project / "mine.py").write_text("def broken(valid):\n    return 1 / 0\n")
    (project / "config.yaml").write_text(TWO.format(", stages: mine.py"))
    assert look("run", cwd=project).returncode == 1
    page = opened(project, "#collection=second")
    assert line(page)[0] == "second: the last run failed"
    assert "division by zero" in page.locator(".notice:visible").first.inner_text()


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"x")])
def test_a_damaged_file_costs_only_its_own_collections_list(opened, project, caplog, harm):
    pipeline.run(project / "config.yaml")
    harm(part := next((project / "out/second/circles").iterdir()))
    page = opened(project, "#collection=first")
    assert (line(page), listed(page, "name")) == (["second: tables cannot be read"], ["ADA"])
    assert part.name in caplog.text
    page.locator("#attention a").click()
    expect(page.locator(".notice:visible")).to_contain_text(part.name)
    assert page.locator(".list:visible").count() == 0


def test_the_line_leads_to_a_table_of_old_and_new_values(opened, tmp_path):
    old, new = (f"{'a very long title ' * 15}{end}" for end in ("one", "two"))
    root = make_project(tmp_path / "project", {"a.txt": f"# title: {old}\n{ADA}\n{GAP}", "b.txt": TWICE})
    pipeline.run(root / "config.yaml")
    assert line(opened(root)) == ["1 ambiguous, 1 unsolvable"]
    (root / "raw/b.txt").unlink()
    (root / "raw/a.txt").write_text(f"# title: {new}\n{ADA}\n{grid(E=1, DA=2, A=3)}\n{DEED}")
    pipeline.run(root / "config.yaml")
    page = opened(root)
    page.get_by_role("link", name="1 added, 1 removed, 2 changed").click()
    expect(page.get_by_role("heading", name="Last changes")).to_be_in_viewport()
    changed = table(page, "changed")
    assert changed[0] == ["puzzle", "column", "old", "new"]
    assert ["a.txt#2", "status", "unsolvable", "solved"] in changed
    assert [row for row in changed if row[0] == "a.txt#1"] == [["a.txt#1", "title", old, new]]
    assert table(page, "added") == [["puzzle", "status", "name"], ["a.txt#3", "solved", "DEED"]]
    assert table(page, "removed")[1][:2] == ["b.txt#1", "ambiguous"]
    assert page.get_by_role("group", name="removed").get_by_role("link").count() == 0


def test_every_mismatch_is_marked_even_past_the_table_and_the_list(opened, tmp_path, monkeypatch):
    for module in data, listing:
        monkeypatch.setattr(module, "LISTED", 150)
    key = "puzzle,name\n" + "".join(f"a.txt#{position},<b>EVE\n" for position in range(181, 301)) + "c.txt#1,BO\n"
    root = make_project(tmp_path / "project", {"a.txt": "\n".join([ADA] * 300), "key.csv": key}, ", expected: key.csv")
    pipeline.run(root / "config.yaml")
    page = opened(root)
    page.get_by_role("link", name="121 mismatches").click()
    assert table(page, "mismatches")[1] == ["a.txt#181", "name", "<b>EVE", "ADA"]
    assert "The first 100 of 121." in page.inner_text(".findings")
    page.get_by_role("link", name="List these puzzles").click()
    expect(page.locator("output")).to_have_text("120 of 150 listed.")
    page.get_by_role("searchbox").fill("a.txt#300")
    follow(page, "a.txt#300")
    assert page.locator("#opened h2 .badge").all_inner_texts() == ["solved", "mismatch"]
    expect(page.locator("#opened .notice")).to_have_text("name: expected <b>EVE, found ADA")


def test_printed_commands_work_from_where_the_report_was_made(opened, look, project):
    config = (project / "config.yaml").rename(project / "my nightly.yaml")
    for text in ADA, GAP:
        (project / "raw/a.txt").write_text(text)
        pipeline.run(config)
    (project / "raw/b.txt").write_text(ADA)
    commands = set()
    for view in "collection=first&table=valid", "collection=first&puzzle=a.txt%231":
        page = opened(project.parent, f"#{view}", ["--config", "project/my nightly.yaml"])
        commands |= set(page.locator("code, .command").all_text_contents())
    assert {shlex.split(command)[1] for command in commands} >= {"run", "show", "diff"}
    for command in commands:
        assert look(*shlex.split(command)[1:], cwd=project.parent).returncode == 0, command


def test_a_run_in_progress_and_one_that_died(opened, project):
    pipeline.run(project / "config.yaml")
    stage = "import pathlib, time\n\ndef slow(answers):\n    pathlib.Path('started').touch()\n    time.sleep(600)\n"
    (project / "mine.py").write_text(stage)
    (project / "config.yaml").write_text(TWO.format(", stages: mine.py"))
    with subprocess.Popen([*COMMAND, "run"], cwd=project) as running:
        try:
            wait_for((project / "started").exists)
            assert line(opened(project)) == ["second: out of date", "a run is in progress"]
        finally:
            running.kill()
    page = opened(project)
    assert line(page) == ["the last run died", "second: out of date"]
    assert cards(page)[0] == ("1 puzzle, no problems", False)


def test_a_users_table_for_the_whole_collection_needs_no_attention(opened, project):
    (project / "mine.py").write_text("def lengths(answers):\n    return answers['name'].str.len().value_counts()\n")
    (project / "config.yaml").write_text(TWO.format(", stages: mine.py"))
    pipeline.run(project / "config.yaml")
    page = opened(project, "#collection=second&table=lengths")
    assert (line(page), table(page, "First rows")) == ([], [["name", "count"], ["4", "1"]])


def test_an_earlier_run(opened, look, project):
    runs = []
    for text in DEED, f"{ADA}\n{GAP}", TWICE:
        (project / "raw/a.txt").write_text(text)
        runs.append(pipeline.run(project / "config.yaml")["run"])
    (project / "raw/a.txt").write_text(ADA)
    page = opened(project, "#collection=first", ["--run", "previous"])
    assert page.inner_text("#attention strong") == "Not current: --run previous"
    assert line(page) == ["second: no such run", "first: 1 unsolvable", "first: 1 added, 1 changed"]
    assert runs[1] in page.locator(".collection:visible > p").inner_text()
    assert page.locator(".history:visible title").count() == 2
    diff = page.locator(".findings code").inner_text()
    follow(page, "answers")
    show = page.inner_text(".command")
    pipeline.run(project / "config.yaml")  # so that `previous` now means another run
    for command in diff, show:
        assert "a.txt#2" in look(*shlex.split(command)[1:], cwd=project).stdout
    refused = look("report", "--run", "2001-01-01", cwd=project)
    assert (refused.returncode, runs[1] in refused.stderr, (project / "report.html").exists()) == (1, True, False)


def test_changes_that_are_too_many_to_store_lead_to_diff(opened, look, project, monkeypatch):
    monkeypatch.setattr("pipeline.checks.changes.MOST_ROWS", 1)
    for text in ADA, f"{DEED}\n{DEED}":
        (project / "raw/a.txt").write_text(text)
        pipeline.run(project / "config.yaml")
    page = opened(project, "#collection=first")
    assert (line(page), page.locator(".findings table").count()) == (["first: 1 added, 1 changed"], 0)
    assert "a.txt#2" in look(*shlex.split(page.inner_text(".findings code"))[1:], cwd=project).stdout
