"""Proven optimal solutions, in LURD notation: a small letter walks and a capital pushes."""

from sokoban_ladder.rules.board import Position, Room
from sokoban_ladder.search.backward import search_backward
from sokoban_ladder.search.by_moves import fewest_moves_line
from sokoban_ladder.search.door import position_words, room_words
from sokoban_ladder.search.jit import kernel
from sokoban_ladder.search.lines import shortest_line
from sokoban_ladder.search.words import NONE, Word, pull_range, push_range


def fewest_pushes(room: Room, start: Position) -> str | None:
    """A solution in the fewest pushes, and then the fewest moves. None proves there is none."""
    floor, marks, squares, crates, cog = _as_words(room, start)
    if not squares:
        return None
    found = search_backward(floor, [marks], squares, until=(crates, cog))
    return shortest_line(floor, squares, crates, cog, found.indexed())


def fewest_moves(room: Room, start: Position) -> str | None:
    """A solution in the fewest moves. None proves that there is none."""
    floor, marks, squares, crates, cog = _as_words(room, start)
    return fewest_moves_line(floor, marks, squares, crates, cog) if squares else None


def pushes_in(solution: str) -> int:
    return sum(map(solution.count, "UDLR"))


def _as_words(room: Room, start: Position) -> tuple[Word, Word, Word, Word, Word]:
    floor, marks = room_words(room)
    crates, cog = position_words(room, start, marks.bit_count())
    return floor, marks, _useful_squares(floor, marks, crates), crates, cog


@kernel("u8(u8, u8, u8)")
def _useful_squares(floor: Word, marks: Word, crates: Word) -> Word:
    """Squares on some crate's way from the start to a mark; none if a start or a mark is not."""
    alive = pull_range(floor, marks)
    squares = push_range(floor, crates, alive)
    return NONE if crates & ~alive or marks & ~squares else squares
