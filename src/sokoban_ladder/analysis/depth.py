"""How far ahead a player must look before anything looks like progress."""

from functools import lru_cache
from math import inf

from sokoban_ladder.rules.moves import after_push, region
from sokoban_ladder.rules.room import Cells, Position, Room, ascending
from sokoban_ladder.search.tablebase import Tablebase

_MOST_PLACEMENTS, _MOST_POSITIONS = 1_000_000, 50_000


@lru_cache(maxsize=16)
def _pushes_alone(room: Room) -> list[dict[int, int]]:
    """For each mark, the pushes that bring a lone crate there, with the cog anywhere."""
    tables = []
    for mark in ascending(room.marks):
        pushes, queue = {mark: 0}, [mark]
        for cell in queue:
            for step in room.offsets.values():
                before = cell + step
                if (
                    before not in pushes
                    and room.floor >> before & 1
                    and room.floor >> before + step & 1
                ):
                    pushes[before] = pushes[cell] + 1
                    queue.append(before)
        tables.append(pushes)
    return tables


def distance(room: Room, crates: Cells) -> float:
    """The cheapest way to match the crates to the marks, each as if it were alone."""
    cheapest, alone = {0: 0.0}, _pushes_alone(room)  # by the marks that are taken
    for crate in ascending(crates):
        before, cheapest = cheapest, {}
        for taken, cost in before.items():
            for mark, pushes in enumerate(alone):
                if crate in pushes and not taken >> mark & 1:
                    more = taken | 1 << mark
                    cheapest[more] = min(cheapest.get(more, inf), cost + pushes[crate])
    return min(cheapest.values(), default=inf)


@lru_cache(maxsize=64)
def depth(room: Room, start: Position) -> int | None:
    """The fewest pushes to a winnable position of smaller distance, if that is quickly found."""
    if room.placements > _MOST_PLACEMENTS:
        return None
    table, here = Tablebase(room), distance(room, start.crates)
    queue, seen = [(start, 0)], set[tuple[Cells, Cells]]()
    for position, pushes in queue:
        if len(queue) > _MOST_POSITIONS:
            break
        for push, left in table.pushes_left_after(position).items():
            after = after_push(room, position, push)
            if left is not None and (key := (after.crates, region(room, after))) not in seen:
                if distance(room, after.crates) < here:
                    return pushes + 1
                seen.add(key)
                queue.append((after, pushes + 1))
    return None
