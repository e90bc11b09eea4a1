// This module holds the board's geometry. No other module knows the board's size, or how its cells are numbered.

const LEAGUE_SIDE = 10;

/**
 * Return a level's grid: the `columns`, `rows` and `cells` that are shown, a function `xy` from a cell to its
 * coordinates, and the `offsets` that a move in each direction adds to a cell.
 * A level on the league's board states no size. A small level from a file is padded with walls, which are not shown.
 */
export function gridOf(level) {
  const width = level.width ?? LEAGUE_SIDE;
  const height = level.height ?? LEAGUE_SIDE;
  const xy = (cell) => [cell % width, Math.floor(cell / width)];
  const allCells = Array.from({ length: width * height }, (_, cell) => cell);
  let columns = width;
  let rows = height;
  const isPadded = level.width === undefined && Boolean(level.title);
  if (isPadded) {
    // Show the floor, and one wall beyond it.
    const floor = allCells.filter((cell) => !level.walls.includes(cell)).map(xy);
    columns = Math.max(...floor.map(([x]) => x)) + 2;
    rows = Math.max(...floor.map(([, y]) => y)) + 2;
  }
  const cells = allCells.filter((cell) => {
    const [x, y] = xy(cell);
    return x < columns && y < rows;
  });
  const offsets = { U: -width, D: width, L: -1, R: 1 };
  return { width, offsets, columns, rows, xy, cells };
}
