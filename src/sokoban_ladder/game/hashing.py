"""gameHash: the league's fingerprint of the game after a tick."""

from collections.abc import Sequence
from functools import lru_cache
from operator import lshift

from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.rules.board import Cells, Room, parked

_OFFSET, _PRIME, _WORD = 0xCBF29CE484222325, 0x100000001B3, (1 << 64) - 1
_LANE = 128  # bits, so that a word times the prime stays in its lane
_OUTCOME_CODES = {outcome: code for code, outcome in enumerate(Outcome)}


@lru_cache(maxsize=64)
def _cell_words(room: Room, crates: Cells) -> list[int]:
    return [
        (room.walls >> cell & 1) + 2 * (room.marks >> cell & 1) + 4 * (crates >> cell & 1)
        for cell in range(room.width * room.height)
    ]


def hashed_words(
    plays: Sequence[LevelPlay], level_count: int, blocked: int, tick: int
) -> list[int]:
    now = plays[-1]
    words = [len(plays) - 1, now.moves, *now.level.room.xy(now.position.cog)]
    words += _cell_words(now.level.room, now.position.crates)
    words += now.parked, now.placed, now.pushes, blocked
    for play in plays:
        running = play.outcome is Outcome.RUNNING
        record = parked(play.level.room, play.level.start) if running else play.placed
        words += _OUTCOME_CODES[play.outcome], record
    words += (_OUTCOME_CODES[Outcome.UNREACHED], 0) * (level_count - len(plays))
    words.append(tick)
    return words


def game_hashes(ticks: Sequence[Sequence[int]]) -> list[int]:
    """The hash of each tick's words. All are hashed at once, each in a lane of one long number."""
    lanes = range(0, _LANE * len(ticks), _LANE)
    ones = sum(1 << lane for lane in lanes)
    value, mask = _OFFSET * ones, _WORD * ones
    for column in zip(*ticks, strict=True):
        if column.count(column[0]) < len(column):
            value ^= sum(map(lshift, column, lanes))
        elif column[0]:
            value ^= column[0] * ones
        value = (value * _PRIME) & mask
        value ^= (value >> 29) & mask
    return [(value >> lane) & _WORD for lane in lanes]
