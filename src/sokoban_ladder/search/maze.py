"""This module lays out a room of any size for `astar.py`, with the pushes that a lone crate needs.

Idea: a crate that is alone in the room needs no more pushes than it does among others. How many it
needs depends on the side on which the cog stands, since a crate in a doorway keeps the cog from
walking round it. A square together with such a side is called a stance.

Layout: the floor's squares are numbered from 1 in reading order, and `WALL`, which is 0, stands for
every wall. Directions are numbered U, D, L, R, so `direction ^ 1` is the opposite one. A stance is
the number `4 * square + side`. Sides between which the cog can walk share one stance.

Why it is right: a pull undoes a push, so a breadth-first search by pulls from a mark finds the
fewest pushes to that mark from every stance. Only pushing a crate can change its stance.
"""

from typing import NamedTuple

import numba
import numpy as np

from sokoban_ladder.rules.room import Cells, Room
from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.words import Array

WALL = 0
ABSENT = 0  # the stance of a crate that was taken off the board; it is 0 pushes from every mark
FAR = 0xFFFF  # more pushes than there are stances: the crate can never get there
# With more marks than this, `distances` would be too large, and matching crates to marks too slow.
MOST_MATCHED = 512


class Maze(NamedTuple):
    """A `Maze` is a room in the form that the search of large rooms takes."""

    cells: Array  # by square: its cell in the room
    neighbours: Array  # by square and direction: the next square, or `WALL`
    stances: Array  # by square and the cog's side: the stance of a crate there
    marks: Array  # the squares that are marks
    nearest: Array  # by stance: the fewest pushes to any mark
    distances: Array  # by stance and mark: the fewest pushes; it has no columns past `MOST_MATCHED`

    def squares_of(self, cells: Cells) -> Array:
        """Return the numbers of the squares that a set of the room's floor cells are."""
        return np.searchsorted(self.cells, _listed(cells)).astype(np.int32)


MAZE = numba.types.NamedTuple(
    [
        numba.int64[::1],
        numba.uint16[:, ::1],
        numba.uint16[:, ::1],
        numba.uint16[::1],
        numba.uint16[::1],
        numba.uint16[:, ::1],
    ],
    Maze,
)


def maze_of(room: Room) -> Maze:
    """Return the maze of a room. Raise LevelError if the room is faulty."""
    room.check()
    cells = _listed(room.floor | 1)  # cell 0 is a wall in every room, so it becomes square 0
    squares = np.zeros(room.width * room.height, np.uint16)
    squares[cells] = np.arange(len(cells))
    neighbours = squares[cells[:, None] + [offset for _, offset in room.steps]]
    neighbours[WALL] = WALL
    marks = squares[_listed(room.marks)]
    columns = len(marks) if len(marks) <= MOST_MATCHED else 0
    maze = Maze(
        cells=cells,
        neighbours=neighbours,
        stances=np.full_like(neighbours, ABSENT),
        marks=marks,
        nearest=np.empty(neighbours.size, np.uint16),
        distances=np.empty((neighbours.size, columns), np.uint16),
    )
    _fill_maze(maze, np.empty(neighbours.size, np.int32), np.zeros(len(cells), np.int32))
    return maze


def _listed(cells: Cells) -> Array:
    """Return the numbers of the cells in a set, lowest first."""
    packed = np.frombuffer(cells.to_bytes(cells.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little"))


@helper
def _fill_stances(maze: Maze, crate: int, queue: Array, visited_by: Array) -> None:
    """Give each side of the square `crate` its stance, by walking round a crate that stands there.

    `visited_by` has, for each square, the stance whose walk last came to it.
    """
    neighbours = maze.neighbours
    stances = maze.stances[crate]
    unassigned = 4
    for side in range(4):
        if neighbours[crate, side] == WALL:
            stances[side] = 4 * crate + side
            unassigned -= 1
    for side in range(4):
        if stances[side] != ABSENT:
            continue
        stance = 4 * crate + side
        stances[side] = stance
        unassigned -= 1
        queue[0] = neighbours[crate, side]
        visited_by[WALL] = visited_by[crate] = visited_by[queue[0]] = stance
        taken = 0
        queued = 1
        while taken < queued and unassigned:
            for direction in range(4):
                square = neighbours[queue[taken], direction]
                if visited_by[square] == stance:
                    continue
                visited_by[square] = stance
                queue[queued] = square
                queued += 1
                for other_side in range(4):
                    if neighbours[crate, other_side] == square:
                        stances[other_side] = stance
                        unassigned -= 1
            taken += 1


@helper
def _pull_from(maze: Maze, marks: Array, pushes: Array, queue: Array) -> None:
    """Fill `pushes` with the fewest that take a lone crate from each stance to one of `marks`."""
    for stance in range(len(pushes)):
        pushes[stance] = FAR
    pushes[ABSENT] = 0
    queued = 0
    for mark in marks:
        for stance in range(4 * mark, 4 * mark + 4):
            pushes[stance] = 0
            queue[queued] = stance
            queued += 1
    taken = 0
    while taken < queued:
        stance = queue[taken]
        taken += 1
        crate = stance // 4
        for side in range(4):
            cog = maze.neighbours[crate, side]
            if maze.stances[crate, side] != stance or maze.neighbours[cog, side] == WALL:
                continue
            pulled = maze.stances[cog, side]
            if pushes[pulled] == FAR:
                pushes[pulled] = pushes[stance] + 1
                queue[queued] = pulled
                queued += 1


@kernel((MAZE, numba.int32[::1], numba.int32[::1]))
def _fill_maze(maze: Maze, queue: Array, visited_by: Array) -> None:
    """Fill in a maze's `stances`, `distances` and `nearest`. The other arrays are scratch space."""
    for square in range(1, len(maze.cells)):
        _fill_stances(maze, square, queue, visited_by)
    for mark in range(maze.distances.shape[1]):
        _pull_from(maze, maze.marks[mark : mark + 1], maze.nearest, queue)
        for stance in range(len(maze.nearest)):
            maze.distances[stance, mark] = maze.nearest[stance]
    _pull_from(maze, maze.marks, maze.nearest, queue)
