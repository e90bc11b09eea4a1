"""This module reads the boards in a level file or a text, and names the faults of bad ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, name_of, read_text
from sokoban_ladder.common.text import one_line
from sokoban_ladder.levels import slc, xsb
from sokoban_ladder.levels.layout import GLYPHS_READ, MAX_DRAWN, DrawnRow, lay_out
from sokoban_ladder.rules.room import Fault, LevelError, Position, Room

MAX_FILE_BYTES = 16 * MB
MAX_TITLE = 100
_BARE_ROWS = re.compile(rf"(?: *+#[# .$*@+]*+(?<=#)(?:\n|\Z)){{1,{MAX_DRAWN}}}+")


class Drawn(NamedTuple):
    """A `Drawn` is a board as read from a file, with its title and its first line's number."""

    title: str
    line: int
    room: Room
    start: Position


@dataclass(frozen=True)
class Faulty:
    """A `Faulty` describes a level in a file that cannot be played, and gives the cause.

    `number` is the level's place in the file. It counts from 0, like the user's `pick=` option.
    """

    number: int
    title: str
    line: int
    cause: str
    fault: Fault = Fault.FAULTY

    @classmethod
    def of(cls, number: int, title: str, line: int, error: LevelError) -> Self:
        return cls(number=number, title=title, line=line, cause=str(error), fault=error.fault)

    def __str__(self) -> str:
        return f"{self.title} (line {self.line}): {self.cause}"


def read_collection(path: Path, as_drawn: bool = False) -> Iterator[Drawn | Faulty]:
    """Yield each level in a file as a board, or as the reason why it cannot be played.

    Any InputError names the file. With `as_drawn`, a board keeps its drawing's own size and
    coordinates.
    """
    text = read_text(path, MAX_FILE_BYTES)
    try:
        yield from parse_collection(text, source="file", as_drawn=as_drawn)
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from error


def parse_collection(
    text: str, source: str = "text", as_drawn: bool = False
) -> Iterator[Drawn | Faulty]:
    """Yield each level in a text as a board, or as the reason why it cannot be played.

    Raise InputError if the text has no level, and call the text `source` in that message. With
    `as_drawn`, a board keeps its drawing's own size and coordinates.
    """
    number = 0
    drawings = slc.drawings if slc.is_slc(text) else xsb.drawings
    for number, (title, line, rows) in enumerate(drawings(text), 1):
        title = one_line(title, MAX_TITLE) or f"Level {number}"
        try:
            room, start = xsb.board_of(rows, as_drawn)
            yield Drawn(title, line, room, start)
        except LevelError as error:
            yield Faulty.of(number - 1, title, line, error)
    if not number:
        raise InputError(f"no level in the {source}; {GLYPHS_READ}")


def read_one_board(text: str, as_drawn: bool = False) -> Drawn:
    """Return the board in a text that holds exactly one, or raise LevelError."""
    if _BARE_ROWS.fullmatch(text):  # a fast path, since a trainer reads thousands a second
        rows = [*map(DrawnRow._make, enumerate(text.splitlines(), 1))]
        room, start = lay_out(rows, as_drawn)
        return Drawn(title="Level 1", line=1, room=room, start=start)
    try:
        first, *others = islice(parse_collection(text, as_drawn=as_drawn), 2)
    except InputError as error:
        raise LevelError(str(error)) from None
    if others:
        raise LevelError(f"a board must be one level, but another starts on line {others[0].line}")
    if isinstance(first, Faulty):
        raise LevelError(first.cause, first.fault)
    return first
