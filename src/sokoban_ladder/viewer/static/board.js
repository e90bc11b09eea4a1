// This module draws the board in SVG: the room, the crates, the cog and the solver's hints.

import { fill, svg } from "./dom.js";
import { squareWords } from "./words.js";

const SIDE = 100; // of a cell, in the drawing's units
const ANGLES = { U: 0, R: 90, D: 180, L: 270 };
const HATCHING = "M-50-25-25-50M-50 0 0-50M-50 25 25-50M-50 50 50-50M-25 50 50-25M0 50 50 0M25 50 50 25";

/** Return the x and y of a cell's centre, in the drawing's units. */
const centre = (grid, cell) => grid.xy(cell).map((coordinate) => (coordinate + 0.5) * SIDE);

/** Move a shape that is drawn about the origin to a cell, turn it by `angle` degrees, and return it. */
function onCell(grid, cell, shape, angle = 0) {
  shape.setAttribute("transform", `translate(${centre(grid, cell)}) rotate(${angle})`);
  shape.dataset.cell = cell;
  return shape;
}

/** Return a square that is centred on the origin. */
function tile(className, { side = SIDE, cornerRadius = 0 } = {}) {
  return svg("rect", { class: className, x: -side / 2, y: -side / 2, width: side, height: side, rx: cornerRadius });
}

/** Return the shapes of a level that never move: floor, walls, coordinates, marked squares and dead squares. */
function roomShapes({ grid, walls, marks, dead }) {
  const shapesOn = (cell) => {
    const [x, y] = grid.xy(cell);
    const floorClass = (x + y) % 2 ? "floor odd" : "floor";
    return [
      walls.includes(cell) ? tile("brick", { side: 92, cornerRadius: 10 }) : tile(floorClass),
      (x === 0 || y === 0) && svg("text", { class: "coordinate" }, String(x + y)),
      marks.includes(cell) && svg("circle", { class: "mark", r: 25 }),
      marks.includes(cell) && svg("circle", { class: "mark-centre", r: 9 }),
      dead.includes(cell) && svg("path", { class: "dead", d: HATCHING }),
    ].filter(Boolean);
  };
  return [
    svg("rect", { class: "ground", width: grid.columns * SIDE, height: grid.rows * SIDE, rx: 16 }),
    grid.cells.map((cell) => shapesOn(cell).map((shape) => onCell(grid, cell, shape))),
  ];
}

function newCrate() {
  return svg(
    "g",
    { class: "crate piece" },
    tile("glow", { side: 106, cornerRadius: 18 }),
    tile("edge", { side: 84, cornerRadius: 9 }),
    tile("boards", { side: 64, cornerRadius: 3 }),
    svg("path", { class: "brace", d: "M-31-31 31 31M31-31-31 31" }),
    svg("circle", { class: "label", r: 22 }),
    svg("text"),
    svg(
      "g",
      { class: "tick", transform: "translate(31 -31)" },
      svg("circle", { r: 15 }),
      svg("path", { d: "M-7 0l5 6 9-11" }),
    ),
  );
}

/** Return the shapes of the cog, which faces U, D, L or R. */
function cogShapes(facing, isOnMark) {
  const angle = ANGLES[facing];
  return [
    isOnMark && svg("circle", { class: "mark under-cog", r: 47 }),
    svg("circle", { class: "teeth", r: 36, pathLength: 16 }),
    svg("circle", { class: "body", r: 34 }),
    svg("path", { class: "nose", d: "M-13-31 0-49 13-31z", transform: `rotate(${angle})` }),
    svg(
      "g",
      { transform: `rotate(${angle}) translate(0 -8) rotate(${-angle})` },
      svg("rect", { class: "visor", x: -21, y: -13, width: 42, height: 26, rx: 13 }),
      [-9, 9].map((cx) => svg("circle", { class: "eye", cx, r: 5.5 })),
    ),
  ];
}

/** Put a crate or the cog on a cell. This sets the style, because a change to the attribute would not slide. */
function place(grid, cell, piece) {
  const [x, y] = centre(grid, cell);
  piece.style.transform = `translate(${x}px, ${y}px)`;
  piece.dataset.cell = cell;
}

/** Return the solver's hints for a step: arrows on its best pushes, and a dashed square where a crate stood. */
function hints({ level: { grid }, push, better = [] }) {
  const arrow = () => svg("path", { class: "arrow", d: "M-11-24v-22h-17L0-79l28 33H11v22z" });
  const arrows = better.map(([, direction, cell]) => onCell(grid, cell, arrow(), ANGLES[direction]));
  if (!push?.better) return arrows;
  const [, , cellBeforePush] = push.push;
  return [onCell(grid, cellBeforePush, tile("ghost", { side: 94, cornerRadius: 12 })), arrows];
}

/** Return a line that shows where the typed moves would take the cog if every crate gave way. */
function trail({ level: { grid, walls }, frame, typed }) {
  const cells = [frame[0]];
  for (const move of typed) {
    const next = cells.at(-1) + grid.offsets[move];
    if (!walls.includes(next)) cells.push(next);
  }
  const points = cells.map((cell) => centre(grid, cell)).join(" ");
  const end = onCell(grid, cells.at(-1), svg("circle", { class: "trail end", r: 14 }));
  return [svg("polyline", { class: "trail", points }), end];
}

/** Create a board in `element`, which is an SVG element of class `board`. */
export function createBoard(element) {
  const room = svg("g");
  const crates = svg("g");
  const cog = svg("g", { class: "cog piece" });
  const overlay = svg("g");
  let drawnWalls = null;
  fill(element, room, crates, cog, overlay);
  element.classList.remove("show-dead");

  /** Tell the styles the drawing's scale, so that they can enlarge the labels where the squares are small. */
  function measure() {
    element.style.setProperty("--unit", 1 / (element.getScreenCTM()?.a || 1));
  }
  new ResizeObserver(measure).observe(element);

  function drawRoom(level) {
    element.setAttribute("viewBox", `0 0 ${level.grid.columns * SIDE} ${level.grid.rows * SIDE}`);
    fill(room, roomShapes(level));
    fill(crates, level.start.slice(1).map(newCrate));
    drawnWalls = level.walls;
    measure();
  }

  return {
    /** Draw a step. The pieces slide to their cells for `slideMs` milliseconds, unless the room is a new one. */
    draw(step, slideMs = 0) {
      const { level } = step;
      const [cogCell, ...crateCells] = step.frame;
      const sameRoom = drawnWalls === level.walls; // a live level keeps the same array as it gains turns
      if (!sameRoom) drawRoom(level);
      const [cogAt, ...cratesAt] = step.frame.map((cell) => squareWords(level.grid, cell));
      element.setAttribute("aria-label", `Cog at ${cogAt}, crates at ${cratesAt.join(" ")}`);
      element.style.setProperty("--slide", `${sameRoom ? slideMs : 0}ms`);
      element.dataset.tick = step.tick;

      fill(cog, cogShapes(step.facing, level.marks.includes(cogCell)));
      place(level.grid, cogCell, cog);
      crateCells.forEach((cell, index) => {
        const crate = crates.children[index];
        place(level.grid, cell, crate);
        crate.querySelector("text").textContent = step.numbers[index];
        crate.classList.toggle("parked", level.marks.includes(cell));
        crate.classList.toggle("lit", step.ending === "deadlock" && level.deadlock.cell === cell);
        crate.classList.toggle("stuck", step.push?.stuck?.includes(cell) ?? false);
      });
      fill(overlay, hints(step), step.typed && trail(step));
    },

    /** Show or hide the dead squares, and return whether they are now shown. */
    toggleDeadSquares: () => element.classList.toggle("show-dead"),
  };
}
