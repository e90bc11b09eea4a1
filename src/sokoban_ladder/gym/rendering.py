"""This module draws a position: as planes of 0 and 1 for an agent, or as text or pixels."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.pictures import pixels
from sokoban_ladder.rules.room import SIZE, Position, Room, draw

Planes = NDArray[np.uint8]
Extent = tuple[int, int]  # rows and columns

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}
SHAPE = (4, SIZE, SIZE)


def planes_space(extent: Extent = (SIZE, SIZE)) -> spaces.Space[Any]:
    """Return the observation space: four grids of 0 and 1, each of `extent` (rows, columns).

    The grids show the walls, the goal squares, the crates and the player.
    """
    return spaces.Box(0, 1, (4, *extent), np.uint8)


def planes_of(room: Room, position: Position, extent: Extent = (SIZE, SIZE)) -> Planes:
    """Return four grids of 0 and 1, each indexed [y, x]: the walls, goals, crates and player.

    A board that is smaller than `extent` (rows, columns) is padded with wall.
    """
    area = room.width * room.height
    # The four planes are laid end to end in one integer, so that one call unpacks them all.
    bits = (
        room.walls
        | room.marks << area
        | position.crates << (2 * area)
        | 1 << (3 * area + position.cog)
    )
    data = np.frombuffer(bits.to_bytes(area // 2 + 1, "little"), np.uint8)
    cells = np.unpackbits(data, count=4 * area, bitorder="little")
    planes = cells.reshape(4, room.height, room.width)
    if planes.shape[1:] == extent:
        return planes
    padded = np.zeros((4, *extent), np.uint8)
    padded[0] = 1
    padded[:, : room.height, : room.width] = planes
    return padded


def checked_render_mode(mode: str | None) -> str | None:
    """Return the render mode, or raise InputError if it is unknown."""
    if mode not in (None, *METADATA["render_modes"]):
        raise InputError(f"render_mode= must be ansi or rgb_array, not {mode!r}")
    return mode


def picture(room: Room, position: Position, mode: str | None, extent: Extent = (0, 0)) -> Any:
    """Return a position drawn as text if `mode` is "ansi", or as an image if it is "rgb_array".

    Return None for any other mode. An image is padded with wall squares to `extent` (rows,
    columns), so that every frame of a video has the same size.
    """
    rows = draw(room, position)
    if mode == "rgb_array":
        height = max(extent[0], room.height)
        width = max(extent[1], room.width)
        empty_rows = [""] * (height - room.height)
        return pixels([row.ljust(width, "#") for row in rows + empty_rows])
    return "\n".join(rows) if mode == "ansi" else None
