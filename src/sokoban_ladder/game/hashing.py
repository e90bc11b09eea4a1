"""gameHash: the league's fingerprint of the game after a tick."""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import and_, or_

from sokoban_ladder.game.history import LevelPlay, Outcome, Tick
from sokoban_ladder.rules.room import Room, ascending, parked

# After a tick: the level's moves, crates parked now and at most, its pushes, all blocked moves.
Counters = tuple[int, int, int, int, int]

_OFFSET, _PRIME, _WORD = 0xCBF29CE484222325, 0x100000001B3, (1 << 64) - 1
_OUTCOME_CODES = {outcome: code for code, outcome in enumerate(Outcome)}


@lru_cache(maxsize=8)
def _room_words(room: Room) -> list[int]:
    cells = range(room.width * room.height)
    return [(room.walls >> cell & 1) + 2 * (room.marks >> cell & 1) for cell in cells]


def game_hashes(
    plays: Sequence[LevelPlay], level_count: int, ticks: Sequence[Tick], counts: Sequence[Counters]
) -> list[int]:
    """The hash after each tick of the last turn. Each is made in a lane of one long number."""
    layout = "<" + "Q8x" * len(ticks)  # a word times the prime stays in its lane

    def lanes(words: Iterable[int]) -> int:
        return int.from_bytes(struct.pack(layout, *words), "little")

    *earlier, now = plays
    room, ones, crates = now.level.room, lanes([1] * len(ticks)), [it.after.crates for it in ticks]
    moves, *counters = map(lanes, zip(*counts, strict=True))
    cog = map(lanes, zip(*(room.xy(it.after.cog) for it in ticks), strict=True))
    cells = [it * ones for it in _room_words(room)]
    always, ever = reduce(and_, crates), reduce(or_, crates)
    for cell in ascending(ever):
        cells[cell] += 4 * (ones if always >> cell & 1 else lanes(it >> cell & 1 for it in crates))
    words = [len(earlier) * ones, moves, *cog, *cells, *counters]
    words += (it * ones for play in earlier for it in (_OUTCOME_CODES[play.outcome], play.placed))
    running = [(_OUTCOME_CODES[Outcome.RUNNING], parked(room, now.level.start))] * len(ticks)
    if now.outcome is not Outcome.RUNNING:
        running[-1] = _OUTCOME_CODES[now.outcome], now.placed
    words += map(lanes, zip(*running, strict=True))
    words += (_OUTCOME_CODES[Outcome.UNREACHED] * ones, 0) * (level_count - len(plays))
    words.append(lanes(it.number for it in ticks))

    value, mask = _OFFSET * ones, _WORD * ones
    for word in words:
        value = (value ^ word) * _PRIME & mask
        value ^= value >> 29 & mask
    return [*struct.unpack(layout, value.to_bytes(16 * len(ticks), "little"))]
