"""Proven optimal solutions, in LURD notation: a small letter walks and a capital pushes."""

from collections.abc import Callable
from functools import lru_cache
from math import comb
from typing import TypeVar

from sokoban_ladder.rules.room import Position, Room
from sokoban_ladder.search.by_moves import line_between, moves_between
from sokoban_ladder.search.by_pushes import search_between
from sokoban_ladder.search.encoding import position_words, room_words
from sokoban_ladder.search.jit import shaped_kernel
from sokoban_ladder.search.lines import shortest_line
from sokoban_ladder.search.words import NONE, End, Shape, Word, crate_range
from sokoban_ladder.search.workspace import workspace

T = TypeVar("T")


def fewest_pushes(room: Room, start: Position) -> str | None:
    """A solution in the fewest pushes, and then the fewest moves. None proves there is none."""
    return _searched(_line_by_pushes, room, start)


def fewest_moves(room: Room, start: Position) -> str | None:
    """A solution in the fewest moves. None proves that there is none."""
    return _searched(line_between, room, start)


SEARCHES = {"pushes": fewest_pushes, "moves": fewest_moves}


@lru_cache(maxsize=64)
def count_fewest_moves(room: Room, start: Position) -> int | None:
    """The length of `fewest_moves`, which in a large room is found sooner than the moves."""
    return _searched(moves_between, room, start)


def pushes_in(solution: str) -> int:
    return sum(map(solution.count, "UDLR"))


def _searched(
    search: Callable[[Shape, Word, Word, End, End], T], room: Room, start: Position
) -> T | None:
    shape, floor, marks, _ = room_words(room)
    crates, cog = position_words(room, start, marks.bit_count())
    if not (squares := _useful_squares(shape, floor, marks, crates)):
        return None
    with workspace.holding(comb(squares.bit_count(), marks.bit_count())):
        return search(shape, floor, squares, (crates, cog), (marks, floor ^ marks))


def _line_by_pushes(shape: Shape, floor: Word, squares: Word, start: End, goal: End) -> str | None:
    index = search_between(shape, floor, squares, start, goal)
    return shortest_line(shape, floor, squares, start, goal, index)


@shaped_kernel("u8(u8, u8, u8)")
def _useful_squares(shape: Shape, floor: Word, marks: Word, crates: Word) -> Word:
    """Squares on some crate's way from the start to a mark; none if a start or a mark is not."""
    alive = crate_range(shape, False, floor, marks, floor)
    squares = crate_range(shape, True, floor, crates, alive)
    return NONE if crates & ~alive or marks & ~squares else squares
