"""Turn a level as a file draws it into the game's board, or say what is wrong with it."""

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

MAX_DRAWN = 100
GLYPHS_READ = (
    "we read # wall, space - or _ floor, . or ? mark, $ or b crate, * or B crate on a mark,"
    " @ or p cog, and + or P cog on a mark; or RAGEN's or reasoning-gym's alphabet"
)
_PLAIN = "# .$*@+"
_FLOOR_SIDE = SIZE - 2
_XSB = str.maketrans("-_\xa0pPbB?", "   @+$*.")


class DrawnRow(NamedTuple):
    line: int
    glyphs: str


def lay_out(rows: Sequence[DrawnRow], as_drawn: bool = False) -> tuple[Room, Position]:
    """On the game's board, or with the drawing's own size and coordinates."""
    drawing = _Drawing(rows)
    walls, marks, crates, cogs = glyph_sets(drawing.glyphs)
    if cogs.bit_count() != 1:
        how_many = {0: "no cog", 2: "two cogs"}.get(cogs.bit_count(), f"{cogs.bit_count()} cogs")
        raise LevelError(f"{how_many}; a level has one")

    inside = flood(cogs, drawing.drawn & ~walls, drawing.width)
    if leaks := inside & drawing.edge:
        line = rows[((leaks & -leaks).bit_length() - 1) // drawing.width].line
        raise LevelError(f"the cog can walk out, line {line}")

    # Walled off, a parked crate is decoration; a loose crate or a bare mark still counts.
    floor = inside | marks ^ crates
    marks, crates = marks & floor, crates & floor
    if (given := crates.bit_count()) != (needed := marks.bit_count()):
        raise LevelError(f"{counted(given, 'crate')}, {counted(needed, 'marked square')}")
    width, height = drawing.width, drawing.height
    # A stray crate or mark may lie on the drawing's very edge.
    if not as_drawn or max(width, height) > MAX_SIDE or floor & drawing.edge:
        width, height, (floor, marks, crates, cogs) = drawing.on_board(floor, marks, crates, cogs)
    room = Room((1 << width * height) - 1 ^ floor, marks, width, height)
    room.check()
    return room, Position(crates, cogs.bit_length() - 1)


class _Drawing:
    """The rows as sets of cells, `width` to a row."""

    def __init__(self, rows: Sequence[DrawnRow]) -> None:
        lines = [row.glyphs.translate(_XSB).rstrip() for row in rows]
        if indent := _shared_indent(lines):
            lines = [line[indent:] for line in lines]
        self.height = height = len(lines)
        self.width = width = max(map(len, lines), default=0)
        if "".join(lines).strip(_PLAIN):
            row, glyph = next(
                (row, rest[0])
                for row, line in zip(rows, lines, strict=True)
                if (rest := line.lstrip(_PLAIN))
            )
            raise LevelError(f"unknown glyph {glyph!r} on line {row.line}; {GLYPHS_READ}")
        if not 0 < height <= MAX_DRAWN or width > MAX_DRAWN:
            message = f"a level has 1 to {MAX_SIDE} rows and columns"
            raise LevelError(message, Fault.NO_BOARD_FITS)
        self.glyphs = "".join([line.ljust(width) for line in lines])
        self.drawn = drawn = sum(
            [(1 << len(line)) - 1 << width * y for y, line in enumerate(lines)]
        )
        surrounded = drawn << 1 & drawn >> 1 & drawn << width & drawn >> width
        self.edge = drawn & ~(surrounded & interior(width, height))

    def on_board(self, floor: Cells, *others: Cells) -> tuple[int, int, list[Cells]]:
        """The board's width and height, and the cells on it: 10 × 10 if they fit, or else tight.

        A floor that lies inside the 10 × 10 border stays put; any other moves to the corner.
        """
        width, row_mask = self.width, (1 << self.width) - 1
        top, bottom = (
            ((floor & -floor).bit_length() - 1) // width,
            (floor.bit_length() - 1) // width,
        )
        columns = 0
        for y in range(top, bottom + 1):
            columns |= floor >> width * y & row_mask
        left, right = (columns & -columns).bit_length() - 1, columns.bit_length() - 1
        across, down, x, y = right - left + 3, bottom - top + 3, 1, 1
        if max(across, down) <= SIZE:
            across = down = SIZE
            x = left if left >= 1 and right <= _FLOOR_SIDE else 1
            y = top if top >= 1 and bottom <= _FLOOR_SIDE else 1
        # The sets move together, side by side in one number.
        lane, sets = max(width * self.height, across * down) + width, (floor, *others)
        places = range(0, lane * len(sets), lane)
        drawn, mask, moved = sum(map(lshift, sets, places)), 0, 0
        for place in places:
            mask |= row_mask >> left << place
        for n in range(bottom - top + 1):
            moved |= (drawn >> width * (top + n) + left & mask) << across * (y + n) + x
        return across, down, [moved >> place & (1 << lane) - 1 for place in places]


def _shared_indent(lines: Sequence[str]) -> int:
    if lines and lines[0][:1].strip():
        return 0
    margins = [line[: len(line) - len(line.lstrip())] for line in lines if line]
    first, last = min(margins, default=""), max(margins, default="")
    return next((n for n, char in enumerate(first) if char != last[n]), len(first))
