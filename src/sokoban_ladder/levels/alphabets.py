"""This module translates boards from the alphabets of public data sets to XSB.

XSB is the usual text format for Sokoban levels.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sokoban_ladder.common.text import listed
from sokoban_ladder.levels.layout import MAX_DRAWN, DrawnRow
from sokoban_ladder.rules.room import LevelError


class Alphabet(NamedTuple):
    """An `Alphabet` is a set of characters for drawing Sokoban boards as text.

    `glyphs` has seven characters, in this order: wall, floor, goal, crate, crate on a goal, the
    player's figure, and that figure on a goal.
    """

    name: str
    glyphs: str

    @property
    def wall(self) -> str:
        return self.glyphs[0]

    @property
    def legend(self) -> str:
        """Return a legend of the characters that draw a board, such as "# wall, _ floor, ..."."""
        pairs = zip(self.glyphs, _SQUARES, strict=True)
        return listed(f"{glyph} {square}" for glyph, square in pairs)


_SQUARES = ("wall", "floor", "mark", "crate", "crate on a mark", "cog", "cog on a mark")
XSB = Alphabet("XSB", "# .$*@+")
RAGEN = Alphabet("RAGEN", "#_OX√PS")  # VAGEN and NeMo Gym use it too
REASONING_GYM = Alphabet("reasoning-gym", "+-X@$*%")
_OTHERS = (RAGEN, REASONING_GYM)

_XSB_SPELLINGS = XSB.glyphs + "-_?pPbB0123456789()"


def translated(rows: Sequence[DrawnRow]) -> list[DrawnRow] | None:
    """Convert a board's `rows` from another library's symbols to XSB, the usual Sokoban format.

    The symbols of the RAGEN and reasoning-gym libraries are recognised. Return None if the rows
    seem to be XSB already. Raise LevelError if they are ambiguous, have an unknown symbol, or do
    not line up.
    """
    squares = "".join(_squares(row.glyphs) for row in rows).replace("|", "")
    alphabet = next((other for other in _OTHERS if other.wall in squares), None)
    if alphabet is None:
        return None
    unknown = _count_unknown(squares, alphabet.glyphs)
    if XSB.wall in squares:
        unknown_to_xsb = _count_unknown(squares, _XSB_SPELLINGS)
        if unknown == unknown_to_xsb == 0 and "P" in squares:
            raise LevelError(
                f"the board fits both XSB and {alphabet.name}'s alphabet, which read 'P'"
                " differently, and it has no crate in either"
            )
        if unknown >= unknown_to_xsb:
            return None

    # A bar separates rows that are written on one line.
    rows = [
        DrawnRow(row.line, part)
        for row in rows
        for part in row.glyphs.rstrip().removesuffix("|").split("|", MAX_DRAWN)
    ][: MAX_DRAWN + 1]
    _check_glyphs(rows, alphabet)
    _check_grid(rows, alphabet)
    to_xsb = str.maketrans(alphabet.glyphs, XSB.glyphs)
    return [DrawnRow(row.line, _squares(row.glyphs).translate(to_xsb)) for row in rows]


def _squares(row: str) -> str:
    """Return one row of a board's drawing without the spaces between its symbols."""
    return "".join(row.split())


def _count_unknown(squares: str, glyphs: str) -> int:
    return len(squares) - sum(map(squares.count, glyphs))


def _check_glyphs(rows: Sequence[DrawnRow], alphabet: Alphabet) -> None:
    """Raise LevelError if a board's `rows` use a character that is not in `alphabet`."""
    for row in rows[:MAX_DRAWN]:
        if rest := _squares(row.glyphs).lstrip(alphabet.glyphs):
            raise LevelError(
                f"unknown glyph {rest[0]!r} on line {row.line}; the board is nearest to"
                f" {alphabet.name}'s alphabet, which has {alphabet.legend}"
            )


def _check_grid(rows: Sequence[DrawnRow], alphabet: Alphabet) -> None:
    """Raise LevelError unless a board's `rows` form a rectangle with evenly spaced symbols.

    A row may be written as `# _ #` or as `#_#`, but the two styles may not be mixed. A stray space
    is refused because it might have been meant as a floor square. `alphabet` is the set of symbols
    in use, and the error message names its symbol for floor.
    """
    first = rows[0].glyphs
    width = len(_squares(first))
    is_spaced = len(first.split()) > 1
    for number, row in enumerate(rows[:MAX_DRAWN]):
        # The first row loses its indent when a text is stripped.
        is_aligned = number < 2 or _indent(row.glyphs) == _indent(rows[1].glyphs)
        parts = len(row.glyphs.split())
        if len(_squares(row.glyphs)) != width or parts != (width if is_spaced else 1):
            is_aligned = False
        if not is_aligned:
            raise LevelError(
                f"the squares on line {row.line} do not line up; in {alphabet.name}'s alphabet a"
                f" board is a rectangle, its floor is {alphabet.glyphs[1]!r}, and spaces part all"
                " of its squares or none"
            )


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())
