// This module draws the board in SVG: the room, the crates, the cog and the solver's hints.
// A view is the rectangle of squares that is drawn, given by its `left`, `top`, `columns` and `rows`.

import { fill, svg } from "./dom.js";
import { frameOf } from "./frames.js";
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

const wholeView = ({ columns, rows }) => ({ left: 0, top: 0, columns, rows });
const isWhole = (grid, view) => view.columns === grid.columns && view.rows === grid.rows;
const range = (first, count) => Array.from({ length: count }, (_, index) => first + index);

function isInView(grid, { left, top, columns, rows }, cell) {
  const [x, y] = grid.xy(cell);
  return x >= left && x < left + columns && y >= top && y < top + rows;
}

/** Return the coordinates of a view that is part of a board. They lie outside it, since its edge may be floor. */
function rulers({ left, top, columns, rows }) {
  const label = (x, y, number) =>
    svg("text", { class: "coordinate ruler", x: (x + 0.5) * SIDE, y: (y + 0.5) * SIDE }, String(number));
  return [range(left, columns).map((x) => label(x, top - 1, x)), range(top, rows).map((y) => label(left - 1, y, y))];
}

/** Return the shapes in a view that never move: floor, walls, coordinates, marked squares and dead squares. */
function roomShapes(grid, view) {
  const { left, top, columns, rows } = view;
  const showsAll = isWhole(grid, view);
  const shapesAt = (x, y) => {
    const cell = grid.cellAt(x, y);
    const floorClass = (x + y) % 2 ? "floor odd" : "floor";
    const shapes = [
      grid.isWall(cell) ? tile("brick", { side: 92, cornerRadius: 10 }) : tile(floorClass),
      showsAll && (x === 0 || y === 0) && svg("text", { class: "coordinate" }, String(x + y)),
      grid.isMark(cell) && svg("circle", { class: "mark", r: 25 }),
      grid.isMark(cell) && svg("circle", { class: "mark-centre", r: 9 }),
      grid.isDead(cell) && svg("path", { class: "dead", d: HATCHING }),
    ];
    return shapes.filter(Boolean).map((shape) => onCell(grid, cell, shape));
  };
  const ground = { x: left * SIDE, y: top * SIDE, width: columns * SIDE, height: rows * SIDE };
  return [
    svg("rect", { class: "ground", ...ground, rx: 16 }),
    range(top, rows).map((y) => range(left, columns).map((x) => shapesAt(x, y))),
    !showsAll && rulers(view),
  ];
}

/** Return the `viewBox` that holds a view, and its rulers if it has any. */
function viewBoxOf(grid, view) {
  const margin = isWhole(grid, view) ? 0 : 1;
  const squares = [view.left - margin, view.top - margin, view.columns + margin, view.rows + margin];
  return squares.map((count) => count * SIDE).join(" ");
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
function trail({ level: { grid }, typed }, cogCell) {
  const cells = [cogCell];
  for (const move of typed) {
    const next = cells.at(-1) + grid.offsets[move];
    if (!grid.isWall(next)) cells.push(next);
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
  const crateShapes = new Map(); // for each crate in view, by its index
  let drawnWalls = null;
  let drawnViewBox = null;
  fill(element, room, crates, cog, overlay);
  element.classList.remove("show-dead");

  /** Tell the styles the drawing's scale, so that they can enlarge the labels where the squares are small. */
  function measure() {
    element.style.setProperty("--unit", 1 / (element.getScreenCTM()?.a || 1));
  }
  new ResizeObserver(measure).observe(element);

  /** Draw the room, unless it is drawn already in this view. Return whether it was drawn anew. */
  function drawRoom({ grid, walls }, view) {
    const viewBox = viewBoxOf(grid, view);
    // A live level keeps the same array of walls as it gains turns.
    if (walls === drawnWalls && viewBox === drawnViewBox) return false;
    element.setAttribute("viewBox", viewBox);
    fill(room, roomShapes(grid, view));
    fill(crates);
    crateShapes.clear();
    drawnWalls = walls;
    drawnViewBox = viewBox;
    measure();
    return true;
  }

  function drawCrate({ level, numbers, ending, push }, index, cell) {
    if (!crateShapes.has(index)) crateShapes.set(index, crates.appendChild(newCrate()));
    const crate = crateShapes.get(index);
    place(level.grid, cell, crate);
    crate.querySelector("text").textContent = numbers[index];
    crate.dataset.digits = String(numbers[index]).length;
    crate.classList.toggle("parked", level.grid.isMark(cell));
    crate.classList.toggle("lit", ending === "deadlock" && level.deadlock.cell === cell);
    crate.classList.toggle("stuck", push?.stuck?.includes(cell) ?? false);
  }

  function removeCrate(index) {
    crateShapes.get(index)?.remove();
    crateShapes.delete(index);
  }

  return {
    /** Draw a step. The pieces slide to their cells for `slideMs` milliseconds, unless the room or the view is new. */
    draw(step, slideMs = 0, view = wholeView(step.level.grid)) {
      const { grid } = step.level;
      const [cogCell, ...crateCells] = frameOf(step);
      const isShown = (cell) => isInView(grid, view, cell);
      const isNewRoom = drawRoom(step.level, view);
      const cratesAt = crateCells.filter(isShown).map((cell) => squareWords(grid, cell));
      element.setAttribute("aria-label", `Cog at ${squareWords(grid, cogCell)}, crates at ${cratesAt.join(" ")}`);
      element.style.setProperty("--slide", `${isNewRoom ? 0 : slideMs}ms`);
      element.dataset.tick = step.tick;

      fill(cog, isShown(cogCell) && cogShapes(step.facing, grid.isMark(cogCell)));
      place(grid, cogCell, cog);
      crateCells.forEach((cell, index) => (isShown(cell) ? drawCrate(step, index, cell) : removeCrate(index)));
      fill(overlay, hints(step), step.typed && trail(step, cogCell));
    },

    /** Show or hide the dead squares, and return whether they are now shown. */
    toggleDeadSquares: () => element.classList.toggle("show-dead"),
  };
}
