"""Levels as the rows of words that the vector environment steps, and back."""

from collections.abc import Iterable

import numpy as np

from sokoban_ladder.levels.board import Board
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import BOARD, LEAGUE_CRATES, Position, Room
from sokoban_ladder.search import batch
from sokoban_ladder.search.words import Array, to_cells, to_word

_GLYPHS = {batch.FLOOR: b" .$*@+", batch.MARKS: b".*+", batch.CRATES: b"$*", batch.COG: b"@+"}


def rows_of(levels: Iterable[Level]) -> Array:
    cells = (
        (it.room.floor, it.room.marks, it.room.dead_squares, it.start.crates, 1 << it.start.cog)
        for it in levels
    )
    return np.array([[*map(to_word, row)] for row in cells], np.uint64)


def rows_of_glyphs(interiors: Array) -> Array | None:
    """Rows for 8 × 8 interiors in XSB bytes; None unless each is a level just as it is drawn."""
    glyphs = interiors.reshape(len(interiors), -1)
    rows = np.zeros((len(glyphs), batch.MOVES), np.uint64)
    for column, kind in _GLYPHS.items():
        found = np.logical_or.reduce([glyphs == glyph for glyph in kind])
        rows[:, column] = np.packbits(found, axis=1, bitorder="little").view("<u8")[:, 0]
    marks, crates, cogs = np.bitwise_count(rows[:, [batch.MARKS, batch.CRATES, batch.COG]].T)
    unsolved = rows[:, batch.CRATES] != rows[:, batch.MARKS]
    sound = unsolved & (cogs == 1) & (crates == marks) & (crates <= LEAGUE_CRATES)
    return rows if sound.all() and batch.prepare_pool(rows) else None


def unpack(row: Array) -> Board:
    """The board of a level's row, or of a row in play."""
    floor, marks, _, crates, cog = map(to_cells, row[: batch.MOVES].tolist())
    return Board(Room(BOARD ^ floor, marks), Position(crates, cog.bit_length() - 1))
