import asyncio
import threading
from pathlib import Path

import pytest

from pipeline.kakuro.formats.grid import BLACK, filled
from pipeline.kakuro.interactive import draft, saves
from pipeline.kakuro.interactive.game import Game
from pipeline.kakuro.interactive.screens import editor
from pipeline.kakuro.interactive.screens.editor import Editor
from pipeline.kakuro.interactive.screens.player import Player
from tests.kakuro.interactive.puzzles import SOLUTION, WELL_MADE, keys_for, saved, tiled
from tests.kakuro.spellings import only


def seen(app, *steps, settle=True):
    """The board and the panel after these keys and clicks on (r, c)."""

    async def drive():
        async with app.run_test(size=(80, 24)) as pilot:
            for step in steps:
                if isinstance(step, str):
                    await pilot.press(step)
                    while settle and app.busy:
                        await pilot.pause(0.01)
                else:
                    await pilot.click(app.board, (app.board.margin + 5 * step[1] + 2, 1 + 2 * step[0]))
            while settle and app.busy:
                await pilot.pause(0.01)
            await pilot.pause()
            board = "\n".join(app.board.render_line(y).text for y in range(app.board.size.height))
            return board, str(app.panel.content)

    return asyncio.run(drive())


def test_a_puzzle_takes_few_more_keys_than_its_clues_have_digits():
    keys = keys_for(only(WELL_MADE))
    assert len(keys) - sum(map(str.isdigit, WELL_MADE)) <= 8
    _, panel = seen(Editor(saves.create("p", draft.blank("6x6"))), *keys, "w", *"o", "space", *"url", "enter")
    assert saves.load("p").game.grid == only(WELL_MADE) == only(Path("o").read_text())
    assert panel.count("✓") == 9
    assert "well made" in panel


def test_enter_after_a_full_row_skips_no_row():
    keys = "1", "1", "enter", "0", "enter", "4", "enter", "enter", "2"
    seen(Editor(saves.create("p", draft.blank("6x5")), mirror=False), *keys)
    rows = ["".join(".#"[not cell.white] for cell in row[1:]) for row in saves.load("p").game.grid[1:]]
    assert rows == [".#.#", "#...", "....", "....", "..#."]


def test_the_mouse_toggles_with_and_without_the_mirror():
    _, panel = seen(Editor(saves.create("p", draft.blank("6x6"))), (1, 2), "m", (2, 2), (3, 3), (3, 3))
    grid = saves.load("p").game.grid
    assert [(r, c) for r in range(1, 6) for c in range(1, 6) if grid[r][c] == BLACK] == [(1, 2), (2, 2), (5, 4)]
    assert "✗ 1 symmetric" in panel


def test_a_clue_that_cannot_be_made_shows_and_half_a_clue_is_kept():
    _, panel = seen(Editor(saved(WELL_MADE)), "tab", "2", "enter")
    assert saves.load("p").game.grid[0][2].down == 2
    assert "rule 8 at (0, 2)" in panel


def test_digits_after_the_last_clue_change_nothing():
    _, panel = seen(Editor(saves.create("p", draft.blank("6x6"))), *keys_for(only(WELL_MADE)), *"1720")
    assert saves.load("p").game.grid == only(WELL_MADE)
    assert "last clue" in panel
    seen(Editor(saves.create("q", Game.of(only(WELL_MADE)))), "tab", *["enter"] * 30, "backspace", "delete")
    assert saves.load("q").game.grid[:-1] == only(WELL_MADE)[:-1]
    assert saves.load("q").game.grid[-1] != only(WELL_MADE)[-1]


def test_keys_are_answered_while_the_solver_works(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(editor, "check_rules", lambda grid: release.wait())
    _, panel = seen(Editor(saves.create("p", draft.blank("6x6"))), "0", "0", settle=False)
    release.set()
    assert "Checking" in panel
    assert len(saves.load("p").game.cells.done) == 2


def test_solving_half_and_coming_back():
    keys = [key for digit in SOLUTION for key in (digit, "tab")]
    seen(Player(saved(WELL_MADE)), *keys[:16], "q")
    _, panel = seen(Player(saves.load("p")), "u", "r", "c")
    assert "unfinished: 8 of 16 filled" in panel
    _, panel = seen(Player(saves.load("p")), (3, 4), *keys[16:])
    assert panel.startswith("done")


def test_marks_and_combinations():
    board, panel = seen(Player(saved(WELL_MADE)), (3, 1), "p", "1", "3", "9", "9")
    assert "¹ ³" in board
    assert "⁹" not in board
    assert panel == "row 3 across, clue 4\n13\n\ncolumn 1 down, clue 5\n14 23"
    board, _ = seen(Player(saves.load("p")), "a")
    assert "⁷ ⁹" in board  # 16 in two


def test_a_hint_points_out_a_mistake_first():
    app = Player(saved(WELL_MADE))
    _, panel = seen(app, "8", "down", "h")
    assert "(1, 2) holds 8" in panel
    assert app.cursor == (1, 2)


def test_each_press_of_h_tells_more():
    panels = [seen(Player(saved(WELL_MADE, f"p{presses}")), *"h" * presses)[1] for presses in (1, 2, 3)]
    assert [panel.split()[0] for panel in panels] == ["Look", "Crossing:", "So"]
    assert ["holds" in panel for panel in panels] == [False, False, True]


def test_a_guess_stands_out_until_the_player_goes_back():
    board, _ = seen(Player(saved(WELL_MADE)), "7", "k", "tab", "5")
    assert ("7?" in board, "5?" in board) == (False, True)
    _, panel = seen(Player(saves.load("p")), "b")
    assert "Back at checkpoint 1, with 1 of 16 filled" in panel


@pytest.mark.parametrize("screen", [Player, Editor])
@pytest.mark.parametrize(("rows", "cols"), [(10, 12), (12, 10), (11, 13), (13, 11), (15, 15)])
def test_a_board_of_a_usual_size_shows_whole_in_80_by_24(screen, rows, cols):
    game = draft.blank(f"{rows}x{cols}")
    draft.give(game, (rows - 1, cols - 1), 7)
    app = screen(saves.create("p", game))
    lines = [line.split() for line in seen(app)[0].splitlines()]
    assert lines[0] == [str(c) for c in range(1, cols)]
    assert [line[0] for line in lines[1:] if line] == [str(r) for r in range(1, rows)]
    assert [str(rows - 1), "7"] in lines


def test_a_large_board_scrolls_with_the_cursor():
    app = Player(saves.create("p", Game.of(tiled(WELL_MADE, 5))))
    board, _ = seen(app, "shift+tab", "5")
    assert app.cursor == (29, 28)
    assert board.splitlines()[0].split()[-1] == "29"
    assert next(line for line in board.splitlines() if line.startswith("29")).split()[-1] == "5"


def test_a_long_answer_scrolls_and_a_short_one_does_not():
    async def heights():
        app, found = Player(saves.create("p", Game.written_in(filled(only(WELL_MADE), "1" * 16)))), []
        async with app.run_test(size=(80, 24)) as pilot:
            for keys in ["c"], ["pagedown"], ["escape"]:
                await pilot.press(*keys)
                while app.busy:
                    await pilot.pause(0.01)
                await pilot.pause()
                found.append((app.side.max_scroll_y > 0, app.side.scroll_y > 0))
        return found

    assert asyncio.run(heights()) == [(True, False), (True, True), (False, False)]
