const byText = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(table, heading) {
  const descending = heading.getAttribute("aria-sort") === "ascending";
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
  table.addEventListener("click", ({ target }) => {
    if (target.closest("th")?.querySelector("button")) sortBy(table, target.closest("th"));
    else if (!target.closest("a")) target.closest("tr")?.querySelector("a")?.click();
  });
}

for (const choice of document.querySelectorAll(".filter select")) {
  const filter = () => {
    for (const row of choice.closest("section").querySelectorAll("tbody tr")) {
      row.hidden = Boolean(choice.value) && !row.dataset.kinds.split("|").includes(choice.value);
    }
  };
  choice.addEventListener("change", filter);
  addEventListener("pageshow", filter); // on the way back, the browser restores the choice
}
