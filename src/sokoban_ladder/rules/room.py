"""This module defines a room and a position in it, and converts both to and from text.

A cell is the number width × y + x. A set of cells (`Cells`) is an integer with those bits set. The
text is XSB, the usual notation for Sokoban: `#` is a wall, `.` a marked square, `$` a crate and `@`
the cog. On a marked square, a crate is `*` and the cog is `+`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from math import comb
from typing import Literal, NamedTuple, TypeAlias

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted

Cells: TypeAlias = int
Direction: TypeAlias = Literal["U", "D", "L", "R"]

DIRECTIONS: tuple[Direction, ...] = ("U", "D", "L", "R")

# The league's board. Any floor that fits it is played on it.
SIZE = 10
LEAGUE_CRATES = 4
BOARD: Cells = (1 << SIZE * SIZE) - 1
INTERIOR: Cells = sum(0b0111111110 << SIZE * y for y in range(1, SIZE - 1))

MAX_SIDE = 128
_SMALL_BOARD_CELLS = 32 * 32


class Fault(StrEnum):
    """A `Fault` names the reason why a level cannot be played."""

    FAULTY = "faulty"
    REPEATED = "repeated"
    NO_BOARD_FITS = "no_board_fits"
    TOO_LARGE = "too_large"
    TOO_MUCH_FLOOR = "too_much_floor"
    TOO_MANY_CRATES = "too_many_crates"
    TOO_MANY_PLACEMENTS = "too_many_placements"
    TOO_LONG = "too_long"
    UNSOLVABLE = "unsolvable"
    SOLVED = "solved"
    NO_REPLY_FITS = "no_reply_fits"
    UNDECIDED_FOR_SCRIPT = "undecided_for_script"
    TOO_MANY_FOR_SCRIPT = "too_many_for_script"


class LevelError(InputError):
    """A `LevelError` reports a fault in one level. The other levels in its file may be fine."""

    def __init__(self, message: str, fault: Fault = Fault.FAULTY) -> None:
        super().__init__(message)
        self.fault = fault


def cell_set(cells: Iterable[int]) -> Cells:
    """Return a set of distinct cells as one integer, with a bit for each cell."""
    return sum(1 << cell for cell in cells)


def ascending(cells: Cells) -> tuple[int, ...]:
    """Return the numbers of the cells in the bitmask `cells`, lowest first.

    For example, 0b1010 gives (1, 3).
    """
    if cells.bit_length() <= _SMALL_BOARD_CELLS:
        return _ascending_on_small_board(cells)
    return _ascending_on_large_board(cells)


@lru_cache(maxsize=4096)
def _ascending_on_small_board(cells: Cells) -> tuple[int, ...]:
    numbers = []
    while cells:
        lowest = cells & -cells
        numbers.append(lowest.bit_length() - 1)
        cells ^= lowest
    return tuple(numbers)


@lru_cache(maxsize=16)  # only a few are kept, since one result may take half a megabyte
def _ascending_on_large_board(cells: Cells) -> tuple[int, ...]:
    # Clearing a bit would copy the whole integer, so its binary digits are searched instead.
    digits = f"{cells:b}"[::-1]
    numbers = []
    cell = digits.find("1")
    while cell >= 0:
        numbers.append(cell)
        cell = digits.find("1", cell + 1)
    return tuple(numbers)


@dataclass(frozen=True)
class Room:
    """A room is the part of a level that never moves: its walls and its goal squares, `marks`."""

    walls: Cells
    marks: Cells
    width: int = SIZE
    height: int = SIZE

    def __repr__(self) -> str:
        return f"Room({draw(self)!r})"

    @property
    def is_ten_by_ten(self) -> bool:
        return self.width == self.height == SIZE

    @cached_property
    def steps(self) -> tuple[tuple[Direction, int], ...]:
        """Return each direction with the change that a step makes to a cell's number.

        For example, ("U", -10) is a step up on a board that is 10 cells wide.
        """
        return ("U", -self.width), ("D", self.width), ("L", -1), ("R", 1)

    @cached_property
    def offsets(self) -> dict[str, int]:
        """Return what a step in each direction (U, D, L or R) adds to a cell's number."""
        return dict(self.steps)

    def cell_at(self, x: int, y: int) -> int:
        return self.width * y + x

    def xy(self, cell: int) -> tuple[int, int]:
        """Return a cell's column and row, counted from 0 at the top left."""
        return cell % self.width, cell // self.width

    def squares(self, cells: Cells) -> list[tuple[int, int]]:
        """Return the (x, y) of each cell in a set, in reading order."""
        return [self.xy(cell) for cell in ascending(cells)]

    @cached_property
    def floor(self) -> Cells:
        """Return the cells that are not walls."""
        every_cell = (1 << (self.width * self.height)) - 1
        return every_cell & ~self.walls

    @cached_property
    def dead_squares(self) -> Cells:
        """Return the floor cells from which a lone crate cannot be pushed to any goal."""
        floor = self.floor
        alive = self.marks
        before = 0
        while alive != before:
            before = alive
            for offset in (1, self.width):
                alive |= (alive << offset) & floor & (floor >> offset)
                alive |= (alive >> offset) & floor & (floor << offset)
        return floor & ~alive

    @property
    def placements(self) -> int:
        """Return the number of ways to place the crates on squares that can reach a goal."""
        return comb((self.floor ^ self.dead_squares).bit_count(), self.marks.bit_count())

    def check(self) -> None:
        """Raise LevelError if the room cannot be played."""
        for side, unit in ((self.width, "columns"), (self.height, "rows")):
            if side > MAX_SIDE:
                raise LevelError(f"{side} {unit}, limit {MAX_SIDE}", Fault.NO_BOARD_FITS)
        if self.floor & ~interior(self.width, self.height) or self.marks & ~self.floor:
            raise LevelError(
                "a room must be walled all round, and its marked squares must be floor"
            )
        if not self.marks:
            raise LevelError("no crate")


@lru_cache(maxsize=64)
def interior(width: int, height: int) -> Cells:
    """Return every cell of a board of this size, except those on its border."""
    row = (1 << max(width - 2, 0)) - 1
    return sum(row << (width * y + 1) for y in range(1, height - 1))


class Position(NamedTuple):
    """A position is the part of a level that moves: the crates, and the cog's cell, `cog`."""

    crates: Cells
    cog: int


def check_position(room: Room, position: Position, crates: int) -> None:
    """Raise InputError unless the cog and exactly `crates` crates stand on separate floor cells."""
    if (crate_count := position.crates.bit_count()) != crates:
        raise InputError(f"{counted(crate_count, 'crate')} in a room that takes {crates}")
    cog = 1 << position.cog if position.cog >= 0 else 0
    if position.crates & ~room.floor or not cog & room.floor & ~position.crates:
        raise InputError("each crate and the cog must stand on a floor square of its own")


def parked(room: Room, position: Position) -> int:
    """Return the number of crates that stand on goal squares."""
    return (position.crates & room.marks).bit_count()


def is_solved(room: Room, position: Position) -> bool:
    return position.crates == room.marks


def draw(room: Room, position: Position | None = None) -> list[str]:
    """Return the board as rows of text in XSB notation. Without a position, draw the room alone."""
    glyphs = [" "] * (room.width * room.height)
    for cell in ascending(room.walls):
        glyphs[cell] = "#"
    for cell in ascending(room.marks):
        glyphs[cell] = "."
    if position:
        for cell in ascending(position.crates):
            glyphs[cell] = "*" if glyphs[cell] == "." else "$"
        glyphs[position.cog] = "+" if glyphs[position.cog] == "." else "@"
    text = "".join(glyphs)
    return [text[start : start + room.width] for start in range(0, len(text), room.width)]


_GLYPHS = "# .$*@+"
# These tables turn glyphs into binary digits: for walls, marked squares, crates and cogs.
_AS_BITS = {
    kind: str.maketrans({glyph: "1" if glyph in kind else "0" for glyph in _GLYPHS})
    for kind in ("#", ".*+", "$*", "@+")
}


def glyph_sets(glyphs: str) -> tuple[Cells, Cells, Cells, Cells]:
    """Return the cells of the walls, goals, crates and cogs in the text of a board.

    `glyphs` is the board's rows in XSB, the usual Sokoban notation, joined with nothing between
    them.
    """
    backward = glyphs[::-1]  # cell 0 is the lowest bit, so its digit comes last
    walls, marks, crates, cogs = (
        int(backward.translate(to_bits), 2) for to_bits in _AS_BITS.values()
    )
    return walls, marks, crates, cogs


def read_board(rows: Sequence[str]) -> tuple[Room, Position]:
    """Return the room and the position that rows of XSB text show.

    This is the inverse of `draw`. Raise ValueError if the rows are not a board of this game.
    """
    return _read_board(tuple(rows))


@lru_cache(maxsize=64)
def _read_board(rows: tuple[str, ...]) -> tuple[Room, Position]:
    glyphs = "".join(rows)
    if len(set(map(len, rows))) != 1 or not glyphs or glyphs.strip(_GLYPHS):
        raise ValueError("a board must be rows of XSB characters, all of one length")
    walls, marks, crates, cogs = glyph_sets(glyphs)
    room = Room(walls=walls, marks=marks, width=len(rows[0]), height=len(rows))
    room.check()
    if cogs.bit_count() != 1 or crates.bit_count() != marks.bit_count():
        raise ValueError("a board must have one cog, and as many crates as marked squares")
    return room, Position(crates=crates, cog=cogs.bit_length() - 1)
