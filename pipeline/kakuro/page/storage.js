// What the page keeps in the browser: a game for each fingerprint, and whether the rules were shown.
const FORMAT = 1;
const RULES_SHOWN = "puzzlemill.rules-shown";
const WARNING = "This browser does not let the page save, so your progress ends with this visit.";

/** The values that the browser refused to store. They last as long as the page is open. */
const unsaved = new Map();
export const storageKey = (fingerprint) => `puzzlemill.kakuro.${fingerprint}`;

function read(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(key));
  } catch {
    return null; // storage is switched off
  }
}

function write(key, value) {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
  const warning = unsaved.size ? WARNING : "";
  for (const place of document.querySelectorAll(".unsaved")) {
    if (place.textContent !== warning) place.textContent = warning; // a screen reader announces each change
  }
  document.getElementById("kept").hidden = unsaved.size > 0;
}

export function savedGame(fingerprint) {
  const saved = read(storageKey(fingerprint));
  return saved?.format === FORMAT ? saved : null;
}

export function saveGame(fingerprint, game) {
  write(storageKey(fingerprint), { format: FORMAT, ...game });
}

/** Whether this is the first visit. It always writes, so that a page that cannot save says so before any move. */
export function recordVisit() {
  const isFirst = !read(RULES_SHOWN);
  write(RULES_SHOWN, true);
  return isFirst;
}
