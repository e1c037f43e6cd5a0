// The address holds the whole view: its query is the filter, and its fragment is shown whatever
// the filter says. So links are plain links, and the browser's history needs no help.
const form = document.getElementById("filter");
const { q: search, category } = form.elements;
const status = document.querySelector("output");
const sections = [...document.querySelectorAll("main > section")];
const groups = [...document.querySelectorAll(".index")];
const items = new Map(
  Array.from(document.querySelectorAll(".index li"), (item) => [
    item.firstChild.getAttribute("href").slice(1),
    item,
  ]),
);
const entries = Array.from(document.querySelectorAll("[data-names]"), (element) => ({
  element,
  section: element.closest("section"),
  item: items.get(element.id),
  index: items.get(element.id)?.closest("section"),
}));
const PLURALS = { code: "codes", tool: "tools", category: "categories" };
const PUNCTUATION = /[.!?]*(?:[\s"'`“”‘’\\,;:=()<>[\]{}]+|$)/;
// A server refuses a very long address, so only the history's state has all of a longer query.
const LONGEST_QUERY = 600;
let best;

// Finding

/** Lower-case words, without punctuation or the escapes that a log adds. */
function plain(text) {
  return text
    .replace(/\\+u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)))
    .replace(/\\+[nrt]|[^\p{L}\p{N}]/gu, " ")
    .replace(/ +/g, " ")
    .toLowerCase();
}

/** What an entry is found by. It is read on the first search, so that the page opens quickly. */
function describe(element) {
  const { names, message = "" } = element.dataset;
  const parts = element.querySelectorAll("p, dt > code, dd, td");
  const pieces = ` ${message} `.replace(/\{\{|\}\}/g, " ").split(/\{[^{}]*\}/);
  return {
    names: names.split("\t"),
    pieces: pieces.map(plain).filter((piece) => piece.trim()),
    title: names.toLowerCase(),
    text: [names, ...Array.from(parts, (part) => part.textContent)].join(" ").toLowerCase(),
  };
}

/** Whether a name stands by itself in a text, perhaps after a prefix such as `mcp__shop__`. */
function hasName(text, name) {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const before = text.endsWith("__", at) ? "" : text.charAt(at - 1);
    if (!/[\p{L}\p{N}_]/u.test(before + text.charAt(at + name.length))) return true;
  }
  return false;
}

/** Whether a text has the fixed pieces of a message, in their order. */
function hasMessage(text, pieces) {
  let from = 0;
  return pieces.every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length - 1; // Two pieces may share a space.
    return at >= 0;
  });
}

/** The entries that fit a query, each with a score. Above 1, the query has its name or message. */
function find(query, candidates) {
  const [lower, sentence] = [query.toLowerCase(), plain(` ${query} `)];
  const words = lower.split(PUNCTUATION);
  const found = new Map();
  for (const entry of candidates) {
    const { names, pieces, title, text } = (entry.about ??= describe(entry.element));
    let score = hasMessage(sentence, pieces) ? pieces.join("").length : 0;
    for (const name of names) {
      if (hasName(lower, name.toLowerCase())) score += name.length + (query.includes(name) ? 9 : 1);
    }
    if (words.every((word) => title.includes(word))) score += 1;
    if (score || words.every((word) => text.includes(word))) found.set(entry, score);
  }
  return found.size ? found : findInPart(query, candidates);
}

/** A log may have cut a filled-in message short. Three of its words in a row will do then. */
function findInPart(query, candidates) {
  const words = plain(query).trim().split(" ", 100);
  const runs = words.slice(2).map((_, at) => words.slice(at, at + 3).join(" "));
  const fits = (piece) => runs.some((run) => piece.includes(run));
  return new Map(candidates.filter((each) => each.about.pieces.some(fits)).map((each) => [each, 0]));
}

// Showing

function summary(found) {
  const counts = Object.entries(PLURALS).map(([kind, plural]) => {
    const count = found.filter(({ element }) => element.id.startsWith(kind)).length;
    return count && `${count} ${count === 1 ? kind : plural}`;
  });
  return `Found ${counts.filter(Boolean).join(", ") || "nothing"}.`;
}

/** Shows what fits the form, the best first, and the element that the address links to. */
function show(linked) {
  const query = search.value.trim();
  const filtering = Boolean(query || category.value);
  const candidates = entries.filter(
    ({ element }) => !category.value || element.dataset.category === category.value,
  );
  const scores = query ? find(query, candidates) : new Map(candidates.map((each) => [each, 0]));
  const found = [...scores.keys()];
  best = found.reduce((a, b) => (scores.get(b) > scores.get(a) ? b : a), found[0]);
  const withResults = new Set(found.flatMap((each) => [each.section, each.index]));

  // A link to a card adds that card, and one to results adds nothing. Others add their section.
  const linkedSection = linked?.closest("section");
  const whole = linked?.matches("article") || withResults.has(linked) ? null : linkedSection;

  for (const entry of entries) {
    const { element, section, item, index } = entry;
    element.hidden = !(scores.has(entry) || element === linked || section === whole);
    element.style.order = -scores.get(entry) || "";
    if (!item) continue;
    item.hidden = !(scores.has(entry) || index === whole);
    item.classList.toggle("named", scores.get(entry) > 0);
  }
  for (const group of groups) group.hidden = !group.querySelector("li:not([hidden])");
  for (const section of sections) {
    section.hidden = filtering && !withResults.has(section) && section !== linkedSection;
    section.classList.toggle("filtered", filtering && section !== whole);
    section.classList.toggle("best", scores.get(best) > 1 && section === best.section);
  }
  document.body.classList.toggle("filtering", filtering);
  status.value = filtering ? summary(found) : "";
}

// The address

function readAddress() {
  const given = new URLSearchParams(location.search);
  const [query, typed] = [given.get("q") ?? "", history.state?.typed ?? search.value];
  search.value = typed.slice(0, LONGEST_QUERY) === query ? typed : query;
  category.value = given.get("category") ?? "";
  if (!category.value) category.selectedIndex = 0; // The spec may have lost that category.
  const linked = document.getElementById(location.hash.slice(1).replace(/%7E/gi, "~"));
  show(linked);
  // The browser could not scroll to what was hidden. On a later visit it restores the position.
  if (!history.state) {
    linked?.scrollIntoView();
    history.replaceState({ typed: search.value }, "");
  }
}

/** A search is one step in the history, however many keys it takes. */
function writeAddress() {
  const address = new URL(location.href);
  const given = address.searchParams;
  const refining = !address.hash && (given.has("q") || given.has("category"));
  address.hash = "";
  for (const { name, value } of [search, category]) {
    if (value) given.set(name, value.slice(0, LONGEST_QUERY));
    else given.delete(name);
  }
  history[refining ? "replaceState" : "pushState"]({ typed: search.value }, "", address);
}

const inUse = new Set(entries.map(({ element, item }) => item && element.dataset.category));
const options = [...inUse].filter(Boolean).map((name) => new Option(name, name));
category.querySelector("optgroup").append(...options);
category.hidden = options.length === 0;
form.hidden = false;

form.addEventListener("input", () => {
  writeAddress();
  show(null);
  scrollTo(0, 0);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (search.value && best) location.hash = best.element.id;
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || form.contains(event.target)) return;
  event.preventDefault();
  search.focus({ preventScroll: true });
  search.select();
});
addEventListener("popstate", readAddress);
readAddress();
