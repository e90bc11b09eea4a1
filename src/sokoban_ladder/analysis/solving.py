"""The exact solver, asked about one board."""

from typing import Literal, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.board import Board, as_board
from sokoban_ladder.search.solver import SEARCHES, pushes_in
from sokoban_ladder.search.tablebase import Tablebase


class Solution(NamedTuple):
    """An optimal solution. In `lurd` a small letter walks and a capital pushes."""

    lurd: str
    pushes: int
    moves: int


def pushes_left(board: Board) -> int | None:
    """The fewest pushes that solve a board; None once it is lost.

    >>> pushes_left(Board.from_xsb(["######", "#@$ .#", "######"]))
    2
    """
    board = as_board(board)
    return Tablebase(board.room).pushes_left(board.position)


def solve(board: Board, metric: Literal["pushes", "moves"] = "pushes") -> Solution | None:
    """A solution in the fewest pushes (and then moves), or the fewest moves; None if none exists.

    >>> solve(Board.from_xsb(["######", "#@ $.#", "######"]))
    Solution(lurd='rR', pushes=1, moves=2)
    """
    if metric not in SEARCHES:
        raise InputError(f"`metric=` is pushes or moves, not {metric!r}")
    board = as_board(board)
    lurd = SEARCHES[metric](board.room, board.position)
    return None if lurd is None else Solution(lurd, pushes_in(lurd), len(lurd))
