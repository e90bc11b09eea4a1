"""This module generates deep puzzles.

In a deep puzzle, no push looks like progress for half of the solution or more.
"""

from hashlib import sha256

from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.rules.room import BOARD, Position, Room

LONGEST = 64  # pushes
MOST_FLOOR = 40  # squares
# Work is counted in positions, searched or remembered. A core does about forty million a second.
# A puzzle is first sought with a chosen number of crates parked at its start, then with any.
_WORK_WITH_CHOSEN_PARKED = 4_000_000
_WORK = 80_000_000
_LONGEST_WITH_CHOSEN_PARKED = 44
# Floors and marks that between them hold a puzzle of every length from 16 up, for a climb that
# runs out of work. So no puzzle takes longer than that work does.
RESERVE = ((0x0EFEF647FEF86818, 0x0000004000080808), (0x50DCD7FECED81F1E, 0x000000C084000000))


def deep_puzzle(name: str, pushes: int) -> Level:
    """Generate a puzzle whose shortest solution takes exactly `pushes` pushes, seeded by `name`.

    The puzzle is deep, which means that it needs looking ahead: it takes at least half of the
    solution to get the crates any nearer to the goal squares than they started. It has four crates
    in a room of 30 to 40 squares.
    """
    from sokoban_ladder.search.climbing import find_puzzle  # compiled only for those who ask

    digest = sha256(f"{name} {pushes}".encode()).digest()
    key = int.from_bytes(digest[:8])
    words = None
    # The number of crates that start parked is drawn, so that it says little about the length.
    if pushes not in (1, 3) and pushes <= _LONGEST_WITH_CHOSEN_PARKED:
        choices = range(_fewest_parked(pushes), 4)
        parked = choices[digest[8] % len(choices)]
        words = find_puzzle(key, pushes, parked=parked, work=_WORK_WITH_CHOSEN_PARKED)
    if not words:
        words = find_puzzle(key, pushes, work=_WORK)
    for room in RESERVE:
        if not words:
            words = find_puzzle(key, pushes, room=room)
    assert words, "no short climb needs a thousandth of that work"
    return level_of_words(words, pushes)


def _fewest_parked(pushes: int) -> int:
    """Return the minimum number of crates that must already be on goals when a puzzle starts.

    The puzzle is being generated, and `pushes` is the number of pushes in its shortest solution.
    """
    if pushes < 6:
        return 2
    return 1 if pushes < 10 else 0


def level_of_words(words: list[int], pushes: int) -> Level:
    """Return the `Level` described by `words`, four 64-bit masks with one bit for each square.

    The masks give the floor, the goal squares, the crates and the player's figure, in that order.
    `pushes` is the number of pushes in the level's shortest solution.
    """
    from sokoban_ladder.search.words import to_cells

    floor, marks, crates, cog = map(to_cells, words)
    room = Room(walls=BOARD ^ floor, marks=marks)
    start = Position(crates=crates, cog=cog.bit_length() - 1)
    return Level(room, start, tier=tier_of(pushes), opt_pushes=pushes)
