// The list of a collection's puzzles. Its search, filters and order are kept in the address.
import { element, fill } from "../../../drawing/page/dom.js";
import { columnTest, searchTests } from "./search.js";

const FIRST_ROWS = 25;
const MORE_ROWS = 200;
const MOST_CHOICES = 8;
const natural = new Intl.Collator("en", { numeric: true }).compare;

export const link = (parameters) => `#${new URLSearchParams(parameters)}`;
export const badge = (status) => element("span", { class: `badge ${status}` }, status);
export const grouped = (number) => number.toLocaleString("en");
export const isNumeric = (values) => values.every((value) => value === null || typeof value === "number");

function described(column) {
  const distinct = new Set(column.values.filter((value) => value !== null));
  const numeric = isNumeric(column.values);
  const few = distinct.size <= MOST_CHOICES && distinct.size * 4 <= column.values.length && !numeric;
  let choices = few && column.name !== "reason" ? [...distinct].map(String).sort(natural) : null;
  if (column.order.length) choices = column.order.filter((value) => distinct.has(value));
  return { ...column, numeric, choices };
}

function comparison({ numeric, order, values }, sign) {
  let compare = numeric ? (a, b) => a - b : natural;
  if (order.length) compare = (a, b) => order.indexOf(a) - order.indexOf(b);
  // Empty cells go last, whichever way the column runs.
  return (a, b) => (values[a] === null) - (values[b] === null) || sign * compare(values[a], values[b]);
}

export class PuzzleList {
  constructor(collection, { columns }, root) {
    Object.assign(this, { collection, root, columns: columns.map(described), found: [], order: "" });
    this.ids = columns[0]?.values ?? [];
    this.listed = this.columns.filter((column) => column.listed);
    this.found = [...this.ids.keys()];
    if (!root) return;
    const parts = ["input", "thead", "tbody", "output", ".more", ".clear"].map((part) => root.querySelector(part));
    [this.search, this.head, this.body, this.tally, this.more, this.clear] = parts;
    this.filters = this.listed.map((column) => this.filterFor(column));
    fill(
      this.head,
      element(
        "tr",
        {},
        this.listed.map((column) => this.headingFor(column)),
      ),
      element(
        "tr",
        { class: "filters" },
        this.filters.map((filter) => element("td", {}, filter)),
      ),
    );
    root.addEventListener("input", () => this.changed());
    this.more.addEventListener("click", () => this.show(this.body.rows.length + MORE_ROWS));
    this.clear.addEventListener("click", () => {
      for (const control of [this.search, ...this.filters]) control.value = "";
      this.changed();
    });
    root.hidden = false;
  }

  headingFor({ name, numeric }) {
    const onclick = () => {
      this.order = this.order === `+${name}` ? `-${name}` : `+${name}`;
      this.changed();
    };
    return element("th", { class: numeric && "number" }, element("button", { type: "button", onclick }, name));
  }

  filterFor({ name, numeric, choices }) {
    const common = { "aria-label": `Filter by ${name}`, name: `filter.${name}`, autocomplete: "off" };
    if (!choices) return element("input", { ...common, size: 1, placeholder: numeric ? "= < >" : "contains" });
    const options = choices.map((choice) => element("option", { value: `=${choice}` }, choice));
    return element("select", common, element("option", { value: "" }, "any"), options);
  }

  get narrowed() {
    return Boolean(this.root) && [this.search, ...this.filters].some((control) => control.value);
  }

  address() {
    const controls = this.root ? [this.search, ...this.filters] : [];
    const set = [
      ["collection", this.collection],
      ...controls.map(({ name, value }) => [name, value]),
      ["sort", this.order],
    ];
    return link(set.filter(([, value]) => value));
  }

  /** Take the state from an address. A list that is already so keeps the rows that it shows. */
  restore(asked) {
    if (!this.root) return;
    const before = this.address();
    for (const control of [this.search, ...this.filters]) control.value = asked.get(control.name) ?? "";
    this.order = asked.get("sort") ?? "";
    if (before !== this.address() || !this.body.rows.length) this.update();
  }

  changed() {
    history.replaceState(null, "", this.address());
    this.update();
  }

  update() {
    const filters = this.filters.map(({ value }, at) => value.trim() && columnTest(this.listed[at], value));
    const tests = [...searchTests(this.columns, this.search.value), ...filters.filter(Boolean)];
    this.found = [...this.ids.keys()].filter((row) => tests.every((test) => test(row)));
    this.listed.forEach((column, at) => {
      const sign = { [`+${column.name}`]: 1, [`-${column.name}`]: -1 }[this.order];
      if (sign) this.found.sort(comparison(column, sign));
      this.head.rows[0].cells[at].ariaSort = { 1: "ascending", "-1": "descending" }[sign] ?? null;
    });
    this.clear.hidden = !this.narrowed;
    this.show(FIRST_ROWS);
  }

  show(count) {
    fill(
      this.body,
      this.found.slice(0, count).map((row) => this.rowFor(row)),
    );
    const [shown, all] = [this.body.rows.length, this.found.length].map(grouped);
    this.tally.value = this.found.length ? `Showing ${shown} of ${all}` : "Nothing in this list matches";
    this.more.hidden = this.found.length <= count;
  }

  linkTo(row) {
    return link({ collection: this.collection, puzzle: this.ids[row] });
  }

  rowFor(row) {
    const cells = this.listed.map(({ name, numeric, values }) => {
      const text = String(values[row] ?? "").slice(0, 300);
      if (name === "puzzle") return element("th", { scope: "row" }, element("a", { href: this.linkTo(row) }, text));
      if (name === "status") return element("td", {}, badge(text));
      return element("td", { class: numeric ? "number" : ["reason", "title"].includes(name) && name }, text);
    });
    const onclick = (event) => {
      if (!event.target.closest("a") && getSelection().isCollapsed) location.hash = this.linkTo(row);
    };
    return element("tr", { onclick }, cells);
  }
}
