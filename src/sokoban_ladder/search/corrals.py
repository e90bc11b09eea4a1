"""This module finds the pushes that `astar.py` must try in a position, and spares it the others.

Idea: a corral is a part of the floor that the cog is shut out of, with the crates that fence it. If
something in it is unsolved, one of those crates must be pushed in the end. Suppose that every push
which could be the first of those leads into the corral, and that the cog can make them all now.
Then only those pushes need be tried. Sokoban solvers call this a PI-corral.

Layout: a `Scene` is one position, spread out over the squares of its maze (`maze.py`).

Why it is right: take a shortest solution, and bring its first push of a corral's crate to the
front. That push only frees a square outside the corral, so the pushes that came before it can still
be made, and the solution is no longer. If the corral allows no push at all, the position is lost.
"""

from typing import NamedTuple

import numba
import numpy as np

from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.maze import ABSENT, FAR, WALL, Maze
from sokoban_ladder.search.words import Array, i64

_UNVISITED = 1 << 30
_BLOCKED = _UNVISITED + 1
SHUT_OUT = 1 << 20  # the cog cannot reach a square that has so many steps, or more
_NO_CORRAL = 1 << 30  # in place of a corral's number of pushes


class Scene(NamedTuple):
    """A `Scene` is the position that the search is looking at, with an item for each square."""

    crate_at: Array  # 1 more than the number of the crate's mark, or 0 if the square is empty
    steps: Array  # the length of the cog's walk to the square
    reached: Array  # the squares that the cog can reach, nearest first
    is_inside: Array  # whether the square is in the corral
    members: Array  # the corral's squares

    @classmethod
    def empty(cls, maze: Maze) -> "Scene":
        """Return a scene with no crates in it."""
        # Squares are unsigned, which spares Numba a test for a negative index at every use.
        scene = cls(*(np.zeros(len(maze.cells), field_type) for field_type in _SCENE_TYPES))
        scene.crate_at[WALL] = 1  # a wall blocks as a crate does
        return scene


_SCENE_TYPES = [np.dtype(name) for name in ("int16", "int32", "uint16", "bool", "uint16")]
SCENE = numba.types.NamedTuple([numba.from_dtype(each)[::1] for each in _SCENE_TYPES], Scene)


@helper
def walk_from(maze: Maze, scene: Scene, cog: int) -> int:
    """Fill the scene's `steps` and `reached`, and return how many squares the cog can reach."""
    for square in range(len(scene.steps)):
        scene.steps[square] = _BLOCKED if scene.crate_at[square] else _UNVISITED
    return _flood(maze, scene, cog, i64(0), scene.reached)


@helper
def _flood(maze: Maze, scene: Scene, start: int, first_step: int, queue: Array) -> int:
    """List in `queue` the empty squares that are joined to `start`, and return their number.

    Each gets its `steps` from `start`, counted from `first_step`.
    """
    scene.steps[start] = first_step
    queue[0] = start
    taken = i64(0)
    queued = i64(1)
    while taken < queued:
        square = queue[taken]
        taken += 1
        steps = scene.steps[square] + 1
        for direction in range(4):
            beside = maze.neighbours[square, direction]
            if scene.steps[beside] == _UNVISITED:
                scene.steps[beside] = steps
                queue[queued] = beside
                queued += 1
    return queued


@helper
def stance_after(maze: Maze, crate: int, direction: int) -> int:
    """Return the stance that a push gives the crate on a square, were the crate alone.

    Return `ABSENT` if a wall forbids the push, or if the crate could reach no mark after it.
    """
    if maze.neighbours[crate, direction ^ 1] == WALL:
        return ABSENT
    stance = i64(maze.stances[maze.neighbours[crate, direction], direction ^ 1])
    return ABSENT if maze.nearest[stance] == FAR else stance


@helper
def can_move(maze: Maze, scene: Scene, crate: int) -> bool:
    """Return whether the crate on a square could be pushed, if the cog could get to any side."""
    for direction in range(4):
        behind = maze.neighbours[crate, direction ^ 1]
        ahead = maze.neighbours[crate, direction]
        is_clear = scene.crate_at[behind] <= 0 and scene.crate_at[ahead] <= 0
        if is_clear and stance_after(maze, crate, direction) != ABSENT:
            return True
    return False


@helper
def is_any_frozen(maze: Maze, scene: Scene, crates: Array) -> bool:
    """Return whether a crate that is off the marks can never move again.

    `crates` has the stances of the scene's crates. Each crate that can move is lifted off the
    board, which may free others. Those that remain are frozen.
    """
    has_lifted = True
    while has_lifted:
        has_lifted = False
        for stance in crates:
            crate = stance // 4
            if crate != WALL and scene.crate_at[crate] > 0 and can_move(maze, scene, crate):
                scene.crate_at[crate] *= -1
                has_lifted = True
    is_frozen = False
    for stance in crates:
        crate = stance // 4
        if scene.crate_at[crate] < 0:
            scene.crate_at[crate] *= -1
        elif maze.nearest[stance]:
            is_frozen = True
    return is_frozen


@helper
def _join(scene: Scene, square: int, size: int) -> int:
    """Add a square to the corral, which has `size` squares, and return its new size."""
    if square == WALL or scene.is_inside[square]:
        return size
    scene.is_inside[square] = True
    scene.members[size] = square
    return size + 1


@helper
def _grow_corral(maze: Maze, scene: Scene, seed: int, fills_marks: bool) -> tuple[int, int]:
    """Grow a corral from the empty square `seed`, and return its pushes and its number of squares.

    The pushes are `_NO_CORRAL` if a crate can be pushed without entering it, or if nothing in it is
    unsolved. An empty mark counts as unsolved only if `fills_marks`.
    """
    size = _join(scene, seed, i64(0))
    pushes = i64(0)
    is_unsolved = False
    taken = 0
    while taken < size:
        square = scene.members[taken]
        taken += 1
        is_mark = maze.nearest[4 * square] == 0
        if not scene.crate_at[square]:
            is_unsolved |= is_mark and fills_marks
            for direction in range(4):
                size = _join(scene, maze.neighbours[square, direction], size)
            continue
        is_unsolved |= not is_mark
        for direction in range(4):
            behind = maze.neighbours[square, direction ^ 1]
            ahead = maze.neighbours[square, direction]
            if scene.is_inside[behind] or stance_after(maze, square, direction) == ABSENT:
                continue
            # Whatever prevents this push must stay as it is, so it joins the corral.
            if scene.crate_at[ahead]:
                size = _join(scene, ahead, size)
            elif scene.steps[behind] >= SHUT_OUT:
                size = _join(scene, behind, size)
            elif scene.steps[ahead] >= SHUT_OUT:
                size = _join(scene, ahead, size)
                pushes += 1
            else:
                return i64(_NO_CORRAL), size
    return (pushes if is_unsolved else i64(_NO_CORRAL)), size


@helper
def clear_corral(scene: Scene, size: int) -> None:
    """Forget the scene's corral, which has `size` squares."""
    for member in range(size):
        scene.is_inside[scene.members[member]] = False


@helper
def choose_corral(maze: Maze, scene: Scene, fills_marks: bool) -> int:
    """Set the scene's corral to the one with the fewest pushes, and return its number of squares.

    Return 0 if there is none. Call `walk_from` first. `fills_marks` says that there are as many
    crates as marks.
    """
    best_seed = i64(WALL)
    fewest_pushes = i64(_NO_CORRAL)
    squares_left = 4 * len(maze.cells)  # many corrals that overlap must not take quadratic time
    for seed in range(1, len(maze.cells)):
        if scene.steps[seed] != _UNVISITED or squares_left < 0:
            continue
        _flood(maze, scene, seed, i64(SHUT_OUT), scene.members)  # one seed for each area is enough
        pushes, size = _grow_corral(maze, scene, seed, fills_marks)
        clear_corral(scene, size)
        squares_left -= size
        if pushes < fewest_pushes:
            fewest_pushes = pushes
            best_seed = seed
    return 0 if best_seed == WALL else _grow_corral(maze, scene, best_seed, fills_marks)[1]
