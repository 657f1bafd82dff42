"""Replies to Kakuro: every form of a right answer passes, and no wrong answer does."""

import random
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from tests.checks.replies import EXAMPLE, FORMS, REASONING, REMARKS, SOLUTIONS, WRAPPERS, filled, lines, whites

RIGHT = SOLUTIONS[0]
WITH_GIVEN = EXAMPLE.replace("3\\4 .", "3\\4 1")


@cache
def puzzles():
    """(text, solution) for puzzles of several shapes."""
    texts = [WITH_GIVEN, "# 20\\ 10\\ 8\\\n\\19 . . .\n\\12 . . .\n\\7 . . .\n"]
    with TemporaryDirectory() as scratch:
        for size in "5x7", "8x6", "11x11":
            pipeline.generate("kakuro", file := Path(scratch, size), 2, 5, size=size, level="easy")
            texts += file.read_text().strip().split("\n\n")
    return list(zip(texts, pipeline.solve(pd.Series(texts))["answers"]["solution"], strict=True))


def graded(pairs):
    return pipeline.grade(pd.DataFrame(pairs, columns=["text", "answer"]))


def assert_all(pairs, *grades):
    rows = graded(pairs)
    others = rows[~rows["grade"].isin(grades)]
    assert others.empty, f"{len(others)} of {len(rows)}, such as {others.iloc[0, :0:-1].tolist()}"
    assert ((rows["score"] == 1) == (rows["grade"] == "correct")).all()


def mutations(text, solution, rng):
    """Rows of wrong answers. The puzzle has one solution, so any other digits are wrong."""
    at = rng.randrange(len(solution) - 1)
    other = rng.choice([digit for digit in "123456789" if digit != solution[at]])
    for value in other, "0", f"{solution[at]}0", f"{other}{solution[at]}":
        yield filled(text, [*solution[:at], value, *solution[at + 1 :]])
    if solution[at] != solution[at + 1]:
        yield filled(text, solution[:at] + solution[at + 1] + solution[at] + solution[at + 2 :])
    yield filled(text, solution[1:] + solution[0])
    cells = whites(filled(text, solution))
    for r, c, _ in cells[1], cells[-1], rng.choice(cells[1:]):
        rows = filled(text, solution)
        rows[r][c] = "#"
        yield rows
    rows = filled(text, solution)
    rows[-1].append(other)
    yield rows
    yield filled(text, solution)[:-1]


@pytest.mark.parametrize("form", FORMS)
def test_a_right_answer_passes_whatever_comes_before_and_after_it(form):
    pairs = []
    for text, solution in puzzles():
        right = FORMS[form](filled(text, solution))
        wrong = FORMS[form](filled(text, solution[::-1]))
        partial = lines(filled(text, solution[:4].ljust(len(solution), ".")))
        for wrap in WRAPPERS.values():
            pairs += [(text, wrap(right)), (text, f"{wrap(wrong)}\n\nNo, that is wrong.\n\n{wrap(right)}")]
            pairs += [(text, f"The puzzle:\n{text}\n{REASONING}So far:\n{partial}\n\nThen\n\n{wrap(right)}{REMARKS}")]
        pairs += [(text, f"{wrong}\n\n{right}"), (text, f"{right}\n\nThe puzzle was:\n{text}")]
    assert_all(pairs, "correct")


@pytest.mark.parametrize("form", FORMS)
def test_no_mutated_answer_passes_even_after_the_right_one(form):
    pairs, rng = [], random.Random(form)
    for text, solution in puzzles():
        right = filled(text, solution)
        for rows in mutations(text, solution, rng):
            wrong, wrap = FORMS[form](rows), rng.choice(list(WRAPPERS.values()))
            earlier = rng.choice(list(WRAPPERS.values()))(rng.choice(list(FORMS.values()))(right))
            pairs += [(text, wrong), (text, f"{REASONING}{wrap(wrong)}{REMARKS}")]
            pairs += [(text, f"{earlier}\nWait, I made a slip.\n{wrap(wrong)}")]
            pairs += [(text, f"{FORMS[form](right)}{gap}{wrong}") for gap in ("\n", "\n\n", "\nor\n")]
    assert_all(pairs, "wrong")


def test_each_solution_of_an_ambiguous_puzzle_passes_unless_it_changes_a_given_digit():
    rows = graded([(text, solution) for text in (EXAMPLE, WITH_GIVEN) for solution in SOLUTIONS])
    assert rows["grade"].tolist() == ["correct", "correct", "correct", "wrong"]
    assert rows["why"].iloc[3] == "the given 1 at (1, 2) is changed"


@pytest.mark.parametrize(
    ("reply", "score", "why"),
    [
        ("132514124333", 11 / 12, "the down run from (1, 3) repeats a digit: 3 1 4 3"),
        ("132614124332", 11 / 12, "the down run from (1, 2) adds up to 12, not 11"),
        ("# 1 3 #\n2 5 1 4\n1 2 4 3\n# 3 . #", 11 / 12, "the down run from (1, 3) has an empty cell"),
        ("13251412433", 11 / 12, "expected 12 digits, found 11"),
        ("1325141243321", 12 / 13, "expected 12 digits, found 13"),
        ("# 1 3 #\n2 5 1 4\n1 2 4 3\n# 3 2 9", 12 / 13, "a digit is not in a white cell"),
        ("# 1 3 #\n2 5 1 4\n1 2 4 3\n# # 3 2", 10 / 13, "a digit is not in a white cell"),
        (f"{RIGHT}\nCorrection: (4, 3) should be 6.", 11 / 12, "the down run from (1, 3) adds up to 14, not 10"),
    ],
)
def test_score_and_why(reply, score, why):
    [row] = graded([(WITH_GIVEN, reply)]).to_dict("records")
    assert (row["grade"], row["score"], row["why"]) == ("wrong", pytest.approx(score), why)


def test_without_a_single_solution_a_cell_is_right_if_its_runs_are():
    assert graded([(EXAMPLE, "132514124339")])["score"].tolist() == [7 / 12]


def test_a_reply_with_no_answer_is_unreadable():
    replies = [None, "", "I cannot solve this.", EXAMPLE, REASONING, "42", f"<think>{RIGHT}</think> I give up."]
    replies += [f"Maybe {RIGHT}. <answer>none</answer>", lines(filled(EXAMPLE, "13".ljust(12, ".")))]
    assert_all([(EXAMPLE, reply) for reply in replies], "unreadable")


def test_the_mark_for_an_empty_cell_is_not_the_digit_1():
    rows = filled(EXAMPLE, ["-1", *RIGHT[1:]])
    assert_all(
        [(EXAMPLE, FORMS[form](rows)) for form in ("flat list", "own list of lists", "blanks", "pairs")], "wrong"
    )


GRID = "# 1 3 #\n2 5 1 4\n1 2 4 3\n# 3 2 #"
SWAPPED = GRID.replace("2 5", "5 2")


def test_remarks_that_repeat_the_digits_leave_a_right_answer_right():
    remarks = [
        "| Run | Set | Sum |\n|-|-|-|\n| Row 1 | 1, 3 | 4 |\n| Row 2 | 2, 5, 1, 4 | 12 |\n| Row 3 | 1, 2, 4, 3 | 10 |",
        "Down:\n- 3: {2, 1}\n- 11: {1, 5, 2, 3}\n- 10: {3, 1, 4, 2}\n- 7: {4, 3}",
        "Check: (1,2) + (1,3) = 4. The clue at (0,2) = 11 holds, and (2,2) = 5 was the key.",
        "Only 1, 2, 3, 4, 5, 6, 7, 8, 9 are allowed.",
        "I started from\n# 1 3 #\n. . . .\n. . . .\n# . . #",
    ]
    replies = [f"{GRID}\n{'Note' if remark[0] == '|' else ''}\n{remark}" for remark in remarks]
    replies += [f"{SWAPPED}\nOops, row 2 should be 2 5 1 4.", GRID.replace("#", "stone stone")]
    replies += ["Row 1 is 1, 3. Row 2 is 2, 5, 1, 4. Row 3 is 1, 2, 4, 3. Row 4 is 3, 2."]
    assert_all([(EXAMPLE, reply) for reply in replies], "correct")


def test_hedges_and_later_changes_are_wrong():
    replies = [GRID.replace("5", hedge) for hedge in ("5/6", "5 or 6", "[5, 6]")]
    replies += [RIGHT * 2, f"9{RIGHT}", f"{GRID}\nOops, row 2 should be 5 2 1 4.", f"{GRID}\nThe final answer is 42."]
    replies += [f"{GRID}\nFinal:\n{SWAPPED.replace('#', 'stone stone')}", "\n".join(["1" * 5000 + " 2"] * 4)]
    replies += [f"{SWAPPED}\nAgain:\n# . . #\n2 5 . .\n. . . .\n# . . #"]
    assert_all([(EXAMPLE, reply) for reply in replies], "wrong", "unreadable")


def test_replies_that_are_not_text():
    replies = [int(RIGHT), float(RIGHT), RIGHT.encode(), list(map(int, RIGHT)), [{"role": "ai", "content": RIGHT}]]
    for reply in replies:
        assert_all([(EXAMPLE, reply)], "correct")
    assert_all([(EXAMPLE, reply) for reply in replies[:2]], "correct")


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from([*'1234056 \n|,.#\\[]()":-=x', "row ", "or", "\u0663"])).map("".join), min_size=1)
)
def test_text_without_the_digit_9_never_solves_a_puzzle_that_needs_one(replies):
    assert_all([("# 4\\ 16\\\n\\8 . .\n\\12 . .\n", reply) for reply in replies], "wrong", "unreadable")
