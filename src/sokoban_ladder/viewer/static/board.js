/* global byId, svg, square */
/* exported drawBoard */

const TURNS = { U: 0, R: 90, D: 180, L: 270 };
const centre = (cell) => [(cell % 10) * 100 + 50, Math.floor(cell / 10) * 100 + 50];
let drawnRoom = null;

function tile(cell, className, inset = 0, rx = 0) {
  const [x, y] = centre(cell).map((middle) => middle - 50 + inset);
  const side = 100 - 2 * inset;
  return svg("rect", { x, y, rx, width: side, height: side, class: className, "data-cell": cell });
}

function drawRoom(level) {
  const parts = [svg("rect", { class: "ground", width: 1000, height: 1000, rx: 16 })];
  for (let y = 1; y < 9; y++) {
    for (let x = 1; x < 9; x++) {
      const cell = 10 * y + x;
      if (!level.walls.includes(cell)) parts.push(tile(cell, (x + y) % 2 ? "floor odd" : "floor"));
    }
  }
  parts.push(...level.walls.map((cell) => tile(cell, "brick", 4, 10)));
  for (let n = 0; n < 10; n++) {
    for (const cell of new Set([n, 10 * n])) {
      const [x, y] = centre(cell);
      parts.push(svg("text", { x, y, class: "coordinate" }, String(n)));
    }
  }
  for (const cell of level.marks) {
    const [cx, cy] = centre(cell);
    parts.push(svg("circle", { cx, cy, r: 25, class: "mark", "data-cell": cell }));
    parts.push(svg("circle", { cx, cy, r: 9, class: "mark-centre" }));
  }
  byId("room").replaceChildren(...parts);
  byId("dead-squares").replaceChildren(...level.dead.map((cell) => tile(cell, "dead")));
  byId("crates").replaceChildren(...level.start.slice(1).map(newCrate));
}

function newCrate() {
  return svg(
    "g",
    { class: "crate piece" },
    svg("rect", { class: "glow", x: -53, y: -53, width: 106, height: 106, rx: 18 }),
    svg("use", { href: "#crate-art" }),
    svg("text"),
    svg(
      "g",
      { class: "tick", transform: "translate(31 -31)" },
      svg("circle", { r: 15 }),
      svg("path", { d: "M-7 0l5 6 9-11" }),
    ),
  );
}

function place(piece, cell) {
  const [x, y] = centre(cell);
  piece.style.transform = `translate(${x}px, ${y}px)`;
  piece.dataset.cell = cell;
}

function arrow([, direction, cell]) {
  return svg("path", {
    class: "arrow",
    d: "M-11-24v-22h-17L0-79l28 33H11v22z",
    transform: `translate(${centre(cell)}) rotate(${TURNS[direction]})`,
    "data-cell": cell,
    "data-direction": direction,
  });
}

function drawBoard(step, sliding) {
  const { level, frame, push } = step;
  const [cog, ...crates] = frame;
  // The arrays stay the same objects while a live level grows.
  const sameRoom = drawnRoom === level.walls;
  if (!sameRoom) drawRoom(level);
  drawnRoom = level.walls;

  const board = byId("board");
  board.classList.toggle("sliding", sliding && sameRoom);
  board.dataset.tick = step.tick;
  board.setAttribute("aria-label", `Cog at ${square(cog)}, crates at ${crates.map(square).join(" ")}`);
  place(byId("cog"), cog);
  const turn = TURNS[step.facing];
  byId("nose").setAttribute("transform", `rotate(${turn})`);
  byId("face").setAttribute("transform", `rotate(${turn}) translate(0 -8) rotate(${-turn})`);
  [...byId("crates").children].forEach((crate, n) => {
    place(crate, crates[n]);
    crate.querySelector("text").textContent = step.numbers[n];
    crate.classList.toggle("parked", level.marks.includes(crates[n]));
    crate.classList.toggle("lit", step.ending === "deadlock" && level.deadlock.cell === crates[n]);
  });

  const better = step.better ?? push?.better ?? [];
  const ghost = push && better.length ? [tile(push.push[2], "ghost", 3, 12)] : [];
  byId("arrows").replaceChildren(...ghost, ...better.map(arrow));
}
