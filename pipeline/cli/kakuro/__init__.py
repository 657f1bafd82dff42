"""`puzzlemill kakuro`."""

from pipeline.cli.flags import group
from pipeline.cli.kakuro import games, puzzles, repair, saves

# Where numbers are arguments, -1 is a bad number and not an unknown option.
_SETTINGS = {name: {"ignore_unknown_options": True} for name in ("combos", "put")}

app = group("Print, convert, enter, play, check and repair Kakuro.")
app.command("print")(puzzles.print_boards)
for command in (puzzles.rules, puzzles.combos, puzzles.convert):
    app.command(context_settings=_SETTINGS.get(command.__name__))(command)
for command in (games.edit, games.play, games.put, games.check, games.hint):  # type: ignore[assignment]
    app.command(context_settings=_SETTINGS.get(command.__name__))(command)
app.command()(repair.repair)
app.add_typer(saves.app, name="saves")
