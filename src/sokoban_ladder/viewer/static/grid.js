// This module holds the board's geometry. No other module knows the board's size, or how its cells are numbered.

const LEAGUE_SIDE = 10;

/** Return a function that says whether a cell is one of `cells`. */
function isAmong(cells) {
  const set = new Set(cells);
  return (cell) => set.has(cell);
}

/**
 * Return a level's grid: the `columns` and `rows` that are shown, the functions `xy` and `cellAt` between a cell and
 * its coordinates, the `offsets` that a move in each direction adds to a cell, and tests of what is on a cell.
 * A level on the league's board states no size. A small level from a file is padded with walls, which are not shown.
 */
export function gridOf(level) {
  const width = level.width ?? LEAGUE_SIDE;
  const height = level.height ?? LEAGUE_SIDE;
  const xy = (cell) => [cell % width, Math.floor(cell / width)];
  const cellAt = (x, y) => width * y + x;
  const isWall = isAmong(level.walls);
  let columns = width;
  let rows = height;
  const isPadded = level.width === undefined && Boolean(level.title);
  if (isPadded) {
    // Show the floor, and one wall beyond it.
    const allCells = Array.from({ length: width * height }, (_, cell) => cell);
    const floor = allCells.filter((cell) => !isWall(cell)).map(xy);
    columns = Math.max(...floor.map(([x]) => x)) + 2;
    rows = Math.max(...floor.map(([, y]) => y)) + 2;
  }
  const offsets = { U: -width, D: width, L: -1, R: 1 };
  const isMark = isAmong(level.marks);
  const isDead = isAmong(level.dead);
  return { width, offsets, columns, rows, xy, cellAt, isWall, isMark, isDead };
}
