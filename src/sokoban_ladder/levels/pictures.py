"""This module draws a board in pixels, for the environments' videos and for models."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

_GLYPHS = "# .$*@+"
_TILE = 16
_MOST_PIXELS = 1536  # providers shrink a larger picture
_LARGE_TILE = 48
_SMALL_TILE = 24
_GRID_COLOUR = (176, 168, 150)


def pixels(rows: Sequence[str], tile: int = _TILE) -> NDArray[np.uint8]:
    """Return an RGB image of a board's rows, in which each square is `tile` pixels wide."""
    glyph_numbers = [[_GLYPHS.index(glyph) for glyph in row] for row in rows]
    tiles = _tiles(tile)[glyph_numbers]
    return tiles.transpose(0, 2, 1, 3, 4).reshape(len(rows) * tile, -1, 3)


def png_of(rows: Sequence[str]) -> bytes:
    """Return a PNG image of the board that `rows` draw, with grid lines and numbered axes."""
    from PIL import Image, ImageDraw, ImageFont

    width, height = len(rows[0]), len(rows)
    tile = max(_SMALL_TILE, min(_LARGE_TILE, _MOST_PIXELS // (max(width, height) + 1)))
    board = pixels(rows, tile).copy()
    board[::tile] = _GRID_COLOUR
    board[:, ::tile] = _GRID_COLOUR
    picture = Image.new("RGB", ((width + 1) * tile, (height + 1) * tile), "white")
    picture.paste(Image.fromarray(board), (tile, tile))
    pen = ImageDraw.Draw(picture)
    has_three_digits = max(width, height) > 100
    font = ImageFont.load_default((0.45 if has_three_digits else 0.6) * tile)
    for x in range(width):
        pen.text(((x + 1.5) * tile, 0.5 * tile), str(x), fill="black", font=font, anchor="mm")
    for y in range(height):
        pen.text((0.5 * tile, (y + 1.5) * tile), str(y), fill="black", font=font, anchor="mm")
    file = BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


@cache
def _tiles(tile: int) -> NDArray[np.uint8]:
    """Return an image, `tile` pixels wide, of each kind of board square, such as wall or crate.

    The images are in the order of the board symbols in `_GLYPHS`.
    """
    # These are each pixel's distances from the centre, on the scale of a tile of 16 pixels.
    y, x = np.abs(np.mgrid[:tile, :tile] - (tile - 1) / 2) * _TILE / tile
    square = np.maximum(x, y)
    circle = np.hypot(x, y)
    green = (35, 117, 58)
    tiles = np.full((len(_GLYPHS), tile, tile, 3), (244, 234, 214), np.uint8)
    for glyphs, where, colour in (
        ("#", square < 8, (95, 107, 122)),
        (".", circle < 4, green),
        ("$", square < 7, (150, 96, 31)),
        ("$", square < 5, (219, 160, 83)),
        ("*", square < 7, green),
        ("*", square < 5, (109, 187, 125)),
        ("@+", circle < 7, (71, 150, 245)),
        ("+", circle < 3, green),
    ):
        for glyph in glyphs:
            tiles[_GLYPHS.index(glyph), where] = colour
    return tiles
