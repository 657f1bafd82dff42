// The list of a collection's puzzles. Its search, filters and order are kept in the address.
import { element, fill } from "../../../drawing/page/dom.js";
import { columnTest, NotUnderstood, NUMBER, searchTest } from "./search.js";

const FIRST_ROWS = 25;
const MORE_ROWS = 200;
const MOST_CHOICES = 8;
const natural = new Intl.Collator("en", { numeric: true }).compare;

export const link = (parameters) => `#${new URLSearchParams(parameters)}`;
export const badge = (status) => element("span", { class: `badge ${status}` }, status);
export const grouped = (number) => number.toLocaleString("en");
const isNumber = (value) => typeof value === "number" || /^-?Infinity$/.test(value); // JSON has it only as text
export const isNumeric = (values) => values.flat().every((value) => value === null || isNumber(value));

/** Text with numbers among it is sorted with the numbers first, by their value. */
function compareText(a, b) {
  const [isA, isB] = [a, b].map((value) => NUMBER.test(value));
  return isB - isA || (isA && a - b) || natural(a, b);
}

function described(column) {
  const distinct = new Set(column.values.filter((value) => value !== null));
  const numeric = isNumeric(column.values);
  const few = distinct.size <= MOST_CHOICES && distinct.size * 4 <= column.values.length && !numeric;
  let choices = few && column.name !== "reason" ? [...distinct].map(String).sort(natural) : null;
  if (column.order.length) choices = column.order.filter((value) => distinct.has(value));
  return { ...column, numeric, choices };
}

function sortOrder({ numeric, order, values }, sign) {
  let compare = numeric ? (a, b) => a - b : compareText;
  if (order.length) compare = (a, b) => order.indexOf(a) - order.indexOf(b);
  // Empty cells go last, whichever way the column runs.
  return (a, b) => (values[a] === null) - (values[b] === null) || sign * compare(values[a], values[b]);
}

export class PuzzleList {
  controls = [];

  constructor(collection, columns, root) {
    Object.assign(this, { collection, root, columns: columns.map(described), order: "" });
    this.byName = new Map(columns.map(({ name, values }) => [name, values]));
    this.ids = columns[0]?.values ?? [];
    this.listed = this.columns.filter((column) => column.listed);
    this.found = [...this.ids.keys()];
    if (!this.ids.length) return;
    const parts = ["input", "thead", "tbody", "output", ".more", ".clear"].map((part) => root.querySelector(part));
    [this.search, this.head, this.body, this.tally, this.more, this.clear] = parts;
    this.filters = this.listed.map((column) => this.filterFor(column));
    this.controls = [this.search, ...this.filters];
    const headings = this.listed.map((column) => this.headingFor(column));
    const filters = this.filters.map((filter) => element("td", {}, filter));
    fill(this.head, element("tr", {}, headings), element("tr", { class: "filters" }, filters));
    root.addEventListener("input", () => this.changed());
    this.more.addEventListener("click", () => this.show(this.body.rows.length + MORE_ROWS));
    this.clear.addEventListener("click", () => {
      for (const control of this.controls) control.value = "";
      this.changed();
    });
    root.hidden = false;
  }

  headingFor({ name, numeric }) {
    const onclick = () => {
      this.order = this.order === `+${name}` ? `-${name}` : `+${name}`;
      this.changed();
    };
    const button = element("button", { type: "button", onclick, "aria-label": name }, name);
    return element("th", { class: numeric && "number" }, button);
  }

  filterFor({ name, numeric, choices }) {
    const common = { "aria-label": `Filter by ${name}`, name: `filter.${name}`, autocomplete: "off" };
    if (!choices) return element("input", { ...common, size: 1, placeholder: numeric ? "= < >" : "contains" });
    const options = choices.map((choice) => element("option", { value: `=${choice}` }, choice));
    return element("select", common, element("option", { value: "" }, "any"), options);
  }

  get narrowed() {
    return this.controls.some((control) => control.value);
  }

  address() {
    const set = [["collection", this.collection], ...this.controls.map(({ name, value }) => [name, value])];
    return link([...set, ["sort", this.order]].filter(([, value]) => value));
  }

  /** Take the state from an address. If that is the present state, the same rows stay on screen. */
  restore(asked) {
    if (!this.ids.length) return;
    const before = this.address();
    for (const control of this.controls) control.value = asked.get(control.name) ?? "";
    this.order = asked.get("sort") ?? "";
    if (before !== this.address() || !this.body.rows.length) this.update();
  }

  changed() {
    history.replaceState(null, "", this.address());
    this.update();
  }

  /** Set `found`, and return the words for its count. Like `export`, a condition selects no rejects. */
  find() {
    const { test, answersOnly } = searchTest(this.columns, this.search.value);
    const filters = this.filters.flatMap(({ value }, at) => (value.trim() ? columnTest(this.listed[at], value) : []));
    const rows = [...this.ids.keys()].filter((row) => [test, ...filters].every((each) => each(row) === 1));
    this.found = rows.filter((row) => !answersOnly || this.byName.get("status")[row] !== "rejected");
    const rejects = rows.length - this.found.length;
    const count = `${this.narrowed ? `${grouped(this.found.length)} of ` : ""}${grouped(this.ids.length)} listed.`;
    return rejects ? `${count} This leaves out ${grouped(rejects)} rejected; add: or status = 'rejected'` : count;
  }

  update() {
    try {
      Object.assign(this.tally, { value: this.find(), className: "" });
    } catch (error) {
      if (!(error instanceof NotUnderstood)) throw error;
      this.found = [];
      Object.assign(this.tally, { value: `Not understood: ${error.message}.`, className: "notice failed" });
    }
    this.listed.forEach((column, at) => {
      const sign = { [`+${column.name}`]: 1, [`-${column.name}`]: -1 }[this.order];
      if (sign) this.found.sort(sortOrder(column, sign));
      this.head.rows[0].cells[at].ariaSort = { 1: "ascending", "-1": "descending" }[sign] ?? null;
    });
    this.clear.hidden = !this.narrowed;
    this.show(FIRST_ROWS);
  }

  show(count) {
    const rows = this.found.slice(0, count).map((row) => this.rowFor(row));
    fill(this.body, rows);
    this.more.hidden = this.found.length <= count;
  }

  linkTo(row) {
    return link({ collection: this.collection, puzzle: this.ids[row] });
  }

  badges(row) {
    return [badge(this.byName.get("status")[row]), this.byName.get("mismatches.column")?.[row] && badge("mismatch")];
  }

  rowFor(row) {
    const cells = this.listed.map(({ name, numeric, values }) => {
      const text = String(values[row] ?? "").slice(0, 300);
      if (name === "puzzle") return element("th", { scope: "row" }, element("a", { href: this.linkTo(row) }, text));
      if (name === "status") return element("td", { class: name }, this.badges(row));
      return element("td", { class: numeric ? "number" : ["reason", "title"].includes(name) && name }, text);
    });
    const onclick = (event) => {
      if (!event.target.closest("a") && getSelection().isCollapsed) location.hash = this.linkTo(row);
    };
    return element("tr", { onclick }, cells);
  }
}
