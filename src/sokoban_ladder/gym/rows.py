"""This module converts levels to and from the rows that the vector environment plays.

A level's row has five 64-bit boards, each with a bit for every square of the 8 × 8 interior: the
floor, the marks, the dead squares, the crates and the cog. `search.batch` names the columns.
"""

from collections.abc import Iterable

import numpy as np

from sokoban_ladder.levels.board import Board
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import BOARD, LEAGUE_CRATES, Position, Room
from sokoban_ladder.search import batch
from sokoban_ladder.search.words import Array, to_cells, to_word

_GLYPHS = {batch.FLOOR: b" .$*@+", batch.MARKS: b".*+", batch.CRATES: b"$*", batch.COG: b"@+"}


def rows_of(levels: Iterable[Level]) -> Array:
    """Return an array that encodes each 10 × 10 level as one row of five 64-bit masks.

    The masks are the floor, the goals, the squares from which a crate can reach no goal, the crates
    and the player. Each has a bit for every square inside the outer wall.
    """
    rows = []
    for level in levels:
        room, start = level.room, level.start
        columns = room.floor, room.marks, room.dead_squares, start.crates, 1 << start.cog
        rows.append([to_word(cells) for cells in columns])
    return np.array(rows, np.uint64)


def rows_of_glyphs(interiors: Array) -> Array | None:
    """Convert levels drawn as characters into an array with one row of bit masks for each.

    `interiors` has each level's 8 × 8 squares inside its outer wall, in Sokoban's usual XSB
    notation. Return None if any is not a valid level exactly as it is drawn.
    """
    glyphs = interiors.reshape(len(interiors), -1)
    rows = np.zeros((len(glyphs), batch.MOVES), np.uint64)
    for column, column_glyphs in _GLYPHS.items():
        is_present = np.logical_or.reduce([glyphs == glyph for glyph in column_glyphs])
        rows[:, column] = np.packbits(is_present, axis=1, bitorder="little").view("<u8")[:, 0]
    marks, crates, cogs = np.bitwise_count(rows[:, [batch.MARKS, batch.CRATES, batch.COG]].T)
    is_unsolved = rows[:, batch.CRATES] != rows[:, batch.MARKS]
    is_valid = is_unsolved & (cogs == 1) & (crates == marks) & (crates <= LEAGUE_CRATES)
    return rows if is_valid.all() and batch.prepare_pool(rows) else None


def unpack(row: Array) -> Board:
    """Return the `Board` encoded in `row`, an array of bit masks for its floor, crates etc."""
    floor, marks, _, crates, cog = map(to_cells, row[: batch.MOVES].tolist())
    return Board(Room(BOARD ^ floor, marks), Position(crates, cog.bit_length() - 1))
