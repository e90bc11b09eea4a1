"""This module measures how far ahead a player must look before anything looks like progress."""

from functools import lru_cache
from math import inf

from sokoban_ladder.analysis.outlook import UNDECIDED, Inquiry
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import after_push, legal_pushes, region
from sokoban_ladder.rules.room import Cells, Position, Room, ascending
from sokoban_ladder.rules.solver_limits import SEARCH_CRATES, can_search
from sokoban_ladder.search.tablebase import Tablebase

_MOST_PLACEMENTS = 1_000_000  # ways to place the crates, in a room whose depth is still sought
_MOST_POSITIONS = 50_000  # positions searched before giving up
_MOST_IN_A_LARGE_ROOM = 2000  # where each costs more, and lost ones are searched too


@lru_cache(maxsize=16)
def _pushes_alone(room: Room) -> list[dict[int, int]]:
    """Return, for each goal square, the fewest pushes that bring a lone crate there from each cell.

    The player is assumed to be able to reach any side of the crate.
    """
    tables = []
    for mark in ascending(room.marks):
        pushes = {mark: 0}
        queue = [mark]
        for cell in queue:
            for step in room.offsets.values():
                crate = cell + step
                cog = crate + step
                if crate not in pushes and (room.floor >> crate) & 1 and (room.floor >> cog) & 1:
                    pushes[crate] = pushes[cell] + 1
                    queue.append(crate)
        tables.append(pushes)
    return tables


def distance(room: Room, crates: Cells) -> float:
    """Return a lower bound on the pushes that bring every crate to a goal square of its own.

    Each crate's pushes are counted as if no other crate were in its way. The result is infinite if
    the crates cannot all be matched to goals.
    """
    pushes_by_mark = _pushes_alone(room)
    cheapest = {0: 0.0}  # the least cost for each set of taken marks, as bits
    for crate in ascending(crates):
        extended: dict[int, float] = {}
        for taken, cost in cheapest.items():
            for mark, pushes in enumerate(pushes_by_mark):
                if crate in pushes and not (taken >> mark) & 1:
                    now_taken = taken | (1 << mark)
                    extended[now_taken] = min(extended.get(now_taken, inf), cost + pushes[crate])
        cheapest = extended
    return min(cheapest.values(), default=inf)


@lru_cache(maxsize=64)
def depth(room: Room, start: Position) -> int | None:
    """Return how many pushes it takes, at the least, to get the crates any closer to the goals.

    This measures how far ahead a player at `start` must plan before it sees any progress. The
    pushes must keep the level winnable. Closeness is measured by the function `distance`, which
    counts each crate's pushes as if it were alone. Return None if a quick search finds no such
    pushes.
    """
    if room.placements > _MOST_PLACEMENTS or room.marks.bit_count() > SEARCH_CRATES:
        return None
    most_positions = _MOST_POSITIONS if can_search(room) else _MOST_IN_A_LARGE_ROOM
    inquiry = Inquiry(room)
    start_distance = distance(room, start.crates)
    queue = [(start, 0)]
    seen: set[tuple[Cells, Cells]] = set()
    for position, pushes in queue:
        if len(queue) > most_positions:
            break
        for after in _after_hopeful_pushes(room, position):
            key = after.crates, region(room, after)
            if key in seen:
                continue
            seen.add(key)
            if distance(room, after.crates) >= start_distance:
                queue.append((after, pushes + 1))
                continue
            # If this position is winnable, then so were all those on the way to it.
            left = inquiry.pushes_left(after)
            if left is UNDECIDED:
                return None
            if left is not None:
                return pushes + 1
    return None


def _after_hopeful_pushes(room: Room, position: Position) -> list[Position]:
    """Return the position after each legal push, but for those that are quickly seen to be lost."""
    if can_search(room):
        left_after = Tablebase(room).pushes_left_after(position).items()
        return [after_push(room, position, push) for push, left in left_after if left is not None]
    positions = (after_push(room, position, push) for push in legal_pushes(room, position))
    return [after for after in positions if not find_deadlock(room, after)]
