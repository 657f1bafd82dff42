// The address after # says what is shown, so every view has a link and Back works.
import { element, fill, unpacked } from "../../../drawing/page/dom.js";
import { link, PuzzleList } from "./list.js";
import { cover, findings, puzzleView, tableView } from "./views.js";

const [home, opened, trail] = ["home", "opened", "trail"].map((id) => document.getElementById(id));
const sections = new Map([...document.querySelectorAll(".collection")].map((each) => [each.dataset.name, each]));
const [loaded, scrolled] = [new Map(), new Map()];
const main = document.querySelector("main");
const [alertList, expand] = document.querySelectorAll("#attention :is(ul, button)");
const alerts = [...alertList.children];
const reportTitle = document.title;
const MOST_COVERS = 9;

function load(name) {
  if (!loaded.has(name)) loaded.set(name, sections.has(name) ? read(name) : null);
  return loaded.get(name);
}

async function read(name) {
  const section = sections.get(name);
  const [first, ...chunks] = [...section.querySelectorAll("script")].map((script) => script.textContent);
  if (!first) return null;
  const data = await unpacked(first);
  const list = new PuzzleList(name, data.columns, section.querySelector(".list"));
  const collection = { ...data, name, chunks, list, flags: section.dataset.flags };
  for (const place of section.querySelectorAll("[data-findings]")) fill(place, findings(collection, place.dataset));
  return collection;
}

/** The line has little room, so the failures of the collection on screen go first. */
function showAlerts(name) {
  const isFirst = (alert) => alert.dataset.name === name && alert.matches(".failed, .stale");
  fill(
    alertList,
    alerts.filter(isFirst),
    alerts.filter((alert) => !isFirst(alert)),
  );
  expand.ariaExpanded = false;
}

async function route() {
  const { hash } = location;
  main.ariaBusy = true;
  const asked = new URLSearchParams(hash.slice(1));
  const name = sections.size === 1 ? [...sections.keys()][0] : asked.get("collection");
  const collection = await load(name);
  const [puzzle, table] = [asked.get("puzzle"), asked.get("table")];
  let view = null;
  if (collection && puzzle !== null) view = await puzzleView(collection, puzzle);
  else if (collection && table !== null) view = tableView(collection, table);
  if (hash !== location.hash) return;

  if (!view) collection?.list.restore(asked);
  fill(opened, view);
  home.hidden = Boolean(view) || (sections.has(name) && sections.size > 1);
  for (const [other, section] of sections) section.hidden = Boolean(view) || other !== name;
  const back = view ? collection.list.address() : link({ collection: name });
  const here = view && (puzzle ?? table);
  fill(trail, sections.has(name) && element("a", { href: back }, name), here && element("span", {}, here));
  document.title = [here, sections.has(name) && name, reportTitle].filter(Boolean).join(" · ");
  showAlerts(name);

  const at = asked.get("at") ?? (collection?.list.narrowed && "puzzles");
  const place = [...(sections.get(name)?.querySelectorAll("[data-at]") ?? [])].find((each) => each.dataset.at === at);
  if (scrolled.has(hash) && !view) scrollTo(0, scrolled.get(hash));
  else if (place && !view) place.scrollIntoView();
  else scrollTo(0, 0);
  opened.querySelector("h2")?.focus({ preventScroll: true });
  main.ariaBusy = false;
}

history.scrollRestoration = "manual";
addEventListener("hashchange", (event) => {
  scrolled.set(new URL(event.oldURL).hash, scrollY);
  route();
});
addEventListener("click", (event) => {
  // These links lead to a place on the page, not back to where the reader was.
  const hash = event.target.closest(":is(#attention, .charts, .findings) a")?.hash;
  if (hash === undefined) return;
  scrolled.delete(hash);
  if (hash === location.hash) route();
});
expand.addEventListener("click", () => {
  expand.ariaExpanded = expand.ariaExpanded !== "true";
});
expand.hidden = alerts.length < 2;
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (step && !modified && !event.target.closest(".scroll")) opened.querySelector(`a[rel=${step}]`)?.click();
});
document.getElementById("top").addEventListener("click", () => scrollTo(0, 0));
document.getElementById("top").hidden = false;
await route();
for (const place of document.querySelectorAll(".cover")) {
  const collection = sections.size <= MOST_COVERS && (await load(place.dataset.name));
  fill(place, collection && (await cover(collection)));
}
