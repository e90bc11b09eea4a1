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

/** Hide the rows that are not of the kind chosen in a menu. An empty choice shows them all. */
function filterBy(menu) {
  const kind = menu.value;
  remember({ filter: kind });
  for (const row of menu.closest("section").querySelectorAll("tbody tr")) {
    row.hidden = kind !== "" && !row.dataset.kinds.split("|").includes(kind);
  }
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

for (const menu of document.querySelectorAll(".filter select")) {
  menu.addEventListener("change", () => filterBy(menu));
  if ([...menu.options].some((option) => option.value === view.filter)) menu.value = view.filter;
  filterBy(menu);
}

addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
});
