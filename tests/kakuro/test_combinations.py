import itertools

import pytest

import pipeline.kakuro
from pipeline.core.errors import UsageError
from pipeline.kakuro import COMBINATIONS, combinations
from tests.kakuro.boards import SAMPLES


def test_known_entries():
    assert combinations(5, 2) == [(1, 4), (2, 3)]
    assert combinations(45, 9) == [(1, 2, 3, 4, 5, 6, 7, 8, 9)]
    assert COMBINATIONS[23, 3] == ((6, 8, 9),)
    assert len(COMBINATIONS[20, 4]) == 12


def test_the_table_holds_each_set_of_digits_once_under_its_sum_and_length():
    entries = [(key, digits) for key, each in COMBINATIONS.items() for digits in each]
    assert len(entries) == len({frozenset(digits) for _, digits in entries}) == 2**9 - 1
    assert all(key == (sum(digits), len(set(digits))) for key, digits in entries)


@pytest.mark.parametrize(("total", "length"), [(2, 2), (18, 2), (46, 9), (45, 10), (0, 0), (-3, 2), (5, -1)])
def test_what_cannot_be_made_has_no_combination(total, length):
    assert combinations(total, length) == []


def test_with_and_without():
    assert combinations(15, 3, with_digits=[9], without_digits=[1]) == [(2, 4, 9)]
    assert combinations(15, 3, [9], [9]) == []


def test_a_run_with_no_clue_takes_any_sum():
    assert sorted(combinations(None, 2, without_digits=[9])) == list(itertools.combinations(range(1, 9), 2))


@pytest.mark.parametrize("stranger", [0, 10, "3"])
def test_only_digits_can_be_asked_for(stranger):
    with pytest.raises(UsageError, match=f"from 1 to 9, found {stranger!r}"):
        combinations(10, 3, without_digits=[stranger])


def test_the_function_keeps_its_name_once_the_solver_has_imported_its_module():
    pipeline.solve(SAMPLES / "example.txt")
    assert pipeline.kakuro.combinations(3, 2) == [(1, 2)]
