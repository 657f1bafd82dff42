import re
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline.names.name_list import read_names
from tests.projects import ELEMENTS, LETTERS, grids, judged


@pytest.fixture
def hide(tmp_path):
    """The grids made for a list with this content."""

    def run(content, **options):
        (tmp_path / "list.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        pipeline.generate("names", tmp_path / "out.txt", names=tmp_path / "list.txt", force=True, **options)
        return (tmp_path / "out.txt").read_text().strip().split("\n\n")

    return run


def hidden(grids, elements=ELEMENTS):
    return [judged(re.sub("#.*", "", grid), elements)[1] for grid in grids]


def decoys(grid):
    rows = grid.split()
    return {
        symbol: digit
        for symbol in ELEMENTS
        if (digit := rows[LETTERS.index(symbol[0])][LETTERS.index(symbol[-1])]) != "0"
    }


def can_be_hidden(name):
    """By trying every way to cut it."""
    for cuts in product(["", " "], repeat=len(name) - 1):
        symbols = "".join(letter + cut for letter, cut in zip(name, [*cuts, ""], strict=True)).split()
        is_position = all(len(symbol) == len(set(symbol)) <= 2 for symbol in symbols)
        if is_position and len(set(symbols) - ELEMENTS) == len(symbols) <= 9:
            return True
    return False


def test_random_grids_have_one_name_among_many_decoys():
    found = [judged(grid) for grid in grids(200)]
    assert {status for status, _ in found} == {"solved"}
    assert len(set(found)) > 190
    assert min(len(decoys(grid)) for grid in grids(200)) > 60


@pytest.mark.parametrize("name", ["MENDELEEV", "dalton", "A"])
def test_a_given_name_is_hidden(mill, name):
    assert judged(mill("generate", "names", "--name", name).stdout) == ("solved", name.upper())


def test_accents_hyphens_spaces_and_apostrophes_are_folded(hide):
    names = "Zoë\nJean-Marc\nJo\u0308rg\nMa\u0142gorzata\nD\u2019Arta\nÆgir\nMary  Jane\nJørgen\n"
    assert hidden(hide(names)) == ["ZOE", "JEANMARC", "JORG", "MALGORZATA", "DARTA", "AEGIR", "MARYJANE", "JORGEN"]


@given(st.text("AEILMNORST", min_size=1, max_size=8))
def test_every_name_that_the_rules_allow_is_hidden_and_any_offer_is_the_longest(tmp_path_factory, name):
    file = tmp_path_factory.mktemp("name") / "a.txt"
    if can_be_hidden(name):
        pipeline.generate("names", file, name=name)
        assert judged(file.read_text()) == ("solved", name)
        return
    starts = [name[:end] for end in range(1, len(name)) if can_be_hidden(name[:end])]
    with pytest.raises(pipeline.UsageError) as refusal:
        pipeline.generate("names", file, name=name)
    assert str(refusal.value).splitlines()[0].partition("start that works is ")[2] == (starts[-1] if starts else "")


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("CURIE", "CU is an element"),
        ("AAA", "twice"),
        ("AZ" * 10, "more than 9"),
        ("Юля", "A to Z"),
        ("-", "no letters"),
    ],
)
def test_a_name_that_cannot_be_hidden_gets_the_reason(tmp_path, name, why):
    with pytest.raises(pipeline.UsageError, match=why):
        pipeline.generate("names", tmp_path / "a.txt", name=name)
    assert not list(tmp_path.iterdir())


def test_a_list_gives_the_names_that_can_be_hidden_and_a_table_for_the_others(hide, mill, tmp_path):
    (tmp_path / "class.txt").write_text(names := "Anna\nEmma\n\nCurie\nNoah\nSophia\n")
    done = mill("generate", "names", "--names", "class.txt", "--count", 2)
    assert (done.returncode, hidden(done.stdout.strip().split("\n\n"))) == (3, ["EMMA", "SOPHIA"] * 2)
    summary, *faults, advice = done.stderr.splitlines()
    assert summary.startswith("left out: 3 of 5 names")
    assert [fault.split(":")[1] for fault in faults] == ["1", "4", "5"]
    fewer = ELEMENTS - set(advice.partition("without ")[2].partition(".")[0].split(", "))
    (tmp_path / "fewer.csv").write_text("symbol\n" + "\n".join(fewer))
    assert hidden(hide(names, elements=tmp_path / "fewer.csv"), fewer) == names.upper().split()


def test_a_list_with_no_name_that_can_be_hidden_gives_no_file(hide, tmp_path):
    with pytest.raises(pipeline.UsageError, match="nothing is written: 2 of 2 names"):
        hide("Anna\nCurie\n")
    assert not (tmp_path / "out.txt").exists()


def test_no_two_puzzles_share_their_decoys(hide):
    puzzles = [
        *hide("Emma\nEmma\nLeo\n", count=2),
        *hide("Emma\nLeo\n", seed=1),
        *hide("Max\n"),
        *grids(2),
        *grids(2, 1),
    ]
    for one, other in combinations(map(decoys, puzzles), 2):
        assert len(one.items() & other.items()) < 25
        assert len(one.keys() ^ other.keys()) > 20


def test_editing_a_list_changes_no_other_puzzle(hide):
    assert hide("Max\nEmma\nLeo\n")[1:] == hide("Emma\nLeo\n")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffEmma\r\nLeo\r\n\r\nMax",
        "Emma\rLeo\rMax\r",
        "  emma \n\tLEO\n# absent: Ben\nMax\u00a0\n",
        "Name\nEmma\nLeo\nMax\n",
        "Class 4b\n\nEmma\nLeo\nMax\n",
        "Class 4b;;\nNo;Surname;First name\n1;X;Emma\n;;\n2;Y;Leo\n3;Z;Max\n",
        "Student,First name\n1001,Emma\n1002,Leo\n1003,Max\n",
        '"Emma",,\n"Leo",,\n"Max",,\n',
        '#,name,note\n1,Emma,"two\nlines"\n2,Leo,\n3,Max,\n',
        "1. Emma\n2) Leo\n3.Max\n",
        "1\tEmma\n2\tLeo\n3\tMax\n",
        "- Emma\n* Leo\n\u2022 Max\n",
    ],
)
def test_lists_as_people_save_them(hide, content):
    assert hide(content) == hide("Emma\nLeo\nMax\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Emma\nLeo, Max\n", "list.txt:2: expected one name"),
        ("Emma\nZoë\n".encode("cp1252"), "list.txt:2: expected UTF-8"),
        ("Emma\n".encode("utf-16"), "list.txt:1: expected UTF-8"),
        ('Emma\n"Leo\nMax\n', "list.txt:2: expected a name"),
        ("Name\n\n", "found none"),
        ("name,team\n,blue\n", "list.txt:2: .* no letters"),
    ],
)
def test_an_unclear_list_is_refused_with_its_line(hide, content, message):
    with pytest.raises(pipeline.UsageError, match=message):
        hide(content)


@given(st.binary() | st.text('ab1 ,;"#:.\n\r\0').map(str.encode))
def test_any_list_is_read_or_refused(content):
    try:
        names = read_names(content, "list")
    except pipeline.UsageError:
        return
    assert all(
        name.encode() in content.splitlines()[line - 1]
        for line, name in names
        if name.isalpha() and b'"' not in content
    )
