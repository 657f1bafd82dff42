"""`puzzlemill kakuro`."""

from pipeline.cli.flags import group
from pipeline.cli.kakuro import book, games, puzzles, saves

app = group("Print, convert, enter, play and check Kakuro.")
app.command("print")(puzzles.print_boards)
for command in (puzzles.rules, puzzles.combos, puzzles.convert):
    app.command()(command)
for command in (games.edit, games.play, games.put, games.check, games.hint):  # type: ignore[assignment]
    app.command()(command)
app.command()(book.book)
app.add_typer(saves.app, name="saves")
