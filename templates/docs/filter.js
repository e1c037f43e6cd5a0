const filter = document.getElementById("filter");
const [search, category, count] = filter.querySelectorAll("input, select, output");
const entries = Array.from(document.querySelectorAll("article"), (element) => ({
  element,
  text: Array.from(element.querySelectorAll("h3, p, dd, td"), (part) => part.textContent)
    .join(" ")
    .toLowerCase(),
}));

function apply() {
  const words = search.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { element, text } of entries) {
    const inCategory = !category.value || element.dataset.category === category.value;
    element.hidden = !(inCategory && words.every((word) => text.includes(word)));
    if (!element.hidden) shown += 1;
  }
  count.value = `${shown} of ${entries.length} shown`;
}

// A link to a code must work while the filter hides it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches("article[hidden]")) return;
  search.value = category.value = "";
  apply();
  target.scrollIntoView();
}

filter.addEventListener("input", apply);
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("pageshow", apply);
filter.hidden = false;
apply();
