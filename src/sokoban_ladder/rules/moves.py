"""How the cog walks and pushes."""

from collections.abc import Iterator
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
    crate: int
    direction: Direction

    def approach(self, room: Room) -> int:
        return self.crate - room.offsets[self.direction]

    def landing(self, room: Room) -> int:
        return self.crate + room.offsets[self.direction]


def step(room: Room, position: Position, move: str) -> Position:
    """The push rule. A wait or a blocked move gives the same position back."""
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
    return step(room, Position(position.crates, push.approach(room)), push.direction)


def follow_crates(crates: tuple[int, ...], after: Position) -> tuple[int, ...]:
    """Crates in the same order one move later: the cog stands where a pushed crate stood."""
    if after.cog not in crates:
        return crates
    (landing,) = (cell for cell in ascending(after.crates) if cell not in crates)
    return tuple(landing if cell == after.cog else cell for cell in crates)


def flood(reached: Cells, free: Cells, width: int) -> Cells:
    while True:
        wider = (reached | reached << 1 | reached >> 1 | reached << width | reached >> width) & free
        if wider == reached:
            return reached
        reached = wider


@lru_cache(maxsize=256)
def region(room: Room, position: Position) -> Cells:
    """Where the cog can walk without pushing."""
    return flood(1 << position.cog, room.floor ^ position.crates, room.width)


def legal_pushes(room: Room, position: Position) -> list[Push]:
    reachable, free = region(room, position), room.floor ^ position.crates
    return [
        Push(crate, direction)
        for crate in ascending(position.crates)
        for direction, offset in room.steps
        if reachable >> crate - offset & 1 and free >> crate + offset & 1
    ]


def can_push(room: Room, position: Position) -> bool:
    """Whether `legal_pushes` has any, without listing them."""
    crates, reachable = position.crates, region(room, position)
    free = room.floor ^ crates
    return any(
        crates & (reachable << gap & free >> gap | reachable >> gap & free << gap)
        for gap in (1, room.width)
    )


@lru_cache(maxsize=256)  # a plan is made, and then played
def walk(room: Room, position: Position, goal: int) -> str | None:
    """The breadth-first path to a cell, trying U, D, L, R in that order; None if there is none."""
    unseen = room.floor ^ position.crates ^ 1 << position.cog
    paths = [(position.cog, "")]
    for cell, path in paths:
        if cell == goal:
            return path
        for direction, offset in room.steps:
            if unseen >> cell + offset & 1:
                unseen ^= 1 << cell + offset
                paths.append((cell + offset, path + direction))
    return None


def moves_of_push(room: Room, position: Position, push: Push) -> str | None:
    """The walk to the crate and the push itself; None unless the push is legal."""
    if (room.walls | position.crates) >> push.landing(room) & 1:
        return None
    path = walk(room, position, push.approach(room))
    return None if path is None else path + push.direction


def pushes_of(room: Room, cog: int, solution: str) -> Iterator[Push]:
    """The pushes of a solution in LURD notation."""
    for letter in solution:
        cog += room.offsets[letter.upper()]
        if letter in DIRECTIONS:
            yield Push(cog, letter)
