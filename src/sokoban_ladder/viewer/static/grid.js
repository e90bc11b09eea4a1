// The board's geometry. Nothing else knows its size, or how its cells are numbered.

/** A level's grid. A level on the league's board states no size. */
export function gridOf({ width = 10, height = 10 }) {
  return {
    width,
    height,
    cells: Array.from({ length: width * height }, (_, cell) => cell),
    xy: (cell) => [cell % width, Math.floor(cell / width)],
  };
}
