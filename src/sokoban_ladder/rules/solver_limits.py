"""The rooms that the solver can search. Any other can still be walked, drawn and checked."""

from sokoban_ladder.rules.room import LEAGUE_CRATES, Fault, LevelError, Room

# Within these the solver is exact: a floor is one word, and every placement has a slot in memory.
SEARCH_SIDE, SEARCH_FLOOR, SEARCH_CRATES, SEARCH_PLACEMENTS = 30, 64, 8, 20_000_000


def past_the_limits(room: Room) -> LevelError | None:
    """Why a room cannot be searched, if it cannot."""
    crates, floor = room.marks.bit_count(), room.floor.bit_count()
    if crates > SEARCH_CRATES:
        return LevelError(f"{crates} crates, limit {SEARCH_CRATES}", Fault.TOO_MANY_CRATES)
    for side, word in ((room.width, "columns"), (room.height, "rows")):
        if side > SEARCH_SIDE:
            return LevelError(f"{side} {word}, limit {SEARCH_SIDE}", Fault.TOO_LARGE)
    if floor > SEARCH_FLOOR:
        return LevelError(f"{floor} floor squares, limit {SEARCH_FLOOR}", Fault.TOO_MUCH_FLOOR)
    if crates > LEAGUE_CRATES and room.placements > SEARCH_PLACEMENTS:
        message = f"{room.placements:,} placements of its crates, limit {SEARCH_PLACEMENTS:,}"
        return LevelError(message, Fault.TOO_MANY_PLACEMENTS)
    return None


def can_search(room: Room) -> bool:
    return past_the_limits(room) is None
