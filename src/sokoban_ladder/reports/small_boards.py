"""This module draws small boards for a report, and picks the puzzles that a horizon's page shows.

A board is a few SVG paths, which the page's styles colour. A large board would need too long a
path, so it is an image with one pixel for each square.
"""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Sequence
from io import BytesIO
from typing import NamedTuple

from sokoban_ladder.tasks.result_set import Result, ResultSet

_MOST_BOARDS = 128
_MOST_SQUARES_AS_PATHS = 400
_WALL_RUN = re.compile("#+")
_CRATE = "m.12.12h.76v.76h-.76z"
# For each class of the styles, the glyphs that it draws, and its shape from a square's corner.
_SHAPES = {
    "crate": ("$", _CRATE),
    "crate parked": ("*", _CRATE),
    "cog": ("@+", "m.5.1a.4.4 0 1 0 .01 0z"),
    "mark": (".+", "m.5.31a.19.19 0 1 0 .01 0z"),
}
_PIXELS = {"#": "5f6b7a", "$": "c98a36", "*": "4ea562", ".": "23753a", "@": "4796f5", "+": "4796f5"}
_FLOOR_PIXEL = "f4ead6"


class PuzzleWall(NamedTuple):
    """A `PuzzleWall` holds the answers that a horizon's page shows as boards, the shortest first.

    The first `within_horizon` of them are to puzzles no longer than the player's horizon.
    """

    results: list[Result]
    within_horizon: int | None  # None if the player has no horizon


def puzzle_wall(results: ResultSet, horizon: float | None) -> PuzzleWall:
    """Return the answers to show as boards. Of very many, they are an evenly spaced sample."""
    # Boards of unknown length come last. The outcome plays no part, so the sample is fair.
    ordered = sorted(results, key=lambda result: (not result.row.pushes, result.row.pushes or 0))
    count = min(len(ordered), _MOST_BOARDS)
    shown = [ordered[number * len(ordered) // count] for number in range(count)]
    if horizon is None:
        return PuzzleWall(shown, within_horizon=None)
    lengths = [result.row.pushes for result in shown if result.row.pushes]
    if not any(result.row.solved for result in results if result.row.pushes):
        return PuzzleWall(shown, within_horizon=0)  # the figure is then only an upper bound
    return PuzzleWall(shown, within_horizon=sum(pushes <= horizon for pushes in lengths))


def board_svg(rows: Sequence[str], stuck: Collection[tuple[int, int]] = ()) -> str:
    """Return a board as SVG markup. `stuck` holds the (x, y) of any crates to outline."""
    width = max(map(len, rows))
    height = len(rows)
    if width * height > _MOST_SQUARES_AS_PATHS:
        parts = [f'<image width="{width}" height="{height}" href="{_image(rows, width)}"/>']
    else:
        parts = [f'<path class="floor" d="M0 0h{width}v{height}H0z"/>', *_paths(rows)]
    parts.append(_path("stuck", _CRATE, stuck))
    return f'<svg class="small-board" viewBox="0 0 {width} {height}">{"".join(parts)}</svg>'


def _paths(rows: Sequence[str]) -> list[str]:
    """Return one path for a board's walls, and one for each kind of thing on it."""
    walls = "".join(
        f"M{run.start()} {y}H{run.end()}v1H{run.start()}z"
        for y, row in enumerate(rows)
        for run in _WALL_RUN.finditer(row)
    )
    paths = [f'<path class="wall" d="{walls}"/>']
    for name, (glyphs, shape) in _SHAPES.items():
        squares = (
            (x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph in glyphs
        )
        paths.append(_path(name, shape, squares))
    return paths


def _path(name: str, shape: str, squares: Iterable[tuple[int, int]]) -> str:
    """Return a path of the class `name` with `shape` on each of `squares`, or "" if none."""
    outline = "".join(f"M{x} {y}{shape}" for x, y in squares)
    return f'<path class="{name}" d="{outline}"/>' if outline else ""


def _image(rows: Sequence[str], width: int) -> str:
    """Return a data URL of a PNG that has one pixel for each square of a board."""
    from PIL import Image  # slow to import, and most reports have no large board

    # A glyph's own code is its place in the palette.
    glyphs = "".join(row.ljust(width) for row in rows).encode("ascii", errors="replace")
    palette = "".join(_PIXELS.get(chr(code), _FLOOR_PIXEL) for code in range(max(glyphs) + 1))
    image = Image.frombytes("P", (width, len(rows)), glyphs)
    image.putpalette(bytes.fromhex(palette))
    file = BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
