"""Exit status 4, the summary and `--quiet`."""

import pytest

import pipeline
from tests.projects import MENDELEEV, grid_with, grids


@pytest.fixture
def troubled(project):
    project.write("a.txt", "\n".join([*grids(8), grid_with(A=2), MENDELEEV[1:]]))
    return project


def test_the_status_tells_the_state_of_the_output_and_names_the_puzzles(troubled, mill):
    troubled.configure(fail_on="[unsolvable, undecided]")
    for done in mill("run"), mill("run"), mill("run", "--json"):
        assert (done.returncode, done.stderr) == (4, "names: failed on unsolvable: a.txt#9\n")
    troubled.configure()
    assert mill("run", "--fail-on", "ambiguous,undecided").returncode == 3
    assert mill("run", "--fail-on", "ambiguous", "--fail-on", "Rejected").returncode == 4
    assert pipeline.run(troubled.config, fail_on="unsolvable")["exit_status"] == 4
    runs = pipeline.read_runs(troubled.config)
    assert (runs["exit_status"].tolist(), runs["batches_reused"].tolist()) == ([4, 4, 4, 3, 4, 4], [0, 1, 1, 1, 1, 1])


def test_a_mismatch(project, mill):
    project.write("a.txt", MENDELEEV)
    assert mill("run", "--fail-on", "mismatch").returncode == 2
    project.write("key.csv", "puzzle,name\na.txt#1,DALTON\nb.txt#1,A")
    project.configure(expected="key.csv", fail_on="mismatch")
    done = mill("run")
    assert (done.returncode, done.stderr) == (4, "names: failed on mismatch: a.txt#1, b.txt#1\n")
    assert done.stdout.splitlines()[2] == "  a.txt#1  mismatch  name: expected DALTON, found MENDELEEV"


def test_solve_takes_the_flag(troubled, mill):
    done = mill("solve", "raw/a.txt", "--fail-on", "unsolvable")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (4, "failed on unsolvable: raw/a.txt#9")
    assert mill("solve", "-", "--fail-on", "unsolvable,rejected", input=MENDELEEV).returncode == 0


@pytest.mark.parametrize(("value", "message"), [("unsolved", "Did you mean 'unsolvable'"), ("mismatch", "`expected`")])
def test_a_wrong_condition_names_its_line(project, value, message):
    project.configure(fail_on=value)
    with pytest.raises(pipeline.UsageError, match=rf"config.yaml:7: .*{message}"):
        project.run()


def test_the_summary_leads_with_problems_and_an_idle_run_prints_a_line(troubled, mill):
    lines = mill("run").stdout.splitlines()
    assert ["rejected" in lines[1], "#9  unsolvable" in lines[2], "#1  solved" in lines[3]] == [True] * 3
    assert mill("run").stdout == "names: 8 solved, 1 unsolvable, 1 rejected (up to date)\n"


def test_quiet_is_silent_while_all_is_well_and_tells_news_once(project, mill):
    def said():
        done = mill("run", "--quiet")
        return done.stdout + done.stderr

    project.write("a.txt", MENDELEEV)
    assert [said(), said()] == ["", ""]
    project.write("b.txt", grid_with(A=2))
    assert "b.txt#1  unsolvable" in said()
    project.write("c.txt", grid_with(A=1))
    assert said() == ""
    project.write("d.txt", "")
    assert all("d.txt:1: rejected" in text for text in (said(), said()))


def test_a_new_problem_does_not_hide_behind_old_ones(project, mill):
    project.write("a.txt", "\n".join([grid_with(A=2)] * 6))
    project.run()
    project.write("b.txt", "\n".join([MENDELEEV, grid_with(A=3)]))
    assert mill("run", "--quiet").stdout.splitlines()[-2:] == [
        "  2 added; for these, run: puzzlemill diff names",
        "  not solved among them: b.txt#2",
    ]
