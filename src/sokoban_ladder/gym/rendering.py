"""A position as planes for an agent, and as text or pixels for a person."""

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
        return pixels([row.ljust(width, "#") for row in rows + [""] * (height - room.height)])
    return "\n".join(rows) if mode == "ansi" else None
