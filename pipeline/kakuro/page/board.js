// The grid as a table, which a screen reader can walk. Only the cell at the cursor is in the tab order.
import { element, fill } from "../../drawing/page/dom.js";

const NUMBERING = 16;
const [LEGIBLE, ENLARGED, LARGEST] = [26, 40, 68];

export const runName = (run) => `${run.direction}, ${run.clue || "no clue"} in ${run.cells.length}`;

export class Board {
  constructor(table, game) {
    const { rows, cols, cells, runs } = game.puzzle;
    Object.assign(this, { table, game, view: table.parentElement });
    const black = () => element("td", { class: "black", "aria-label": "black" });
    this.places = Array.from({ length: rows }, () => Array.from({ length: cols }, black));
    this.cells = cells.map(({ r, c, given }, cell) => {
      this.places[r][c] = element("td", { "data-cell": cell, class: given > 0 && "given", "aria-readonly": given > 0 });
      return this.places[r][c];
    });
    this.clues = new Map();
    for (const run of runs.filter(({ clue }) => clue)) {
      const head = this.places[run.r][run.c];
      const clue = element(
        "span",
        { class: run.direction, "aria-hidden": true, "data-start": run.cells[0] },
        `${run.clue}`,
      );
      head.ariaLabel = `${head.firstChild ? `${head.ariaLabel},` : "clue"} ${run.clue} ${run.direction}`;
      head.classList.add("clue");
      head.append(clue);
      this.clues.set(run, clue);
    }
    const number = (index) => element("th", { "aria-hidden": true }, index > 0 && `${index}`);
    fill(
      table,
      element("thead", { "aria-hidden": true }, element("tr", {}, number(0), [...this.places[0].keys()].map(number))),
      element(
        "tbody",
        {},
        this.places.map((row, r) => element("tr", {}, number(r), row)),
      ),
    );
    table.style.setProperty("--rows", rows);
    table.style.setProperty("--cols", cols);
    this.measure();
    this.enlarged = this.fitting < LEGIBLE;
  }

  /** Find `fitting`, the side of a cell at which the whole grid shows. */
  measure() {
    const { rows, cols } = this.game.puzzle;
    const [width, height] = [this.view.offsetWidth, this.view.offsetHeight].map((side) => side - NUMBERING - 4);
    this.fitting = Math.max(4, Math.min(LARGEST, Math.floor(width / cols), Math.floor(height / rows)));
  }

  get canEnlarge() {
    return this.fitting < ENLARGED - 4;
  }

  resize() {
    this.table.style.setProperty("--side", `${this.enlarged && this.canEnlarge ? ENLARGED : this.fitting}px`);
  }

  /** The next white cell in a direction, skipping black ones. With `far`, the last white cell. */
  neighbour(cell, down, right, far = false) {
    let { r, c } = this.game.puzzle.cells[cell];
    let found = cell;
    while (this.places[r + down]?.[c + right] && (far || found === cell)) {
      [r, c] = [r + down, c + right];
      found = Number(this.places[r][c].dataset.cell ?? found);
    }
    return found;
  }

  reveal(cell) {
    this.cells[cell].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  draw(cursor, hinted, wrong) {
    const { game } = this;
    const lit = new Set(game.runsAt[cursor].flatMap((run) => run.cells));
    this.cells.forEach((td, cell) => {
      const flags = { lit: lit.has(cell), cursor: cell === cursor, hinted: hinted.has(cell), wrong: wrong.has(cell) };
      const repeats = (run) => game.digitsIn(run).filter((digit) => digit === game.digit(cell)).length > 1;
      flags.repeated = game.digit(cell) > 0 && game.runsAt[cell].some(repeats);
      for (const [name, on] of Object.entries(flags)) td.classList.toggle(name, on);
      const label = this.label(cell, flags);
      if (td.ariaLabel !== label) fill(td, this.content(cell)).ariaLabel = label;
      if (td.ariaSelected !== `${flags.cursor}`)
        Object.assign(td, { ariaSelected: flags.cursor, tabIndex: flags.cursor - 1 });
    });
    for (const [run, clue] of this.clues) {
      clue.classList.toggle("lit", game.runsAt[cursor].includes(run));
      clue.classList.toggle("broken", game.openCombinations(run).length === 0);
    }
    this.table.classList.toggle("solved", game.isSolved);
  }

  content(cell) {
    if (this.game.digit(cell)) return `${this.game.digit(cell)}`;
    const { marks } = this.game.entries[cell];
    const spot = (digit) => element("span", {}, marks.includes(digit) && digit);
    return marks !== "" && element("div", { class: "marks" }, [..."123456789"].map(spot));
  }

  label(cell, { wrong, repeated, hinted }) {
    const { r, c, given } = this.game.puzzle.cells[cell];
    const { marks } = this.game.entries[cell];
    const held = this.game.digit(cell) || (marks ? `pencil marks ${[...marks].join(" ")}` : "empty");
    const state = [held, given && "given", wrong && "wrong", repeated && "repeated", hinted && "in the hint"];
    return [state.filter(Boolean).join(", "), `row ${r}, column ${c}`, ...this.game.runsAt[cell].map(runName)].join(
      "; ",
    );
  }
}
