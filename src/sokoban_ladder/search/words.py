"""A room's floor as one 64-bit word, in reading order. Directions are 0 to 3.

On the 10 × 10 board a square is bit 8(y − 1) + (x − 1), and a step is a shift. In any other room
the floor's squares are numbered from 0, and a step is looked up in its `Shape`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from sokoban_ladder.rules.room import SIZE, Cells, Room, ascending
from sokoban_ladder.search.jit import helper, trailing_zeros

Word: TypeAlias = int
End: TypeAlias = tuple[Word, Word]  # of a search: crates, and the cells on which the cog may stand
Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = Array | None  # None for the 10 × 10 board; Numba then drops the other branch

# Numba turns a mix of signed and unsigned into a signed or a float, so words meet only words.
u64 = cast(Callable[[int], Word], np.uint64)
i64 = cast(Callable[[Word], int], np.int64)
NONE, ONE = u64(0), u64(1)
WEST_EDGE, EAST_EDGE = u64(0x0101010101010101), u64(0x8080808080808080)
UP, DOWN, LEFT, RIGHT = range(4)
_ROW = 0xFF
# Where a shape holds what: each square's neighbour one way, the squares that have a neighbour
# that way, and for each byte of a word the squares above it, below it, or both.
_STEPS, _HAS, _BYTES, _BOTH = 0, 4 * 65, 4 * 65 + 4, 2


def to_word(cells: Cells) -> Word:
    """The rows close up in pairs, then in fours, and then all eight."""
    rows = cells >> SIZE + 1
    rows = rows & 0xFF000FF000FF000FF | rows >> 2 & 0xFF000FF000FF000FF00
    rows = rows & 0xFFFF000000FFFF | rows >> 4 & 0xFFFF000000FFFF0000
    return rows & 0xFFFFFFFF | rows >> 8 & 0xFFFFFFFF00000000


def to_cells(word: Word) -> Cells:
    return sum(((word >> (8 * row)) & _ROW) << (SIZE * (row + 1) + 1) for row in range(8))


def shape_of(room: Room) -> Array:
    squares = {cell: 1 << bit for bit, cell in enumerate(ascending(room.floor))}
    shape = np.zeros(_BYTES + 3 * 8 * 256, np.uint64)
    steps = shape[_STEPS:_HAS].reshape(4, 65)  # the 65th is that of no square
    steps[:, : len(squares)] = [
        [squares.get(it + gap, 0) for it in squares] for _, gap in room.steps
    ]
    shape[_HAS:_BYTES] = np.bitwise_or.reduce(steps, axis=1)[[DOWN, UP, RIGHT, LEFT]]
    by_bit = np.stack([steps[UP], steps[DOWN], steps[UP] | steps[DOWN]])[:, :64].reshape(3, 8, 8)
    by_byte = shape[_BYTES:].reshape(3, 8, 256)
    for bit in range(8):
        by_byte[..., 1 << bit : 2 << bit] = by_byte[..., : 1 << bit] | by_bit[..., bit, None]
    return shape


@helper
def _looked_up(shape: Array, table: int, word: Word) -> Word:
    found = NONE
    for byte in range(8):
        found |= shape[
            u64(_BYTES + 2048 * table + 256 * byte) + (word >> u64(8 * byte) & u64(_ROW))
        ]
    return found


@helper
def shift(shape: Shape, word: Word, direction: int) -> Word:
    """Every cell one step on; one that meets a wall may vanish. `direction ^ 1` is the way back."""
    if shape is None:
        if direction == UP:
            return word >> u64(8)
        if direction == DOWN:
            return word << u64(8)
        if direction == LEFT:
            return (word >> ONE) & ~EAST_EDGE
        return (word << ONE) & ~WEST_EDGE
    if direction == LEFT:
        return u64(word & shape[_HAS + LEFT]) >> ONE
    if direction == RIGHT:
        return u64(word & shape[_HAS + RIGHT]) << ONE
    return _looked_up(shape, direction, word)


@helper
def step(shape: Shape, square: Word, direction: int) -> Word:
    """`shift`, for one square or none."""
    if shape is None:
        return shift(shape, square, direction)
    return u64(shape[u64(_STEPS + 65 * direction) + bit_number(square)])


@helper
def neighbours(shape: Shape, word: Word) -> Word:
    across = shift(shape, word, LEFT) | shift(shape, word, RIGHT)
    if shape is None:
        return shift(shape, word, UP) | shift(shape, word, DOWN) | across
    return _looked_up(shape, _BOTH, word) | across


@helper
def around(shape: Shape, square: Word) -> Word:
    """`neighbours`, for one square."""
    vertical = step(shape, square, UP) | step(shape, square, DOWN)
    return vertical | step(shape, square, LEFT) | step(shape, square, RIGHT)


@helper
def widen(shape: Shape, reached: Word, free: Word) -> Word:
    return reached | (neighbours(shape, reached) & free)


@helper
def flood(shape: Shape, reached: Word, free: Word) -> Word:
    while True:
        wider = widen(shape, reached, free)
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
def pushable(shape: Shape, crates: Word, cogs: Word, free: Word, direction: int) -> Word:
    """The crates that a cog on any of `cogs` can push this way."""
    return crates & shift(shape, cogs, direction) & shift(shape, free, direction ^ 1)


@helper
def pullable(shape: Shape, crates: Word, cogs: Word, free: Word, direction: int) -> Word:
    """The crates that a cog on any of `cogs` can pull this way, stepping back onto free floor."""
    back = direction ^ 1
    return crates & shift(shape, cogs & shift(shape, free, back), back)


@helper
def movable(
    shape: Shape, is_push: bool, crates: Word, cogs: Word, free: Word, squares: Word, direction: int
) -> Word:
    """The crates that can be pushed, or else pulled, this way onto one of `squares`."""
    if is_push:
        return pushable(shape, crates, cogs, free & squares, direction)
    return pullable(shape, crates, cogs & squares, free, direction)


@helper
def crate_range(shape: Shape, is_push: bool, floor: Word, crates: Word, squares: Word) -> Word:
    """Where these crates can be pushed to, or else pulled to, one at a time and on `squares`."""
    reached, before = crates, NONE
    while reached != before:
        before = reached
        for way in range(4):
            reached |= shift(
                shape, movable(shape, is_push, reached, floor, floor, squares, way), way
            )
    return reached
