// This script lets a reader sort and filter a report's table, and unfolds the page for printing.

const compareText = new Intl.Collator("en", { numeric: true }).compare;

// The table's order and filter last while the tab does, so that a visit to a puzzle loses neither.
const view = loadView();

/** Return the order and filter that were saved for this page, or an empty object. */
function loadView() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname)) ?? {};
  } catch {
    return {}; // storage is blocked, as in a sandboxed frame
  }
}

/** Apply some changes to the saved order and filter. */
function remember(changes) {
  try {
    Object.assign(view, changes);
    sessionStorage.setItem(location.pathname, JSON.stringify(view));
  } catch {
    // Storage is blocked, so the changes last only while the page is open.
  }
}

/** Compare two cells by their `data-value` if they have one, or else by their text. */
function compareCells(first, second) {
  if (first.dataset.value) return first.dataset.value - second.dataset.value;
  return compareText(first.textContent, second.textContent);
}

/** Sort a table's rows by the column under a heading. */
function sortBy(table, heading, descending) {
  const column = heading.cellIndex;
  remember({ column, descending });
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const order = compareCells(first.cells[column], second.cells[column]);
    return descending ? -order : order;
  });
  for (const row of rows) body.append(row);
}

/**
 * Show only the rows that every menu of a filter allows, and say how many those are.
 * A menu's name is that of the rows' data attribute that it tests. An empty choice allows all.
 */
function applyFilter(filter) {
  const choices = [...filter.querySelectorAll("select")].map((menu) => [menu.name, menu.value]);
  remember({ choices: Object.fromEntries(choices) });
  const rows = [...filter.closest("section").querySelectorAll("tbody tr")];
  for (const row of rows) {
    row.hidden = choices.some(([name, choice]) => choice && !row.dataset[name].split("|").includes(choice));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  filter.querySelector("output").value = shown < rows.length ? `${shown} of ${rows.length}` : "";
}

for (const table of document.querySelectorAll(".sortable")) {
  if ("column" in view) sortBy(table, table.tHead.rows[0].cells[view.column], view.descending);
  table.addEventListener("click", ({ target }) => {
    const heading = target.closest("th");
    if (heading?.querySelector("button")) {
      const wasAscending = heading.getAttribute("aria-sort") === "ascending";
      sortBy(table, heading, wasAscending);
    } else if (!target.closest("a")) {
      // A click anywhere in a row follows the row's first link.
      target.closest("tr")?.querySelector("a")?.click();
    }
  });
}

for (const filter of document.querySelectorAll(".filter")) {
  for (const menu of filter.querySelectorAll("select")) {
    const saved = view.choices?.[menu.name];
    if ([...menu.options].some((option) => option.value === saved)) menu.value = saved;
  }
  filter.addEventListener("change", () => applyFilter(filter));
  applyFilter(filter);
}

addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
});
