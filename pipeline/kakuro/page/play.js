// The page: the list of a set, and the wiring of taps and keys. The address after # is the puzzle's number.
import { element, fill, unpacked } from "../../drawing/page/dom.js";
import { byId, markScrollable, Player } from "./player.js";
import { recordVisit, savedGame, storageKey } from "./storage.js";

const links = [...document.querySelectorAll("#index li a")];
const pageTitle = document.title;
let player = null;
let lastOpened = -1;
let rulesAreDue = recordVisit();

async function route() {
  const { hash } = location;
  const number = links.length === 1 ? 1 : Number(hash.slice(1));
  const link = links[number - 1];
  const puzzle = link && (await unpacked(link.nextElementSibling.textContent));
  if (hash !== location.hash) return;
  byId("about").close();
  byId("index").hidden = Boolean(link);
  byId("game").hidden = !link;
  if (link) play(puzzle, link);
  else showIndex();
}

/** A link to the first unsolved puzzle after the one last opened, going round the set. */
function nextLink() {
  const order = [...links.slice(lastOpened + 1), ...links.slice(0, lastOpened + 1)];
  const next = order.find((link) => !savedGame(link.dataset.fingerprint)?.solved);
  return next && element("a", { href: next.hash }, "Next unfinished puzzle");
}

function play(puzzle, link) {
  lastOpened = links.indexOf(link);
  [byId("title").textContent, byId("summary").textContent] = [...link.children].map((each) => each.textContent);
  document.title = byId("title").textContent;
  fill(
    byId("facts"),
    puzzle.facts.map(([key, value]) => [element("dt", {}, key), element("dd", {}, value)]),
  );
  byId("credits").textContent = puzzle.facts.map((fact) => fact.join(": ")).join(" · ");
  player = new Player(puzzle, nextLink);
  player.focus();
  if (rulesAreDue) TOOLS.help();
  rulesAreDue = false;
}

function showIndex() {
  document.title = pageTitle;
  const totals = { solved: 0, started: 0 };
  for (const link of links) {
    const saved = savedGame(link.dataset.fingerprint);
    const started = saved?.entries.some(({ digit, marks }) => digit || marks);
    const progress = saved?.solved ? "solved" : started ? "started" : "";
    link.className = link.lastElementChild.textContent = progress;
    if (progress) totals[progress] += 1;
  }
  fill(byId("totals"), `${totals.solved} of ${links.length} solved, ${totals.started} started. `, nextLink());
  if (player) links[lastOpened].focus();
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
  help: () => {
    byId("about").showModal();
    byId("close").focus(); // so that Enter does not press "Start again"
  },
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
  // Holding a key repeats only what is harmless. A held Enter would press the focused button again and again.
  const isHeld = event.repeat && !/^(Arrow.*|[uryz])$/i.test(event.key);
  if (action || (isHeld && event.key === "Enter")) event.preventDefault();
  if (action && !isHeld) action();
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
addEventListener("scroll", markScrollable, true);
addEventListener("resize", () => player?.resize());
addEventListener("hashchange", route);
addEventListener("storage", ({ key }) => {
  if (!player || key === storageKey(player.puzzle.fingerprint)) route(); // another tab made a move
});
route();
