// From what is typed to a test of a row. A column is { name, values, numeric, choices }; a row is an index.
const COMPARISON = /(<=|>=|<|>|=)?\s*(-?\d*\.?\d+)/g;
const ORDERS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "=": (a, b) => a === b,
  ">=": (a, b) => a >= b,
  ">": (a, b) => a > b,
};

function lowered(column) {
  column.lowered ??= column.values.map((value) => String(value ?? "").toLowerCase());
  return column.lowered;
}

/** For numbers `32` or `>=10 <20`; for text a part of it, or `=` and all of it. */
export function columnTest(column, typed) {
  const text = typed.trim().toLowerCase();
  if (column.numeric) {
    const limits = [...text.matchAll(COMPARISON)].map(([, sign = "=", number]) => [ORDERS[sign], Number(number)]);
    const holds = (value) => value !== null && limits.length > 0 && limits.every(([order, to]) => order(value, to));
    return (row) => holds(column.values[row]);
  }
  const texts = lowered(column);
  return text.startsWith("=") ? (row) => texts[row] === text.slice(1).trim() : (row) => texts[row].includes(text);
}

/** A whole id finds that puzzle alone. Otherwise every word must occur, and `cols 32` or `title:x` names a column. */
export function searchTests(columns, typed) {
  const text = typed.trim().toLowerCase();
  const ids = lowered(columns[0]);
  if (ids.includes(text)) return [(row) => ids[row] === text];
  const words = text.match(/<=|>=|[<>=:]|[^\s<>=:]+/g) ?? [];
  const tests = [];
  while (words.length) {
    const word = words.shift();
    const column = columns.find(({ name }) => name.toLowerCase() === word);
    const sign = column && words.length > 1 && /^[<>=:]/.test(words[0]) ? words.shift() : "";
    const fits = column?.numeric ? /^-?[\d.]+$/.test(words[0]) : column && lowered(column).includes(words[0]);
    if (sign || fits) tests.push(columnTest(column, (sign || "=").replace(":", "") + words.shift()));
    else if (word !== ":") tests.push(wordTest(columns, word));
  }
  return tests;
}

/** Digits match only a whole number: `32` is in most solutions. */
function wordTest(columns, word) {
  const escaped = word.replace(/[^\p{L}\p{N}]/gu, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);
  const pattern = new RegExp(
    `${/^\d/.test(word) ? "(?<!\\d)" : ""}${escaped}${/\d$/.test(word) ? "(?!\\d)" : ""}`,
    "u",
  );
  const texts = columns.filter((column) => column.listed).map(lowered);
  const hidden = columns.filter((column) => !column.listed && !column.numeric).map(lowered);
  return (row) => texts.some((each) => pattern.test(each[row])) || hidden.some((each) => each[row] === word);
}
