const byText = new Intl.Collator("en", { numeric: true }).compare;
// The list's order and filter last while the tab does, so that a visit to a puzzle loses neither.
const view = JSON.parse(sessionStorage.getItem(location.pathname)) ?? {};
const remember = (changes) => sessionStorage.setItem(location.pathname, JSON.stringify(Object.assign(view, changes)));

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

/** A colour as plain RGB, which every drawing program reads. */
function plainColour(colour) {
  if (colour === "none") return colour;
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  return `rgb(${canvas.getImageData(0, 0, 1, 1).data.slice(0, 3).join(",")})`;
}

/** A figure as a file that stands alone: for white paper, with its key below it. */
function svgOf(figure) {
  const chart = figure.querySelector(".chart").cloneNode(true);
  const { width, height } = chart.viewBox.baseVal;
  const key = [...figure.querySelectorAll(".key li")];
  for (const [row, item] of key.entries()) {
    const [mark, words] = [item.querySelector("g").cloneNode(true), document.createElementNS(chart.namespaceURI, "text")];
    mark.setAttribute("transform", `translate(75 ${height + 12 + 20 * row})`);
    words.setAttribute("transform", `translate(90 ${height + 17 + 20 * row})`);
    words.textContent = item.textContent.trim();
    chart.append(mark, words);
  }
  chart.setAttribute("viewBox", `0 0 ${width} ${height + 8 + 20 * key.length}`);
  chart.style.colorScheme = "light";
  figure.append(chart);
  for (const part of chart.querySelectorAll("path, polyline, text")) {
    const style = getComputedStyle(part);
    for (const name of ["fill", "stroke"]) part.setAttribute(name, plainColour(style.getPropertyValue(name)));
    for (const name of ["stroke-width", "stroke-dasharray", "opacity"]) part.setAttribute(name, style.getPropertyValue(name));
  }
  chart.remove();
  chart.setAttribute("style", "background: white; font: 13px sans-serif");
  return new XMLSerializer().serializeToString(chart);
}

for (const button of document.querySelectorAll("figure .save")) {
  button.addEventListener("click", () => {
    const figure = button.closest("figure");
    const href = URL.createObjectURL(new Blob([svgOf(figure)], { type: "image/svg+xml" }));
    const download = `${figure.querySelector(".chart").ariaLabel.replaceAll(/\W+/g, "-")}.svg`;
    Object.assign(document.createElement("a"), { href, download }).click();
  });
}
