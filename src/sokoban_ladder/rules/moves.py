"""This module holds the rules by which the cog walks and pushes crates."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from sokoban_ladder.rules.room import (
    DIRECTIONS,
    Cells,
    Direction,
    Position,
    Room,
    ascending,
)

WAIT = "."


class Push(NamedTuple):
    """A push moves the crate on the cell `crate` one square in a direction."""

    crate: int
    direction: Direction

    def approach(self, room: Room) -> int:
        """Return the cell on which the cog must stand to make this push."""
        return self.crate - room.offsets[self.direction]

    def landing(self, room: Room) -> int:
        """Return the cell on which the crate lands."""
        return self.crate + room.offsets[self.direction]


def step(room: Room, position: Position, move: str) -> Position:
    """Return the position after one move, which is U, D, L, R or `WAIT`.

    A wait or a blocked move returns the same position.
    """
    if move == WAIT:
        return position
    offset = room.offsets[move]
    ahead = position.cog + offset
    if room.walls >> ahead & 1:
        return position
    if not position.crates >> ahead & 1:
        return Position(position.crates, ahead)
    beyond = ahead + offset
    if (room.walls | position.crates) >> beyond & 1:
        return position
    return Position(position.crates ^ (1 << ahead | 1 << beyond), ahead)


def after_push(room: Room, position: Position, push: Push) -> Position:
    """Return the position after a push, without checking that the cog can walk to it."""
    return step(room, Position(position.crates, push.approach(room)), push.direction)


def crate_landing(before: Position, after: Position) -> int:
    """Return the cell on which a crate landed, given the positions on each side of its push."""
    return (after.crates & ~before.crates).bit_length() - 1


def follow_crates(crates: tuple[int, ...], before: Position, after: Position) -> tuple[int, ...]:
    """Return the crates' cells one move later, with each crate keeping its place in the tuple.

    `crates` holds their cells in the position `before`, and `after` is the position after the move.
    """
    if before.crates == after.crates:
        return crates
    # After a push, the cog stands where the pushed crate stood.
    pushed = crates.index(after.cog)
    return (*crates[:pushed], crate_landing(before, after), *crates[pushed + 1 :])


def flood(reached: Cells, free: Cells, width: int) -> Cells:
    """Return every `free` cell that can be walked to from `reached`, on a board of this width."""
    while True:
        wider = (reached | reached << 1 | reached >> 1 | reached << width | reached >> width) & free
        if wider == reached:
            return reached
        reached = wider


@lru_cache(maxsize=256)
def region(room: Room, position: Position) -> Cells:
    """Return the cells to which the cog can walk without pushing a crate."""
    return flood(1 << position.cog, room.floor ^ position.crates, room.width)


def legal_pushes(room: Room, position: Position) -> list[Push]:
    """Return every push that the cog can walk to and make, by crate and then by direction."""
    reachable = region(room, position)
    free = room.floor ^ position.crates
    return [
        Push(crate, direction)
        for crate in ascending(position.crates)
        for direction, offset in room.steps
        if reachable >> (crate - offset) & 1 and free >> (crate + offset) & 1
    ]


def can_push(room: Room, position: Position) -> bool:
    """Return whether any push is legal. This is quicker than listing them with `legal_pushes`."""
    crates = position.crates
    width = room.width
    free = room.floor ^ crates
    approaches = 0
    for offset in (1, width):
        approaches |= (crates & (free >> offset)) >> offset  # to push right or down
        approaches |= (crates & (free << offset)) << offset  # to push left or up
    return any(ring & approaches for ring in _rings(position.cog, free, width))


def _rings(cell: int, free: Cells, width: int) -> Iterator[Cells]:
    """Yield the sets of cells that are 0, 1, 2 and more steps from `cell`, walking on `free`."""
    ring = 1 << cell
    unvisited = free & ~ring
    while ring:
        yield ring
        ring = (ring << 1 | ring >> 1 | ring << width | ring >> width) & unvisited
        unvisited ^= ring


@lru_cache(maxsize=256)  # a plan is made, and then played
def walk(room: Room, position: Position, goal: int) -> str | None:
    """Return the moves of a shortest walk to the cell `goal`, or None if there is no way.

    Where several moves lead nearer to the goal, the first of U, D, L and R is taken.
    """
    free = room.floor ^ position.crates
    if goal < 0 or not free >> goal & 1:
        return None
    cell = position.cog
    nearer_rings = []
    for ring in _rings(goal, free, room.width):
        if ring >> cell & 1:
            break
        nearer_rings.append(ring)
    else:
        return None

    moves = ""
    for ring in reversed(nearer_rings):
        for direction, offset in room.steps:
            if ring >> (cell + offset) & 1:
                moves += direction
                cell += offset
                break
    return moves


def moves_of_push(room: Room, position: Position, push: Push) -> str | None:
    """Return the moves that walk to a crate and push it, or None if the push is not legal."""
    if (room.walls | position.crates) >> push.landing(room) & 1:
        return None
    path = walk(room, position, push.approach(room))
    return None if path is None else path + push.direction


def moves_of_pushes(room: Room, position: Position, pushes: Iterable[Push]) -> str:
    """Return the moves that make some legal pushes in turn, with a shortest walk before each.

    They are in LURD notation: a small letter walks and a capital pushes.
    """
    moves = []
    for push in pushes:
        path = walk(room, position, push.approach(room))
        assert path is not None
        moves.append(path.lower() + push.direction)
        position = after_push(room, position, push)
    return "".join(moves)


def pushes_of(room: Room, cog: int, solution: str) -> Iterator[Push]:
    """Yield the pushes of a solution that starts with the cog on the cell `cog`.

    The solution is in LURD notation: a small letter walks and a capital pushes.
    """
    for letter in solution:
        cog += room.offsets[letter.upper()]
        if letter in DIRECTIONS:
            yield Push(cog, letter)
