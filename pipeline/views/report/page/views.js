// One puzzle, and one table. All SVG markup comes from Python, which escapes it; this only sets it in place.
import { element, unpacked } from "../../../drawing/page/dom.js";
import { grouped, isNumeric, link } from "./list.js";

const rowCount = (count) => `${grouped(count)} ${count === 1 ? "row" : "rows"}`;
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const command = ({ flags }, name, words) => element("pre", { class: "command" }, `puzzlemill ${name}${flags} ${words}`);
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

function picture([caption, width, height, layers], sprites, label) {
  const size = `width="${width + 4}" height="${height + 4}" viewBox="-2 -2 ${width + 4} ${height + 4}"`;
  const svg = fromMarkup(
    `<svg ${size} role="img">${layers.map((layer) => layerMarkup(layer, sprites)).join("")}</svg>`,
  );
  return Object.assign(svg, { ariaLabel: caption || label });
}

/** A drawing for a collection's card. The last chunk is the likeliest to hold solved puzzles. */
export async function cover({ chunks, sprites }) {
  if (!chunks.length) return null;
  const chunk = await unpacked(chunks.at(-1));
  const panel = chunk.drawings[0].panels.at(-1);
  return panel && picture(panel, sprites, "One of its puzzles");
}

function figure(panel, sprites, label) {
  const [[caption, width], svg] = [panel, picture(panel, sprites, label)];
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
  const head = shown.map(([name], at) => element("th", styles[at], name));
  const cells = (row) =>
    shown.map(([name, values], at) => element("td", styles[at], content(values[row] ?? "", name, row)));
  const body = shown[0][1].map((_, row) => element("tr", {}, cells(row)));
  const parts = [element("thead", {}, element("tr", {}, head)), element("tbody", {}, body)];
  return scrolling(label, element("table", { class: "rows" }, parts), "tall");
}

/** A value beside another of the same length, with the characters that differ marked. */
function marked(value, other) {
  if (!value) return element("span", { class: "quiet" }, "nothing");
  if (value.length !== other?.length || !/^\d{10}/.test(value)) return value;
  return [...value].map((character, at) => (character === other[at] ? character : element("mark", {}, character)));
}

/** The first mismatches or changes, with links to the puzzles that are still there. */
export function findings({ findings, list }, { findings: table, total }) {
  const columns = findings[table];
  const content = (value, name, at) => {
    const other = columns[{ old: "new", new: "old", expected: "found", found: "expected" }[name]];
    if (other) return marked(value, other[at]);
    const row = name === "puzzle" && table !== "removed" ? list.ids.indexOf(value) : -1;
    return row < 0 ? String(value) : element("a", { href: list.linkTo(row) }, value);
  };
  const count = table === "changed" ? new Set(columns.puzzle).size : (columns.puzzle?.length ?? 0);
  const more = count < total && element("p", { class: "left-out" }, `The first ${count} of ${grouped(+total)}.`);
  return [rowsTable(table, columns, { content }), more];
}

function mismatchNotices(list, row) {
  const [names, expected, found] = ["column", "expected", "found"].map(
    (key) => list.byName.get(`mismatches.${key}`)?.[row],
  );
  const text = (at) => [": expected ", marked(expected[at], found[at]), ", found ", marked(found[at], expected[at])];
  return names?.map((name, at) => element("p", { class: "notice mismatch" }, name, text(at)));
}

function fields(list, columns, row, kind) {
  const field = ({ name, values }) => {
    const text = [values[row]].flat().join(", ");
    const href = name === "answers.duplicate_of" && link({ collection: list.collection, puzzle: text });
    const value = element("dd", {}, href ? element("a", { href }, text) : text);
    return element("div", { class: text.length > 40 && "long" }, element("dt", {}, name), value);
  };
  return element("dl", { class: kind }, columns.map(field));
}

function sketch(lines, label) {
  const spans = lines.map((line) => [line.map(([text, ink]) => element("span", { class: `ink-${ink}` }, text)), "\n"]);
  return lines.length > 0 && scrolling(label, element("pre", {}, spans), "sketch");
}

/** Which rows of a chunk's table belong to the puzzle at index `at` of that chunk. */
function rowsOf({ counts, shared }, mostRows, at) {
  const [kept, own] = [counts.map((count) => Math.min(count, mostRows)), shared ? 0 : at];
  return { count: counts[own], shown: kept[own], from: kept.slice(0, own).reduce((sum, each) => sum + each, 0) };
}

function stageViews(collection, chunk, at, id) {
  const drawing = chunk.drawings[at];
  const paper = (panels, label, legend = []) => {
    const figures = panels.map((panel) => figure(panel, collection.sprites, label));
    const keys = legend.map(([swatch, text]) => element("li", {}, fromMarkup(swatch), text));
    return panels.length > 0 && element("div", { class: "paper" }, figures, element("ul", { class: "legend" }, keys));
  };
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
      isStored && command(collection, "show", `${collection.name} ${name}${shared ? "" : ` --puzzle=${id}`}`),
    ];
    const href = link({ collection: collection.name, table: name });
    const own = element("div", { class: "own-rows" }, rowsTable(`Rows of ${name}`, columns, rows), more);
    return element(
      "section",
      { class: "sheet stage", "data-table": name },
      element("h3", {}, isStored ? element("a", { href }, name) : name),
      element("p", { class: "quiet" }, `${rowCount(rows.count)}. ${description}`),
      element("div", { class: "beside" }, paper(panels, `Drawing of ${name}`), sketch(lines, `Sketch of ${name}`), own),
    );
  });
  return [paper(drawing.panels, "The puzzle and its answer", drawing.legend), stages];
}

export async function puzzleView(collection, puzzle) {
  const { list, name, opened, quoted } = collection;
  const row = list.ids.indexOf(puzzle);
  const id = Object.hasOwn(quoted, puzzle) ? quoted[puzzle] : shellQuoted(puzzle);
  const explain = command(collection, "explain", `--collection ${name} ${puzzle.startsWith("-") ? "-- " : ""}${id}`);
  const absent = (text) => element("div", { class: "notice" }, element("p", {}, text), explain);
  if (row < 0) return [heading(puzzle), absent("This report does not list that puzzle. In the project, run:")];

  const place = list.found.indexOf(row);
  const step = (rel, text, to) =>
    place >= 0 && to !== undefined && element("a", { class: "button", rel, href: list.linkTo(to) }, text);
  const steps = [step("prev", "← Previous", list.found[place - 1]), step("next", "Next →", list.found[place + 1])];
  const number = opened.findIndex((rows) => rows.includes(row));
  const [drawing, stages] =
    number < 0
      ? [null, absent("This report does not hold the stages of this puzzle. In the project, run:")]
      : stageViews(collection, await unpacked(collection.chunks[number]), opened[number].indexOf(row), id);
  const isShown = ({ name, values }) => values[row] !== null && !/^(status|title|mismatches\..*)$/.test(name);
  const [main, origin] = [true, false].map((listed) =>
    list.columns.slice(1).filter((column) => isShown(column) && column.listed === listed),
  );
  const title = heading(list.byName.get("title")?.[row] ?? puzzle, " ", list.badges(row));
  const answer = [fields(list, main, row, "fields"), drawing, fields(list, origin, row, "origin")];
  return [
    element("header", {}, title, element("nav", { "aria-label": "Puzzles" }, steps)),
    mismatchNotices(list, row),
    element("section", { class: "sheet answer", "aria-label": "Answer" }, answer),
    stages,
  ];
}

export function tableView(collection, name) {
  const table = collection.tables.find((each) => each.name === name);
  if (!table) return [heading(name), element("p", { class: "notice" }, `${collection.name} has no such table.`)];
  const part = (title, ...content) => element("section", { class: "sheet" }, element("h3", {}, title), content);
  return [
    element("header", {}, heading(name)),
    element("p", { class: "quiet" }, `${rowCount(table.count)}. ${table.description}`),
    part("Columns", rowsTable("Columns", table.schema)),
    table.count > 0 &&
      part(
        "First rows",
        rowsTable("First rows", table.columns),
        command(collection, "show", `${collection.name} ${name}`),
      ),
  ];
}
