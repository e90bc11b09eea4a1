"""The one way into the search. Kernels check nothing, so a board is checked as it becomes words."""

from functools import lru_cache
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.rules.board import INTERIOR, MAX_CRATES, Position, Room
from sokoban_ladder.search.words import Word, to_word


class RoomWords(NamedTuple):
    floor: Word
    marks: Word


@lru_cache(maxsize=64)
def room_words(room: Room) -> RoomWords:
    if room.floor & ~INTERIOR or room.marks & ~room.floor:
        raise InputError("a room is walled all round, and its marked squares are floor")
    if not 1 <= room.marks.bit_count() <= MAX_CRATES:
        raise InputError(f"a room has 1 to {MAX_CRATES} marked squares")
    return RoomWords(to_word(room.floor), to_word(room.marks))


def position_words(room: Room, position: Position, crates: int) -> tuple[Word, Word]:
    """The crates and the cog, for a search of this many crates."""
    if (given := position.crates.bit_count()) != crates:
        raise InputError(f"{counted(given, 'crate')} in a room that takes {crates}")
    cog = 1 << position.cog if position.cog >= 0 else 0
    if position.crates & ~room.floor or not cog & room.floor & ~position.crates:
        raise InputError("each crate, and the cog, stands on floor of its own")
    return to_word(position.crates), to_word(cog)
