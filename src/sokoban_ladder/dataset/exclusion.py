"""Recognise an evaluation's levels, however they are mirrored or turned."""

from sokoban_ladder.levels.difficulty import VARIANTS, Difficulty
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.rules.level import LEAGUE_LADDERS
from sokoban_ladder.rules.room import SIZE, Room, cell_set

_LAST = SIZE - 1


def room_shape(room: Room) -> tuple[int, int]:
    """The same for a room's eight images. Levels that share a room share positions, too."""
    images = []
    walls, marks = room.squares(room.walls), room.squares(room.marks)
    for turn in range(8):
        # Transposing and flipping in turn visits all eight.
        walls, marks = (
            [(y, x) if turn % 2 else (_LAST - x, y) for x, y in it] for it in (walls, marks)
        )
        images.append(
            (
                cell_set(room.cell_at(*it) for it in walls),
                cell_set(room.cell_at(*it) for it in marks),
            )
        )
    return min(images)


def shapes_of_seed(difficulty: Difficulty, seed: int) -> list[tuple[int, int]]:
    """At this difficulty, and in both of the league's variants."""
    ladders = difficulty.rungs, *(VARIANTS[name] for name in LEAGUE_LADDERS)
    places = dict.fromkeys(place for rungs in ladders for place in enumerate(rungs))
    return [
        room_shape(generate_on(rung, seed, index, to_judge=False).room) for index, rung in places
    ]
