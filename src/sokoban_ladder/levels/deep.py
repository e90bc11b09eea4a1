"""Deep puzzles: for half their length or more, no push looks like progress."""

from hashlib import sha256

from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.rules.room import BOARD, Position, Room

LONGEST, MOST_FLOOR = 64, 40
# In positions, searched or remembered, of which a core does about forty million a second.
_WORK_FOR_A_START, _WORK = 4_000_000, 80_000_000
_LONGEST_WITH_A_START = 44
# Floors and marks that between them hold a puzzle of every length from 16 up, for a climb that
# runs out of work. So no puzzle takes longer than that work does.
RESERVE = ((0x0EFEF647FEF86818, 0x0000004000080808), (0x50DCD7FECED81F1E, 0x000000C084000000))


def deep_puzzle(name: str, pushes: int) -> Level:
    """A pure function of its arguments, with four crates in a room of 30 to 40 squares."""
    from sokoban_ladder.search.climbing import climbed  # compiled only for those who ask

    digest = sha256(f"{name} {pushes}".encode()).digest()
    key, found = int.from_bytes(digest[:8]), None
    # So that the number of crates that start parked says as little of the length as it can.
    if pushes not in (1, 3) and pushes <= _LONGEST_WITH_A_START:
        starts = range(2 if pushes < 6 else 1 if pushes < 10 else 0, 4)
        found = climbed(key, pushes, starts[digest[8] % len(starts)], _WORK_FOR_A_START)
    found = found or climbed(key, pushes, work=_WORK)
    for room in RESERVE:
        found = found or climbed(key, pushes, room=room)
    assert found, "no short climb needs a thousandth of that work"
    return level_of_words(found, pushes)


def level_of_words(words: list[int], pushes: int) -> Level:
    from sokoban_ladder.search.words import to_cells

    floor, marks, crates, cog = map(to_cells, words)
    return Level(
        Room(BOARD ^ floor, marks), Position(crates, cog.bit_length() - 1), tier_of(pushes), pushes
    )
