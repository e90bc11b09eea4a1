"""The game's three deadlock tests. They never flag a winnable position, and miss some lost ones."""

from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.rules.moves import can_push
from sokoban_ladder.rules.room import Cells, Position, Room, ascending


class DeadlockKind(StrEnum):
    DEAD_SQUARE = "dead_square"
    FROZEN_BLOCK = "frozen_block"
    NO_PUSH = "no_push"


class Deadlock(NamedTuple):
    kind: DeadlockKind
    crate: int


def find_deadlock(room: Room, position: Position) -> Deadlock | None:
    loose = position.crates & ~room.marks
    if stranded := loose & room.dead_squares:
        return Deadlock(DeadlockKind.DEAD_SQUARE, ascending(stranded)[0])

    # A 2 × 2 block is named by its north-west cell.
    solid, width = room.walls | position.crates, room.width
    full = solid & (solid >> 1) & (solid >> width) & (solid >> (width + 1))
    if frozen := full & (loose | (loose >> 1) | (loose >> width) | (loose >> (width + 1))):
        block = (0b11 | 0b11 << width) << ascending(frozen)[0]
        return Deadlock(DeadlockKind.FROZEN_BLOCK, ascending(loose & block)[0])

    if loose and not can_push(room, position):
        return Deadlock(DeadlockKind.NO_PUSH, ascending(loose)[0])
    return None


def are_frozen(room: Room, crates: Cells) -> bool:
    """Whether walls and these crates alone hold each of them, both across and along."""
    solid = room.walls | crates
    return all(not crates & ~((solid << gap) | (solid >> gap)) for gap in (1, room.width))


def squares_in_reach(room: Room, crates: Cells) -> Cells:
    """The squares, other than dead ones, that any of these crates could be pushed to alone."""
    floor, alive, reached, before = room.floor, room.floor & ~room.dead_squares, crates, 0
    while reached != before:
        before = reached
        for gap in (1, room.width):
            reached |= ((reached & (floor << gap)) << gap) & alive
            reached |= ((reached & (floor >> gap)) >> gap) & alive
    return reached
