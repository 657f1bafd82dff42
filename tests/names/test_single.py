import pandas as pd
import pytest

import pipeline
from pipeline import names
from tests.conftest import ROOT
from tests.projects import ELEMENT_TABLE, ELEMENTS, MENDELEEV, grid_with

PUZZLE = ROOT / "data/raw/names/mendeleev.txt"


@pytest.mark.parametrize(("symbol", "position"), [("Ac", (0, 2)), ("B", (1, 1)), ("MG", (12, 6)), ("z", (25, 25))])
def test_symbols_and_positions_go_both_ways(symbol, position):
    assert names.symbol2coordinate(symbol) == position
    assert names.coordinate2symbol(position) == symbol.upper()


@pytest.mark.parametrize("symbol", ["", "abc", "1", "ß", "\N{LATIN SMALL LETTER DOTLESS I}"])
def test_what_is_no_symbol_is_refused(symbol):
    with pytest.raises(ValueError, match="one or two letters"):
        names.symbol2coordinate(symbol)


@pytest.mark.parametrize("position", [(-1, 0), (0, 26)])
def test_a_position_off_the_grid_is_refused(position):
    with pytest.raises(ValueError, match="from 0 to 25"):
        names.coordinate2symbol(position)


@pytest.mark.parametrize("container", [set, list, tuple])
def test_the_worked_example(container):
    invalid = container(symbol.capitalize() for symbol in names.symbols(ROOT / "data/raw/symbols.csv", 2))
    circles = names.all_coordinates(PUZZLE)
    assert len(circles) == 123
    assert {type(number) for position, digit in circles.items() for number in (*position, digit)} == {int}
    assert names.valid_coordinates(PUZZLE, invalid) == {(3, 4): 3, (4, 13): 2, (4, 21): 5, (11, 4): 4, (12, 12): 1}
    assert names.hidden_name(PUZZLE, invalid) == "MENDELEEV"


@pytest.mark.parametrize(
    ("text", "message"),
    [(grid_with(A=1, D=1), "ambiguous"), (MENDELEEV[1:], "a.txt:1: expected 26"), (MENDELEEV * 2, "more than one")],
)
def test_hidden_name_never_guesses(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        names.hidden_name(tmp_path / "a.txt", [])


def ignored_with(table, column):
    return set(pipeline.solve(PUZZLE, elements=table, column=column)["symbols"]["symbol"])


def symbols_of(tmp_path, text, column, read=ignored_with):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return read(tmp_path / "t.csv", column)


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("co,2019,2020\nbe,1,2\nnl,3,4\n", 1, {"BE", "NL"}),
        ("\ufeff\r\nco;2019;2020\r\nbe;1;2\r\n", 1, {"BE"}),
        ("1,H\n2,He\n", 2, {"HE"}),
        ("elements\n1,H,Hydrogen\n2,He,Helium\n", 2, {"H", "HE"}),
        ("Periodic table, 2027\nz,El,name\n1,H,Hydrogen\n2,He,Helium\n", 2, {"H", "HE"}),
    ],
)
def test_the_function_symbols_always_skips_the_first_line(tmp_path, text, column, expected):
    assert symbols_of(tmp_path, text, column, names.symbols) == expected


def test_the_built_in_table_is_the_sample_and_has_118_elements():
    assert (ROOT / "pipeline/names/elements.csv").read_text() == ELEMENT_TABLE
    assert len(ELEMENTS) == 118


def test_every_published_table_gives_its_listed_symbols(shared):
    listing = pd.read_csv(shared / "names/tables.csv", keep_default_na=False)
    for table in listing.itertuples():
        file, listed = shared / "names/tables" / table.file, set(table.symbols.split())
        assert ignored_with(file, table.column) == listed, table.file
        assert names.symbols(file, table.column) == (listed if table.has_header else listed - {"H"}), table.file
    assert set(listing["symbols"][0].split()) == ELEMENTS


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ('a,b\n1,xx\n"2,5", Na \n3,Uuo\n4,ß\n5,\n6,NA\n', 2, {"X", "NA"}),
        ("Z,Sy\n1,H\n2,He\n", 2, {"H", "HE"}),
        ("1,H\n2,He\n", 2, {"H", "HE"}),
        ("H,Hydrogen\nHe,Helium\n", 1, {"H", "HE"}),
        ("Hydrogen,H,[1.008]\nHelium,He,4.0\n", 2, {"H", "HE"}),
        ("H\nHe,Helium\nLi,Lithium\n", 1, {"H", "HE", "LI"}),
        ("Periodic table, 2027\nz,El,name\n1,H,Hydrogen\n2,He,Helium\n", 2, {"H", "HE"}),
        ("H\nHe\n", 1, {"H", "HE"}),
        ("symbol\nH\nHe\n", 1, {"H", "HE"}),
        ("My table;;\n\nz;Sy;mass\n1;H;1,008\n;;\n2;He;4,003\n", "SY", {"H", "HE"}),
        ("\ufeffsymbol\tname\r\nH\tHydrogen\r\n", "symbol", {"H"}),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, column, expected):
    assert symbols_of(tmp_path, text, column) == expected


def test_a_table_in_any_order_with_no_header_keeps_its_first_element(tmp_path):
    assert symbols_of(tmp_path, "\n".join(sorted(ELEMENTS)), 1) == ELEMENTS


@pytest.mark.parametrize("column", [1, 3, 4, "sign"])
def test_a_column_without_symbols_lists_the_columns(tmp_path, column):
    with pytest.raises(ValueError, match="1 'number', 2 'symbol', 3 'name'"):
        symbols_of(tmp_path, ELEMENT_TABLE, column)


def test_an_unclosed_quote_swallows_no_elements(tmp_path):
    with pytest.raises(ValueError, match="the quote before 'Helium'"):
        symbols_of(tmp_path, ELEMENT_TABLE.replace("Helium", '"Helium').replace("Neon", 'Neon"'), 2)
