"""This module holds the game's three tests for a deadlock, a position that cannot be won.

The tests never flag a winnable position, but they miss some lost ones.
"""

from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.rules.moves import can_push
from sokoban_ladder.rules.room import Cells, Position, Room, ascending


class DeadlockKind(StrEnum):
    """A `DeadlockKind` says why a position is unwinnable, such as that no crate can be pushed."""

    DEAD_SQUARE = "dead_square"  # a crate stands where it can reach no marked square
    FROZEN_BLOCK = "frozen_block"  # an unparked crate is in a 2 × 2 block of crates and walls
    NO_PUSH = "no_push"  # the cog can push no crate


class Deadlock(NamedTuple):
    """A `Deadlock` says why a position is lost, and gives the cell of a crate that is stuck."""

    kind: DeadlockKind
    crate: int


def find_deadlock(room: Room, position: Position) -> Deadlock | None:
    """Return a reason why the position can no longer be won, or None if none is found.

    Three tests are tried in order: a crate that can reach no goal, a crate off the goals in a 2 × 2
    block of crates and walls, and no legal push. They miss some lost positions.
    """
    unparked = position.crates & ~room.marks
    if stranded := unparked & room.dead_squares:
        return Deadlock(DeadlockKind.DEAD_SQUARE, ascending(stranded)[0])

    # A 2 × 2 block is named by its north-west cell.
    solid = room.walls | position.crates
    width = room.width
    solid_blocks = solid & (solid >> 1) & (solid >> width) & (solid >> (width + 1))
    blocks_with_unparked = unparked | unparked >> 1 | unparked >> width | unparked >> (width + 1)
    if frozen := solid_blocks & blocks_with_unparked:
        block = (0b11 | 0b11 << width) << ascending(frozen)[0]
        return Deadlock(DeadlockKind.FROZEN_BLOCK, ascending(unparked & block)[0])

    if unparked and not can_push(room, position):
        return Deadlock(DeadlockKind.NO_PUSH, ascending(unparked)[0])
    return None


def frozen_crates(room: Room, crates: Cells) -> Cells:
    """Return those of `crates` that can never move, because walls and each other block them."""
    while True:
        solid = room.walls | crates
        blocked = crates
        for offset in (1, room.width):
            blocked &= (solid << offset) | (solid >> offset)
        if blocked == crates:
            return crates
        crates = blocked


def squares_in_reach(room: Room, crates: Cells) -> Cells:
    """Return the squares that any of `crates` could be pushed to if no other crate blocked it.

    Squares from which a crate could never reach a goal are left out.
    """
    floor = room.floor
    alive = room.floor & ~room.dead_squares
    reached = crates
    before = 0
    while reached != before:
        before = reached
        for offset in (1, room.width):
            reached |= ((reached & (floor << offset)) << offset) & alive
            reached |= ((reached & (floor >> offset)) >> offset) & alive
    return reached
