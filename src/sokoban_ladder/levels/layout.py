"""This module turns a drawn level into the game's board, or says what is wrong with it.

A set of cells is an integer with one bit for each cell, row by row from the top left.
"""

from collections.abc import Sequence
from operator import lshift
from typing import NamedTuple

from sokoban_ladder.common.text import counted
from sokoban_ladder.rules.moves import flood
from sokoban_ladder.rules.room import (
    MAX_SIDE,
    SIZE,
    Cells,
    Fault,
    LevelError,
    Position,
    Room,
    glyph_sets,
    interior,
)

MAX_DRAWN = 160  # the most rows or columns of a drawing that are read
_EARLIER_MAX_SIDE = 64  # up to release 0.4.0
GLYPHS_READ = (
    "we read # wall, space - or _ floor, . or ? mark, $ or b crate, * or B crate on a mark,"
    " @ or p cog, and + or P cog on a mark; or RAGEN's or reasoning-gym's alphabet"
)
_PLAIN = "# .$*@+"
_FLOOR_SIDE = SIZE - 2
_XSB = str.maketrans("-_\xa0pPbB?", "   @+$*.")


class DrawnRow(NamedTuple):
    """A `DrawnRow` is one row of a drawn level, with its line number in the file."""

    line: int
    glyphs: str


def lay_out(rows: Sequence[DrawnRow], as_drawn: bool = False) -> tuple[Room, Position]:
    """Return the room and starting position drawn by `rows`, or raise LevelError.

    The rows are in XSB, the usual Sokoban text format. The level is placed on the standard 10 × 10
    grid if it fits. With `as_drawn`, it keeps the drawing's own size and coordinates where it can.
    """
    drawing = _Drawing(rows)
    walls, marks, crates, cogs = glyph_sets(drawing.glyphs)
    if cogs.bit_count() != 1:
        how_many = {0: "no cog", 2: "two cogs"}.get(cogs.bit_count(), f"{cogs.bit_count()} cogs")
        raise LevelError(f"{how_many}; a level has one")

    inside = flood(cogs, drawing.drawn & ~walls, drawing.width)
    if leaks := inside & drawing.edge:
        line = rows[_lowest_bit(leaks) // drawing.width].line
        raise LevelError(f"the cog can walk out, line {line}")

    # Walled off, a parked crate is decoration; a loose crate or a bare mark still counts.
    floor = inside | (marks ^ crates)
    marks &= floor
    crates &= floor
    if crates.bit_count() != marks.bit_count():
        raise LevelError(
            f"{counted(crates.bit_count(), 'crate')}, {counted(marks.bit_count(), 'marked square')}"
        )
    width, height = drawing.width, drawing.height
    # A stray crate or mark may lie on the drawing's very edge.
    if not as_drawn or floor & drawing.edge or drawing.must_be_trimmed(floor):
        width, height, (floor, marks, crates, cogs) = drawing.on_board(floor, marks, crates, cogs)
    all_cells = (1 << width * height) - 1
    room = Room(all_cells ^ floor, marks, width, height)
    room.check()
    return room, Position(crates, cogs.bit_length() - 1)


class _Drawing:
    """A `_Drawing` holds a level's text, with its rows padded to `width` by `height` characters.

    `drawn` is a bit mask of the cells that are not padding. `edge` is a mask of the drawn cells
    that lie next to padding or on the rectangle's border.
    """

    def __init__(self, rows: Sequence[DrawnRow]) -> None:
        lines = [row.glyphs.translate(_XSB).rstrip() for row in rows]
        if indent := _shared_indent(lines):
            lines = [line[indent:] for line in lines]
        self.height = height = len(lines)
        self.width = width = max(map(len, lines), default=0)
        if "".join(lines).strip(_PLAIN):
            for row, line in zip(rows, lines, strict=True):
                if rest := line.lstrip(_PLAIN):
                    raise LevelError(f"unknown glyph {rest[0]!r} on line {row.line}; {GLYPHS_READ}")
        if not 0 < height <= MAX_DRAWN or width > MAX_DRAWN:
            message = f"a level has 1 to {MAX_SIDE} rows and columns"
            raise LevelError(message, Fault.NO_BOARD_FITS)
        self.glyphs = "".join([line.ljust(width) for line in lines])
        drawn = sum([((1 << len(line)) - 1) << (width * y) for y, line in enumerate(lines)])
        surrounded = (drawn << 1) & (drawn >> 1) & (drawn << width) & (drawn >> width)
        self.drawn = drawn
        self.edge = drawn & ~(surrounded & interior(width, height))

    def must_be_trimmed(self, floor: Cells) -> bool:
        """Return whether the drawing is too large to keep its margins around `floor`."""
        side = max(self.width, self.height)
        if side <= _EARLIER_MAX_SIDE:
            return False
        # Stored folders hold a level trimmed if that made it fit the earlier limit, and they could
        # not be resumed if its coordinates changed.
        trimmed_width, trimmed_height, _ = self.on_board(floor)
        return side > MAX_SIDE or max(trimmed_width, trimmed_height) <= _EARLIER_MAX_SIDE

    def on_board(self, floor: Cells, *others: Cells) -> tuple[int, int, list[Cells]]:
        """Place a drawn level on a game grid, and return the grid's width, height and cell masks.

        `floor` and `others`, such as the crates, are sets of cells in the drawing, as bit masks.
        The returned list holds the same sets as masks on the grid.

        The grid is 10 × 10 if the level fits, and otherwise just large enough. On a 10 × 10 grid
        the level keeps its coordinates, unless its floor would then reach the border. In all other
        cases it is shifted towards the top left.
        """
        if self.width == self.height == SIZE and not floor & self.edge:
            return SIZE, SIZE, [floor, *others]  # nothing moves, as in all of Boxoban
        width = self.width
        row_mask = (1 << width) - 1
        top = _lowest_bit(floor) // width
        bottom = (floor.bit_length() - 1) // width
        columns = 0
        for y in range(top, bottom + 1):
            columns |= (floor >> (width * y)) & row_mask
        left = _lowest_bit(columns)
        right = columns.bit_length() - 1

        new_width = right - left + 3  # with a wall on each side
        new_height = bottom - top + 3
        new_left = new_top = 1
        if max(new_width, new_height) <= SIZE:
            new_width = new_height = SIZE
            if left >= 1 and right <= _FLOOR_SIDE:
                new_left = left
            if top >= 1 and bottom <= _FLOOR_SIDE:
                new_top = top

        # For speed, the sets are packed side by side in one number, and each row of all of them
        # moves in one step.
        sets = (floor, *others)
        bits_per_set = max(width * self.height, new_width * new_height) + width
        offsets = range(0, bits_per_set * len(sets), bits_per_set)
        packed = sum(map(lshift, sets, offsets))
        packed_row_mask = 0
        for offset in offsets:
            packed_row_mask |= (row_mask >> left) << offset
        moved = 0
        for y in range(bottom - top + 1):
            row = (packed >> (width * (top + y) + left)) & packed_row_mask
            moved |= row << (new_width * (new_top + y) + new_left)
        set_mask = (1 << bits_per_set) - 1
        return new_width, new_height, [(moved >> offset) & set_mask for offset in offsets]


def _lowest_bit(bits: int) -> int:
    """Return the number of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def _shared_indent(lines: Sequence[str]) -> int:
    """Return the length of the white space with which all the lines that are not empty begin."""
    if lines and lines[0][:1].strip():
        return 0
    margins = [line[: len(line) - len(line.lstrip())] for line in lines if line]
    # What the first and the last in sorted order share, all of them share.
    first, last = min(margins, default=""), max(margins, default="")
    return next((n for n, char in enumerate(first) if char != last[n]), len(first))
