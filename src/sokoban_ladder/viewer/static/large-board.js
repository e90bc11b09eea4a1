// This module draws a board that is too large to read whole: a map of all of it, and a close-up that follows the cog.

import { createBoard } from "./board.js";
import { fill, html, svg } from "./dom.js";
import { frameOf } from "./frames.js";

const MOST_SHOWN_WHOLE = 30; // rows or columns; no level of an episode has more
const CLOSE_UP_SIDE = 16;
const MARGIN = 2; // the close-up moves on when fewer squares than this lie between the cog and its edge

/** Return whether a board is too large to be drawn whole with squares that can be read. */
export const isLarge = (grid) => Math.max(grid.columns, grid.rows) > MOST_SHOWN_WHOLE;

/** Return the view of the close-up that has the square (x, y) as near to its middle as the board allows. */
function viewAround(grid, [x, y]) {
  const columns = Math.min(CLOSE_UP_SIDE, grid.columns);
  const rows = Math.min(CLOSE_UP_SIDE, grid.rows);
  const first = (middle, shown, all) => Math.max(0, Math.min(all - shown, middle - Math.floor(shown / 2)));
  return { left: first(x, columns, grid.columns), top: first(y, rows, grid.rows), columns, rows };
}

/** Return `view` if it shows the cog well, and otherwise a view that is moved along each axis on which it does not. */
function viewFollowing(grid, view, [x, y]) {
  const centred = viewAround(grid, [x, y]);
  if (!view) return centred;
  const isWellInside = (place, first, count) => place >= first + MARGIN && place < first + count - MARGIN;
  return {
    ...view,
    left: isWellInside(x, view.left, view.columns) ? view.left : centred.left,
    top: isWellInside(y, view.top, view.rows) ? view.top : centred.top,
  };
}

/** Return one path that covers these cells. An element for each of thousands of cells would make the page slow. */
function cellsPath(className, grid, cells) {
  return svg("path", { class: className, d: cells.map((cell) => `M${grid.xy(cell)}h1v1h-1z`).join("") });
}

/** Create the map and the close-up of `level`. The result has their `element`, and draws a step as a board does. */
export function createLargeBoard(level) {
  const { grid } = level;
  const closeUpElement = svg("svg", { class: "board", role: "img" });
  const closeUp = createBoard(closeUpElement);
  const crates = svg("g");
  const outline = svg("rect", { class: "map-view" });
  const cog = svg("circle", { class: "map-cog", r: 0.7 });
  const map = svg(
    "svg",
    { class: "board map", role: "img", viewBox: `0 0 ${grid.columns} ${grid.rows}`, onclick: lookAt },
    svg("title", {}, "The whole board. Click a place to see it close up."),
    svg("rect", { class: "floor", width: grid.columns, height: grid.rows }),
    cellsPath("ground", grid, level.walls),
    cellsPath("map-mark", grid, level.marks),
    outline,
    cog,
    crates,
  );
  let view = null;
  let drawnStep = null;
  let drawnCrates = [];

  function drawCloseUp(slideMs) {
    closeUp.draw(drawnStep, slideMs, view);
    const box = { x: view.left, y: view.top, width: view.columns, height: view.rows };
    for (const [name, value] of Object.entries(box)) outline.setAttribute(name, value);
  }

  function lookAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM().inverse());
    view = viewAround(grid, [Math.floor(x), Math.floor(y)]);
    drawCloseUp(0);
  }

  function drawCrates(cells) {
    if (cells.every((cell, index) => cell === drawnCrates[index])) return;
    const loose = cells.filter((cell) => !grid.isMark(cell));
    fill(crates, cellsPath("map-crate", grid, loose), cellsPath("map-parked", grid, cells.filter(grid.isMark)));
    drawnCrates = cells;
  }

  return {
    element: html("div", { class: "large-board" }, closeUpElement, map),

    draw(step, slideMs) {
      const [cogCell, ...crateCells] = frameOf(step);
      const [x, y] = grid.xy(cogCell);
      drawnStep = step;
      view = viewFollowing(grid, view, [x, y]);
      cog.setAttribute("cx", x + 0.5);
      cog.setAttribute("cy", y + 0.5);
      drawCrates(crateCells);
      drawCloseUp(slideMs);
    },
  };
}
