"""This module recognises an evaluation's levels, even mirrored or turned, to keep them out."""

from sokoban_ladder.levels.difficulty import VARIANTS, Difficulty
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.rules.level import LEAGUE_LADDERS
from sokoban_ladder.rules.room import SIZE, Room, cell_set

RoomShape = tuple[int, int]  # a room's walls and its marked squares, each as a set of cells in bits


def room_shape(room: Room) -> RoomShape:
    """Return a key for a level's walls and goals that is the same when mirrored or rotated.

    The crates are left out, because two levels with the same walls and goals can reach the same
    positions in play.
    """
    walls = room.squares(room.walls)
    marks = room.squares(room.marks)
    images = []
    for transform in (_flipped, _transposed) * 4:  # in turn, they visit all eight images
        walls = transform(walls)
        marks = transform(marks)
        wall_cells = cell_set(room.cell_at(x, y) for x, y in walls)
        mark_cells = cell_set(room.cell_at(x, y) for x, y in marks)
        images.append((wall_cells, mark_cells))
    return min(images)


def _flipped(squares: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(SIZE - 1 - x, y) for x, y in squares]


def _transposed(squares: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(y, x) for x, y in squares]


def shapes_of_seed(difficulty: Difficulty, seed: int) -> list[RoomShape]:
    """Return a key for each level generated from `seed`, so that a dataset can leave it out.

    This keeps evaluation levels out of training data. A key identifies a level's walls and goal
    squares. The levels are generated at `difficulty`, and also at each of the benchmark's two
    standard difficulty settings.
    """
    ladders = [difficulty.rungs, *(VARIANTS[name] for name in LEAGUE_LADDERS)]
    # Ladders that have the same rung at an index share that level, so it is generated once.
    distinct = dict.fromkeys((index, rung) for rungs in ladders for index, rung in enumerate(rungs))
    return [
        room_shape(generate_on(rung, seed, index, to_judge=False).room) for index, rung in distinct
    ]
