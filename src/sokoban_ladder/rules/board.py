"""The 10 × 10 board. A cell is the number 10y + x, and a set of cells is an int with those bits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeAlias

SIZE = 10
MAX_CRATES = 4

Cells: TypeAlias = int
Direction: TypeAlias = Literal["U", "D", "L", "R"]

DIRECTIONS: tuple[Direction, ...] = ("U", "D", "L", "R")
OFFSET: dict[str, int] = {"U": -SIZE, "D": SIZE, "L": -1, "R": 1}
BOARD: Cells = (1 << SIZE * SIZE) - 1
INTERIOR: Cells = sum(0b0111111110 << SIZE * y for y in range(1, SIZE - 1))


def cell_at(x: int, y: int) -> int:
    return SIZE * y + x


def xy(cell: int) -> tuple[int, int]:
    return cell % SIZE, cell // SIZE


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

    def __repr__(self) -> str:
        return f"Room({draw(self)!r})"

    @cached_property
    def floor(self) -> Cells:
        return BOARD & ~self.walls

    @cached_property
    def dead_squares(self) -> Cells:
        """Floor from which a lone crate can reach no marked square."""
        floor, alive, before = self.floor, self.marks, 0
        while alive != before:
            before = alive
            for step in (1, SIZE):
                alive |= (alive << step) & floor & (floor >> step)
                alive |= (alive >> step) & floor & (floor << step)
        return floor & ~alive


class Position(NamedTuple):
    crates: Cells
    cog: int


def parked(room: Room, position: Position) -> int:
    return (position.crates & room.marks).bit_count()


def is_solved(room: Room, position: Position) -> bool:
    return position.crates == room.marks


def draw(room: Room, position: Position | None = None) -> list[str]:
    """The board's rows in XSB notation; with no position, the bare room."""
    glyphs = [" "] * (SIZE * SIZE)
    for cell in ascending(room.walls):
        glyphs[cell] = "#"
    for cell in ascending(room.marks):
        glyphs[cell] = "."
    if position:
        for cell in ascending(position.crates):
            glyphs[cell] = "*" if glyphs[cell] == "." else "$"
        glyphs[position.cog] = "+" if glyphs[position.cog] == "." else "@"
    return ["".join(glyphs[start : start + SIZE]) for start in range(0, SIZE * SIZE, SIZE)]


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
    glyphs = "".join(rows)
    if [len(row) for row in rows] != [SIZE] * SIZE or glyphs.strip(_GLYPHS):
        raise ValueError("a board is ten rows of ten XSB glyphs")
    walls, marks, crates, cogs = glyph_sets(glyphs)
    if walls | INTERIOR != BOARD:
        raise ValueError("a board's border is wall")
    if cogs.bit_count() != 1 or not 1 <= crates.bit_count() == marks.bit_count() <= MAX_CRATES:
        raise ValueError("a board has one cog, 1 to 4 crates, and as many marked squares")
    return Room(walls, marks), Position(crates, cogs.bit_length() - 1)
