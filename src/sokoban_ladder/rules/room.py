"""A room and what moves in it. A cell is the number width × y + x; a set of cells is those bits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from math import comb
from typing import Literal, NamedTuple, TypeAlias

from sokoban_ladder.common.errors import InputError

Cells: TypeAlias = int
Direction: TypeAlias = Literal["U", "D", "L", "R"]

DIRECTIONS: tuple[Direction, ...] = ("U", "D", "L", "R")

# The league's board. Any floor that fits it is played on it.
SIZE, LEAGUE_CRATES = 10, 4
BOARD: Cells = (1 << SIZE * SIZE) - 1
INTERIOR: Cells = sum(0b0111111110 << SIZE * y for y in range(1, SIZE - 1))

MAX_SIDE = 64


class Fault(StrEnum):
    """Why a level cannot be played."""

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


class LevelError(InputError):
    """One level is faulty; the others in its file may be fine."""

    def __init__(self, message: str, fault: Fault = Fault.FAULTY) -> None:
        super().__init__(message)
        self.fault = fault


def cell_set(cells: Iterable[int]) -> Cells:
    return sum(1 << cell for cell in cells)


@lru_cache(maxsize=4096)
def ascending(cells: Cells) -> tuple[int, ...]:
    found = []
    while cells:
        lowest = cells & -cells
        found.append(lowest.bit_length() - 1)
        cells ^= lowest
    return tuple(found)


@dataclass(frozen=True)
class Room:
    """What never moves in a level."""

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
        """Each direction, with what a step that way adds to a cell."""
        return ("U", -self.width), ("D", self.width), ("L", -1), ("R", 1)

    @cached_property
    def offsets(self) -> dict[str, int]:
        return dict(self.steps)

    def cell_at(self, x: int, y: int) -> int:
        return self.width * y + x

    def xy(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def squares(self, cells: Cells) -> list[tuple[int, int]]:
        return [*map(self.xy, ascending(cells))]

    @cached_property
    def floor(self) -> Cells:
        return (1 << self.width * self.height) - 1 & ~self.walls

    @cached_property
    def dead_squares(self) -> Cells:
        """Floor from which a lone crate can reach no marked square."""
        floor, alive, before = self.floor, self.marks, 0
        while alive != before:
            before = alive
            for step in (1, self.width):
                alive |= (alive << step) & floor & (floor >> step)
                alive |= (alive >> step) & floor & (floor << step)
        return floor & ~alive

    @property
    def placements(self) -> int:
        """In how many ways its crates can stand on the squares that are not dead."""
        return comb((self.floor ^ self.dead_squares).bit_count(), self.marks.bit_count())

    def check(self) -> None:
        """Raises LevelError if it cannot be played."""
        for side, word in ((self.width, "columns"), (self.height, "rows")):
            if side > MAX_SIDE:
                raise LevelError(f"{side} {word}, limit {MAX_SIDE}", Fault.NO_BOARD_FITS)
        if self.floor & ~interior(self.width, self.height) or self.marks & ~self.floor:
            raise LevelError("a room is walled all round, and its marked squares are floor")
        if not self.marks:
            raise LevelError("no crate")


@lru_cache(maxsize=64)
def interior(width: int, height: int) -> Cells:
    return sum((1 << max(width - 2, 0)) - 1 << width * y + 1 for y in range(1, height - 1))


class Position(NamedTuple):
    crates: Cells
    cog: int


def parked(room: Room, position: Position) -> int:
    return (position.crates & room.marks).bit_count()


def is_solved(room: Room, position: Position) -> bool:
    return position.crates == room.marks


def draw(room: Room, position: Position | None = None) -> list[str]:
    """The board's rows in XSB notation; with no position, the bare room."""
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
_AS_BITS = {
    kind: str.maketrans({glyph: "01"[glyph in kind] for glyph in _GLYPHS})
    for kind in ("#", ".*+", "$*", "@+")
}


def glyph_sets(glyphs: str) -> tuple[Cells, Cells, Cells, Cells]:
    """Where a string of XSB glyphs has walls, marked squares, crates and cogs."""
    backward = glyphs[::-1]
    walls, marks, crates, cogs = (int(backward.translate(bits), 2) for bits in _AS_BITS.values())
    return walls, marks, crates, cogs


def read_board(rows: Sequence[str]) -> tuple[Room, Position]:
    """The inverse of `draw`. Raises ValueError for rows that are not a board of this game."""
    return _read_board(tuple(rows))


@lru_cache(maxsize=64)
def _read_board(rows: tuple[str, ...]) -> tuple[Room, Position]:
    glyphs = "".join(rows)
    if len(set(map(len, rows))) != 1 or not glyphs or glyphs.strip(_GLYPHS):
        raise ValueError("a board is rows of XSB glyphs, all of one length")
    walls, marks, crates, cogs = glyph_sets(glyphs)
    room = Room(walls, marks, len(rows[0]), len(rows))
    room.check()
    if cogs.bit_count() != 1 or crates.bit_count() != marks.bit_count():
        raise ValueError("a board has one cog, and as many crates as marked squares")
    return room, Position(crates, cogs.bit_length() - 1)
