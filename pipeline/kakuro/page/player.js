// One puzzle in play: the cursor, the tools and their messages.
import { element, fill } from "../../drawing/page/dom.js";
import { Board, runName } from "./board.js";
import { Game } from "./game.js";
import { nextHint } from "./hints.js";

const HINT_BUTTON = ["Hint", "Why?", "Show"];

export const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Mark each text that has more lines below those in view. */
export function markScrollable() {
  for (const text of document.querySelectorAll("#message > div, #runs p > span")) {
    text.classList.toggle("more", text.scrollHeight - text.scrollTop - text.clientHeight > 4);
  }
}

export class Player {
  /** `nextLink()` gives a link to the next unfinished puzzle of a set, if there is one. */
  constructor(puzzle, nextLink) {
    Object.assign(this, { puzzle, nextLink, game: new Game(puzzle), pencil: false, wrong: new Set() });
    this.dismiss();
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
    this.select(this.cursor);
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
    const { game, cursor } = this;
    const marks = asMark && digit > 0;
    if (game.isSolved) return;
    if (this.puzzle.cells[cursor].given) return this.speak("This digit is given.");
    if (marks && game.digit(cursor)) {
      this.dismiss();
      this.say("Only an empty cell takes pencil marks.");
      return this.select(cursor);
    }
    if (marks) game.mark(cursor, digit);
    else if (digit) game.write(cursor, digit);
    else game.erase(cursor);
    // Players follow a hint with pencil marks, so those leave it open.
    this.changed(cursor, marks && this.open !== null);
  }

  togglePencil() {
    this.pencil = !this.pencil;
    this.speak(`Pencil ${this.pencil ? "on" : "off"}`);
    this.draw();
  }

  undo() {
    if (!this.game.isSolved) this.changed(this.game.undo());
  }

  redo() {
    if (!this.game.isSolved) this.changed(this.game.redo());
  }

  restart() {
    this.game.restart();
    this.changed();
    this.say("The grid is empty again. Undo brings your digits back.");
    this.select(this.cursor);
  }

  changed(cell = this.cursor, keepHint = false) {
    const { game } = this;
    if (!keepHint) this.dismiss();
    this.wrong = new Set(game.mistakes.filter((each) => each !== cell && this.wrong.has(each)));
    if (game.isSolved) this.say("Solved! Every run adds up.", "good", this.nextLink());
    else if (!game.empty.length) this.say("The grid is full, but not right yet. Check shows where.", "bad");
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

  hint() {
    if (this.game.isSolved) return;
    const hint = this.open?.hint ?? nextHint(this.game);
    const shown = (this.open?.shown ?? 0) + 1;
    const { text, cells } = hint.parts[shown - 1];
    if (shown === hint.parts.length) {
      this.game.write(hint.cell, this.puzzle.cells[hint.cell].solution);
      this.changed(hint.cell);
      if (this.game.isSolved) return;
    } else this.open = { hint, shown };
    this.hinted = new Set(cells);
    this.say(text, "hint");
    this.select(hint.cell);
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
      const sum = (combination) => [...combination].map((each, at) => [at > 0 && "+", digit(each)]);
      let combinations = open?.map((each) => [element("span", { class: "combination" }, sum(each)), " "]);
      if (!open?.length)
        combinations = element("span", { class: open ? "none" : "quiet" }, open ? "none fits" : "any different digits");
      const arrow = element("span", { role: "img", "aria-label": run.direction }, run.direction === "down" ? "↓" : "→");
      const name = element("strong", {}, arrow, ` ${run.clue || "?"} in ${run.cells.length}:`);
      return element("p", { class: run.direction }, element("span", {}, name, " ", combinations));
    };
    fill(byId("runs"), runs.map(line));
  }

  draw() {
    this.board.draw(this.cursor, this.hinted, this.wrong);
    this.showRuns(this.game.runsAt[this.cursor]);
    byId("pencil").ariaPressed = this.pencil;
    byId("pad").classList.toggle("pencil", this.pencil);
    // A solved puzzle is locked, so that a stray tap cannot spoil it. "Start again" still works.
    const { isSolved, past, future } = this.game;
    for (const button of [...byId("pad").children, byId("hint")]) button.ariaDisabled = isSolved;
    byId("undo").ariaDisabled = isSolved || !past.length;
    byId("redo").ariaDisabled = isSolved || !future.length;
    byId("hint").textContent = HINT_BUTTON[this.open?.shown ?? 0];
    markScrollable();
  }
}
