import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline.core.registry import KINDS
from pipeline.names.record import KIND
from tests.projects import ELEMENT_TABLE, MENDELEEV, grids, judged

pytestmark = pytest.mark.usefixtures("small_batches")


def by_row(change):
    return lambda grid: "".join(change(row) + "\n" for row in grid.split())


def with_row(index, change):
    def spoil(grid):
        rows = grid.split()
        rows[index : index + 1] = change(rows[index])
        return "\n".join(rows) + "\n"

    return spoil


SPELLINGS = {
    "clean": by_row(str),
    "commas": by_row(",".join),
    "semicolons": by_row(lambda row: ";".join(row) + ";"),
    "tabs": by_row("\t".join),
    "spaces": by_row(" ".join),
    "quotes": by_row(lambda row: ",".join(f'"{digit}"' for digit in row)),
    "padded": by_row(lambda row: f"  {row} "),
    "title": lambda grid: "Puzzle 12 of 2027-01-02\n" + grid,
    "number": lambda grid: "7\n" + grid,
    "year": lambda grid: "2027\n\n" + grid,
    "time": lambda grid: "# 2027-01-02 12:30:00\n" + grid,
    "bars": by_row("|".join),
    "empty rows": lambda grid: ",,,\n\n" + grid + " \n",
    "byte order mark": lambda grid: "\ufeff" + grid,
    "an empty row inside": with_row(9, lambda row: ["", row]),
}
FAULTS = {
    "short": (with_row(3, lambda row: [row[1:]]), 3, "expected 26 digits in the row, found 25"),
    "long": (with_row(25, lambda row: [row + "0"]), 25, "expected 26 digits in the row, found 27"),
    "letter": (with_row(0, lambda row: ["O" + row[1:]]), 0, "expected a digit, found 'O'"),
    "accent": (with_row(7, lambda row: [row[:5] + "é" + row[6:]]), 7, "expected a digit, found 'é'"),
    "nul": (with_row(7, lambda row: [row[:5] + "\0" + row[6:]]), 7, "expected a digit, found '\\x00'"),
    "two in a cell": (with_row(2, lambda row: ["1" + ",".join("0" * 25)]), 2, "expected one digit a cell, found 10"),
    "missing row": (with_row(4, lambda row: []), 0, "expected 26 rows, found 25 from this line on"),
    "extra row": (with_row(4, lambda row: [row, row]), 0, "expected 26 rows, found 27 from this line on"),
    "garbled row": (with_row(4, lambda row: ["oops"]), 4, "expected a digit, found 'o'"),
    "stub on top": (with_row(0, lambda row: ["00"]), 0, "expected 26 digits in the row, found 2"),
    "stub inside": (with_row(1, lambda row: ["00"]), 1, "expected 26 digits in the row, found 2"),
    "stub below": (with_row(25, lambda row: ["00"]), 25, "expected 26 digits in the row, found 2"),
    "dots": (by_row(lambda row: "." + row[1:].replace("0", ".")), 0, "expected a digit, found '.'"),
    "narrow": (by_row(lambda row: row[:10]), 0, "expected 26 digits in the row, found 10"),
}


def solved(folder, content, name="a.txt"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    tables = pipeline.solve(folder / name, kind="names")
    return dict(zip(tables["answers"]["position"], tables["answers"]["name"], strict=True)), tables["rejects"]


@given(
    spellings=st.lists(st.sampled_from(list(SPELLINGS)), min_size=1, max_size=25),
    between=st.sampled_from(["\n", "\n\n\n", "\n-----\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    compress=st.booleans(),
    last_newline=st.booleans(),
)
def test_every_spelling_reads_like_the_clean_one(tmp_path_factory, spellings, between, newline, compress, last_newline):
    text = between.join(SPELLINGS[name](grid) for name, grid in zip(spellings, grids(25), strict=False))
    data = (text if last_newline else text.rstrip("\n")).replace("\n", newline).encode()
    file = (gzip.compress(data), "a.gz") if compress else (data,)
    found, rejects = solved(tmp_path_factory.mktemp("spelling"), *file)
    assert found == {i + 1: judged(grids(25)[i])[1] for i in range(len(spellings))}
    assert rejects.empty


@pytest.mark.parametrize("spelling", ["clean", "commas", "title", "number", "year"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_puzzles_need_no_blank_line_between_them(tmp_path, spelling, newline):
    found, rejects = solved(tmp_path, "".join(map(SPELLINGS[spelling], grids(25))).replace("\n", newline))
    assert list(found.values()) == [judged(grid)[1] for grid in grids(25)]
    assert rejects.empty


def test_a_bare_number_is_a_title(tmp_path):
    found, rejects = solved(tmp_path, "\n".join(f"{i}\n{grid}" for i, grid in enumerate(grids(25))))
    assert list(found.values()) == [judged(grid)[1] for grid in grids(25)]
    assert rejects.empty


@given(faults=st.lists(st.none() | st.sampled_from(list(FAULTS)), min_size=1, max_size=25), crlf=st.booleans())
def test_a_bad_puzzle_costs_no_other_its_answer_or_position(tmp_path_factory, faults, crlf):
    text, answers, expected = "", {}, []
    for position, (fault, grid) in enumerate(zip([*faults, None], grids(26), strict=False), 1):
        if fault:
            spoil, row, message = FAULTS[fault]
            expected.append([position, text.count("\n") + row + 1, message])
            grid = spoil(grid)
        else:
            answers[position] = judged(grid)[1]
        text += grid + "\n"
    found, rejects = solved(tmp_path_factory.mktemp("faults"), text.replace("\n", "\r\n" if crlf else "\n"))
    assert found == answers
    assert rejects[["position", "line", "message"]].values.tolist() == expected


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault not in ("missing row", "extra row")])
def test_a_bad_row_among_puzzles_with_no_blank_lines_costs_only_its_own(tmp_path, fault):
    spoil, row, message = FAULTS[fault]
    found, rejects = solved(tmp_path, MENDELEEV + spoil(MENDELEEV) + MENDELEEV)
    assert found == {1: "MENDELEEV", 3: "MENDELEEV"}
    assert rejects[["position", "line", "message"]].values.tolist() == [[2, 27 + row, message]]


def test_a_double_spaced_file_with_a_missing_row_shifts_no_other_puzzle(tmp_path):
    found, rejects = solved(tmp_path, "\n".join([MENDELEEV[27:], *grids(25)]).replace("\n", "\r\r\n"))
    assert found == {i: judged(grid)[1] for i, grid in enumerate(grids(25), 2)}
    assert rejects["position"].tolist() == [1]


def test_a_stray_blank_line_among_puzzles_with_none_changes_nothing(tmp_path):
    found, _ = solved(tmp_path, MENDELEEV + with_row(13, lambda row: ["", row])(MENDELEEV) + MENDELEEV)
    assert found == dict.fromkeys([1, 2, 3], "MENDELEEV")


@pytest.mark.parametrize("count", [3, 25])
def test_a_missing_row_with_no_blank_lines_gives_no_shifted_answer(tmp_path, count):
    found, rejects = solved(tmp_path, MENDELEEV + MENDELEEV[27:] + MENDELEEV * count)
    assert not found
    assert rejects["message"].str.contains("Put a blank line").all()
    assert len(rejects)


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.txt", b"", "no_puzzle"),
        ("a.txt", b"just words\n", "no_puzzle"),
        ("a.txt", bytes(range(256)) * 40, "binary"),
        ("a.txt", MENDELEEV.encode("utf-16"), "binary"),
        ("a.txt", b"1" * 100_000, "too_large"),
        ("a.gz", MENDELEEV.encode(), "gzip"),
        ("a.gz", gzip.compress("\n".join(grids(25)).encode())[:-3], "gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_bad_as_a_whole_is_one_reject(tmp_path, name, content, code):
    found, rejects = solved(tmp_path, content, name)
    assert not found
    assert rejects[["position", "line", "code"]].values.tolist() == [[1, 1, code]]


def mutated(data, edits):
    for at, removed, inserted in edits:
        at %= len(data) + 1
        data = data[:at] + inserted + data[at + removed :]
    return data


NOISE = st.sampled_from([b"", b"\n", b"\n\n", b"\r", b",", b'"', b"7\n", b"0" * 26 + b"\n"]) | st.binary(max_size=4)
EDITS = st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from([0, 1, 27, 300]), NOISE), max_size=8)


@given(edits=EDITS, between=st.sampled_from(["", "\n"]))
def test_whatever_the_text_each_position_is_an_answer_or_a_reject(tmp_path_factory, edits, between):
    found, rejects = solved(tmp_path_factory.mktemp("noise"), mutated(between.join(grids(12)).encode(), edits))
    positions = sorted([*found, *rejects["position"]])
    assert positions == list(range(1, max(len(positions), 1) + 1))


@given(edits=EDITS, padding=st.integers(0, 1500))
def test_the_seams_of_batches_change_nothing(tmp_path_factory, edits, padding):
    folder = tmp_path_factory.mktemp("seams")
    data = b"\n" * padding + mutated("\n".join(grids(25)).encode(), edits)
    found, rejects = solved(folder, data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(KINDS, "names", KIND)
        at_once = solved(folder, data)
    pd.testing.assert_series_equal(pd.Series(found), pd.Series(at_once[0]))
    assert rejects.equals(at_once[1])


@given(edits=EDITS, column=st.sampled_from([None, 1, 2, "symbol"]))
def test_whatever_the_element_table_it_gives_symbols_or_a_message(tmp_path_factory, edits, column):
    folder = tmp_path_factory.mktemp("table")
    (folder / "t.csv").write_bytes(mutated(ELEMENT_TABLE[:200].encode(), edits))
    (folder / "a.txt").write_text(MENDELEEV)
    try:
        outcome = pipeline.solve(folder / "a.txt", elements=folder / "t.csv", column=column)["symbols"]["symbol"]
    except pipeline.UsageError as error:
        outcome = str(error)
    assert "t.csv" in outcome if isinstance(outcome, str) else outcome.str.fullmatch("[A-Z]{1,2}").all()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_is_recognised(project, spelling):
    assert pipeline.solve(project.write("a", SPELLINGS[spelling](MENDELEEV)))["answers"]["name"][0] == "MENDELEEV"


@pytest.mark.parametrize("count", [1, 12])
def test_an_endless_line_costs_no_earlier_puzzle_its_answer(tmp_path, count):
    found, rejects = solved(tmp_path, (MENDELEEV + "\n") * count + "x" * 100_000 + "\n\n" + MENDELEEV)
    assert list(found.values()) == ["MENDELEEV"] * count
    assert rejects[["position", "line", "code"]].values.tolist() == [[count + 1, 27 * count + 1, "too_large"]]


@pytest.mark.parametrize("between", ["", "\n", ",,,\n", "\n\n"])
@pytest.mark.parametrize("spelling", ["clean", "commas", "semicolons", "quotes", "padded"])
def test_a_collection_in_one_spelling_throughout(tmp_path, spelling, between):
    found, rejects = solved(tmp_path, "".join(SPELLINGS[spelling](grid) + between for grid in grids(25)))
    assert list(found.values()) == [judged(grid)[1] for grid in grids(25)]
    assert rejects.empty


@given(edits=EDITS, spelling=st.sampled_from(["clean", "commas", "quotes", "padded"]))
def test_an_evenly_laid_out_file_reads_like_any_other(tmp_path_factory, edits, spelling):
    folder = tmp_path_factory.mktemp("even")
    data = mutated("".join(SPELLINGS[spelling](grid) + "\n" for grid in grids(2)).encode(), edits[:1])
    assert solved(folder, data)[0] == solved(folder, b"\n" + data)[0]


def test_links_after_a_seam_do_not_spoil_the_file(tmp_path):
    links = "https://puzz.link/p?kakuro/3/2/4hoghA\n\n" * 2
    found, _ = solved(tmp_path, (MENDELEEV + "\n" + links) * 20)
    assert list(found.values()) == ["MENDELEEV"] * 20
