"""Rows of a puzzle that have words around them, as a copy from a web page or a log has."""

import pytest

import pipeline
from tests.inputs.samples import texts, written


@pytest.mark.parametrize("kind", ["names", "jigsaw"])
@pytest.mark.parametrize(
    "slip",
    [
        lambda text: text.replace("\n", "<br>\n"),
        lambda text: text.replace("\n", " # row\n"),
        lambda text: "".join(f"Row {n}: {line}\n" for n, line in enumerate(text.splitlines())),
        lambda text: "".join(f"a.txt:{line}\n" for line in text.splitlines()),
        lambda text: text.replace("\n", "\\n") + "\n",
        lambda text: text.replace("0", "O").replace("\n", " "),
    ],
)
def test_a_puzzle_with_words_on_every_row_is_not_taken_for_a_title(kind, slip):
    first, second, third, *_ = texts(kind)
    between = "\n" if kind == "names" else "\n---\n"
    made = pipeline.solve(written("a.txt", between.join([first, slip(second), third])), kind)
    # A jigsaw whose tile headers read as titles gives a reject for each tile.
    last = len(made["rejects"]) + 2
    assert (made["answers"]["position"].tolist(), made["rejects"]["position"].min()) == ([1, last], 2)


@pytest.mark.parametrize("line", [f"Id: {7:026}", "mask: ##..#.#..#", "########## One ##########", "Easy..........#1"])
def test_long_numbers_and_rules_in_a_heading_stay_text(line):
    made = pipeline.solve(written("a.txt", f"{line}\n{texts('names')[0]}"))
    assert (len(made["answers"]), len(made["rejects"])) == (1, 0)
