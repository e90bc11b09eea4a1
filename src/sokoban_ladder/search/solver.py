"""Proven optimal solutions, in LURD notation: a small letter walks and a capital pushes."""

from functools import lru_cache
from math import comb

from sokoban_ladder.rules.board import Position, Room
from sokoban_ladder.search.by_moves import line_between, moves_between
from sokoban_ladder.search.by_pushes import search_between
from sokoban_ladder.search.encoding import position_words, room_words
from sokoban_ladder.search.jit import shaped_kernel
from sokoban_ladder.search.lines import shortest_line
from sokoban_ladder.search.words import NONE, Shape, Word, pull_range, push_range
from sokoban_ladder.search.workspace import workspace


def fewest_pushes(room: Room, start: Position) -> str | None:
    """A solution in the fewest pushes, and then the fewest moves. None proves there is none."""
    shape, floor, marks, squares, crates, cog = _as_words(room, start)
    if not squares:
        return None
    with workspace.holding(comb(squares.bit_count(), marks.bit_count())):
        index = search_between(shape, floor, squares, marks, crates, cog)
        return shortest_line(shape, floor, squares, crates, cog, index)


def fewest_moves(room: Room, start: Position) -> str | None:
    """A solution in the fewest moves. None proves that there is none."""
    shape, floor, marks, squares, crates, cog = _as_words(room, start)
    if not squares:
        return None
    with workspace.holding(comb(squares.bit_count(), marks.bit_count())):
        return line_between(shape, floor, squares, (crates, cog), (marks, floor ^ marks))


@lru_cache(maxsize=64)
def count_fewest_moves(room: Room, start: Position) -> int | None:
    """The length of `fewest_moves`, which in a large room is found sooner than the moves."""
    shape, floor, marks, squares, crates, cog = _as_words(room, start)
    if not squares:
        return None
    with workspace.holding(comb(squares.bit_count(), marks.bit_count())):
        return moves_between(shape, floor, squares, (crates, cog), (marks, floor ^ marks))


def pushes_in(solution: str) -> int:
    return sum(map(solution.count, "UDLR"))


def _as_words(room: Room, start: Position) -> tuple[Shape, Word, Word, Word, Word, Word]:
    shape, floor, marks, _ = room_words(room)
    crates, cog = position_words(room, start, marks.bit_count())
    return shape, floor, marks, _useful_squares(shape, floor, marks, crates), crates, cog


@shaped_kernel("u8(u8, u8, u8)")
def _useful_squares(shape: Shape, floor: Word, marks: Word, crates: Word) -> Word:
    """Squares on some crate's way from the start to a mark; none if a start or a mark is not."""
    alive = pull_range(shape, floor, marks)
    squares = push_range(shape, floor, crates, alive)
    return NONE if crates & ~alive or marks & ~squares else squares
