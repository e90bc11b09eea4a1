"""This module holds `Board`, which gives users a room and a position as one value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Record
from sokoban_ladder.levels.level_files import read_one_board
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
    """An `IllegalPushError` says that a push cannot be made on a board."""


class NamedPush(Record):
    """A `NamedPush` is a push as a player names it, by the crate's number and a direction.

    `x` and `y` give the square that the crate stands on.
    """

    box: int
    dir: Direction
    x: int
    y: int

    @classmethod
    def of(cls, room: Room, push: Push, numbering: tuple[int, ...]) -> Self:
        """Return `push` as a player would name it, by the crate's number and a direction.

        `numbering[n]` is the cell of crate number n.
        """
        x, y = room.xy(push.crate)
        return cls(box=numbering.index(push.crate), dir=push.direction, x=x, y=y)

    @property
    def entry(self) -> dict[str, object]:
        """Return this push as a JSON object for the "actions" list of a player's reply."""
        return {"do": "push", "box": self.box, "dir": self.dir}

    def __str__(self) -> str:
        return f"crate {self.box} {self.dir} from ({self.x},{self.y})"


@dataclass(frozen=True)
class Board:
    """A `Board` is one state of a Sokoban level: its walls, goals, crates and player.

    It is frozen and hashable, and prints as rows of text.

    >>> board = Board.from_xsb(["#####", "#@$.#", "#####"])
    >>> board.push(board.legal_pushes()[0]).is_solved
    True
    """

    room: Room
    position: Position

    @classmethod
    def from_xsb(cls, text: str | Sequence[str]) -> "Board":
        """Return the board drawn in `text`, which is one string or a list of rows.

        The drawing may be in XSB, the usual Sokoban text format, or use the symbols of the RAGEN or
        reasoning-gym libraries. The `board` that a player is shown each turn is such a list of
        rows.
        """
        return _read(text, as_drawn=False)

    @property
    def rows(self) -> list[str]:
        """Return the board as one string for each row, in XSB, the usual Sokoban text format."""
        return draw(self.room, self.position)

    @property
    def cog(self) -> Square:
        """Return the (x, y) of the square on which the player's figure, called the cog, stands."""
        return self.room.xy(self.position.cog)

    @property
    def crates(self) -> list[Square]:
        """Return the (x, y) of each crate, row by row from the top left.

        A crate's number, by which a player names it, is its index in this list.
        """
        return self.room.squares(self.position.crates)

    @property
    def marks(self) -> list[Square]:
        """Return the (x, y) of each goal square."""
        return self.room.squares(self.room.marks)

    @property
    def is_solved(self) -> bool:
        return is_solved(self.room, self.position)

    def legal_pushes(self) -> list[NamedPush]:
        """Return every push that the player can walk to and make, even a losing one."""
        return list(self._pushes())

    def push(self, push: NamedPush) -> "Board":
        """Return the board after one of its `legal_pushes`, or raise IllegalPushError."""
        legal_push = self._pushes().get(push) if isinstance(push, NamedPush) else None
        if legal_push is None:
            raise IllegalPushError(f"{push} is not one of this board's legal_pushes()")
        return Board(self.room, after_push(self.room, self.position, legal_push))

    def _pushes(self) -> dict[NamedPush, Push]:
        crate_numbers = {
            cell: number for number, cell in enumerate(ascending(self.position.crates))
        }
        named_pushes = {}
        for push in legal_pushes(self.room, self.position):
            x, y = self.room.xy(push.crate)
            name = NamedPush(box=crate_numbers[push.crate], dir=push.direction, x=x, y=y)
            named_pushes[name] = push
        return named_pushes

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"Board.from_xsb({self.rows!r})"


GivenBoard: TypeAlias = Board | str | Sequence[str]


def as_board(board: GivenBoard | Level, as_drawn: bool = False) -> Board:
    """Return `board` as a `Board`, whether it is one already, a `Level`, or a drawing in text.

    A level gives its starting position. A drawing is one string or a list of rows, and is placed on
    the standard 10 × 10 grid if it fits. With `as_drawn`, it keeps its own size and coordinates
    instead.
    """
    if isinstance(board, Level):
        return Board(board.room, board.start)
    return board if isinstance(board, Board) else _read(board, as_drawn)


def _read(text: str | Sequence[str], as_drawn: bool) -> Board:
    if hasattr(text, "tolist"):  # a list of rows comes back from Parquet as a NumPy array
        text = text.tolist()
    if not isinstance(text, str | Sequence):
        raise TypeError(f"a board must be XSB text or a list of rows, not {type(text).__name__}")
    try:
        drawn = read_one_board(text if isinstance(text, str) else "\n".join(text), as_drawn)
    except LevelError as error:
        raise InputError(str(error)) from None
    return Board(drawn.room, drawn.start)
