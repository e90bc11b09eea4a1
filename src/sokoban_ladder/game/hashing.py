"""gameHash: the league's fingerprint of the game after a tick."""

from collections.abc import Sequence
from functools import lru_cache

from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.rules.board import SIZE, Cells, Room, parked, xy

_OUTCOME_CODES = {outcome: code for code, outcome in enumerate(Outcome)}


@lru_cache(maxsize=64)
def _cell_words(room: Room, crates: Cells) -> list[int]:
    return [
        (room.walls >> cell & 1) + 2 * (room.marks >> cell & 1) + 4 * (crates >> cell & 1)
        for cell in range(SIZE * SIZE)
    ]


def game_hash(plays: Sequence[LevelPlay], level_count: int, blocked: int, tick: int) -> int:
    now = plays[-1]
    words = [len(plays) - 1, now.moves, *xy(now.position.cog)]
    words += _cell_words(now.level.room, now.position.crates)
    words += now.parked, now.placed, now.pushes, blocked
    for play in plays:
        running = play.outcome is Outcome.RUNNING
        record = parked(play.level.room, play.level.start) if running else play.placed
        words += _OUTCOME_CODES[play.outcome], record
    words += (_OUTCOME_CODES[Outcome.UNREACHED], 0) * (level_count - len(plays))
    words.append(tick)

    value = 0xCBF29CE484222325
    for word in words:
        value = (value ^ word) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
        value ^= value >> 29
    return value
