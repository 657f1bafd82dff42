// The address after # says what is shown, so every view has a link and Back works.
import { element, fill, unpacked } from "../../../drawing/page/dom.js";
import { link, PuzzleList } from "./list.js";
import { cover, findings, puzzleView, tableView } from "./views.js";

const [home, opened, trail] = ["home", "opened", "trail"].map((id) => document.getElementById(id));
const sections = new Map([...document.querySelectorAll(".collection")].map((each) => [each.dataset.name, each]));
const [loaded, scrolled] = [new Map(), new Map()];
const main = document.querySelector("main");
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
  const collection = { ...data, name, chunks, list: new PuzzleList(name, data, section.querySelector(".list")) };
  for (const place of section.querySelectorAll("[data-findings]"))
    fill(place, findings(collection, place.dataset.findings));
  return collection;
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

  if (scrolled.has(hash) && !view) scrollTo(0, scrolled.get(hash));
  else if (!view && collection?.list.narrowed) collection.list.root.parentElement.scrollIntoView();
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
  if (event.target.closest(".figures a")) scrolled.delete(event.target.closest("a").hash);
});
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
