// One puzzle, and one table. All SVG markup comes from Python, which escapes it; this only sets it in place.
import { element, unpacked } from "../../../drawing/page/dom.js";
import { badge, grouped, isNumeric, link } from "./list.js";

const rowCount = (count) => `${grouped(count)} ${count === 1 ? "row" : "rows"}`;
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const command = (words) => element("pre", { class: "command" }, `puzzlemill ${words}`);
const heading = (...content) => element("h2", { tabindex: -1 }, content);
const scrolling = (label, content, kind) =>
  element("div", { class: `scroll ${kind}`, tabindex: 0, role: "group", "aria-label": label }, content);

function fromMarkup(markup) {
  return Object.assign(document.createElement("template"), { innerHTML: markup }).content.firstChild;
}

function layerMarkup(layer, sprites) {
  if (typeof layer === "string") return layer;
  const [cols, pitch, numbers] = layer;
  const placed = (number, at) =>
    `<g transform="translate(${pitch * (at % cols)} ${pitch * Math.floor(at / cols)})">${sprites[number]}</g>`;
  return numbers.map((number, at) => (number ? placed(number, at) : "")).join("");
}

function picture([caption, width, height, layers], markupOf, label) {
  const size = `width="${width + 4}" height="${height + 4}" viewBox="-2 -2 ${width + 4} ${height + 4}"`;
  const svg = fromMarkup(`<svg ${size} role="img">${layers.map(markupOf).join("")}</svg>`);
  return Object.assign(svg, { ariaLabel: caption || label });
}

/** A drawing to stand for a collection. The last chunk is the likeliest to hold solved puzzles. */
export async function cover({ chunks, sprites }) {
  if (!chunks.length) return null;
  const chunk = await unpacked(chunks.at(-1));
  const panel = chunk.drawings[0].panels.at(-1);
  return panel && picture(panel, (layer) => layerMarkup(chunk.layers[layer], sprites), "One of its puzzles");
}

function figure(panel, markupOf, label) {
  const [[caption, width], svg] = [panel, picture(panel, markupOf, label)];
  const zoom = () => {
    button.ariaPressed = made.classList.toggle("zoomed");
  };
  const button = element("button", { type: "button", onclick: zoom, "aria-pressed": "false" }, "Full size");
  const made = element("figure", {}, element("figcaption", {}, caption, button), scrolling(label, svg, "drawing"));
  svg.addEventListener("click", () => button.hidden || zoom());
  new ResizeObserver(() => {
    button.hidden = !made.classList.contains("zoomed") && svg.clientWidth >= width;
  }).observe(svg);
  return made;
}

function rowsTable(label, columns, { from = 0, shown: count = Infinity, content = String } = {}) {
  const shown = Object.entries(columns).map(([name, values]) => [name, values.slice(from, from + count)]);
  if (!shown[0]?.[1].length) return null;
  const styles = shown.map(([, values]) => ({ class: isNumeric(values) && "number" }));
  const cells = (row) =>
    shown.map(([name, values], at) => element("td", styles[at], content(values[row] ?? "", name, row)));
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      shown.map(([name], at) => element("th", styles[at], name)),
    ),
  );
  const body = element(
    "tbody",
    {},
    shown[0][1].map((_, row) => element("tr", {}, cells(row))),
  );
  return scrolling(label, element("table", { class: "rows" }, head, body), "tall");
}

/** The first mismatches or changes, with links to the puzzles that are still there. */
export function findings({ findings, list }, table) {
  const columns = findings[table];
  const content = (value, name, at) => {
    const row = name === "puzzle" && columns.change?.[at] !== "removed" ? list.ids.indexOf(value) : -1;
    return row < 0 ? value || "nothing" : element("a", { href: list.linkTo(row) }, value);
  };
  return columns && rowsTable(table, columns, { content });
}

function mismatchNotices({ mismatches }, puzzle) {
  const text = (at) =>
    `${mismatches.column[at]}: expected ${mismatches.expected[at] ?? "nothing"}, found ${mismatches.found[at] ?? "nothing"}`;
  return mismatches?.puzzle.map((id, at) => id === puzzle && element("p", { class: "notice failed" }, text(at)));
}

function fields(pairs, kind) {
  const field = ([name, value]) =>
    element(
      "div",
      { class: String(value).length > 40 && "long" },
      element("dt", {}, name),
      element("dd", {}, `${value}`),
    );
  return element("dl", { class: kind }, pairs.map(field));
}

function sketch(lines, label) {
  const spans = lines.map((line) => [line.map(([text, ink]) => element("span", { class: `ink-${ink}` }, text)), "\n"]);
  return lines.length > 0 && scrolling(label, element("pre", {}, spans), "sketch");
}

/** The share of a chunk's table that belongs to its puzzle number `at`. */
function rowsOf({ counts, shared }, mostRows, at) {
  const [kept, own] = [counts.map((count) => Math.min(count, mostRows)), shared ? 0 : at];
  return { count: counts[own], shown: kept[own], from: kept.slice(0, own).reduce((sum, each) => sum + each, 0) };
}

function stageViews(collection, chunk, at, id) {
  const drawing = chunk.drawings[at];
  const markupOf = (layer) => layerMarkup(chunk.layers[layer], collection.sprites);
  const paper = (panels, label, legend = []) =>
    panels.length > 0 &&
    element(
      "div",
      { class: "paper" },
      panels.map((panel) => figure(panel, markupOf, label)),
      element(
        "ul",
        { class: "legend" },
        legend.map(([swatch, text]) => element("li", {}, fromMarkup(swatch), text)),
      ),
    );
  const stages = chunk.tables.map((table) => {
    const { name, description, columns, shared } = table;
    const rows = rowsOf(table, chunk.mostRows, at);
    if (name === "metadata" && !rows.count) return null;
    const isStored = collection.tables.some((each) => each.name === name);
    const [panels, lines] = [drawing.stages, drawing.sketches].map((all) =>
      Object.hasOwn(all, name) ? all[name] : [],
    );
    const more = rows.shown < rows.count && [
      element("p", { class: "quiet small" }, `The first ${rows.shown}.`, isStored && " For all of them:"),
      isStored && command(`show ${collection.name} ${name}${shared ? "" : ` --puzzle=${id}`}`),
    ];
    return element(
      "section",
      { class: "sheet stage", "data-table": name },
      element(
        "h3",
        {},
        isStored ? element("a", { href: link({ collection: collection.name, table: name }) }, name) : name,
      ),
      element("p", { class: "quiet" }, `${rowCount(rows.count)}. ${description}`),
      element(
        "div",
        { class: "beside" },
        paper(panels, `Drawing of ${name}`),
        sketch(lines, `Sketch of ${name}`),
        element("div", { class: "own-rows" }, rowsTable(`Rows of ${name}`, columns, rows), more),
      ),
    );
  });
  return [paper(drawing.panels, "The puzzle and its answer", drawing.legend), stages];
}

export async function puzzleView(collection, puzzle) {
  const { list, name, opened, commands } = collection;
  const row = list.ids.indexOf(puzzle);
  const id = Object.hasOwn(commands, puzzle) ? commands[puzzle] : quoted(puzzle);
  const explain = command(`explain --collection ${name} ${puzzle.startsWith("-") ? "-- " : ""}${id}`);
  const absent = (text) => element("div", { class: "notice" }, element("p", {}, text), explain);
  if (row < 0) return [heading(puzzle), absent("This report does not list that puzzle. In the project, run:")];

  const pairs = list.columns.map((column) => [column.name, column.values[row]]).filter(([, value]) => value !== null);
  const { status, title } = Object.fromEntries(pairs);
  const place = list.found.indexOf(row);
  const step = (rel, text, to) =>
    place >= 0 && to !== undefined && element("a", { class: "button", rel, href: list.linkTo(to) }, text);
  const steps = [step("prev", "← Previous", list.found[place - 1]), step("next", "Next →", list.found[place + 1])];
  const number = opened.findIndex((rows) => rows.includes(row));
  const [drawing, stages] =
    number < 0
      ? [null, absent("This report does not hold the stages of this puzzle. In the project, run:")]
      : stageViews(collection, await unpacked(collection.chunks[number]), opened[number].indexOf(row), id);
  const isListed = ([key]) => list.listed.some((column) => column.name === key);
  const others = pairs.filter(([key]) => !["puzzle", "status", "title"].includes(key));
  const answer = [
    fields(others.filter(isListed), "fields"),
    fields(
      others.filter((pair) => !isListed(pair)),
      "origin",
    ),
  ];
  return [
    element(
      "header",
      {},
      heading(title ?? puzzle, " ", badge(status)),
      element("nav", { "aria-label": "Puzzles" }, steps),
    ),
    mismatchNotices(collection.findings, puzzle),
    element("section", { class: "sheet answer", "aria-label": "Answer" }, answer[0], drawing, answer[1]),
    stages,
  ];
}

export function tableView(collection, name) {
  const table = collection.tables.find((each) => each.name === name);
  if (!table) return [heading(name), element("p", { class: "notice" }, `${collection.name} has no such table.`)];
  const schema = ["column", "type", "meaning"].map((key, at) => [key, table.schema.map((column) => column[at])]);
  const part = (title, ...content) => element("section", { class: "sheet" }, element("h3", {}, title), content);
  return [
    element("header", {}, heading(name)),
    element("p", { class: "quiet" }, `${rowCount(table.count)}. ${table.description}`),
    part("Columns", rowsTable("Columns", Object.fromEntries(schema))),
    table.count > 0 &&
      part("First rows", rowsTable("First rows", table.columns), command(`show ${collection.name} ${name}`)),
  ];
}
