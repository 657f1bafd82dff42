import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from tests.names.test_reader import EDITS, mutated
from tests.projects import ELEMENT_TABLE, MENDELEEV, Project

GOOD = "raw: raw\nprocessed: out\ncollections:\n  names:\n    kind: names\n    files: '*.txt'\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "    colum: 2\n", r"config.yaml:7: collections.names: unknown key 'colum'. Did you mean 'column'\?"),
        (GOOD.replace("processed", "procesed"), r":2: unknown key 'procesed'. Did you mean 'processed'\?"),
        (GOOD.replace("kind: names", "kind: nmaes"), r":5: .*unknown kind 'nmaes'. Did you mean 'names'\?"),
        (GOOD.replace("kind:", "Kind:"), r":5: .*Did you mean 'kind'\?"),
        (GOOD.replace("    kind: names\n", ""), "expected the key `kind`"),
        (GOOD.replace("    files: '*.txt'\n", ""), "files: field required"),
        (GOOD + "    tables: [anwsers]\n", r":7: .*Did you mean 'answers'\?"),
        (GOOD + "    column: 0\n", "column: expected a number from 1"),
        (GOOD + "    column: yes\n", ":7: .*column: expected a number or text"),
        (GOOD + "    elements: [a]\n", ":7: .*elements: input should be a valid string"),
        (GOOD + "    elements: gone.csv\n", "cannot read gone.csv"),
        (GOOD + "  names: {}\n", ":7: the key 'names' is given twice"),
        (GOOD.replace("  names:", "  ../up:"), "a collection's name"),
        (GOOD.replace("'*.txt'", "*.txt"), ":6: not valid YAML.*in quotes"),
        (GOOD.replace("'*.txt'", "/etc/*"), "relative to raw"),
        (GOOD.replace("raw: raw", "raw: !!python/object/apply:os.getcwd []"), "not valid YAML"),
        (GOOD.replace("raw: raw", "raw: ftp://somewhere"), "s3://"),
        ("", "key: value"),
        ("[" * 5000, "not valid YAML"),
        ("#" * 2_000_000, "at most 1 MB"),
    ],
    ids=range(20),
)
def test_a_wrong_config_names_its_fault(project, text, message):
    project.config.write_text(text)
    with pytest.raises(pipeline.UsageError, match=message):
        project.run()
    assert not project.out.exists()


def test_a_config_saved_on_windows_works_from_another_folder(project):
    project.config.write_bytes(("\ufeff" + GOOD + "    tables: answers\n").replace("\n", "\r\n").encode())
    project.write("a.txt", MENDELEEV)
    assert project.run()["solved"] == 1
    assert {path.name for path in (project.out / "names").iterdir() if path.is_dir()} == {
        "answers",
        "rejects",
        "changes",
    }


def test_an_element_table_among_the_sources_is_no_puzzle(project):
    project.configure(elements="t.csv")
    project.write("t.csv", ELEMENT_TABLE)
    project.write("a.txt", MENDELEEV)
    figures = project.run()
    assert (figures["solved"], figures["rejects"]) == (1, 0)


@given(edits=EDITS, value=st.sampled_from(["2", "[1]", "{a: b}", "~", "1.5", "2027-13-01", "2027-01-01"]))
def test_whatever_the_config_it_loads_or_names_the_file(tmp_path_factory, edits, value):
    project = Project(tmp_path_factory.mktemp("config"))
    project.config.write_bytes(mutated(f"{GOOD}    column: {value}\n".encode(), edits))
    with pytest.raises(pipeline.PuzzlemillError, match=r"config\.yaml|no output yet|unknown collection"):
        pipeline.read_table("names", "answers", project.config)
