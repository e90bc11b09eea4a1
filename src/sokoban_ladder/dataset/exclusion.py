"""Recognise an evaluation's levels, however they are mirrored or turned."""

from sokoban_ladder.game.config import VARIANTS
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.rules.board import SIZE, Room, ascending, cell_at, cell_set, xy

_LAST = SIZE - 1


def room_shape(room: Room) -> tuple[int, int]:
    """The same for a room's eight images. Levels that share a room share positions, too."""
    images = []
    walls, marks = ([*map(xy, ascending(cells))] for cells in (room.walls, room.marks))
    for turn in range(8):
        # Transposing and flipping in turn visits all eight.
        walls, marks = (
            [(y, x) if turn % 2 else (_LAST - x, y) for x, y in it] for it in (walls, marks)
        )
        images.append(
            (cell_set(cell_at(*it) for it in walls), cell_set(cell_at(*it) for it in marks))
        )
    return min(images)


def shapes_of_seed(seed: int) -> list[tuple[int, int]]:
    """In both variants."""
    places = dict.fromkeys(place for tiers, _ in VARIANTS.values() for place in enumerate(tiers))
    return [room_shape(generate_level(seed, index, tier).room) for index, tier in places]
