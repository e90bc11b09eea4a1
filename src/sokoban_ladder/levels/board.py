"""The board that users hold: a room and a position, as one value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Record
from sokoban_ladder.levels.level_files import drawn_in
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import Push, after_push, legal_pushes
from sokoban_ladder.rules.room import (
    Direction,
    LevelError,
    Position,
    Room,
    ascending,
    draw,
    is_solved,
)

Square = tuple[int, int]


class IllegalPushError(ValueError):
    """A push that cannot be made on this board."""


class NamedPush(Record):
    """A push as a policy names it: the crate's number that turn, and the square it stands on."""

    box: int
    dir: Direction
    x: int
    y: int

    @classmethod
    def of(cls, room: Room, push: Push, numbering: tuple[int, ...]) -> Self:
        x, y = room.xy(push.crate)
        return cls(box=numbering.index(push.crate), dir=push.direction, x=x, y=y)

    @property
    def entry(self) -> dict[str, object]:
        """The entry of a plan that makes this push."""
        return {"do": "push", "box": self.box, "dir": self.dir}

    def __str__(self) -> str:
        return f"crate {self.box} {self.dir} from ({self.x},{self.y})"


@dataclass(frozen=True)
class Board:
    """A room with its crates and cog. It is frozen and hashable, and prints as its rows.

    >>> board = Board.from_xsb(["#####", "#@$.#", "#####"])
    >>> board.push(board.legal_pushes()[0]).is_solved
    True
    """

    room: Room
    position: Position

    @classmethod
    def from_xsb(cls, text: str | Sequence[str]) -> "Board":
        """The one level in a text, or in a list of rows such as an observation's `board`.

        It may also be drawn in RAGEN's or reasoning-gym's alphabet.
        """
        return _read(text, as_drawn=False)

    @property
    def rows(self) -> list[str]:
        return draw(self.room, self.position)

    @property
    def cog(self) -> Square:
        return self.room.xy(self.position.cog)

    @property
    def crates(self) -> list[Square]:
        """The crates' squares, in the order of their numbers."""
        return self.room.squares(self.position.crates)

    @property
    def marks(self) -> list[Square]:
        return self.room.squares(self.room.marks)

    @property
    def is_solved(self) -> bool:
        return is_solved(self.room, self.position)

    def legal_pushes(self) -> list[NamedPush]:
        """Every push that the cog can walk to and make, the fatal ones too."""
        return list(self._pushes())

    def push(self, push: NamedPush) -> "Board":
        """The board after one of its `legal_pushes`."""
        if not isinstance(push, NamedPush) or (made := self._pushes().get(push)) is None:
            raise IllegalPushError(f"{push} is not one of this board's legal_pushes()")
        return Board(self.room, after_push(self.room, self.position, made))

    def _pushes(self) -> dict[NamedPush, Push]:
        numbering = ascending(self.position.crates)
        return {
            NamedPush.of(self.room, it, numbering): it
            for it in legal_pushes(self.room, self.position)
        }

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"Board.from_xsb({self.rows!r})"


GivenBoard: TypeAlias = Board | str | Sequence[str]


def as_board(board: GivenBoard | Level, as_drawn: bool = False) -> Board:
    if isinstance(board, Level):
        return Board(board.room, board.start)
    return board if isinstance(board, Board) else _read(board, as_drawn)


def _read(text: str | Sequence[str], as_drawn: bool) -> Board:
    if not isinstance(text, str | Sequence):
        raise TypeError(f"a board is XSB text or a list of rows, not {type(text).__name__}")
    try:
        drawn = drawn_in(text if isinstance(text, str) else "\n".join(text), as_drawn)
    except LevelError as error:
        raise InputError(str(error)) from None
    return Board(drawn.room, drawn.start)
