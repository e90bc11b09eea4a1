"""This module computes gameHash, the league's fingerprint of the game after a tick.

The state of the game is written as a list of 64-bit words. Each word is mixed into the hash in
turn: xor it in, multiply by the FNV prime, and xor in the result shifted right by 29 bits.

All the ticks of a turn are hashed at once. One Python integer holds a lane of 128 bits for each
tick, with that tick's word in the lane's low half. A word times the prime fits in its lane, and a
mask then clears the high halves, so no lane disturbs another.
"""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import and_, or_

from sokoban_ladder.game.history import LevelPlay, Outcome, Tick
from sokoban_ladder.rules.room import Room, ascending, parked

# After a tick: the level's moves, crates parked now and at most, its pushes, all blocked moves.
Counters = tuple[int, int, int, int, int]

_OFFSET = 0xCBF29CE484222325
_PRIME = 0x100000001B3
_WORD = (1 << 64) - 1
_OUTCOME_CODES = {outcome: code for code, outcome in enumerate(Outcome)}


@lru_cache(maxsize=8)
def _room_words(room: Room) -> list[int]:
    """Return a code for each square of a room, for hashing: 1 for a wall, 2 for a goal, else 0."""
    cells = range(room.width * room.height)
    return [(room.walls >> cell & 1) + 2 * (room.marks >> cell & 1) for cell in cells]


def game_hashes(
    plays: Sequence[LevelPlay], level_count: int, ticks: Sequence[Tick], counts: Sequence[Counters]
) -> list[int]:
    """Return a hash of the game's state after each move of the latest turn.

    `ticks` holds those moves, and `counts` the running totals after each, such as pushes made.
    `plays` holds the levels begun so far, out of the game's `level_count`.
    """
    layout = "<" + "Q8x" * len(ticks)  # a word times the prime stays in its lane

    def lanes(words: Iterable[int]) -> int:
        return int.from_bytes(struct.pack(layout, *words), "little")

    *earlier, current = plays
    room = current.level.room
    ones = lanes([1] * len(ticks))  # a word times this is that word in every lane

    # A crate adds 4 to the word of its cell.
    cells = [word * ones for word in _room_words(room)]
    crates_by_tick = [tick.after.crates for tick in ticks]
    always_crates = reduce(and_, crates_by_tick)
    for cell in ascending(reduce(or_, crates_by_tick)):
        if always_crates >> cell & 1:
            cells[cell] += 4 * ones
        else:
            cells[cell] += 4 * lanes(crates >> cell & 1 for crates in crates_by_tick)
    moves, *counters = map(lanes, zip(*counts, strict=True))
    cog_squares = [room.xy(tick.after.cog) for tick in ticks]
    cog_x, cog_y = map(lanes, zip(*cog_squares, strict=True))
    words = [len(earlier) * ones, moves, cog_x, cog_y, *cells, *counters]

    # Each level of the ladder adds its outcome and its crates placed.
    for play in earlier:
        words += (_OUTCOME_CODES[play.outcome] * ones, play.placed * ones)
    while_running = (_OUTCOME_CODES[Outcome.RUNNING], parked(room, current.level.start))
    states = [while_running] * len(ticks)
    if current.outcome is not Outcome.RUNNING:
        states[-1] = (_OUTCOME_CODES[current.outcome], current.placed)
    words += map(lanes, zip(*states, strict=True))
    words += (_OUTCOME_CODES[Outcome.UNREACHED] * ones, 0) * (level_count - len(plays))
    words.append(lanes(tick.number for tick in ticks))

    value = _OFFSET * ones
    mask = _WORD * ones
    for word in words:
        value = (value ^ word) * _PRIME & mask
        value ^= value >> 29 & mask
    return [*struct.unpack(layout, value.to_bytes(16 * len(ticks), "little"))]
