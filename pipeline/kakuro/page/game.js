// The player's digits and pencil marks, with their history.
import { savedGame, saveGame } from "./storage.js";

const KEPT_MOVES = 300;

/** An entry is { digit, marks }: 0 for no digit, and the marks as a string of digits. */
const EMPTY = { digit: 0, marks: "" };

export class Game {
  /** Cells are numbered as in `puzzle.cells`, which is the same however the puzzle is turned or mirrored. */
  constructor(puzzle) {
    const saved = savedGame(puzzle.fingerprint);
    const fits = saved?.entries?.length === puzzle.cells.length;
    const { entries, past, future } = fits ? saved : { entries: puzzle.cells.map(() => EMPTY), past: [], future: [] };
    Object.assign(this, { puzzle, entries, past, future });
    this.numbers = [...puzzle.cells.keys()];
    this.runsAt = puzzle.cells.map(() => []);
    for (const run of puzzle.runs) for (const cell of run.cells) this.runsAt[cell].push(run);
  }

  digit(cell) {
    return this.puzzle.cells[cell].given || this.entries[cell].digit;
  }

  get mistakes() {
    return this.numbers.filter((cell) => this.digit(cell) && this.digit(cell) !== this.puzzle.cells[cell].solution);
  }

  get empty() {
    return this.numbers.filter((cell) => !this.digit(cell));
  }

  get isSolved() {
    return this.empty.length === 0 && this.mistakes.length === 0;
  }

  digitsIn(run) {
    return run.cells.map((cell) => this.digit(cell)).filter(Boolean);
  }

  /** The run's combinations that contain all its digits. Null for a run with no clue. */
  openCombinations(run) {
    const digits = this.digitsIn(run);
    if (new Set(digits).size < digits.length) return [];
    const all = this.puzzle.combinations[`${run.clue} in ${run.cells.length}`];
    return all?.filter((combination) => digits.every((digit) => combination.includes(digit))) ?? null;
  }

  /** Writing a digit removes that pencil mark from the other cells of its two runs. */
  write(cell, digit) {
    const others = this.runsAt[cell].flatMap((run) => run.cells).filter((other) => other !== cell);
    const rubbed = (other) => [other, { ...this.entries[other], marks: this.entries[other].marks.replace(digit, "") }];
    this.move([[cell, { ...this.entries[cell], digit }], ...others.map(rubbed)]);
  }

  mark(cell, digit) {
    const { marks } = this.entries[cell];
    const toggled = marks.includes(digit) ? marks.replace(digit, "") : [...`${marks}${digit}`].sort().join("");
    this.move([[cell, { digit: 0, marks: toggled }]]);
  }

  /** Erase the digit, which uncovers the pencil marks. In a cell with no digit, erase the marks. */
  erase(cell) {
    this.move([[cell, this.entries[cell].digit ? { ...this.entries[cell], digit: 0 } : EMPTY]]);
  }

  restart() {
    this.move(this.numbers.map((cell) => [cell, EMPTY]));
  }

  move(changes) {
    const differs = ([cell, { digit, marks }]) =>
      digit !== this.entries[cell].digit || marks !== this.entries[cell].marks;
    const real = changes.filter(differs);
    if (!real.length) return;
    this.future = [real];
    this.redo();
  }

  /** Undo and redo return the cell at which the move was made. */
  undo() {
    return this.replay(this.past, this.future);
  }

  redo() {
    return this.replay(this.future, this.past);
  }

  replay(from, to) {
    const changes = from.pop();
    if (!changes) return undefined;
    to.push(changes.map(([cell]) => [cell, this.entries[cell]]));
    for (const [cell, entry] of changes) this.entries[cell] = entry;
    this.save();
    return changes[0][0];
  }

  save() {
    const [past, future] = [this.past, this.future].map((moves) => moves.slice(-KEPT_MOVES));
    saveGame(this.puzzle.fingerprint, { entries: this.entries, past, future, solved: this.isSolved });
  }
}
