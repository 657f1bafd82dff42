"""Replies whose answer is one name or one number."""

import json
import random
from functools import cache
from string import ascii_uppercase

import pandas as pd
import pytest

import pipeline
from tests.conftest import ROOT
from tests.projects import MENDELEEV, grid_with

JIGSAW = next((ROOT / "data/raw/jigsaw").iterdir()).read_text()
FORMS = [
    "{}",
    " {}.\n",
    "**{}**",
    "The answer is {}.",
    "So the answer must be: `{}`",
    "Final answer:\n\n{}",
    "**Answer:** {}",
    "<answer>\n{}\n</answer>",
    "$$\\boxed{{\\text{{{}}}}}$$",
    "```\n{}\n```",
    '{{"reasoning": "It took 3 steps.\\nNA was left out.", "answer": "{}", "confidence": 0.9}}',
    "Wait, it's {}!",
    "Putting it all together, I get {}.",
]
NAME_REASONING = "Row M, column M holds 1. NA is sodium, so it is ignored. So far: MEN, then DE.\nSymbols: M, EN\n\n"
NAME_REMARKS = "\n\n**Explanation**\nI ignored 118 symbols such as NA, H and FE. It is the name of a Russian chemist."
NUMBER_REASONING = "Tile 2311 has 2 free edges, and tile 1951 has 2.\nCorners: 1951, 3079\n1951 * 3079 = 6007129\n\n"
NUMBER_REMARKS = "\n\nThe corners are tiles 1951, 3079, 2971 and 1171. I tried all 8 orientations of 144 tiles in 2020."


@cache
def jigsaw():
    return pipeline.solve(pd.Series([JIGSAW]))["answers"].iloc[0]


def grades(text, replies, column="answer"):
    rows = pipeline.grade(pd.DataFrame({"text": text, column: replies}), answer_column=column)
    return dict(zip(replies, rows["grade"], strict=True))


def assert_all(grade, text, replies, column="answer"):
    assert [reply for reply, found in grades(text, replies, column).items() if found != grade] == []


def mutations(right, alphabet, rng):
    at = rng.randrange(1, len(right))
    other = rng.choice([each for each in alphabet if each != right[at]])
    edits = right[:at] + other + right[at + 1 :], right[:at] + other + right[at:], right[:at] + right[at + 1 :]
    return [*edits, right + other, alphabet[1] + right, right[:-1], "".join(rng.choices(alphabet, k=len(right)))]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ["names", "jigsaw"])
def test_the_last_answer_counts(kind, form):
    text, right, alphabet, before, after = {
        "names": (MENDELEEV, "MENDELEEV", ascii_uppercase, NAME_REASONING, NAME_REMARKS),
        "jigsaw": (JIGSAW, jigsaw()["corner_product"], "0123456789", NUMBER_REASONING, NUMBER_REMARKS),
    }[kind]
    rng = random.Random(form)

    def replies(first, last):
        for case in str.upper, str.title:
            final = form.format(case(last))
            yield from (final, before + final + after, f"{rng.choice(FORMS).format(first)}\n{final}")
        yield from (form.format(f"{first} or {last}"), form.format(f"{first}, {last}"))

    wrongs = mutations(right, alphabet, rng)
    assert_all("correct", text, [reply for wrong in wrongs for reply in replies(wrong, right)])
    assert_all("wrong", text, [reply for wrong in wrongs for reply in replies(right, wrong)])


def test_names_in_prose():
    right = [
        "mendeleev",
        "The hidden name is mendeleev.",
        "M-EN-DE-LE-EV",
        "Name: M + EN + DE + LE + EV = MENDELEEV",
        "MENDELEEV is the hidden name.",
        "I think Mendeleev.",
        "The answer is MENDELEEV, who made the Periodic Table.\n1. M\n2. EN\n3. DE",
        "The circles spell MENDELEEV, not CURIE.",
        "The name is **MENDELEEV**, after Dmitri Mendeleev, who made the periodic table.",
        json.dumps({"name": "Mendeleev"}),
    ]
    wrong = [
        "curie",
        "MENDELEEV? No, I think it's curie.",
        "The name is CURIE, not MENDELEEV.",
        "<answer>CURIE</answer> I also considered MENDELEEV.",
        "Candidates: Mendeleev, Curie, Bohr",
        "MENDELEEV CURIE BOHR",
        "mendeleev\ncurie\nI hope that this helps.",
        "The name is MENDELEEV. On reflection I prefer mendeleyev here.",
        "MENDELEEV-CURIE",
        "MENDELEEV2",
        "MENDELEEV_X",
        "The name is MENDELEEV. My final guess is curie.",
        "1. mendeleev\n2. curie",
        "I would say Mendeleev or maybe curie.",
        "Answer: MENDELEEV\nAnswer: M",
    ]
    unreadable = ["", "I cannot find the name.", "The answer is unknown.", MENDELEEV, "It is not MENDELEEV."]
    unreadable += [
        "<think>MENDELEEV</think>I do not know.",
        "mendeleev curie bohr",
        "MENDELEEV is wrong.",
        "MENDELEEV? No, there is no solution.",
    ]
    for grade, replies in ("correct", right), ("wrong", wrong), ("unreadable", unreadable):
        assert_all(grade, MENDELEEV, replies)


def test_an_ordinary_word_that_shares_half_of_the_name_is_not_a_second_answer():
    text = grid_with(SO=1, DA=2, ZA=3)
    assert_all("correct", text, ["The name is SODAZA. I ignored NA (sodium), as it is an element."])
    assert_all("wrong", text, ["The name is SODAZA. It may also read sodaze."])


def test_score_and_why_of_a_name():
    texts = [MENDELEEV, MENDELEEV, grid_with(A=1), grid_with(A=1, D=1)]
    rows = pipeline.grade(pd.DataFrame({"text": texts, "answer": ["MENDALEEV", "Mendel", "A", "AD"]}))
    assert rows["score"].tolist() == pytest.approx([8 / 9, 6 / 9, 1, 0])
    assert rows["why"].fillna("").tolist() == [
        "letter 5 of MENDALEEV: expected E, found A",
        "letter 7 of MENDEL: expected E, found nothing",
        "",
        "the puzzle hides no single name",
    ]


def test_corner_products_in_prose():
    product = int(jigsaw()["corner_product"])
    grouped = f"{product:,}"
    right = [grouped, grouped.replace(",", " "), grouped.replace(",", "."), f"${grouped.replace(',', '{,}')}$"]
    right += [f"{product}.0", f"The product is 1951 x 3079 x 2971 x 1171 = {product}.", f"{product} (1951 * 3079)"]
    right += [f"The answer is {product} (about 2.2e14).\nCorners:\n- 1951\n- 3079"]
    right += [f"The product is {product}, there are 2 monsters, and the roughness is 273."]
    wrong = [f"-{product}", f"{product}.5", f"{grouped},000", f"{product:.3e}", f"The answer is {product} + 1."]
    wrong += [f"{product}. Actually, it is 42.", f"Answer: {product}\nOn reflection {product + 1} fits better."]
    unreadable = ["I tried 8 turns.", JIGSAW, f"I tried {product + 1}, {product}."]
    for grade, replies in ("correct", right), ("wrong", wrong), ("unreadable", unreadable):
        assert_all(grade, JIGSAW, replies)


def test_the_name_of_the_column_says_which_number_is_asked_for():
    product, monsters, roughness = jigsaw()[["corner_product", "monsters", "roughness"]]
    everything = [
        f"The product is {product}. There are {monsters} sea monsters, so roughness is {roughness}. I tried 8 turns.",
        json.dumps({"roughness": int(roughness), "monsters": int(monsters), "corner_product": product}),
    ]
    for column, right in ("roughness", roughness), ("monsters", monsters):
        assert_all("correct", JIGSAW, [str(right), *everything], column)
        assert_all(
            "wrong", JIGSAW, [product, f"{right},000", f"{right}.000", f"{right}. No wait, {right + 1}."], column
        )
    rows = pd.DataFrame({"text": JIGSAW, "answer": [roughness, monsters]})
    assert pipeline.grade(rows, answer_column="roughness")["grade"].tolist() == ["correct", "wrong"]
