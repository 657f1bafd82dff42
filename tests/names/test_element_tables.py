"""A puzzle that was made for another element table records it, and is rejected with any other."""

import pandas as pd
import pytest

import pipeline
from pipeline import names
from tests.projects import ELEMENTS, MENDELEEV

FEWER = ELEMENTS - {"NA"}


@pytest.fixture(autouse=True)
def anna(tmp_path, monkeypatch):
    """With the 118 elements, the grid in anna.txt would spell AN."""
    monkeypatch.chdir(tmp_path)
    for name, symbols in {"fewer": FEWER, "other": ELEMENTS | {"XY"}, "all": ELEMENTS}.items():
        pd.DataFrame({"symbol": sorted(symbols)}).to_csv(f"{name}.csv", index=False)
    pipeline.generate("names", "anna.txt", name="Anna", elements="fewer.csv")
    return (tmp_path / "anna.txt").read_text()


def outcome(puzzles, **options):
    tables = pipeline.solve(puzzles, **options)
    return tables["answers"]["name"].tolist(), tables["rejects"]["code"].tolist()


@pytest.mark.parametrize("elements", [None, "all.csv", "other.csv"])
def test_any_other_table_rejects_only_that_puzzle(tmp_path, anna, elements):
    (tmp_path / "mixed.txt").write_text(f"First\n{MENDELEEV}\n{anna}Last\n{MENDELEEV}")
    tables = pipeline.solve("mixed.txt", elements=elements)
    assert tables["answers"][["title", "name"]].to_numpy().tolist() == [["First", "MENDELEEV"], ["Last", "MENDELEEV"]]
    assert tables["metadata"].empty
    [reject] = tables["rejects"].itertuples()
    assert (reject.puzzle, reject.line, reject.code) == ("mixed.txt#2", 29, "element_table")
    assert "made for the element table without NA" in reject.message


def test_the_same_symbols_in_another_file_are_accepted(tmp_path):
    (tmp_path / "copy.csv").write_text("no;sign\n" + "".join(f"1;{symbol.lower()}\n" for symbol in FEWER))
    assert outcome("anna.txt", elements="copy.csv") == (["ANNA"], [])


def test_a_copy_of_the_118_elements_leaves_no_record():
    pipeline.generate("names", "emma.txt", name="Emma", elements="all.csv")
    assert outcome("emma.txt") == (["EMMA"], [])


@pytest.mark.parametrize(
    "save",
    [str.upper, str.lower, lambda text: "\ufeff" + text.replace("\n", ";;\r\n"), lambda text: text.replace(" ", "\t")],
)
def test_the_record_survives_editors(tmp_path, anna, save):
    (tmp_path / "saved.txt").write_text(save(anna))
    assert outcome("saved.txt") == ([], ["element_table"])
    assert outcome("saved.txt", elements="fewer.csv") == (["ANNA"], [])


def test_explain_book_and_hidden_name_reject_it():
    assert pipeline.explain("anna.txt").status == "rejected"
    assert pipeline.explain("anna.txt", elements="fewer.csv").verdict == "name ANNA"
    with pytest.raises(pipeline.PuzzlemillError, match="no book"):
        pipeline.book("names", "anna.txt", "a.pdf")
    assert pipeline.book("names", "anna.txt", "a.pdf", elements="fewer.csv").puzzles == 1
    with pytest.raises(ValueError, match="without NA"):
        names.hidden_name("anna.txt", ELEMENTS)
    assert names.hidden_name("anna.txt", FEWER) == "ANNA"


@pytest.mark.parametrize("exported", ["out.txt", "out.parquet", "out.jsonl"])
def test_a_run_rejects_it_and_export_keeps_the_record(tmp_path, exported):
    collections = "right: {kind: names, files: anna.txt, elements: fewer.csv}, wrong: {kind: names, files: anna.txt}"
    (tmp_path / "raw").mkdir()
    for name in ("anna.txt", "fewer.csv"):
        (tmp_path / "raw" / name).write_bytes((tmp_path / name).read_bytes())
    (tmp_path / "config.yaml").write_text(f"raw: raw\nprocessed: out\ncollections: {{{collections}}}\n")
    pipeline.run()
    assert pipeline.read_table("wrong", "rejects")["code"].tolist() == ["element_table"]
    assert pipeline.export("right", exported) == 1
    assert outcome(exported) == ([], ["element_table"])
    assert outcome(exported, elements="fewer.csv") == (["ANNA"], [])
