"""This module finds levels and titles in plain text: XSB, SOK and Boxoban files, or Markdown.

The text is split into blocks, each of which is a board and the notes under it. Files differ on
whether a title stands above or below its board, so that is decided for the whole file, from the
notes before the first board and after the last.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, pairwise

from sokoban_ladder.levels.alphabets import REASONING_GYM, translated
from sokoban_ladder.levels.layout import MAX_DRAWN, DrawnRow, lay_out
from sokoban_ladder.levels.run_length import expand_runs
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import LevelError, Position, Room, is_solved

_BLOCKS_KEPT = 2000  # a longer file is read twice, to keep memory flat
_MOVES_TRIED = 100  # of a line that may be a solution
_GLYPHS = "# .?$*@+-_pPbB\xa0\t"
_LINE = re.compile(r"([^\r\n]*)(?:\r{0,2}\n|\r|\Z)")
_TITLE = re.compile(r"title\s*[:=]\s*(.*)", re.IGNORECASE)
_NUMBER = re.compile(r"(?:level\s*)?#?[0-9]+", re.IGNORECASE)
_NOT_A_TITLE = re.compile(
    r"::|(?:author|collection|comment|copyright|date[\w ]{0,20}|e-?mail|set|url)\s*:|comment.end"
    r"|(?:solution|snapshot)\b|(?-i:by [A-Z])|[lurd0-9()]{8,}$|[\W_]*$",
    re.IGNORECASE,
)
_SHORT_MOVES = re.compile(r"[lurd0-9()]{0,6}[lurd)]", re.IGNORECASE)
_LEADS_TO_MOVES = re.compile(r"(?:solution|snapshot)\b|[lurd0-9()]{8,}$", re.IGNORECASE)
_EMPTY_ROW = re.compile(r"(?:[0-9]*+[-_]\|?)++")
_COG = re.compile("[@+pPS]")
# People also draw frames and rules with reasoning-gym's wall, which is a plus sign.
_PLUS_WALL = re.compile(r"\+\s*+\+\s*+\+")
_PLUS_GLYPHS = REASONING_GYM.glyphs + " \t\xa0|"
_PLUS_CRATE_OR_MARK = re.compile("[X@$%]")
_PLUS_WORD = re.compile(f"[^{re.escape(_PLUS_GLYPHS)}]{{2}}")


@dataclass
class _Notes:
    """`_Notes` holds the lines between two boards in a level file that might be a level's title."""

    keyed: str = ""  # the first `Title:` line
    last_keyed: str = ""  # the last `Title:` line
    first: str = ""  # the first other line that might be a title
    last: str = ""  # the last such line
    first_touches: bool = False  # no blank line parts it from the board before
    last_touches: bool = False  # no blank line follows it
    last_is_apart: bool = False  # a blank line parts it from the board before
    blank_seen: bool = False
    previous: str = ""  # the line that was added last

    def add(self, line: str) -> None:
        """Read the next stripped line between two boards, and keep it if it might be a title."""
        self.previous = line
        text = line.lstrip(";# \t").rstrip()
        if not line:
            self.blank_seen = True
            self.last_touches = False
        elif title := _TITLE.match(text):
            self.keyed = self.keyed or title[1]
            self.last_keyed = title[1]
        elif not _NOT_A_TITLE.match(text):
            if self.last_touches and _NUMBER.fullmatch(self.last) and not _NUMBER.fullmatch(text):
                text = f"{self.last} {text}"  # one title on two lines
                if self.first == self.last:
                    self.first = text
            if not self.first:
                self.first = text
                self.first_touches = not self.blank_seen
            self.last = text
            self.last_touches = True
            self.last_is_apart = self.blank_seen


@dataclass
class _Block:
    """A `_Block` is a part of a level file: one board's rows, and the lines of text under them.

    A file's first block has no rows, and holds the text before the first board.
    """

    rows: list[DrawnRow] = field(default_factory=list)
    notes: _Notes = field(default_factory=_Notes)
    # The empty rows under the board, or None once any other line has followed it.
    gap: list[DrawnRow] | None = None

    def add_note(self, number: int, line: str, bare: str) -> None:
        """Record a line of text that follows this board in a level file, such as a title.

        `number` is its line number, and `bare` is the same line, stripped. A line that is a short
        solution, such as `rrU`, is ignored so that it is not taken for a title.
        """
        if self.gap is not None:
            if bare and _EMPTY_ROW.fullmatch(bare):
                _add_row(self.gap, DrawnRow(number, line))
                return
            self.gap = None
        if not (bare and _SHORT_MOVES.fullmatch(bare) and self._is_solution(bare)):
            self.notes.add(bare)

    def _is_solution(self, line: str) -> bool:
        """Return whether a short line under a board in a level file is a solution, not a title.

        Lines such as `2D` and `Lulu` could be either. The line is a solution if its moves solve the
        board, or if it follows a heading such as "Solution" or a long line of moves.
        """
        if _LEADS_TO_MOVES.match(self.notes.previous):
            return True
        if not self._board:
            return False
        try:
            moves = expand_runs(DrawnRow(0, line.upper()))
        except LevelError:
            return False
        room, position = self._board
        for move in moves[:_MOVES_TRIED]:
            position = step(room, position, move)
        return is_solved(room, position)

    @cached_property
    def _board(self) -> tuple[Room, Position] | None:
        try:
            return board_of(self.rows)
        except LevelError:
            return None

    @cached_property
    def has_cog(self) -> bool:
        return any(_COG.search(row.glyphs) for row in self.rows)


def drawings(text: str) -> Iterator[tuple[str, int, list[DrawnRow]]]:
    """Yield the title, first line number and rows of each board in a plain-text level file.

    The rows are as written, so run-length encoding such as `3#` is not yet expanded.
    """
    kept = [*islice(_blocks(text), _BLOCKS_KEPT + 1)]

    def all_blocks() -> Iterator[_Block]:
        return iter(kept) if len(kept) <= _BLOCKS_KEPT else _blocks(text)

    blocks = all_blocks()
    head = next(blocks)
    first = next(blocks, None)
    if first is None:
        return
    may_be_below = not head.notes.last or (
        first.notes.first_touches and not head.notes.last_touches
    )
    # Which side titles stand on shows only at the ends of the file, unless its start settles that.
    tail = first
    keyed_between = False
    if may_be_below or _TITLE.search(text):
        for block in blocks:
            keyed_between = keyed_between or bool(tail.notes.keyed)
            tail = block
    names_the_collection = tail is not first and not keyed_between and bool(head.notes.last)
    keyed_below = bool(tail.notes.keyed) or not head.notes.keyed or names_the_collection
    plain_below = bool(tail.notes.first) and may_be_below
    for before, block in pairwise(all_blocks()):
        above, below = before.notes, block.notes
        keyed = below.keyed if keyed_below else above.last_keyed
        plain = below.first if plain_below else above.last
        if keyed_below and above.keyed and not above.last_is_apart and not plain_below:
            plain = ""  # that line is a note of the board before
        yield keyed or plain, block.rows[0].line, block.rows


def _blocks(text: str) -> Iterator[_Block]:
    """Yield each board in a level file's text, together with the lines of text under it.

    The first item has no board, and holds only the text at the top of the file.

    A row that is all floor, such as `---`, may lie inside a board or separate two boards. It is
    taken to separate them only if the rows on each side have their own player symbol.
    """
    parts = _parts(text)
    block = next(parts)
    for part in parts:
        if block.gap and not (block.has_cog and part.has_cog):
            rows = [*block.rows, *block.gap, *part.rows][: MAX_DRAWN + 1]
            block = _Block(rows, part.notes, part.gap)
        else:
            yield block
            block = part
    yield block


def _parts(text: str) -> Iterator[_Block]:
    """Yield each unbroken run of board rows in a level file's text, with the lines under it."""
    block = _Block()
    in_board = False
    # Rows whose walls are plus signs. Only their end shows whether they are a board.
    plus_rows: list[DrawnRow] = []
    lines = chain((match[1] for match in _LINE.finditer(text)), [""])
    for number, (line, following) in enumerate(pairwise(lines), 1):
        bare = line.strip()
        if plus_rows:
            if _is_plus_row(bare):
                _add_row(plus_rows, DrawnRow(number, line))
                continue
            if _is_plus_board(plus_rows):
                yield block
                block = _Block(plus_rows)
            else:
                for row in plus_rows:
                    block.add_note(row.line, row.glyphs, row.glyphs.strip())
            plus_rows = []
        if _is_row(bare) or (in_board and _is_inner_row(bare) and _is_row(following.strip())):
            if not in_board:
                yield block
                block = _Block(gap=[])
                in_board = True
            if len(block.rows) <= MAX_DRAWN:
                block.rows.append(DrawnRow(number, line))
        else:
            in_board = False
            if "+" in bare and _is_plus_row(bare):
                plus_rows = [DrawnRow(number, line)]
            else:
                block.add_note(number, line, bare)
    yield block


def _add_row(rows: list[DrawnRow], row: DrawnRow) -> None:
    """Append `row` to a board's `rows`, unless there are already more than `MAX_DRAWN` rows."""
    if len(rows) <= MAX_DRAWN:
        rows.append(row)


def _is_plus_row(bare: str) -> bool:
    """Return whether `bare`, a stripped line of a file, may be a board row with `+` for walls."""
    if "+" not in bare or "#" in bare:
        return False
    return bare[0] == "+" == bare[-1] or not bare.strip(_PLUS_GLYPHS)


def _is_plus_board(rows: list[DrawnRow]) -> bool:
    """Return whether `rows` are a board with `+` for walls, and not a frame around some words."""
    text = " ".join(row.glyphs for row in rows)
    has_parts = _PLUS_WALL.search(text) and _PLUS_CRATE_OR_MARK.search(text)
    return bool(has_parts) and not _PLUS_WORD.search(text)


def _is_row(bare: str) -> bool:
    """Return whether a stripped line is a row of a board whose walls are `#`."""
    if "#" not in bare:
        return False
    if bare[0] == "#" == bare[-1]:
        return True  # whatever is between: an unknown glyph is an error, never a note
    if bare[-1].isdigit():
        return False  # a note such as "#12"; a count never ends a row
    return not bare.strip(_GLYPHS + "0123456789|()") or _is_walled_run(bare)


def _is_walled_run(bare: str) -> bool:
    """Return whether a stripped line looks like a run-length encoded board row, such as `3#-2#`.

    It must have a wall, `#`, at each end, once floor, repeat counts and brackets are set aside.
    """
    walled = bare.strip("-_|)").lstrip("0123456789-_(")
    return len(walled) > 1 and walled[0] == "#" == walled[-1]


def _is_inner_row(bare: str) -> bool:
    """Return whether a stripped line looks like a board's row whose side walls are missing.

    Such a line has only board symbols, with a crate or the player among them. Reading it as a
    comment would split its level in two.
    """
    return not bare.strip(_GLYPHS) and any(glyph in bare for glyph in "$@")


def board_of(rows: list[DrawnRow], as_drawn: bool = False) -> tuple[Room, Position]:
    """Return the room and starting position that a level's `rows` draw, or raise LevelError.

    The rows may be in XSB, the usual Sokoban text format, or use the symbols of the RAGEN or
    reasoning-gym libraries. With `as_drawn`, the level keeps the drawing's own size and
    coordinates.
    """
    try:
        return lay_out(_decoded(rows), as_drawn)
    except LevelError:
        # No other alphabet has both XSB's wall and a crate of XSB's, so a sound board fits one.
        if (in_xsb := translated(rows)) is None:
            raise
    return lay_out(in_xsb, as_drawn)


def _decoded(rows: list[DrawnRow]) -> list[DrawnRow]:
    """Return a board's rows with their run-length encoding expanded, so that `3#` becomes `###`.

    A line that holds several rows, separated by `|`, is split into those rows.
    """
    plain: list[DrawnRow] = []
    for row in rows:
        if len(plain) > MAX_DRAWN:
            break
        if row.glyphs.strip(_GLYPHS):
            parts = expand_runs(row).rstrip().removesuffix("|").split("|")
            indent = row.glyphs[: len(row.glyphs) - len(row.glyphs.lstrip())]
            plain += [DrawnRow(row.line, indent + part) for part in parts]
        else:
            plain.append(row)
    return plain
