// One puzzle in play: the cursor, the tools and what they say. It deduces nothing: the hints come with the puzzle.
import { element, fill } from "../../drawing/page/dom.js";
import { Board, runName } from "./board.js";
import { Game } from "./game.js";

const HINT_BUTTON = ["Hint", "Why?", "Show"];
const UNSAVED = "This browser does not let the page save, so your progress ends when you close it.";

export const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export class Player {
  /** `next` is the address of the next puzzle of a set. */
  constructor(puzzle, next) {
    Object.assign(this, { puzzle, next, game: new Game(puzzle), pencil: false, wrong: new Set(), warned: false });
    this.dismiss();
    this.showRuns([]); // the board is fitted to the room that they leave
    this.board = new Board(byId("board"), this.game);
    const [first] = this.game.numbers.toSorted((a, b) => this.order(a) - this.order(b));
    this.cursor = this.game.past.at(-1)?.[0][0] ?? first;
    this.resize();
    this.changed();
  }

  order(cell) {
    return this.puzzle.cells[cell].r * this.puzzle.cols + this.puzzle.cells[cell].c;
  }

  /** The board is fitted as if there were no message, so that one does not make the cells jump. */
  resize() {
    byId("message").hidden = true;
    this.board.measure();
    byId("message").hidden = false;
    this.board.resize();
    byId("zoom").hidden = !this.board.canEnlarge;
    byId("zoom").textContent = this.board.enlarged ? "Whole grid" : "Enlarge";
    this.board.reveal(this.cursor);
  }

  zoom() {
    this.board.enlarged = !this.board.enlarged;
    this.resize();
    this.board.cells[this.cursor].scrollIntoView({ block: "center", inline: "center" });
  }

  focus() {
    this.board.cells[this.cursor].focus({ preventScroll: true });
  }

  select(cell) {
    const hasFocus = !document.activeElement.matches("button, a");
    this.cursor = cell;
    this.draw();
    this.board.reveal(cell);
    if (hasFocus) this.focus();
  }

  step(down, right, far) {
    this.select(this.board.neighbour(this.cursor, down, right, far));
    this.focus();
  }

  enter(digit, asMark = this.pencil) {
    if (this.puzzle.cells[this.cursor].given) {
      this.speak("This digit is given.");
      return;
    }
    if (!digit) this.game.erase(this.cursor);
    else if (asMark) this.game.mark(this.cursor, digit);
    else this.game.write(this.cursor, digit);
    // Pencil marks are how one follows a hint, so they leave it open.
    this.changed(this.cursor, asMark && digit > 0);
  }

  togglePencil() {
    this.pencil = !this.pencil;
    this.speak(`Pencil ${this.pencil ? "on" : "off"}`);
    this.draw();
  }

  undo() {
    this.changed(this.game.undo());
  }

  redo() {
    this.changed(this.game.redo());
  }

  restart() {
    this.game.restart();
    this.changed();
    this.say("The grid is empty again. Undo brings your digits back.");
  }

  changed(cell = this.cursor, keepHint = false) {
    const { game } = this;
    if (!keepHint) this.dismiss();
    this.wrong = new Set(game.mistakes.filter((each) => each !== cell && this.wrong.has(each)));
    if (game.isSolved)
      this.say("Solved! Every run adds up.", "good", this.next && element("a", { href: this.next }, "Next puzzle"));
    else if (!game.empty.length) this.say("The grid is full, but not right yet. Check shows where.", "bad");
    else if (!game.isSaved && !this.warned) {
      this.warned = true;
      this.say(UNSAVED, "bad");
    }
    this.select(cell);
    this.speak(this.board.cells[cell].ariaLabel.split(";").slice(0, 2).join(";"));
  }

  check() {
    const { mistakes, empty, isSolved } = this.game;
    this.changed();
    if (isSolved) return;
    this.wrong = new Set(mistakes);
    if (mistakes.length) this.say(`${counted(mistakes.length, "wrong digit")}, crossed out.`, "bad");
    else this.say(`No mistake so far, and ${counted(empty.length, "cell")} to go.`, "good");
    this.select(mistakes[0] ?? this.cursor);
  }

  /** A wrong digit first. Or else the first hint whose cell is empty: every digit that it builds on is then there. */
  nextHint() {
    const { game } = this;
    const [cell] = game.mistakes.length ? game.mistakes : game.empty;
    const { r, c, solution } = this.puzzle.cells[cell];
    const only = (text) => ({ text, cells: [cell] });
    if (game.mistakes.length) {
      const where = { text: `A digit in row ${r} is wrong.`, cells: game.runsAt[cell][0].cells };
      const why = only(`It is the ${game.digit(cell)} at (${r}, ${c}): the only solution has another digit there.`);
      return { cell, parts: [where, why, only(`(${r}, ${c}) holds ${solution}.`)], isMistake: true };
    }
    const bare = [`Look at (${r}, ${c}).`, "No short argument was found for it.", `(${r}, ${c}) holds ${solution}.`];
    return this.puzzle.hints.find((hint) => !game.digit(hint.cell)) ?? { cell, parts: bare.map(only) };
  }

  hint() {
    if (this.game.isSolved) return;
    const hint = this.open?.hint ?? this.nextHint();
    const shown = (this.open?.shown ?? 0) + 1;
    const { text, cells } = hint.parts[shown - 1];
    if (shown === hint.parts.length) {
      this.game.write(hint.cell, this.puzzle.cells[hint.cell].solution);
      this.changed(hint.cell);
      if (this.game.isSolved) return;
    } else this.open = { hint, shown };
    this.hinted = new Set(cells);
    this.say(text, "hint");
    this.select(hint.isMistake && shown === 1 ? cells[0] : hint.cell);
  }

  dismiss() {
    Object.assign(this, { open: null, hinted: new Set() });
    fill(byId("message"));
  }

  say(text, tone = "", ...more) {
    const onclick = () => {
      this.dismiss();
      this.draw();
      this.focus();
    };
    const lines = element(
      "div",
      { tabindex: 0 },
      text.split("\n").map((line) => element("p", {}, line)),
      more,
    );
    const close = element("button", { type: "button", "aria-label": "Close", onclick }, "×");
    fill(byId("message"), lines, close).className = `message ${tone}`;
  }

  speak(text) {
    fill(byId("spoken"), element("span", {}, text));
  }

  speakRuns() {
    const words = (run) => {
      const held = run.cells.map((cell) => this.game.digit(cell) || "empty").join(", ");
      const open = this.game.openCombinations(run)?.map((each) => [...each].join(" ")) ?? ["any different digits"];
      return `${runName(run)}: ${held}. Open: ${open.join("; ") || "none"}.`;
    };
    this.speak(this.game.runsAt[this.cursor].map(words).join(" "));
  }

  showRuns(runs) {
    const line = (run) => {
      const [digits, open] = [this.game.digitsIn(run), this.game.openCombinations(run)];
      const digit = (each) => element(digits.includes(Number(each)) ? "i" : "b", {}, each);
      let combinations = open?.map((each) => [element("span", { class: "combination" }, [...each].map(digit)), " "]);
      if (!open?.length)
        combinations = element("span", { class: open ? "none" : "quiet" }, open ? "none fits" : "any different digits");
      const arrow = element("span", { role: "img", "aria-label": run.direction }, run.direction === "down" ? "↓" : "→");
      const name = element("strong", {}, arrow, ` ${run.clue || "?"} in ${run.cells.length}`);
      return element("p", { class: run.direction }, name, element("span", {}, combinations));
    };
    fill(byId("runs"), runs.map(line));
  }

  draw() {
    this.board.draw(this.cursor, this.hinted, this.wrong);
    this.showRuns(this.game.runsAt[this.cursor]);
    byId("pencil").ariaPressed = this.pencil;
    byId("pad").classList.toggle("pencil", this.pencil);
    byId("undo").ariaDisabled = !this.game.past.length;
    byId("redo").ariaDisabled = !this.game.future.length;
    byId("hint").textContent = HINT_BUTTON[this.open?.shown ?? 0];
  }
}
