// This script opens a folder's part of a comparison, and links to the folder's report if it is there.

/** Unfold the folder that a link such as "#folder-3" leads to. */
function openFolder(hash) {
  const folder = document.getElementById(hash.slice(1));
  if (!folder?.matches(".folder")) return;
  folder.open = true;
  folder.closest(".folders").open = true;
  folder.scrollIntoView();
}

/** Show the link to a folder's report. A page that was sent without its folders shows none. */
function offerReport(link) {
  // A page on a disk may not ask whether a file exists, but it may load a picture.
  const chart = new Image();
  chart.onload = () => {
    link.href = link.dataset.report;
    link.hidden = false;
  };
  chart.src = link.dataset.chart;
}

for (const link of document.querySelectorAll("a[data-report]")) {
  link.closest(".folder").addEventListener("toggle", () => offerReport(link), { once: true });
}
for (const link of document.querySelectorAll(".ranking a")) {
  link.addEventListener("click", () => openFolder(link.hash));
}
openFolder(location.hash);
