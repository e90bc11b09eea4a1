"""The one way into the search. Kernels check nothing, so a board is checked as it becomes words."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.rules.room import Cells, Position, Room, ascending
from sokoban_ladder.rules.solver_limits import past_the_limits
from sokoban_ladder.search.words import Shape, Word, shape_of, to_word


class RoomWords(NamedTuple):
    """A room for the kernels, and the function that makes a word of any of its cells."""

    shape: Shape
    floor: Word
    marks: Word
    word: Callable[[Cells], Word]


@lru_cache(maxsize=64)
def room_words(room: Room) -> RoomWords:
    room.check()
    if error := past_the_limits(room):
        raise error
    if room.is_ten_by_ten:
        return RoomWords(None, to_word(room.floor), to_word(room.marks), to_word)
    bits = {cell: 1 << bit for bit, cell in enumerate(ascending(room.floor))}

    def word(cells: Cells) -> Word:
        return sum(bits[cell] for cell in ascending(cells))

    return RoomWords(shape_of(room), word(room.floor), word(room.marks), word)


def position_words(room: Room, position: Position, crates: int) -> tuple[Word, Word]:
    """The crates and the cog, for a search of this many crates."""
    if (given := position.crates.bit_count()) != crates:
        raise InputError(f"{counted(given, 'crate')} in a room that takes {crates}")
    cog = 1 << position.cog if position.cog >= 0 else 0
    if position.crates & ~room.floor or not cog & room.floor & ~position.crates:
        raise InputError("each crate, and the cog, stands on floor of its own")
    word = room_words(room).word
    return word(position.crates), word(cog)
