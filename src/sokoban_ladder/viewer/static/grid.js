// The board's geometry. Nothing else knows its size, or how its cells are numbered.

/** A level's grid. Today's presentations state no size, as every room has the same one. */
export function gridOf({ width = 10, height = 10 }) {
  return {
    width,
    height,
    cells: Array.from({ length: width * height }, (_, cell) => cell),
    xy: (cell) => [cell % width, Math.floor(cell / width)],
  };
}
