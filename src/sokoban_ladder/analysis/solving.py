"""This module holds the public functions that ask the exact solver about one board."""

from typing import Literal, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.board import Board, as_board
from sokoban_ladder.search.solver import SEARCHES, pushes_in
from sokoban_ladder.search.tablebase import Tablebase


class Solution(NamedTuple):
    """A `Solution` is an optimal way to solve a board.

    In `lurd`, a small letter is a step and a capital is a push.
    """

    lurd: str
    pushes: int
    moves: int


def pushes_left(board: Board) -> int | None:
    """Return the fewest pushes that solve a board, or None if it cannot be solved.

    >>> pushes_left(Board.from_xsb(["######", "#@$ .#", "######"]))
    2
    """
    board = as_board(board)
    return Tablebase(board.room).pushes_left(board.position)


def solve(board: Board, metric: Literal["pushes", "moves"] = "pushes") -> Solution | None:
    """Return an optimal solution of a board, or None if it cannot be solved.

    By default the solution has the fewest pushes, and among those the fewest moves. With
    `metric="moves"` it has the fewest moves.

    >>> solve(Board.from_xsb(["######", "#@ $.#", "######"]))
    Solution(lurd='rR', pushes=1, moves=2)
    """
    if metric not in SEARCHES:
        raise InputError(f"`metric=` must be pushes or moves, not {metric!r}")
    board = as_board(board)
    lurd = SEARCHES[metric](board.room, board.position)
    return None if lurd is None else Solution(lurd, pushes=pushes_in(lurd), moves=len(lurd))
