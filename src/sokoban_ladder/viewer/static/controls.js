/* global byId, viewer, stepUnder */
/* exported followLink, wantsStillness */

const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
const fragment = () => new URLSearchParams(location.hash.slice(1));

/** Goes to the tick in `#tick=`, and says whether there was one. */
function followLink() {
  const tick = Number.parseInt(fragment().get("tick"), 10);
  if (viewer.game && tick >= 0) viewer.seekTick(tick);
  return tick >= 0;
}

function linkToTick() {
  const [link, parts] = [new URL(location.href), fragment()];
  parts.set("tick", viewer.game.steps[viewer.at].tick);
  link.hash = parts;
  return link.href;
}

function showLink() {
  if (viewer.live) return;
  try {
    history.replaceState(null, "", linkToTick());
  } catch {
    // A sandboxed frame has no address to show.
  }
}

async function copyLink() {
  showLink();
  const button = byId("copy-link");
  try {
    await navigator.clipboard.writeText(linkToTick());
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Link"), 1200);
  } catch {
    prompt("A link to this tick", linkToTick());
  }
}

function toggleDeadSquares() {
  byId("show-dead").setAttribute("aria-pressed", byId("board").classList.toggle("show-dead"));
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

// A button's id, its keys, and what it does.
const COMMANDS = [
  ["play", [" ", "k"], () => viewer.togglePlaying()],
  ["previous-move", ["arrowleft"], () => viewer.stepBy(-1)],
  ["next-move", ["arrowright"], () => viewer.stepBy(1)],
  ["previous-turn", ["shift+arrowleft"], () => viewer.jumpTurn(-1)],
  ["next-turn", ["shift+arrowright"], () => viewer.jumpTurn(1)],
  ["previous-marker", ["[", "p"], () => viewer.jumpMarker(-1)],
  ["next-marker", ["]", "n"], () => viewer.jumpMarker(1)],
  ["speed", [], () => viewer.changeSpeed(1, true)],
  ["show-dead", ["d"], toggleDeadSquares],
  ["copy-link", ["c"], copyLink],
  ["theme", ["t"], toggleTheme],
  [null, ["+", "="], () => viewer.changeSpeed(1)],
  [null, ["-"], () => viewer.changeSpeed(-1)],
  [null, ["home"], () => viewer.seek(0)],
  [null, ["end"], () => viewer.seek(Infinity)],
  [null, ["w"], () => viewer.toggleLine()],
  [null, ["escape"], () => viewer.line && viewer.toggleLine()],
];

for (const [id, , command] of COMMANDS) {
  if (id) byId(id).addEventListener("click", command);
}

// After a click Space still plays; only a button reached by the keyboard keeps it.
document.addEventListener("click", (event) => {
  if (event.detail) event.target.closest("button")?.blur();
});

document.addEventListener("keydown", (event) => {
  if (!viewer.game || viewer.prompt || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.closest("button")) return;
  const shifted = event.shiftKey && event.key.startsWith("Arrow");
  const key = `${shifted ? "shift+" : ""}${event.key.toLowerCase()}`;
  const command = COMMANDS.find(([, keys]) => keys.includes(key));
  if (!command) return;
  event.preventDefault();
  command[2]();
});

byId("segments").addEventListener("pointerdown", (event) => {
  byId("segments").setPointerCapture(event.pointerId);
  viewer.seek(stepUnder(viewer.game, event.clientX));
});
byId("segments").addEventListener("pointermove", (event) => {
  if (byId("segments").hasPointerCapture(event.pointerId)) viewer.seek(stepUnder(viewer.game, event.clientX));
});
byId("turns").addEventListener("click", (event) => {
  const target = event.target.closest("[data-key]");
  if (target && !viewer.prompt && getSelection().isCollapsed) viewer.seek(Number(target.dataset.key));
});

// Browsers limit how often the address may change, so it follows once the playhead rests.
let linkTimer = 0;
document.addEventListener("paused", () => {
  clearTimeout(linkTimer);
  linkTimer = setTimeout(showLink, 150);
});
addEventListener("hashchange", followLink);
