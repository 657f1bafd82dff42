// Which hint to give next. Python worked out one path through the puzzle, and the player may have left that path.

/** A hint is its cell and three parts, each a text and the cells to highlight: where to look, why, and the digit. */
export function nextHint(game) {
  const place = (cell) => `(${game.puzzle.cells[cell].r}, ${game.puzzle.cells[cell].c})`;
  const hint = (
    cell,
    cells,
    where,
    why,
    conclusion = `So ${place(cell)} holds ${game.puzzle.cells[cell].solution}.`,
  ) => ({
    cell,
    parts: [
      { text: where, cells },
      { text: why, cells },
      { text: conclusion, cells: [cell] },
    ],
  });
  const emptyIn = (run) => run.cells.filter((cell) => !game.digit(cell));

  const [wrong] = game.mistakes;
  if (wrong !== undefined) {
    const why = `It is the ${game.digit(wrong)} at ${place(wrong)}: the only solution has another digit there.`;
    return hint(wrong, [wrong], `A digit in row ${game.puzzle.cells[wrong].r} is wrong.`, why);
  }

  const run = game.puzzle.runs.find((each) => each.clue && emptyIn(each).length === 1);
  if (run) {
    const [cell] = emptyIn(run);
    const name = run.direction === "down" ? `column ${run.c} down` : `row ${run.r} across`;
    const why = `Last cell: it is the only empty cell of ${name}, which must add up to ${run.clue}.`;
    return hint(cell, run.cells, `Look at ${place(cell)}, by way of ${name}.`, why);
  }

  // All cells earlier on the path are filled, so the digits that this hint builds on are there.
  const { cell, where, steps, conclusion } = game.puzzle.hints.find((each) => !game.digit(each.cell));
  const cells = new Set([cell]);
  const needed = [];
  for (const step of steps.toReversed()) {
    if (game.digit(step.cell) || !cells.has(step.cell)) continue;
    needed.unshift(step.text);
    for (const other of step.cells) cells.add(other);
  }
  const look = needed.length < steps.length ? `Look at ${place(cell)}.` : where;
  return hint(cell, [...cells], look, needed.join("\n"), conclusion);
}
