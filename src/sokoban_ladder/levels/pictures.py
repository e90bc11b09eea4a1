"""A board in pixels: for the environments' videos, and with coordinates for a model."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

_GLYPHS = "# .$*@+"
_TILE = 16
_MOST_PIXELS, _LARGE_TILE, _SMALL_TILE = 1536, 48, 24  # providers shrink a larger picture
_GRID = (176, 168, 150)


def pixels(rows: Sequence[str], tile: int = _TILE) -> NDArray[np.uint8]:
    tiles = _tiles(tile)[[[_GLYPHS.index(glyph) for glyph in row] for row in rows]]
    return tiles.transpose(0, 2, 1, 3, 4).reshape(len(rows) * tile, -1, 3)


def png_of(rows: Sequence[str]) -> bytes:
    """With a grid, each column's x above it, and each row's y to its left."""
    from PIL import Image, ImageDraw, ImageFont

    width, height = len(rows[0]), len(rows)
    tile = max(_SMALL_TILE, min(_LARGE_TILE, _MOST_PIXELS // (max(width, height) + 1)))
    board = pixels(rows, tile).copy()
    board[::tile], board[:, ::tile] = _GRID, _GRID
    picture = Image.new("RGB", ((width + 1) * tile, (height + 1) * tile), "white")
    picture.paste(Image.fromarray(board), (tile, tile))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(0.6 * tile)
    for x, y in [(it, -1) for it in range(width)] + [(-1, it) for it in range(height)]:
        pen.text(((x + 1.5) * tile, (y + 1.5) * tile), str(max(x, y)), "black", font, "mm")
    picture.save(file := BytesIO(), "PNG")
    return file.getvalue()


@cache
def _tiles(tile: int) -> NDArray[np.uint8]:
    y, x = np.abs(np.mgrid[:tile, :tile] - (tile - 1) / 2) * _TILE / tile
    square, circle = np.maximum(x, y), np.hypot(x, y)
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
