// The board's geometry. Nothing else knows its size, or how its cells are numbered.

/** A level's grid. A level on the league's board states no size. Padding around a file's level is not shown. */
export function gridOf({ width, height, title, walls }) {
  const isPadded = width === undefined && Boolean(title);
  [width, height] = [width ?? 10, height ?? 10];
  const xy = (cell) => [cell % width, Math.floor(cell / width)];
  const cells = Array.from({ length: width * height }, (_, cell) => cell);
  const floor = isPadded ? cells.filter((cell) => !walls.includes(cell)).map(xy) : [[width - 2, height - 2]];
  const [columns, rows] = [0, 1].map((axis) => Math.max(...floor.map((square) => square[axis])) + 2);
  const gaps = { U: -width, D: width, L: -1, R: 1 }; // what a step adds to a cell
  return { width, gaps, columns, rows, xy, cells: cells.filter((cell) => xy(cell)[0] < columns && xy(cell)[1] < rows) };
}
