"""A position as planes for an agent, and as text or pixels for a person."""

from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.rules.board import SIZE, Position, Room, draw

Planes = NDArray[np.uint8]
Extent = tuple[int, int]  # rows and columns

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}
SHAPE = (4, SIZE, SIZE)
_TILE = 16
_GLYPHS = "# .$*@+"


def planes_space(extent: Extent = (SIZE, SIZE)) -> spaces.Space[Any]:
    return spaces.Box(0, 1, (4, *extent), np.uint8)


def planes_of(room: Room, position: Position, extent: Extent = (SIZE, SIZE)) -> Planes:
    """Wall, marked, crate and cog, each indexed [y, x]. A smaller board is filled out with wall."""
    area = room.width * room.height
    packed = (
        room.walls | room.marks << area | position.crates << 2 * area | 1 << 3 * area + position.cog
    )
    data = np.frombuffer(packed.to_bytes(area // 2 + 1, "little"), np.uint8)
    own = np.unpackbits(data, count=4 * area, bitorder="little").reshape(4, room.height, room.width)
    if own.shape[1:] == extent:
        return own
    planes = np.zeros((4, *extent), np.uint8)
    planes[0], planes[:, : room.height, : room.width] = 1, own
    return planes


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *METADATA["render_modes"]):
        raise InputError(f"render_mode is ansi or rgb_array, not {mode!r}")
    return mode


def picture(room: Room, position: Position, mode: str | None, extent: Extent = (0, 0)) -> Any:
    """Pixels fill `extent`, so that every frame of a video has one size."""
    rows = draw(room, position)
    if mode == "rgb_array":
        height, width = max(extent[0], room.height), max(extent[1], room.width)
        rows = [row.ljust(width, "#") for row in rows + [""] * (height - room.height)]
        tiles = _tiles()[[[_GLYPHS.index(glyph) for glyph in row] for row in rows]]
        return tiles.transpose(0, 2, 1, 3, 4).reshape(height * _TILE, width * _TILE, 3)
    return "\n".join(rows) if mode == "ansi" else None


@cache
def _tiles() -> Planes:
    y, x = np.abs(np.mgrid[:_TILE, :_TILE] - (_TILE - 1) / 2)
    square, circle = np.maximum(x, y), np.hypot(x, y)
    green = (35, 117, 58)
    tiles = np.full((len(_GLYPHS), _TILE, _TILE, 3), (244, 234, 214), np.uint8)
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
