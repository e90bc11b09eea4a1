"""This module says which rooms are small: those that the solver is sure to decide.

Episodes need a small room. A larger one has a search that may give up.
"""

from sokoban_ladder.rules.room import LEAGUE_CRATES, Fault, LevelError, Room

# Within these the solver is exact: a floor is one word, and every placement has a slot in memory.
SEARCH_SIDE = 30
SEARCH_FLOOR = 64
SEARCH_CRATES = 8
SEARCH_PLACEMENTS = 20_000_000


def limit_error(room: Room) -> LevelError | None:
    """Return an error that says why a room is too large to search, or None if it is not."""
    crates = room.marks.bit_count()
    floor = room.floor.bit_count()
    if crates > SEARCH_CRATES:
        return LevelError(f"{crates} crates, limit {SEARCH_CRATES}", Fault.TOO_MANY_CRATES)
    for side, unit in ((room.width, "columns"), (room.height, "rows")):
        if side > SEARCH_SIDE:
            return LevelError(f"{side} {unit}, limit {SEARCH_SIDE}", Fault.TOO_LARGE)
    if floor > SEARCH_FLOOR:
        return LevelError(f"{floor} floor squares, limit {SEARCH_FLOOR}", Fault.TOO_MUCH_FLOOR)
    if crates > LEAGUE_CRATES and room.placements > SEARCH_PLACEMENTS:
        message = f"{room.placements:,} placements of its crates, limit {SEARCH_PLACEMENTS:,}"
        return LevelError(message, Fault.TOO_MANY_PLACEMENTS)
    return None


def can_search(room: Room) -> bool:
    """Return whether a room is small, so that the solver decides every position in it."""
    return limit_error(room) is None
