import { fill, svg } from "./dom.js";
import { square } from "./words.js";

const SIDE = 100; // of a cell, in the drawing's units
const ANGLES = { U: 0, R: 90, D: 180, L: 270 };
const HATCHING = "M-50-25-25-50M-50 0 0-50M-50 25 25-50M-50 50 50-50M-25 50 50-25M0 50 50 0M25 50 50 25";

const centre = (grid, cell) => grid.xy(cell).map((n) => (n + 0.5) * SIDE);

/** A shape that is drawn about the origin, moved to a cell. */
function onCell(grid, cell, shape, angle = 0) {
  shape.setAttribute("transform", `translate(${centre(grid, cell)}) rotate(${angle})`);
  shape.dataset.cell = cell;
  return shape;
}

function tile(className, side = SIDE, rx = 0) {
  return svg("rect", { class: className, x: -side / 2, y: -side / 2, width: side, height: side, rx });
}

function roomShapes({ grid, walls, marks, dead }) {
  const shapesOn = (cell) => {
    const [x, y] = grid.xy(cell);
    return [
      walls.includes(cell) ? tile("brick", 92, 10) : tile((x + y) % 2 ? "floor odd" : "floor"),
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
    tile("glow", 106, 18),
    tile("edge", 84, 9),
    tile("boards", 64, 3),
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

/** Pieces are placed by style, which can slide, where the attribute cannot. */
function place(grid, cell, piece) {
  const [x, y] = centre(grid, cell);
  piece.style.transform = `translate(${x}px, ${y}px)`;
  piece.dataset.cell = cell;
}

/** The solver's hints: arrows on the best pushes from here, and a dashed square where a crate stood. */
function hints({ level: { grid }, push, better = [] }) {
  const arrow = () => svg("path", { class: "arrow", d: "M-11-24v-22h-17L0-79l28 33H11v22z" });
  return [
    push?.better && onCell(grid, push.push[2], tile("ghost", 94, 12)),
    better.map(([, direction, cell]) => onCell(grid, cell, arrow(), ANGLES[direction])),
  ];
}

/** Where the moves that are typed would take the cog if every crate gave way. */
function trail({ level: { grid, walls }, frame, typed }) {
  const cells = [frame[0]];
  for (const move of typed) {
    const next = cells.at(-1) + grid.gaps[move];
    if (!walls.includes(next)) cells.push(next);
  }
  const points = cells.map((cell) => centre(grid, cell)).join(" ");
  return [svg("polyline", { class: "trail", points }), onCell(grid, cells.at(-1), svg("circle", { class: "trail end", r: 14 }))];
}

/** The board, drawn into an <svg> of class `board`. */
export function createBoard(element) {
  const [room, crates, cog, overlay] = [svg("g"), svg("g"), svg("g", { class: "cog piece" }), svg("g")];
  let drawnWalls = null;
  fill(element, room, crates, cog, overlay).classList.remove("show-dead");

  /** Labels are drawn larger where the squares are small. */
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
    /** The pieces slide to their cells for `slideMs`, unless the room is a new one. */
    draw(step, slideMs = 0) {
      const { level, frame: [cogCell, ...crateCells] } = step;
      const sameRoom = drawnWalls === level.walls; // one array, even while a live level grows
      if (!sameRoom) drawRoom(level);
      const [cogAt, ...cratesAt] = step.frame.map((cell) => square(level.grid, cell));
      element.setAttribute("aria-label", `Cog at ${cogAt}, crates at ${cratesAt.join(" ")}`);
      element.style.setProperty("--slide", `${sameRoom ? slideMs : 0}ms`);
      element.dataset.tick = step.tick;

      place(level.grid, cogCell, fill(cog, cogShapes(step.facing, level.marks.includes(cogCell))));
      crateCells.forEach((cell, n) => {
        const crate = crates.children[n];
        place(level.grid, cell, crate);
        crate.querySelector("text").textContent = step.numbers[n];
        crate.classList.toggle("parked", level.marks.includes(cell));
        crate.classList.toggle("lit", step.ending === "deadlock" && level.deadlock.cell === cell);
        crate.classList.toggle("stuck", step.push?.stuck?.includes(cell) ?? false);
      });
      fill(overlay, hints(step), step.typed && trail(step));
    },

    /** Shows or hides the dead squares, and says whether they now show. */
    toggleDeadSquares: () => element.classList.toggle("show-dead"),
  };
}
