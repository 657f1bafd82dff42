from pipeline.kakuro.interactive import saves
from pipeline.kakuro.interactive.line_commands import Editing
from pipeline.kakuro.interactive.screens.editor import Editor
from pipeline.kakuro.repair import repair
from tests.kakuro.interactive.puzzles import WELL_MADE, saved
from tests.kakuro.interactive.test_screens import seen
from tests.kakuro.spellings import only

MISTYPED = WELL_MADE.replace("21", "22")


def test_the_panel_offers_each_proposal_and_applies_one():
    first, second, *_ = repair(only(MISTYPED)).proposals
    assert str(first) in seen(Editor(saved(MISTYPED)))[1]
    _, panel = seen(Editor(saves.load("p")), "left", "n", "f")  # the first key waits for the solver
    assert saves.load("p").game.grid == second.grid
    assert "one solution" in panel
    assert "Repair" not in panel


def test_a_line_command_lists_and_applies_them_as_one_step():
    editing = Editing(saved(MISTYPED))
    [line] = [line for line in editing.obey("repair").splitlines() if "22 -> 21" in line]
    editing.obey(f"repair {line.split('.')[0]}")
    assert saves.load("p").game.grid == only(WELL_MADE)
    editing.obey("undo")
    assert saves.load("p").game.grid == only(MISTYPED)
