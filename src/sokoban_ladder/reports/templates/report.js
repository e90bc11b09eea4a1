const byText = new Intl.Collator("en", { numeric: true }).compare;
// The list's order and filter last while the tab does, so that a visit to a puzzle loses neither.
const view = withStorage((storage) => JSON.parse(storage.getItem(location.pathname))) ?? {};
const remember = (changes) => withStorage((storage) => storage.setItem(location.pathname, JSON.stringify(Object.assign(view, changes))));

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // it is blocked, as in a sandboxed frame
  }
}

function sortBy(table, heading, descending = heading.getAttribute("aria-sort") === "ascending") {
  remember({ column: heading.cellIndex, descending });
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    const order = a.dataset.value ? a.dataset.value - b.dataset.value : byText(a.textContent, b.textContent);
    return descending ? -order : order;
  });
  for (const row of rows) table.tBodies[0].append(row);
}

for (const table of document.querySelectorAll(".sortable")) {
  if ("column" in view) sortBy(table, table.tHead.rows[0].cells[view.column], view.descending);
  table.addEventListener("click", ({ target }) => {
    if (target.closest("th")?.querySelector("button")) sortBy(table, target.closest("th"));
    else if (!target.closest("a")) target.closest("tr")?.querySelector("a")?.click();
  });
}

for (const choice of document.querySelectorAll(".filter select")) {
  const filter = () => {
    remember({ filter: choice.value });
    for (const row of choice.closest("section").querySelectorAll("tbody tr")) {
      row.hidden = Boolean(choice.value) && !row.dataset.kinds.split("|").includes(choice.value);
    }
  };
  choice.addEventListener("change", filter);
  if ([...choice.options].some((it) => it.value === view.filter)) choice.value = view.filter;
  filter();
}

addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
});
