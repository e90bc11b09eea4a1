"""The 8 × 8 interior as one 64-bit word: bit 8(y − 1) + (x − 1). Directions are 0 to 3."""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from sokoban_ladder.rules.board import SIZE, Cells
from sokoban_ladder.search.jit import helper

Word: TypeAlias = int
Array: TypeAlias = NDArray[Any]

# Numba turns a mix of signed and unsigned into a signed or a float, so words meet only words.
u64 = cast(Callable[[int], Word], np.uint64)
NONE, ONE = u64(0), u64(1)
WEST_EDGE, EAST_EDGE = u64(0x0101010101010101), u64(0x8080808080808080)
UP, DOWN, LEFT, RIGHT = range(4)
_ROW = 0xFF


def to_word(cells: Cells) -> Word:
    rows = cells >> (SIZE + 1)
    return (
        (rows & _ROW)
        | ((rows >> 2) & (_ROW << 8))
        | ((rows >> 4) & (_ROW << 16))
        | ((rows >> 6) & (_ROW << 24))
        | ((rows >> 8) & (_ROW << 32))
        | ((rows >> 10) & (_ROW << 40))
        | ((rows >> 12) & (_ROW << 48))
        | ((rows >> 14) & (_ROW << 56))
    )


def to_cells(word: Word) -> Cells:
    return sum(((word >> (8 * row)) & _ROW) << (SIZE * (row + 1) + 1) for row in range(8))


@helper
def shift(word: Word, direction: int) -> Word:
    """Every cell one step on. `direction ^ 1` is the opposite way."""
    if direction == UP:
        return word >> u64(8)
    if direction == DOWN:
        return word << u64(8)
    if direction == LEFT:
        return (word >> ONE) & ~EAST_EDGE
    return (word << ONE) & ~WEST_EDGE


@helper
def neighbours(word: Word) -> Word:
    return shift(word, UP) | shift(word, DOWN) | shift(word, LEFT) | shift(word, RIGHT)


@helper
def widen(reached: Word, free: Word) -> Word:
    return reached | (neighbours(reached) & free)


@helper
def flood(reached: Word, free: Word) -> Word:
    while True:
        wider = widen(reached, free)
        if wider == reached:
            return reached
        reached = wider


@helper
def lowest(word: Word) -> Word:
    return word & (~word + ONE)


@helper
def bit_number(word: Word) -> int:
    return u64(trailing_zeros(word))


@helper
def count(word: Word) -> int:
    cells = 0
    while word:
        word &= word - ONE
        cells += 1
    return cells


@helper
def pushable(crates: Word, cogs: Word, free: Word, direction: int) -> Word:
    """The crates that a cog on any of `cogs` can push this way."""
    return crates & shift(cogs, direction) & shift(free, direction ^ 1)


@helper
def pullable(crates: Word, cogs: Word, free: Word, direction: int) -> Word:
    """The crates that a cog on any of `cogs` can pull this way, stepping back onto free floor."""
    back = direction ^ 1
    return crates & shift(cogs & shift(free, back), back)


@helper
def pull_range(floor: Word, marks: Word) -> Word:
    """Where a lone crate can be pulled to from the marks: all but the dead squares."""
    reached, before = marks, NONE
    while reached != before:
        before = reached
        for direction in range(4):
            reached |= shift(pullable(reached, floor, floor, direction), direction)
    return reached


@helper
def push_range(floor: Word, crates: Word, alive: Word) -> Word:
    """Where these crates can be pushed to, one at a time, without leaving `alive`."""
    reached, before = crates, NONE
    while reached != before:
        before = reached
        for direction in range(4):
            reached |= shift(pushable(reached, floor, alive, direction), direction)
    return reached
