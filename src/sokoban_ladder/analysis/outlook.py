"""This module finds where a line of play made its board unwinnable, with bounded work.

Idea: in a large room a position is winnable, lost or undecided, and an undecided one takes seconds
to give up on. So few positions are asked about, and the questions share one budget.

Why it is right: play never wins a lost board back. A winnable position therefore proves all the
earlier ones winnable, and a lost one proves all the later ones lost. Walking changes neither, so
only the start and the positions just after pushes are asked about. The budget counts positions and
not seconds, so the result is the same on every machine, whatever the caches hold.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from typing import Final, NamedTuple, TypeAlias

from sokoban_ladder.common.caching import unlocked_cached_property
from sokoban_ladder.common.errors import UndecidedError
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import Push, after_push, pushes_of, region
from sokoban_ladder.rules.room import Cells, Position, Room, is_solved
from sokoban_ladder.rules.solver_limits import can_search

_MOST_QUESTIONS = 1000  # for one `Inquiry`, since even the easiest question takes some time


class Undecided(Enum):
    """`Undecided` is the type of `UNDECIDED`, the answer of a search that gave up."""

    UNDECIDED = "undecided"


UNDECIDED: Final = Undecided.UNDECIDED
PushesLeft: TypeAlias = int | Undecided | None  # None means that the position is proved lost


class Inquiry:
    """An `Inquiry` asks the solver about positions in one room, until its budget is spent.

    The budget is the work of one search that gives up, or that `share` of it. The last question may
    overrun it by a whole search, unless the inquiry is `quick` and so makes only short ones. In a
    small room every question is answered. So is every question about a position on the solver's own
    solution from `solved_start`, which must be proved winnable.
    """

    def __init__(
        self,
        room: Room,
        share: float = 1,
        quick: bool = False,
        solved_start: Position | None = None,
    ) -> None:
        from sokoban_ladder.search.any_size import most_work, solver_for  # loads Numba

        self._is_small = can_search(room)
        self._solver = solver_for(room, quick)
        self._budget = 0 if self._is_small else share * most_work(room)
        self._solved_start = solved_start
        self._questions = 0
        self.at_least = 0  # a lower bound on the pushes of the last position that was undecided

    @property
    def is_spent(self) -> bool:
        """Return whether further questions will go unanswered."""
        if self._is_small:
            return False
        return self._solver.work >= self._budget or self._questions >= _MOST_QUESTIONS

    def pushes_left(self, position: Position) -> PushesLeft:
        """Return the fewest pushes that solve a position, None if it is lost, or `UNDECIDED`."""
        if self.is_spent:
            self.at_least = 1
            return self._left_on_solution(position)
        self._questions += 1
        try:
            return self._solver.pushes_left(position)
        except UndecidedError as error:
            self.at_least = error.at_least
            return self._left_on_solution(position)

    def _left_on_solution(self, position: Position) -> int | Undecided:
        """Return the pushes left if a position lies on the solver's solution, or `UNDECIDED`.

        A search from such a position can be harder than the one from the start was.
        """
        for cog, left in self._solution.get(position.crates, ()):
            if region(self._solver.room, position) >> cog & 1:
                return left
        return UNDECIDED

    @unlocked_cached_property
    def _solution(self) -> dict[Cells, list[tuple[int, int]]]:
        """Return the cog's cell and the pushes left along the solution, by the crates' cells."""
        from sokoban_ladder.search.any_size import solver_for

        room = self._solver.room
        stops = defaultdict(list)
        if position := self._solved_start:
            line = solver_for(room).winning_line(position) or ""
            pushes = list(pushes_of(room, position.cog, line))
            for made, push in enumerate(pushes, 1):
                position = after_push(room, position, push)
                stops[position.crates].append((position.cog, len(pushes) - made))
        return stops

    def best_pushes(self, position: Position) -> list[Push]:
        """Return the pushes that are proved best in a winnable position, or [] past the budget."""
        if self.is_spent:
            return []
        self._questions += 1
        try:
            return self._solver.best_pushes(position)
        except UndecidedError:  # the position was proved winnable in some other way
            return []


class Doubt(NamedTuple):
    """A `Doubt` is a position in a line of play on which the solver gave up."""

    moves: int  # how many were played before it
    at_least: int  # a lower bound on its pushes

    def as_error(self) -> UndecidedError:
        """Return the error to raise in place of a number that depends on this position."""
        place = f"after move {self.moves}" if self.moves else "at the start"
        return UndecidedError(self.at_least, place=place)


class Outlook(NamedTuple):
    """An `Outlook` says how far a line of play is proved winnable, and from where it is lost.

    Nothing is known of the moves in between.
    """

    moves: int  # the length of the line
    pushes_at_start: PushesLeft
    winnable_until: int | None = None  # the most moves after which it is proved winnable
    pushes_left: int | None = None  # the fewest that solve the board after those moves
    lost_from: int | None = None  # the fewest moves after which it is proved lost
    doubt: Doubt | None = None  # the first position that is undecided, of those asked about

    @property
    def fatal_move(self) -> int | None:
        """Return the number, from 1, of the move that is proved to have lost the board, or None."""
        if self.lost_from and self.winnable_until == self.lost_from - 1:
            return self.lost_from
        return None

    @property
    def is_decided(self) -> bool:
        """Return whether every position of the line is proved to be winnable or lost."""
        return self.winnable_until == self.moves or self.lost_from == 0 or bool(self.fatal_move)


def first_deadlock(room: Room, positions: Sequence[Position]) -> int | None:
    """Return the index of the first position that the game's own tests prove lost, or None.

    `positions` are a line of play. No move undoes such a deadlock, so it is found by halving.
    """
    if not find_deadlock(room, positions[-1]):
        return None
    return bisect_left(positions, True, key=lambda position: bool(find_deadlock(room, position)))


def outlook_of(room: Room, positions: Sequence[Position]) -> Outlook:
    """Return what can be proved of a line of play, which is a start and each move's position.

    Apart from the search of the start, which all lines share, this costs one `Inquiry`.
    """
    moves = len(positions) - 1
    # A stage is the moves from one push up to the next. `starts` has each one's first move.
    starts = [0]
    starts += [n for n in range(1, moves + 1) if positions[n].crates != positions[n - 1].crates]
    stages = [positions[move] for move in starts]

    inquiry = Inquiry(room)
    at_start = inquiry.pushes_left(positions[0])
    if at_start is None:
        return Outlook(moves, at_start, lost_from=0)
    if is_solved(room, positions[-1]):
        return Outlook(moves, at_start, winnable_until=moves, pushes_left=0)

    # Stages up to `winnable` are proved winnable, and those from `lost` on are proved lost.
    winnable = 0
    lost = len(stages)
    left = None
    doubt = None
    if at_start is UNDECIDED:
        winnable = -1
        doubt = Doubt(moves=0, at_least=inquiry.at_least)
    else:
        left = at_start
    if not can_search(room):
        # On a board that is too hard for the solver, each answer must not cost another long search.
        is_hard = at_start is UNDECIDED
        inquiry = Inquiry(room, quick=is_hard, solved_start=None if is_hard else positions[0])
        if (deadlock := first_deadlock(room, stages)) is not None:
            lost = deadlock
    stage = lost - 1  # most lines are winnable up to here, so that one question settles them
    while stage > max(winnable, 0):
        answer = inquiry.pushes_left(stages[stage])
        if answer is UNDECIDED:
            doubt = doubt or Doubt(starts[stage], inquiry.at_least)
            break
        if answer is None:
            lost = stage
        else:
            winnable = stage
            left = answer
        stage = (winnable + lost) // 2

    ends = [*starts[1:], moves + 1]
    return Outlook(
        moves,
        at_start,
        winnable_until=ends[winnable] - 1 if winnable >= 0 else None,
        pushes_left=left,
        lost_from=starts[lost] if lost < len(stages) else None,
        doubt=doubt,
    )
