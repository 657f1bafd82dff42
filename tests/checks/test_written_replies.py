"""The replies of `written_replies`, alone and after a draft."""

import pytest

from tests.checks import written_replies as written
from tests.checks.test_stated_values import JIGSAW, assert_all, grades, jigsaw
from tests.checks.written_replies import KAKURO, KAKURO_FORMS
from tests.projects import MENDELEEV

RIGHT = "96964784813979"
DRAFT = "9 6\n9 6 4 7 8\n4 8 1 3 9\n7 9\n\nHere is another go.\n\n"


def kakuro_replies(digits, before=""):
    return [
        before + form.replace("{", "{{").replace("}", "}}").replace("@", "{}").format(*digits) for form in KAKURO_FORMS
    ]


def assert_none_passes(text, replies):
    assert [reply for reply, grade in grades(text, replies).items() if grade == "correct"] == []


def test_kakuro_in_each_form():
    assert_all("correct", KAKURO, kakuro_replies(RIGHT) + kakuro_replies(RIGHT, DRAFT.replace("4 7", "4 8")))
    assert_all("wrong", KAKURO, kakuro_replies("96964884813979"))
    assert_all("unreadable", KAKURO, written.KAKURO_WITHOUT_ANSWER)


@pytest.mark.parametrize("cell", ["8", "", "71", "7 1"])
def test_a_final_kakuro_with_a_wrong_missing_or_extra_digit_fails_after_a_right_draft(cell):
    assert_none_passes(KAKURO, kakuro_replies([*RIGHT[:5], cell, *RIGHT[6:]], DRAFT))


def test_kakuro_digits_that_are_spread_over_a_sentence():
    sentence = "I get {}, {} in the top row, then {}, {}, {}, {}, {}, then {}, {}, {}, {}, {} and finally {}, {}."
    assert_all("correct", KAKURO, [sentence.format(*RIGHT)])
    assert_none_passes(KAKURO, [before + sentence.format(*"96694784813979") for before in ("", DRAFT)])


def test_a_kakuro_that_is_taken_back_or_followed_by_other_digits_does_not_pass():
    endings = ["\nWait, that is wrong.", " No, swap the last two.", "\nFinal: 123", "\nSo the answer is 12345", " 7"]
    endings += ["\nActually the top left cell is 3.", "\n\n96964", "\n\n12/345", "\n4,2: 8"]
    assert_none_passes(KAKURO, [RIGHT + ending for ending in endings])
    remarks = ["\nThe 23 needs 6, 8, 9.", "\nThe long run is 9, 6, 4, 7, 8.", "\nNo digit repeats, so it holds."]
    assert_all("correct", KAKURO, [RIGHT + remark for remark in remarks])


@pytest.mark.parametrize("case", [str.upper, str.title, str.lower])
def test_names_in_each_form(case):
    assert_all("correct", MENDELEEV, [form.replace("@", case("mendeleev")) for form in written.NAME_FORMS])
    wrong = [form.replace("@", case(name)) for form in written.NAME_FORMS for name in ("curie", "mendeleyev")]
    assert_all("wrong", MENDELEEV, wrong)
    assert_none_passes(MENDELEEV, [f"The name is MENDELEEV.\n{reply}" for reply in wrong])


def test_numbers_in_each_form():
    right = int(jigsaw()["corner_product"])
    assert_all("correct", JIGSAW, [form.replace("@", str(right)) for form in written.NUMBER_FORMS])
    wrong = [form.replace("@", str(each)) for form in written.NUMBER_FORMS for each in (right + 1, right // 10, 4200)]
    assert_all("wrong", JIGSAW, wrong)
    assert_none_passes(JIGSAW, [f"The product is {right}.\n{reply}" for reply in wrong])


def test_hedged_retracted_and_missing_names_and_numbers():
    product = int(jigsaw()["corner_product"])
    numbers = {grade: [each.format(n=product) for each in replies] for grade, replies in written.NUMBER_REPLIES.items()}
    for text, replies in (MENDELEEV, written.NAME_REPLIES), (JIGSAW, numbers):
        assert_all("correct", text, replies["correct"])
        assert_none_passes(text, replies["not correct"])
        assert_all("unreadable", text, replies["unreadable"])
