"""This module holds the operations on words, the 64-bit sets of squares that all kernels use.

Idea: a room has at most 64 floor squares, so one word holds any set of them, such as the crates. A
few bit operations then move or test every square of the set at once.

Layout: bits are in reading order. On the 10 × 10 board, the square (x, y) is bit 8(y − 1) + (x −
1), and a step is a shift by 1 or by 8. In any other room the floor squares are numbered from 0, and
steps are looked up in the room's `Shape`, an array of tables. A single square is a word with one
bit set. Directions are 0 to 3, and `direction ^ 1` is the opposite one.

Why it is right: the 10 × 10 board's border is all wall, so its floor fits in 8 × 8 bits, and masks
stop a shift from wrapping into another row. In any room, floor squares that lie side by side have
consecutive bits. A step of a set is the union of the steps of its parts, so it can be looked up one
byte at a time.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from sokoban_ladder.rules.room import SIZE, Cells, Room, ascending
from sokoban_ladder.search.jit import helper, trailing_zeros

Word: TypeAlias = int
# One end of a search: the crates, and the squares on which the cog may stand.
End: TypeAlias = tuple[Word, Word]
Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = Array | None  # None for the 10 × 10 board; Numba then drops the other branch

# Numba turns a mix of signed and unsigned into a signed or a float, so words meet only words.
u64 = cast(Callable[[int], Word], np.uint64)
i64 = cast(Callable[[Word], int], np.int64)
NONE, ONE = u64(0), u64(1)
WEST_EDGE, EAST_EDGE = u64(0x0101010101010101), u64(0x8080808080808080)
UP, DOWN, LEFT, RIGHT = range(4)
_ROW = 0xFF
# Where each of a shape's three parts starts.
_STEPS = 0  # by direction and square: the neighbour that way
_HAS_NEIGHBOUR = 4 * 65  # by direction: the squares that have a neighbour that way
_BY_BYTE = 4 * 65 + 4  # three tables, by a byte's place and value: the squares above, below or both
_UP_AND_DOWN = 2  # the third of those tables; UP and DOWN are the first two


def to_word(cells: Cells) -> Word:
    """Convert a set of cells of the 10 × 10 board to a 64-bit mask of its inner 8 × 8 squares."""
    # Close the gaps between the rows: in pairs, then in fours, and then all eight.
    rows = cells >> (SIZE + 1)
    rows = rows & 0xFF000FF000FF000FF | rows >> 2 & 0xFF000FF000FF000FF00
    rows = rows & 0xFFFF000000FFFF | rows >> 4 & 0xFFFF000000FFFF0000
    return rows & 0xFFFFFFFF | rows >> 8 & 0xFFFFFFFF00000000


def to_cells(word: Word) -> Cells:
    """Convert a 64-bit mask of the inner 8 × 8 squares to a set of cells of the 10 × 10 board."""
    return sum(((word >> (8 * row)) & _ROW) << (SIZE * (row + 1) + 1) for row in range(8))


def shape_of(room: Room) -> Array:
    """Return lookup tables, packed in one array, that give the neighbours of a room's squares.

    Compiled searches need them for any room that is not 10 × 10, where a step is not a simple shift
    of bits.
    """
    word_of_cell = {cell: 1 << bit for bit, cell in enumerate(ascending(room.floor))}
    shape = np.zeros(_BY_BYTE + 3 * 8 * 256, np.uint64)
    steps = shape[_STEPS:_HAS_NEIGHBOUR].reshape(4, 65)  # column 64 is for no square
    steps[:, : len(word_of_cell)] = [
        [word_of_cell.get(cell + offset, 0) for cell in word_of_cell] for _, offset in room.steps
    ]
    shape[_HAS_NEIGHBOUR:_BY_BYTE] = np.bitwise_or.reduce(steps, axis=1)[[DOWN, UP, RIGHT, LEFT]]
    by_bit = np.stack([steps[UP], steps[DOWN], steps[UP] | steps[DOWN]])[:, :64].reshape(3, 8, 8)
    by_byte = shape[_BY_BYTE:].reshape(3, 8, 256)
    for bit in range(8):
        by_byte[..., 1 << bit : 2 << bit] = by_byte[..., : 1 << bit] | by_bit[..., bit, None]
    return shape


@helper
def _looked_up(shape: Array, table: int, word: Word) -> Word:
    """Return the bitmask `word` with each of its squares moved one step up or down.

    `table` is the direction: `UP`, `DOWN`, or `_UP_AND_DOWN` for the union of both. `shape` holds
    the room's precomputed steps in each direction.
    """
    squares = NONE
    for byte in range(8):
        value = word >> u64(8 * byte) & u64(_ROW)
        squares |= shape[u64(_BY_BYTE + 2048 * table + 256 * byte) + value]
    return squares


@helper
def shift(shape: Shape, word: Word, direction: int) -> Word:
    """Return the bitmask `word` with each of its squares moved one step in `direction`.

    A square that meets a wall may vanish or may land on the wall, so mask the result with the
    floor.
    """
    if shape is None:
        if direction == UP:
            return word >> u64(8)
        if direction == DOWN:
            return word << u64(8)
        if direction == LEFT:
            return (word >> ONE) & ~EAST_EDGE
        return (word << ONE) & ~WEST_EDGE
    if direction == LEFT:
        return u64(word & shape[_HAS_NEIGHBOUR + LEFT]) >> ONE
    if direction == RIGHT:
        return u64(word & shape[_HAS_NEIGHBOUR + RIGHT]) << ONE
    return _looked_up(shape, direction, word)


@helper
def step(shape: Shape, square: Word, direction: int) -> Word:
    """Return the square next to `square` in a direction.

    `square` is a bitmask with at most one bit set, which makes this quicker than `shift`.
    """
    if shape is None:
        return shift(shape, square, direction)
    return u64(shape[u64(_STEPS + 65 * direction) + bit_number(square)])


@helper
def neighbours(shape: Shape, word: Word) -> Word:
    """Return a bitmask of the squares that are one step from any square in the bitmask `word`."""
    across = shift(shape, word, LEFT) | shift(shape, word, RIGHT)
    if shape is None:
        return shift(shape, word, UP) | shift(shape, word, DOWN) | across
    return _looked_up(shape, _UP_AND_DOWN, word) | across


@helper
def around(shape: Shape, square: Word) -> Word:
    """Return the neighbours of a single square. This is quicker than `neighbours`."""
    vertical = step(shape, square, UP) | step(shape, square, DOWN)
    return vertical | step(shape, square, LEFT) | step(shape, square, RIGHT)


@helper
def widen(shape: Shape, reached: Word, free: Word) -> Word:
    """Return `reached` together with the `free` squares that are one step from it."""
    return reached | (neighbours(shape, reached) & free)


@helper
def flood(shape: Shape, reached: Word, free: Word) -> Word:
    """Return `reached` together with all the `free` squares that can be walked to from it."""
    while True:
        wider = widen(shape, reached, free)
        if wider == reached:
            return reached
        reached = wider


@helper
def lowest(word: Word) -> Word:
    """Return the bitmask `word` with only its lowest set bit kept, or 0 if it has none."""
    return word & (~word + ONE)


@helper
def bit_number(word: Word) -> int:
    """Return the number of the word's lowest set bit, or 64 if the word is empty."""
    return u64(trailing_zeros(word))


@helper
def count(word: Word) -> int:
    """Return the number of set bits in `word`, which is the number of squares that it holds."""
    cells = 0
    while word:
        word &= word - ONE
        cells += 1
    return cells


@helper
def pushable(shape: Shape, crates: Word, cogs: Word, free: Word, direction: int) -> Word:
    """Return those of `crates` that the cog can push in `direction` onto a `free` square.

    `cogs` is the squares on which the cog may stand.
    """
    return crates & shift(shape, cogs, direction) & shift(shape, free, direction ^ 1)


@helper
def pullable(shape: Shape, crates: Word, cogs: Word, free: Word, direction: int) -> Word:
    """Return those of `crates` that the cog can pull in `direction`.

    `cogs` is the squares on which the cog may stand. A pull undoes a push: the crate takes the
    cog's square, and the cog steps back onto a `free` one.
    """
    back = direction ^ 1
    return crates & shift(shape, cogs & shift(shape, free, back), back)


@helper
def movable(
    shape: Shape, is_push: bool, crates: Word, cogs: Word, free: Word, squares: Word, direction: int
) -> Word:
    """Return the crates that the cog can push or pull one square in `direction`.

    They are pushed if `is_push`, and otherwise pulled. Each must land on one of `squares`. `cogs`
    is the squares on which the cog may stand, and `free` is the floor that has no crate.
    """
    if is_push:
        return pushable(shape, crates, cogs, free & squares, direction)
    return pullable(shape, crates, cogs & squares, free, direction)


@helper
def crate_range(shape: Shape, is_push: bool, floor: Word, crates: Word, squares: Word) -> Word:
    """Return the squares that any of these crates can reach alone, without leaving `squares`.

    The crates are pushed if `is_push`, and otherwise pulled. The cog is assumed to be able to
    reach any floor square.
    """
    reached = crates
    before = NONE
    while reached != before:
        before = reached
        for direction in range(4):
            moving = movable(shape, is_push, reached, floor, floor, squares, direction)
            reached |= shift(shape, moving, direction)
    return reached


@helper
def is_deadlocked(floor: Word, marks: Word, dead: Word, crates: Word, cog: Word) -> bool:
    """Return whether an unsolved position fails any of the game's three tests for a deadlock.

    It fails if a crate is on a `dead` square, from which no goal can be reached. It also fails if a
    crate off the goals is in a 2 × 2 block of crates and walls, or if no push is possible. `marks`
    is the goal squares, and `cog` is the cog's square.
    """
    unparked = crates & ~marks
    free = floor ^ crates
    if unparked & dead:
        return True
    # Look for an unparked crate in a 2 × 2 block that has no free square.
    for vertical in (UP, DOWN):
        for sideways in (LEFT, RIGHT):
            beside = free | shift(None, free, vertical)
            if unparked & ~(beside | shift(None, beside, sideways)):
                return True
    region = flood(None, cog, free)
    movable = NONE
    for direction in range(4):
        movable |= pushable(None, crates, region, free, direction)
    return not movable


MIXING_STEP = u64(0x9E3779B97F4A7C15)  # by which SplitMix64's state advances


@helper
def mixed(number: Word) -> Word:
    """Return the pseudo-random 64-bit number that one step of SplitMix64 makes from `number`."""
    number = u64(number + MIXING_STEP)
    number = u64((number ^ number >> u64(30)) * u64(0xBF58476D1CE4E5B9))
    number = u64((number ^ number >> u64(27)) * u64(0x94D049BB133111EB))
    return number ^ number >> u64(31)
