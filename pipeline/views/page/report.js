// The searchable lists. Users' text is only ever set as text.
const FIRST_ROWS = 15;
const MORE_ROWS = 200;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function tableRow([puzzle, status, verdict], card) {
  const row = document.createElement("tr");
  const id = element(card ? "a" : "span", puzzle, "id");
  if (card) id.href = `#${card}`;
  row.insertCell().append(id);
  row.insertCell().append(element("span", status, `badge ${status}`));
  row.insertCell().append(verdict);
  return row;
}

for (const list of document.querySelectorAll(".list")) {
  const [data, search, status, body, tally, more] = ["script", "input", "select", "tbody", "output", "button"].map(
    (tag) => list.querySelector(tag),
  );
  const entries = JSON.parse(data.textContent);
  const texts = entries.map((entry) => entry.join(" ").toLowerCase());
  const drawn = [...list.closest("section").querySelectorAll("article")];
  const cards = new Map(drawn.map((card) => [card.querySelector(".id").textContent, card.id]));

  function show(count) {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = entries.filter(
      (entry, at) => (!status.value || entry[1] === status.value) && words.every((word) => texts[at].includes(word)),
    );
    body.replaceChildren(...found.slice(0, count).map((entry) => tableRow(entry, cards.get(entry[0]))));
    const [shown, all] = [body.rows.length, found.length].map((number) => number.toLocaleString("en"));
    tally.value = found.length ? `Showing ${shown} of ${all}` : "Nothing in this list matches";
    more.hidden = found.length <= count;
  }

  search.addEventListener("input", () => show(FIRST_ROWS));
  status.addEventListener("change", () => show(FIRST_ROWS));
  more.addEventListener("click", () => show(body.rows.length + MORE_ROWS));
  show(FIRST_ROWS);
  list.hidden = false;
}
