"""CP-SAT judges every proposal, and the lists are compared with trying every change."""

import json
from itertools import product
from random import Random

import pytest

import pipeline
from benchmarks.peers.kakuro_cpsat import solve
from pipeline.kakuro.formats.grid import BLACK, WHITE, grids
from pipeline.kakuro.formats.writers import tokens
from pipeline.kakuro.repair import repair, repairs
from tests.kakuro.boards import SAMPLES, parse, random_filling, random_grid, text_of
from tests.kakuro.spellings import only

EXAMPLE, SMALL = ((SAMPLES / name).read_text() for name in ("example.txt", "small.txt"))
TYPO = "# 4\\ 11\\\n\\3 . .\n\\21 . .\n"  # for 12
WRONG_CHOICES = 99, -1, "first", "a.txt#1=99", "a.txt#1=", "a.txt#7=1"


def judged(grid):
    return solve([row for row in parse(tokens(grid)) if len(row) == len(grid[0])][-len(grid) :])[0]


def clues_of(grid):
    places = product(range(len(grid)), range(len(grid[0])), ("down", "across"))
    return [(r, c, field) for r, c, field in places if getattr(grid[r][c], field)]


def changed(grid, r, c, **fields):
    grid = [list(row) for row in grid]
    grid[r][c] = grid[r][c]._replace(**fields)
    return grid


def mended(grid, **options):
    return [proposal.grid for proposal in repair(grid, **options).proposals]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    file = tmp_path_factory.mktemp("sound") / "a.txt"
    pipeline.generate("kakuro", file, 12, seed=1, size="7x7")
    return [grid for _, grid in grids(pipeline.solve(file)["cells"])]


def test_every_mistyped_clue_is_found_again(sound):
    rng = Random(0)
    for grid in sound:
        for r, c, field in clues_of(grid):
            typed = rng.choice([clue for clue in range(1, 60) if clue != getattr(grid[r][c], field)])
            assert grid in mended(changed(grid, r, c, **{field: typed}))


@pytest.mark.parametrize("unclued", [0, 2])
def test_the_single_clue_fixes_are_exactly_those_that_the_judge_finds(unclued):
    grid = only(SMALL)
    *others, (r, c, field) = Random(unclued).sample(clues_of(grid), unclued + 1)
    faulty = changed(grid, r, c, **{field: getattr(grid[r][c], field) + 1})
    for r, c, field in others:
        faulty = changed(faulty, r, c, **{field: 0})
    assert judged(faulty) != "solved"
    every = [changed(faulty, r, c, **{field: clue}) for r, c, field in clues_of(grid) for clue in range(3, 46)]
    expected = sorted(each for each in every if judged(each) == "solved")
    assert expected
    assert sorted(each.grid for each in repair(faulty).proposals if len(each.changes) == 1) == expected


def test_swapped_clues_are_found_in_one_cell_and_in_two(sound):
    tried = 0
    for grid in sound:
        for r, c, _ in clues_of(grid):
            cell = grid[r][c]
            if cell.down and cell.across and cell.down != cell.across:
                first = repair(changed(grid, r, c, down=cell.across, across=cell.down)).proposals[0]
                assert (first.grid, first.slip) == (grid, "down and across swapped")
                tried += 1
    assert tried > 20
    assert only("# 4\\ 11\\\n\\3 . .\n\\12 . .\n") in mended(only("# 12\\ 11\\\n\\3 . .\n\\4 . .\n"))


def test_the_likeliest_slip_comes_first(sound):
    order = ["down and across swapped", "digits transposed", "a digit off by one", "a digit dropped or added"]
    order += ["one wrong digit", "another number"]
    mixed = 0
    for grid in sound:
        for r, c, field in clues_of(grid):
            proposals = repair(changed(grid, r, c, **{field: getattr(grid[r][c], field) + 2})).proposals
            ranks = [order.index(proposal.slip) for proposal in proposals]
            assert ranks == sorted(ranks)
            mixed += len(set(ranks)) > 1
    assert mixed
    assert str(repair(only(TYPO)).proposals[0]).startswith("across clue at (2, 0): 21 -> 12 (digits transposed")


def test_two_impossible_clues_are_both_mended(sound):
    for grid in sound[:4]:
        (r, c, field), *_, (other_r, other_c, other_field) = clues_of(grid)
        faulty = changed(changed(grid, r, c, **{field: 50}), other_r, other_c, **{other_field: 60})
        proposals = repair(faulty).proposals
        assert {len(proposal.changes) for proposal in proposals} == {2}
        assert judged(proposals[0].grid) == "solved"


def with_cell(grid, r, c, cell):
    return changed(grid, r, c, **cell._asdict())


def inner_places(grid, white):
    return [(r, c) for r, c in product(range(1, len(grid)), range(1, len(grid[0]))) if grid[r][c].white == white]


def test_a_white_cell_typed_as_black_is_found_first(sound):
    for grid in sound:
        for r, c in inner_places(grid, white=True):
            found = repair(with_cell(grid, r, c, BLACK))
            if found.is_needed:
                assert found.proposals[0].grid == grid
                assert str(found.proposals[0]).startswith(
                    f"cell at {r, c}: black -> white (a white cell typed as black"
                )
            else:
                assert judged(with_cell(grid, r, c, BLACK)) == "solved"


@pytest.mark.parametrize("typed", [WHITE, WHITE._replace(digit=7)])
def test_a_black_cell_typed_as_white_gets_its_clues_back(sound, typed):
    for grid in sound[:6]:
        for r, c in inner_places(grid, white=False):
            found = repair(with_cell(grid, r, c, typed))
            if found.is_needed:
                assert grid in [proposal.grid for proposal in found.proposals]
            else:
                assert judged(with_cell(grid, r, c, typed)) == "solved"


def test_missing_and_stray_clues_are_found_although_there_is_one_solution(sound):
    for grid in sound[:4]:
        for r, c, field in clues_of(grid):
            found = repair(changed(grid, r, c, **{field: 0}))
            assert (found.status, found.proposals[0].grid) == ("solved", grid)
            assert grid in mended(with_cell(grid, r, c, BLACK))
        assert mended(changed(grid, 0, 0, down=12)) == [grid]


def test_a_puzzle_that_leaves_out_several_clues_is_left_alone():
    found = repair(only("# 4\\ #\n\\3 . .\n# 3 9\n"))
    assert (found.status, found.is_needed) == ("solved", False)


def test_proposals_that_keep_the_rules_come_first_and_the_others_say_what_they_break(sound, tmp_path):
    found = [repair(with_cell(grid, *place, BLACK)) for grid in sound[:3] for place in inner_places(grid, white=True)]
    for grid in sound:
        (r, c, field), *_, (other_r, other_c, other_field) = clues_of(grid)
        found.append(repair(changed(changed(grid, r, c, **{field: 0}), other_r, other_c, **{other_field: 60})))
        found += [repair(with_cell(grid, *place, WHITE)) for place in inner_places(grid, white=False)]
    proposals = [proposal for each in found for proposal in each.proposals]
    (tmp_path / "a.txt").write_text("\n".join(tokens(proposal.grid) for proposal in proposals))
    tables = pipeline.solve(tmp_path / "a.txt")
    rules = tables["violations"].query("not style_only").groupby("puzzle")["rule"].unique()
    expected = [sorted(rules.get(puzzle, [])) for puzzle in tables["answers"]["puzzle"]]
    assert [proposal.broken_rules for proposal in proposals] == expected
    assert any(expected)
    assert all(("still breaks" in str(proposal)) == bool(proposal.broken_rules) for proposal in proposals)
    for each in found:
        breaks_rules = [bool(proposal.broken_rules) for proposal in each.proposals]
        assert breaks_rules == sorted(breaks_rules)


def test_a_mistyped_given_is_found():
    assert mended(only("# 4\\ 11\\\n\\3 2 .\n\\12 . .\n")) == [only("# 4\\ 11\\\n\\3 1 .\n\\12 . .\n")]


def test_the_example_is_mended_by_two_clues_or_by_one_given():
    for keep_clues, fields in (False, {("down", "across")}), (True, {("digit",)}):
        proposals = repair(only(EXAMPLE), keep_clues=keep_clues).proposals
        assert {tuple(change.field for change in proposal.changes) for proposal in proposals} == fields
        assert {judged(proposal.grid) for proposal in proposals} == {"solved"}


def test_no_single_given_would_do_where_more_are_proposed():
    rng, several = Random(3), 0
    for _ in range(6):
        grid = only(text_of([random_filling(rng, 4, 4, 0)[0]]))
        found = repair(grid, keep_clues=True)
        if found.proposals and len(found.proposals[0].changes) == 2:
            several += 1
            singles = (changed(grid, r, c, digit=d) for r, c, d in product(range(1, 4), range(1, 4), range(1, 10)))
            assert "solved" not in map(judged, singles)
    assert several


def test_every_proposal_for_random_grids_is_right(tmp_path):
    rng, statuses = Random(5), set()
    (tmp_path / "a.txt").write_text(text_of([random_grid(rng, 6) for _ in range(60)]))
    for _, grid in grids(pipeline.solve(tmp_path / "a.txt", kind="kakuro")["cells"]):
        found = repair(grid, budget=2_000_000)
        assert found.status == judged(grid)
        assert found.proposals or found.status != "ambiguous"
        for proposal in found.proposals[:2]:
            statuses.add(found.status)
            assert judged(proposal.grid) == "solved"
            assert all(getattr(grid[r][c], field) == old != new for r, c, field, old, new in proposal.changes)
    assert statuses == {"ambiguous", "unsolvable", "solved"}


def test_a_spent_budget_is_told(sound):
    r, c, field = clues_of(sound[0])[0]
    assert repair(changed(sound[0], r, c, **{field: 60}), budget=0)[1:] == ([], False)


def test_the_ambiguous_published_puzzles_are_mended(shared):
    names = [f"{shared}/kakuro/janko.txt#257", *(f"{shared}/kakuro/grandgames.txt#{n}" for n in range(1766, 1773))]
    firsts = repairs(pipeline.solve(names, kind="kakuro")["cells"], budget=10_000_000).query("proposal == 1")
    assert [solve(parse(text))[0] for text in firsts["grid"]] == ["solved"] * 8


def test_json_lines_hold_the_changes_and_the_grid(mill):
    done = mill("kakuro", "repair", "-", "--json", input=f"{SMALL}\n{TYPO}")
    [proposal] = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, proposal["puzzle"]) == (0, "-#2")
    assert proposal["changes"] == [{"r": 2, "c": 0, "field": "across", "old": 21, "new": 12}]
    assert parse(proposal["grid"]) == parse(TYPO.replace("21", "12"))


def test_out_writes_every_puzzle_with_its_heading(mill, tmp_path):
    hopeless = "# " + "1\\ " * 10 + "\n\\10" + " ." * 10 + "\n"
    (tmp_path / "a.txt").write_text(f"Sunday\nAuthor: the editor\n{EXAMPLE}\n{SMALL}\n{hopeless}")
    done = mill("kakuro", "repair", "a.txt", "--out", "b.txt", "--keep-clues", "--choose", 2)
    assert done.returncode == 3
    assert "a.txt#3  unsolvable  no small change" in done.stdout
    tables = pipeline.solve(tmp_path / "b.txt")
    assert tables["answers"]["status"].tolist() == ["solved", "solved", "unsolvable"]
    author, note = tables["metadata"]["value"]
    assert (tables["answers"]["title"][0], author) == ("Sunday", "the editor")
    assert f"2. {note} (level" in done.stdout
    assert next(grids(tables["cells"]))[1] == mended(only(EXAMPLE), keep_clues=True)[1]


def test_a_proposal_is_chosen_for_each_puzzle_and_noted_above_it(mill, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join([EXAMPLE] * 3 + [TYPO]))
    choices = [f"--choose={choice}" for choice in ("2", "a.txt#2=3", "a.txt#3=0", "a.txt#4=1")]
    assert mill("kakuro", "repair", "a.txt", "--out", "b.txt", "--keep-clues", *choices).returncode == 0
    tables, given = pipeline.solve(tmp_path / "b.txt"), mended(only(EXAMPLE), keep_clues=True)
    expected = [given[1], given[2], only(EXAMPLE), only(TYPO.replace("21", "12"))]
    assert [grid for _, grid in grids(tables["cells"])] == expected
    assert [puzzle[-1] for puzzle in tables["metadata"]["puzzle"]] == ["1", "2", "4"]
    assert "\n# repaired: across clue at (2, 0): 21 -> 12\n#" in (tmp_path / "b.txt").read_text()


@pytest.mark.parametrize(
    "flags", [["--out", "a.txt", "--force"], *(["--out", "b.txt", "--choose", n] for n in WRONG_CHOICES)]
)
def test_a_wrong_call_writes_nothing(mill, tmp_path, flags):
    (tmp_path / "a.txt").write_text(f"{TYPO}\n{SMALL}")
    assert mill("kakuro", "repair", "a.txt#1", *flags).returncode == 2
    assert [(file.name, file.read_text()) for file in tmp_path.glob("*.*")] == [("a.txt", f"{TYPO}\n{SMALL}")]
