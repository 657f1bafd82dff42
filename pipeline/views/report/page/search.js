// Turns what is typed into a test of a row. A column is { name, values, numeric, order }, and a row is an index.
// As in SQL, a comparison with a missing value is neither true nor false. So a test gives 1, 0 or UNKNOWN.
const UNKNOWN = 0.5;
const TOKEN = /'(?:[^']|'')*'|"(?:[^"]|"")*"|[<>=!]+|[^\s<>=!():'"]+|\S/g;
const KEYWORD = /^(and|or|not|is|in|i?like|between|null|isnull|notnull|true|false)$/i;
const SQL = /[<>=~]|\bis\s+(not\s+)?null\b|\b(in\s*\(|i?like\s*'|between\s+[\d'-])/i;
const SIGNS = { "=": [0], "==": [0], "!=": [-1, 1], "<>": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };
const LONGEST_VALUE = 200; // the list cuts longer metadata
export const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

export class NotUnderstood extends Error {}

function refuse(why) {
  throw new NotUnderstood(why);
}

const isQuoted = (token) => /^(['"]).*\1$/.test(token);
const unquoted = (token) => (isQuoted(token) ? token.slice(1, -1).replaceAll(token[0].repeat(2), token[0]) : token);
const named = (columns, token = "'") =>
  token[0] !== "'" && columns.find(({ name }) => name.toLowerCase() === unquoted(token).toLowerCase());
const all = (tests) => (row) => Math.min(1, ...tests.map((test) => test(row)));
const negated = (test) => (row) => 1 - test(row);

function lowered(column) {
  column.lowered ??= column.values.map((value) => String(value ?? "").toLowerCase());
  return column.lowered;
}

/** A puzzle with several values in the column, such as its broken rules, matches if one of them does. */
function comparison({ name, values, numeric, order }, sign, text) {
  if (!SIGNS[sign]) refuse(`${sign} is not one of = != < <= > >=`);
  if (numeric && !NUMBER.test(text)) refuse(`${name} holds numbers, so it needs a number, not ${text || "nothing"}`);
  if (order.length && !order.includes(text)) refuse(`${name} is one of ${order.join(", ")}`);
  if (!numeric && !order.length && /^[<>]=?$/.test(sign)) refuse(`${name} holds text, so it takes only = and !=`);
  if (text.length > LONGEST_VALUE) refuse(`a value can have at most ${LONGEST_VALUE} characters`);
  const rank = order.length ? (value) => order.indexOf(value) : numeric ? Number : String;
  const holds = (value) => SIGNS[sign].includes((rank(value) > rank(text)) - (rank(value) < rank(text)));
  return (row) => (values[row] === null ? UNKNOWN : +[values[row]].flat().some(holds));
}

/** A column's own filter. For numbers it is `32` or `>=10 <20`. For text it is a part of the value, or `=` and all. */
export function columnTest(column, typed) {
  const limits = column.numeric ? typed.trim().split(/(?<![<>=!])\s+/) : [typed.trim()];
  const test = (limit) => {
    const [, sign, text] = limit.match(/^([<>=!]{0,2})\s*(.*)/);
    if (sign || column.numeric || column.order.length) return comparison(column, sign || "=", text);
    return (row) => +lowered(column)[row].includes(text.toLowerCase());
  };
  return all(limits.map(test));
}

/** A part of SQL's WHERE clause, read by recursive descent. Anything else is refused, so that it cannot be misread. */
function condition(columns, tokens) {
  const take = (word) => tokens[0]?.toLowerCase() === word && tokens.shift();
  const unexpected = (token) =>
    refuse(
      `${token ? `unexpected ${token}` : "it is incomplete"}. Use comparisons, is null, and, or, not and brackets`,
    );
  function either() {
    const tests = [term()];
    while (take("and") || (tokens.length && !/^(or|\))$/i.test(tokens[0]))) tests.push(term());
    return take("or") ? negated(all([all(tests), either()].map(negated))) : all(tests);
  }
  function term() {
    if (take("not")) return negated(term());
    if (take("(")) {
      const inner = either();
      return take(")") ? inner : unexpected(tokens[0]);
    }
    const name = tokens.shift() ?? "";
    const column = named(columns, name);
    if (!column && (KEYWORD.test(name) || !/^[\p{L}"]/u.test(name))) unexpected(name);
    if (!column) refuse(`there is no column ${name}. The columns are ${columns.map((each) => each.name).join(", ")}`);
    if (take("is")) {
      const isNull = (row) => +(column.values[row] === null);
      const test = take("not") ? negated(isNull) : isNull;
      return take("null") ? test : unexpected(tokens[0]);
    }
    const sign = /^[<>=!:]/.test(tokens[0]) ? tokens.shift() : ":";
    const value = tokens.shift() ?? "";
    if (KEYWORD.test(value) || !(isQuoted(value) || NUMBER.test(value) || /^\p{L}/u.test(value))) unexpected(value);
    if (sign === ":") return columnTest(column, unquoted(value));
    // SQL would compare two columns, or convert between numbers and text.
    if (named(columns, value) || (!column.numeric && NUMBER.test(value))) refuse(`write '${value}' in single quotes`);
    return comparison(column, sign, column.numeric ? value : unquoted(value));
  }
  const test = either();
  return tokens.length ? unexpected(tokens[0]) : test;
}

/** A whole id, a condition, or words that must all occur. Among words, `cols 32` and `title:x` name a column. */
export function searchTest(columns, typed) {
  const text = /[<>=]\s*‘/.test(typed) ? typed.replace(/[‘’]/g, "'") : typed; // a phone types curly quotes
  const ids = columns[0].values;
  if (ids.includes(typed.trim())) return { test: (row) => +(ids[row] === typed.trim()) };
  const tokens = text.match(TOKEN) ?? [];
  const isSyntax = (token) => KEYWORD.test(token) || isQuoted(token) || /^[-+*/%^&|(]+$/.test(token);
  if (SQL.test(text) || (tokens.some((token) => named(columns, token)) && tokens.some(isSyntax)))
    return { test: condition(columns, tokens), answersOnly: !/\bstatus\W+rejected\b/i.test(text) };
  const words = text.toLowerCase().match(/:|[^\s:]+/g) ?? [];
  const tests = [];
  while (words.length) {
    const word = words.shift();
    const column = words.length > 0 && named(columns, word);
    const fits = column && (column.numeric ? NUMBER.test(words[0]) : lowered(column).includes(words[0]));
    if (fits || (column && words[1] && words[0] === ":" && words.shift()))
      tests.push(columnTest(column, words.shift()));
    else if (word !== ":") tests.push(wordTest(columns, word));
  }
  return { test: all(tests) };
}

/** Digits match only a whole number, because `32` is a part of most solutions. */
function wordTest(columns, word) {
  const escaped = word.replace(/[^\p{L}\p{N}]/gu, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);
  const pattern = new RegExp(escaped.replace(/^\d/, "(?<!\\d)$&").replace(/\d$/, "$&(?!\\d)"), "u");
  const texts = columns.filter((column) => column.listed).map(lowered);
  const hidden = columns.filter((column) => !column.listed && !column.numeric).map(lowered);
  return (row) => +(texts.some((each) => pattern.test(each[row])) || hidden.some((each) => each[row] === word));
}
