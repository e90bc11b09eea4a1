"""This module finds solutions that are proven to take the fewest pushes, or the fewest moves.

Idea: work out which squares a crate can use at all, and then search from both ends, by pushes
(`by_pushes.py`) or by moves (`by_moves.py`).

Layout: the room and the position become 64-bit words (`words.py`). A solution is a string in LURD
notation, where a small letter walks and a capital pushes.

Why it is right: other crates only ever block a crate. So in any solution, each crate stays on
squares that a lone crate can reach from a starting square, and from which it can reach a mark. The
searches try everything within those squares.
"""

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
    """Return a solution in the fewest pushes, or None if no solution exists.

    Among such solutions, it has the fewest moves.
    """
    return _run_search(_line_by_pushes, room, start)


def fewest_moves(room: Room, start: Position) -> str | None:
    """Return a solution in the fewest moves, or None if no solution exists."""
    return _run_search(line_between, room, start)


SEARCHES = {"pushes": fewest_pushes, "moves": fewest_moves}


@lru_cache(maxsize=64)
def count_fewest_moves(room: Room, start: Position) -> int | None:
    """Return the fewest moves that solve a position, or None if no solution exists.

    In a large room this is quicker than finding the moves themselves with `fewest_moves`.
    """
    return _run_search(moves_between, room, start)


def pushes_in(solution: str) -> int:
    """Return the number of pushes in a solution, which are its capital letters."""
    return sum(map(solution.count, "UDLR"))


def _run_search(
    search: Callable[[Shape, Word, Word, End, End], T], room: Room, start: Position
) -> T | None:
    """Call `search` to look for a solution from the position `start`, and return its result.

    Return None without searching if a crate cannot reach any goal, or if a goal cannot be reached
    by any crate.
    """
    shape, floor, marks, _ = room_words(room)
    crates, cog = position_words(room, start, marks.bit_count())
    if not (squares := _useful_squares(shape, floor, marks, crates)):
        return None
    with workspace.holding(comb(squares.bit_count(), marks.bit_count())):
        goal = (marks, floor ^ marks)  # the cog may end on any free square
        return search(shape, floor, squares, (crates, cog), goal)


def _line_by_pushes(shape: Shape, floor: Word, squares: Word, start: End, goal: End) -> str | None:
    """Return a solution in the fewest pushes, or None if no solution exists.

    Among such solutions, it has the fewest moves. Crates may move only within `squares`.
    """
    index = search_between(shape, floor, squares, start, goal)
    return shortest_line(shape, floor, squares, start, goal, index)


@shaped_kernel("u8(u8, u8, u8)")
def _useful_squares(shape: Shape, floor: Word, marks: Word, crates: Word) -> Word:
    """Return the squares that some crate could cross on its way to a goal, ignoring the others.

    `marks` is a bitmask of the goal squares. Return 0 if the level plainly cannot be solved: either
    some crate can reach no goal, or some goal is out of every crate's reach.
    """
    alive = crate_range(shape, False, floor, marks, floor)  # by pulls
    squares = crate_range(shape, True, floor, crates, alive)  # by pushes
    return NONE if crates & ~alive or marks & ~squares else squares
