"""This module converts rooms and positions to the 64-bit words that the kernels take.

Kernels check nothing, so each board is checked here.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from sokoban_ladder.rules.room import Cells, Position, Room, ascending, check_position
from sokoban_ladder.rules.solver_limits import limit_error
from sokoban_ladder.search.words import Shape, Word, shape_of, to_word


class RoomWords(NamedTuple):
    """A `RoomWords` is a room as 64-bit masks of squares, the form that compiled searches take.

    Its field `word` is a function that converts any set of the room's cells to such a mask.
    """

    shape: Shape
    floor: Word
    marks: Word
    word: Callable[[Cells], Word]


@lru_cache(maxsize=64)
def room_words(room: Room) -> RoomWords:
    """Return a room's floor and goals as 64-bit masks of squares, for the compiled searches.

    Raise LevelError if the room is faulty or too large to search.
    """
    room.check()
    if error := limit_error(room):
        raise error
    if room.is_ten_by_ten:
        return RoomWords(
            shape=None, floor=to_word(room.floor), marks=to_word(room.marks), word=to_word
        )
    bits = {cell: 1 << bit for bit, cell in enumerate(ascending(room.floor))}

    def word(cells: Cells) -> Word:
        return sum(bits[cell] for cell in ascending(cells))

    return RoomWords(
        shape=shape_of(room), floor=word(room.floor), marks=word(room.marks), word=word
    )


def position_words(room: Room, position: Position, crates: int) -> tuple[Word, Word]:
    """Return a position as two 64-bit masks: the crates' squares and the cog's square.

    Raise InputError unless it is a position of this room with exactly `crates` crates.
    """
    check_position(room, position, crates)
    word = room_words(room).word
    return word(position.crates), word(1 << position.cog)
