"""The one grader of whole solutions. It turns to the solver only for what needs it."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.plan import SOLUTION_MOVES, LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import Reply, read_reply
from sokoban_ladder.game.solution import Walk, walk_solution
from sokoban_ladder.levels.board import Board, GivenBoard, as_board
from sokoban_ladder.rules.deadlock import DeadlockKind, find_deadlock
from sokoban_ladder.rules.room import Room, is_solved, parked
from sokoban_ladder.rules.solver_limits import can_search

if TYPE_CHECKING:
    from sokoban_ladder.search.tablebase import Tablebase

_DEADLOCKS = {
    DeadlockKind.DEAD_SQUARE: (
        "the crate at {} is on a dead square, from which it can reach no mark"
    ),
    DeadlockKind.FROZEN_BLOCK: "the crate at {} is frozen in a block of crates and walls",
    DeadlockKind.NO_PUSH: "no push is left",
}


class Failure(StrEnum):
    """What went wrong first in a reply that did not solve its puzzle."""

    NO_USABLE_REPLY = "no_usable_reply"
    CUT_OFF = "cut_off"
    BLOCKED_MOVE = "blocked_move"
    IMPOSSIBLE_ENTRY = "impossible_entry"
    FATAL_PUSH = "fatal_push"
    STOPPED_SHORT = "stopped_short"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class FirstFault(NamedTuple):
    failure: Failure
    moves_before: int
    words: str


@dataclass(frozen=True, repr=False)
class SolutionCheck:
    """A whole reply as it was played. `str()` says its first fault in words."""

    room: Room
    walk: Walk
    error: ReplyError | None = None  # why the reply was unusable
    is_from_text: bool = False

    @property
    def solved(self) -> bool:
        return is_solved(self.room, self.walk.positions[-1])

    @property
    def usable(self) -> bool:
        return self.error is None

    @property
    def moves(self) -> int:
        return len(self.walk.moves)

    @property
    def pushes(self) -> int:
        return sum(old.crates != new.crates for old, new in pairwise(self.walk.positions))

    @property
    def first_blocked(self) -> int | None:
        return self.walk.first_blocked

    @property
    def board(self) -> Board:
        """The board that the reply leaves."""
        board = Board(self.room, self.walk.positions[-1])
        return Board.from_xsb(board.rows) if self.is_from_text else board

    @property
    def failure(self) -> Failure | None:
        return self.fault and self.fault.failure

    @cached_property
    def progress(self) -> float | None:
        """The share of the fewest pushes that it gained before its first fault."""
        if not can_search(self.room):
            return None
        if self.solved or not self.moves:
            return float(self.solved)
        fewest, left = self._pushes_left(0), self.pushes_left_at_fault
        return max(0.0, (fewest - left) / fewest) if fewest else 0.0

    @property
    def pushes_left_at_fault(self) -> int:
        """The fewest pushes left just before its first fault, or at its end."""
        return self._pushes_left((self.fatal_move or self._moves_before_slip + 1) - 1) or 0

    @cached_property
    def fatal_move(self) -> int | None:
        """The move, from 1, that lost the board before any other fault. It needs the solver."""
        last = self._moves_before_slip
        if self._pushes_left(last) is not None or self._pushes_left(0) is None:
            return None
        # Play never wins a lost board back, so the fatal push is found by halving.
        return bisect_left(range(last), True, key=lambda move: self._pushes_left(move) is None)

    @cached_property
    def fault(self) -> FirstFault | None:
        fault = self.plain_fault
        if not (fault and self.usable and can_search(self.room) and (move := self.fatal_move)):
            return fault
        if fault.failure is Failure.FATAL_PUSH and fault.moves_before == move - 1:
            return fault
        return self._fatal(move, self._proof(move))

    @cached_property
    def plain_fault(self) -> FirstFault | None:
        """The first fault that the game's own rules show, with no solver."""
        if self.error:
            failure = (
                Failure.CUT_OFF if self.error.miss is Miss.CUT_OFF else Failure.NO_USABLE_REPLY
            )
            return FirstFault(failure, 0, f"The reply was unusable: {self.error}.")
        if self.solved:
            return None
        fault = self._first_slip() or self._stopped_short()
        positions = self.walk.positions[: fault.moves_before + 1]
        if not find_deadlock(self.room, positions[0]):
            for move, (old, new) in enumerate(pairwise(positions), 1):
                if old.crates != new.crates and (deadlock := find_deadlock(self.room, new)):
                    return self._fatal(
                        move, _DEADLOCKS[deadlock.kind].format(self._at(deadlock.crate))
                    )
        return fault

    @cached_property
    def _moves_before_slip(self) -> int:
        return slip.moves_before if (slip := self._first_slip()) else self.moves

    def _first_slip(self) -> FirstFault | None:
        walk, blocked = self.walk, self.walk.first_blocked
        if walk.impossible and not (blocked and blocked <= walk.moves_before_impossible):
            words = str(walk.impossible)
            return FirstFault(Failure.IMPOSSIBLE_ENTRY, walk.moves_before_impossible, words)
        if not blocked:
            return None
        crates, cog = walk.positions[blocked - 1]
        offset = self.room.offsets[walk.blocked_move]
        what = f"walks into the wall at {self._at(cog + offset)}"
        if crates >> cog + offset & 1:
            obstacle = "another crate" if crates >> cog + 2 * offset & 1 else "a wall"
            what = f"pushes the crate at {self._at(cog + offset)} into {obstacle}"
        words = f"Move {blocked}, {walk.blocked_move}, {what}."
        return FirstFault(Failure.BLOCKED_MOVE, blocked - 1, words)

    def _stopped_short(self) -> FirstFault:
        crates = self.room.marks.bit_count()
        on_marks = f"{parked(self.room, self.walk.positions[-1])} of {counted(crates, 'crate')}"
        words = f"The reply ends after {counted(self.moves, 'move')}, with {on_marks} on marks."
        if self.moves == SOLUTION_MOVES:
            words += " No more moves than that are played."
        if find_deadlock(self.room, self.walk.positions[0]):
            words = "The board is lost from its start."
        return FirstFault(Failure.STOPPED_SHORT, self.moves, words)

    def _fatal(self, move: int, why: str) -> FirstFault:
        letter, pushed = self.walk.moves[move - 1], self._at(self.walk.positions[move].cog)
        words = f"Move {move}, {letter}, pushes the crate at {pushed} and loses the level: {why}."
        return FirstFault(Failure.FATAL_PUSH, move - 1, words)

    def _at(self, cell: int) -> str:
        return "({},{})".format(*self.room.xy(cell))

    def _pushes_left(self, moves: int) -> int | None:
        return self._table.pushes_left(self.walk.positions[moves])

    @cached_property
    def _table(self) -> "Tablebase":
        from sokoban_ladder.search.tablebase import Tablebase  # loads Numba

        return Tablebase(self.room)

    def _proof(self, move: int) -> str:
        from sokoban_ladder.analysis.stuck import stuck_crates

        lost = self.walk.positions[move]
        landing = lost.cog + self.room.offsets[self.walk.moves[move - 1]]
        return stuck_crates(self.room, lost, landing).words

    def __repr__(self) -> str:
        names = "solved", "usable", "moves", "pushes", "first_blocked"
        return f"SolutionCheck({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def __str__(self) -> str:
        if self.fault:
            return self.fault.words
        return (
            f"Solved in {counted(self.moves, 'move')} and {counted(self.pushes, 'push', 'pushes')}."
        )


def check_solution(board: GivenBoard, reply: Reply, strict: bool = False) -> SolutionCheck:
    """Play a whole reply on any board. If `strict`, a blocked move or an impossible entry ends it.

    >>> print(check_solution(["######", "#@$ .#", "######"], "<answer>RU</answer>"))
    Move 2, U, walks into the wall at (2,0).
    """
    read = as_board(board, as_drawn=True)
    room, start, is_from_text = read.room, read.position, isinstance(board, str | list | tuple)
    _refuse_if_solved(read)
    try:
        moves = reply if isinstance(reply, Plan) else read_reply(reply, LongPlan, wants_moves=True)
    except ReplyError as error:
        return SolutionCheck(room, Walk("", [start]), error, is_from_text)
    return SolutionCheck(room, walk_solution(room, start, moves, strict), None, is_from_text)


def check_strictly(board: Board, answer: Plan | str) -> SolutionCheck:
    """Return the strict check of a plan, or of moves in capitals, that has been read already."""
    _refuse_if_solved(board)
    return SolutionCheck(board.room, walk_solution(board.room, board.position, answer, strict=True))


def _refuse_if_solved(board: Board) -> None:
    if board.is_solved:
        raise InputError("the board is solved already")


def no_solution(board: Board, error: ReplyError) -> SolutionCheck:
    """The check of a reply that was unusable."""
    return SolutionCheck(board.room, Walk("", [board.position]), error)
