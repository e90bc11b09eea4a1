"""This module gives a room of any size the solver that suits it.

A room within the limits of `rules/solver_limits.py` gets the searches on 64-bit words, which always
finish. A larger one gets A* (`large_rooms.py`), which may give up. Neither is imported, or
compiled, until a room needs it.
"""

from typing import Protocol

from sokoban_ladder.rules.moves import Push
from sokoban_ladder.rules.room import Position, Room
from sokoban_ladder.rules.solver_limits import can_search


class Solver(Protocol):
    """A `Solver` answers questions about the positions of one room, exactly or not at all.

    `pushes_left` and `winning_line` raise UndecidedError if the search gives up.
    """

    room: Room
    # The positions that this solver's questions have cost. A cached answer costs what it first did,
    # so a caller that keeps a budget of work gets the same result on every machine.
    work: int

    def pushes_left(self, position: Position) -> int | None:
        """Return the fewest pushes that solve a position, or None if it cannot be won."""

    def winning_line(self, position: Position) -> str | None:
        """Return a solution in the fewest pushes, or None if no solution exists."""

    def best_pushes(self, position: Position) -> list[Push]:
        """Return the pushes that are proved to begin a solution in the fewest pushes."""


def solver_for(room: Room, quick: bool = False) -> Solver:
    """Return a solver for a room of any size. In a large room, a `quick` one gives up early."""
    if can_search(room):
        from sokoban_ladder.search.tablebase import Tablebase

        return Tablebase(room)
    from sokoban_ladder.search.large_rooms import LargeRoomSolver

    return LargeRoomSolver(room, quick)


def optimal_solution(room: Room, start: Position, metric: str) -> str | None:
    """Return a solution with the fewest "pushes" or "moves", or None if no solution exists.

    In a room that `can_search` accepts, a solution in the fewest pushes has the fewest moves among
    those. In a larger room it may not, and UndecidedError is raised if the search gives up.
    """
    if can_search(room):
        from sokoban_ladder.search.solver import SEARCHES

        return SEARCHES[metric](room, start)
    from sokoban_ladder.search.large_rooms import LargeRoomSolver

    solver = LargeRoomSolver(room)
    return solver.winning_line(start) if metric == "pushes" else solver.fewest_moves(start)


def are_moves_fewest(room: Room, solution: str, metric: str) -> bool:
    """Return whether the moves of an `optimal_solution` are proved to be the fewest.

    Where the metric is "pushes", that means the fewest among solutions with the fewest pushes.
    """
    has_walk = solution != solution.upper()
    return metric == "moves" or can_search(room) or not has_walk


def most_work(room: Room) -> int:
    """Return how many positions a search in a large room looks at before it gives up."""
    from sokoban_ladder.search.astar import position_limit

    return position_limit(room)


def forget_searches() -> None:
    """Empty the caches of the large rooms' solver, so that every position is searched afresh."""
    from sokoban_ladder.search.large_rooms import forget

    forget()
