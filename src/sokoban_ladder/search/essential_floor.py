"""This module removes the squares of a room that make no difference to how it is solved.

Idea: rooms that differ only in such squares hold the same puzzles, so only one need be searched.

Layout: the room is on the 10 × 10 board, and a set of squares is one word.
"""

from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.position_graph import live_squares
from sokoban_ladder.search.words import (
    Word,
    count,
    flood,
    lowest,
    neighbours,
    shift,
)


@helper
def _is_bypassed(square: Word, floor: Word, live: Word) -> bool:
    """Return whether the cog can always walk round `square` instead of crossing it.

    That is so if `square` is a dead end, or if a detour joins its neighbours. The detour must
    avoid `live`, the squares from which a crate can reach a goal, because a crate could block it
    there.
    """
    beside = neighbours(None, square) & floor
    if count(beside) == 1:
        return True
    always_free = floor & ~live & ~square
    rest = always_free
    while rest:
        detour = flood(None, lowest(rest), always_free)
        if not beside & ~(detour | neighbours(None, detour)):
            return True
        rest ^= detour
    return False


@helper
def essential_floor(floor: Word, marks: Word) -> Word:
    """Return the bitmask `floor` without the squares that do not affect how a room is solved.

    An example is an empty dead end that the cog never needs to enter. `marks` is the goal
    squares. These squares are always kept:

    - those from which a crate can reach a goal;
    - those on which the cog stands to push a crate between two such squares;
    - those that the cog may need to walk across;
    - those on which crates on goals could shut the cog in.

    Removing the rest changes neither the winnable positions nor their difficulty. It may change the
    order in which a search finds them.
    """
    live = live_squares(floor, marks)
    used = live
    for direction in range(4):
        used |= shift(None, shift(None, live, direction) & live, direction)
    untried = floor & ~used
    while untried:
        square = lowest(untried)
        untried ^= square
        beside = neighbours(None, square) & floor
        if beside & ~marks and _is_bypassed(square, floor, live):
            floor ^= square
            untried |= beside & ~used
    return floor
