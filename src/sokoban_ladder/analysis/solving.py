"""This module holds the public functions that ask the exact solver about one board."""

from typing import Literal, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.board import Board, as_board
from sokoban_ladder.search.any_size import are_moves_fewest, optimal_solution, solver_for
from sokoban_ladder.search.solver import SEARCHES, pushes_in


class Solution(NamedTuple):
    """A `Solution` is an optimal way to solve a board.

    In `lurd`, a small letter is a step and a capital is a push.
    """

    lurd: str
    pushes: int
    moves: int

    @property
    def moves_proved_fewest(self) -> bool:
        """Return whether the moves are proved to be the fewest.

        For a solution in the fewest pushes, that means the fewest among such solutions.
        """
        return True


# It is a subclass, and not a fourth field, so that every solution unpacks into three values.
class PushOptimalSolution(Solution):
    """A `PushOptimalSolution` has the fewest pushes, but another may need fewer moves."""

    @property
    def moves_proved_fewest(self) -> bool:
        return False


def pushes_left(board: Board) -> int | None:
    """Return the fewest pushes that solve a board, or None if it cannot be solved.

    Raise UndecidedError if the board is large and the search gives up.

    >>> pushes_left(Board.from_xsb(["######", "#@$ .#", "######"]))
    2
    """
    board = as_board(board)
    return solver_for(board.room).pushes_left(board.position)


def solve(board: Board, metric: Literal["pushes", "moves"] = "pushes") -> Solution | None:
    """Return an optimal solution of a board, or None if it cannot be solved.

    By default the solution has the fewest pushes, and on a small board the fewest moves among
    those. With `metric="moves"` it has the fewest moves. Raise UndecidedError if the board is large
    and the search gives up.

    >>> solve(Board.from_xsb(["######", "#@ $.#", "######"]))
    Solution(lurd='rR', pushes=1, moves=2)
    """
    if metric not in SEARCHES:
        raise InputError(f"`metric=` must be pushes or moves, not {metric!r}")
    board = as_board(board)
    lurd = optimal_solution(board.room, board.position, metric)
    if lurd is None:
        return None
    kind = Solution if are_moves_fewest(board.room, lurd, metric) else PushOptimalSolution
    return kind(lurd, pushes=pushes_in(lurd), moves=len(lurd))
