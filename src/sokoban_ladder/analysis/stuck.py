"""This module explains why a board is lost, by finding the fewest crates that are stuck."""

from enum import StrEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.rules.deadlock import frozen_crates, squares_in_reach
from sokoban_ladder.rules.room import Cells, Position, Room, ascending, cell_set
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.search.tablebase import Tablebase

_MOST_NAMED = 8  # crates, in one sentence


class Reason(StrEnum):
    """A `Reason` says why some crates cannot all be pushed onto goal squares."""

    DEAD_SQUARE = "dead_square"
    NO_WAY_ROUND = "no_way_round"
    FROZEN = "frozen"
    TOO_FEW_MARKS = "too_few_marks"
    IN_THE_WAY = "in_the_way"


class Stuck(NamedTuple):
    """A `Stuck` is a set of crates that make a board unwinnable, with the reason.

    They could not all reach goal squares even if every other crate were removed.
    """

    crates: Cells
    reason: Reason
    words: str


@lru_cache(maxsize=64)
def stuck_crates(room: Room, position: Position, pushed: int) -> Stuck:
    """Return a smallest set of crates that is enough to make `position` unwinnable, and why.

    The position must be unwinnable. `pushed` is the cell of the crate that was pushed last. A set
    with that crate is preferred. In a room that is too large for a table, the set is small, but
    may not be the smallest.
    """
    if room.dead_squares >> pushed & 1:
        return _explained(room, 1 << pushed)
    if not can_search(room):
        from sokoban_ladder.search.large_rooms import LargeRoomSolver  # compiled only if needed

        return _explained(room, LargeRoomSolver(room).stuck_crates(position, pushed))
    crates = ascending(position.crates)
    for size in range(1, len(crates)):
        table = Tablebase(room, size)
        for subset in sorted(combinations(crates, size), key=lambda subset: pushed not in subset):
            if table.pushes_left(Position(cell_set(subset), position.cog)) is None:
                return _explained(room, cell_set(subset))
    return _explained(room, position.crates)


def _explained(room: Room, crates: Cells) -> Stuck:
    """Return a set of stuck crates, with the reason why they are stuck."""
    names = ["({},{})".format(*square) for square in room.squares(crates)]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more squares"]
    squares = listed(names)
    if crates.bit_count() == 1:
        if crates & room.dead_squares:
            words = "is on a dead square, from which it can reach no mark"
            return Stuck(crates, Reason.DEAD_SQUARE, f"the crate at {squares} {words}")
        words = "can no longer be pushed to a mark: the cog has no way round it"
        return Stuck(crates, Reason.NO_WAY_ROUND, f"the crate at {squares} {words}")

    reach = squares_in_reach(room, crates)
    marks = (reach & room.marks).bit_count()
    if frozen_crates(room, crates) == crates:
        reason = Reason.FROZEN
        words = "are frozen together: none of them can ever move"
    elif marks < crates.bit_count():
        reachable = room.squares(reach)
        in_line = len({x for x, _ in reachable}) == 1 or len({y for _, y in reachable}) == 1
        where = "are along a wall that has" if in_line else "can between them reach"
        reason = Reason.TOO_FEW_MARKS
        words = f"{where} only {counted(marks, 'mark')}"
    else:
        reason = Reason.IN_THE_WAY
        words = "are in each other's way, and cannot all be parked"
    return Stuck(crates, reason, f"the crates at {squares} {words}")
