// The page: the list of a set, and the wiring of taps and keys. The address after # is the puzzle's number.
import { element, fill, unpacked } from "../../drawing/page/dom.js";
import { savedGame, storageKey } from "./game.js";
import { byId, Player } from "./player.js";

const links = [...document.querySelectorAll("#index a")];
const pageTitle = document.title;
let player = null;

async function route() {
  const { hash } = location;
  const number = links.length === 1 ? 1 : Number(hash.slice(1));
  const link = links[number - 1];
  const puzzle = link && (await unpacked(link.nextElementSibling.textContent));
  if (hash !== location.hash) return;
  byId("index").hidden = Boolean(link);
  byId("game").hidden = !link;
  if (link) play(puzzle, link, links[number]?.hash);
  else showIndex();
}

function play(puzzle, link, next) {
  [byId("title").textContent, byId("summary").textContent] = [...link.children].map((each) => each.textContent);
  document.title = byId("title").textContent;
  fill(
    byId("facts"),
    puzzle.facts.map(([key, value]) => [element("dt", {}, key), element("dd", {}, value)]),
  );
  byId("credits").textContent = puzzle.facts.map((fact) => fact.join(": ")).join(" · ");
  player = new Player(puzzle, next);
  player.focus();
}

function showIndex() {
  document.title = pageTitle;
  for (const link of links) {
    const saved = savedGame(link.dataset.fingerprint);
    const started = saved?.entries.some(({ digit, marks }) => digit || marks);
    link.className = saved?.solved ? "solved" : "";
    link.lastElementChild.textContent = saved?.solved ? "solved" : started ? "started" : "";
  }
  links.find((link) => link.dataset.fingerprint === player?.puzzle.fingerprint)?.focus();
  player = null;
}

const TOOLS = {
  erase: () => player.enter(0),
  pencil: () => player.togglePencil(),
  undo: () => player.undo(),
  redo: () => player.redo(),
  check: () => player.check(),
  hint: () => player.hint(),
  zoom: () => player.zoom(),
  help: () => byId("about").showModal(),
  restart: () => player.restart(),
  print: () => setTimeout(print), // once the dialog has closed
};
const KEYS = {
  arrowup: () => player.step(-1, 0),
  arrowdown: () => player.step(1, 0),
  arrowleft: () => player.step(0, -1),
  arrowright: () => player.step(0, 1),
  home: () => player.step(0, -1, true),
  end: () => player.step(0, 1, true),
  backspace: TOOLS.erase,
  delete: TOOLS.erase,
  p: TOOLS.pencil,
  u: TOOLS.undo,
  r: TOOLS.redo,
  c: TOOLS.check,
  h: TOOLS.hint,
  s: () => player.speakRuns(),
  "?": TOOLS.help,
};

function actionFor({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  const name = key.toLowerCase();
  if (altKey) return null;
  if (ctrlKey || metaKey) return { z: shiftKey ? TOOLS.redo : TOOLS.undo, y: TOOLS.redo }[name];
  // By the character first: on some keyboards every digit takes Shift.
  if (/^\d$/.test(key)) return () => player.enter(Number(key));
  if (shiftKey && /^Digit[1-9]$/.test(code)) return () => player.enter(Number(code.at(-1)), true);
  return KEYS[name];
}

addEventListener("keydown", (event) => {
  const scrollsMessage = event.key.startsWith("Arrow") && byId("message").contains(event.target);
  const action = player && !byId("about").open && !scrollsMessage && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const [id, action] of Object.entries(TOOLS)) byId(id).addEventListener("click", action);
for (const key of document.querySelectorAll("[data-digit]")) {
  key.addEventListener("click", () => player.enter(Number(key.dataset.digit)));
}
for (const group of ["pad", "tools"]) {
  // A tap on a button leaves the focus in the grid.
  byId(group).addEventListener("mousedown", (event) => event.preventDefault());
}
byId("board").addEventListener("click", ({ target }) => {
  const cell = target.dataset.start ?? target.closest("td")?.dataset.cell;
  if (cell === undefined) return;
  player.select(Number(cell));
  player.focus();
});
addEventListener("resize", () => player?.resize());
addEventListener("hashchange", route);
addEventListener("storage", ({ key }) => {
  if (!player || key === storageKey(player.puzzle.fingerprint)) route(); // another tab made a move
});
route();
