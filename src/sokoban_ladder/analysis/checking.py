"""This module checks whole solutions. It loads the solver only for the answers that need it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sokoban_ladder.analysis.outlook import UNDECIDED, Outlook, first_deadlock, outlook_of
from sokoban_ladder.common.caching import unlocked_cached_property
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

_DEADLOCKS = {
    DeadlockKind.DEAD_SQUARE: (
        "the crate at {} is on a dead square, from which it can reach no mark"
    ),
    DeadlockKind.FROZEN_BLOCK: "the crate at {} is frozen in a block of crates and walls",
    DeadlockKind.NO_PUSH: "no push is left",
}


class Failure(StrEnum):
    """A `Failure` names the first thing that went wrong in a reply that did not solve its board."""

    NO_USABLE_REPLY = "no_usable_reply"
    CUT_OFF = "cut_off"
    BLOCKED_MOVE = "blocked_move"
    IMPOSSIBLE_ENTRY = "impossible_entry"
    FATAL_PUSH = "fatal_push"
    STOPPED_SHORT = "stopped_short"
    # The last two blame nobody.
    LOST_FROM_START = "lost_from_start"
    UNDECIDED = "undecided"  # the moves were legal, and the solver cannot say what was wrong

    @property
    def words(self) -> str:
        """Return the failure as a phrase for a reader."""
        return self.replace("_", " ")


class FirstFault(NamedTuple):
    """A `FirstFault` says what went wrong first in a reply, and after how many moves."""

    failure: Failure
    moves_before: int
    words: str


_LOST_FROM_START = FirstFault(Failure.LOST_FROM_START, 0, "The board is lost from its start.")


@dataclass(frozen=True, repr=False)
class SolutionCheck:
    """A `SolutionCheck` is the result of playing a whole reply on a board.

    `str()` describes the reply's first fault, or says that it solved the board.
    """

    room: Room
    walk: Walk
    error: ReplyError | None = None  # why the reply was unusable
    is_from_text: bool = False  # whether the board was given as text, and not as a `Board`

    @property
    def solved(self) -> bool:
        return is_solved(self.room, self.walk.positions[-1])

    @property
    def usable(self) -> bool:
        """Return whether moves or a plan could be read from the reply."""
        return self.error is None

    @property
    def moves(self) -> int:
        """Return the number of moves that were played."""
        return len(self.walk.moves)

    @property
    def pushes(self) -> int:
        """Return the number of moves that pushed a crate."""
        return sum(old.crates != new.crates for old, new in pairwise(self.walk.positions))

    @property
    def first_blocked(self) -> int | None:
        """Return the number of the first blocked move, from 1, or None if none was blocked."""
        return self.walk.first_blocked

    @property
    def board(self) -> Board:
        """Return the board after the reply has been played."""
        board = Board(self.room, self.walk.positions[-1])
        return Board.from_xsb(board.rows) if self.is_from_text else board

    @property
    def failure(self) -> Failure | None:
        """Return the kind of the reply's first error, or None if it solved the board."""
        return self.fault.failure if self.fault else None

    @unlocked_cached_property
    def progress(self) -> float | None:
        """Return how much of the puzzle the reply solved before its first error, from 0 to 1.

        For example, progress is 0.3 if the board needed 10 pushes at the start, and needed 7 just
        before the error. It is None if the solver gave up on a position that the number depends on.
        """
        if self.solved or not self._has_push_within(self._legal_moves):
            return float(self.solved)
        outlook = self.outlook
        fewest = outlook.pushes_at_start
        lost_from = outlook.lost_from
        if fewest is None or (lost_from and not self._has_push_within(lost_from - 1)):
            return 0.0
        if fewest is UNDECIDED or not outlook.is_decided:
            return None
        assert outlook.pushes_left is not None
        return max(0.0, (fewest - outlook.pushes_left) / fewest)

    def _has_push_within(self, moves: int) -> bool:
        """Return whether any of the reply's first `moves` moves pushed a crate."""
        start = self.walk.positions[0]
        return any(later.crates != start.crates for later in self.walk.positions[1 : moves + 1])

    @unlocked_cached_property
    def outlook(self) -> Outlook:
        """Return how far the moves before the first illegal one are proved to keep it winnable.

        This runs the solver.
        """
        return outlook_of(self.room, self.walk.positions[: self._legal_moves + 1])

    @property
    def fatal_move(self) -> int | None:
        """Return the number of the move that made the board unwinnable, counting from 1.

        Return None if no move is proved to have done so before the first illegal move or action.
        """
        return None if self.solved else self.outlook.fatal_move

    @unlocked_cached_property
    def fault(self) -> FirstFault | None:
        """Return the first thing that went wrong in the reply, or None if it solved the board.

        This runs the solver, so it also finds a losing push that simple deadlock tests miss.
        """
        if self.solved or not self.usable:
            return self.fault_without_solver
        outlook = self.outlook
        if move := outlook.fatal_move:
            return self._fatal(move, why=self._why_lost(move))
        if outlook.lost_from:
            return self._lost_by(outlook.lost_from)
        if illegal := self._first_illegal():
            if outlook.is_decided or not self._has_push_within(self._legal_moves):
                return illegal
            doubt = "The solver could not decide whether an earlier push had lost the level."
            return illegal._replace(words=f"{illegal.words} {doubt}")
        if outlook.lost_from == 0:
            return _LOST_FROM_START
        ending = self._stopped_short()
        if outlook.is_decided:
            return ending
        doubt = "The solver could not decide whether the level can still be won."
        return FirstFault(Failure.UNDECIDED, self.moves, f"{ending.words} {doubt}")

    @cached_property
    def fault_without_solver(self) -> FirstFault | None:
        """Return the reply's first error as it looks to someone who only plays the moves out.

        That is an unusable reply, an illegal move or action, a simple deadlock, or stopping too
        soon. Return None if the reply solved the board. This is feedback for a player, and `fault`
        is the grade.
        """
        if self.error:
            failure = (
                Failure.CUT_OFF if self.error.miss is Miss.CUT_OFF else Failure.NO_USABLE_REPLY
            )
            return FirstFault(failure, 0, f"The reply was unusable: {self.error}.")
        if self.solved:
            return None
        move = first_deadlock(self.room, self.walk.positions[: self._legal_moves + 1])
        if move:
            return self._fatal(move, why=self._why_lost(move))
        return self._first_illegal() or (_LOST_FROM_START if move == 0 else self._stopped_short())

    @cached_property
    def _legal_moves(self) -> int:
        """Return how many moves were played before the reply's first illegal move or action."""
        illegal = self._first_illegal()
        return illegal.moves_before if illegal else self.moves

    def _first_illegal(self) -> FirstFault | None:
        """Return the reply's first illegal step, or None if every step was legal.

        That is a blocked move, such as into a wall, or a requested action that cannot be carried
        out.
        """
        walk = self.walk
        blocked = walk.first_blocked
        if walk.impossible and not (blocked and blocked <= walk.moves_before_impossible):
            words = str(walk.impossible)
            return FirstFault(Failure.IMPOSSIBLE_ENTRY, walk.moves_before_impossible, words)
        if not blocked:
            return None
        crates, cog = walk.positions[blocked - 1]
        offset = self.room.offsets[walk.blocked_move]
        ahead = cog + offset
        if (crates >> ahead) & 1:
            obstacle = "another crate" if (crates >> (ahead + offset)) & 1 else "a wall"
            what = f"pushes the crate at {self._coordinates(ahead)} into {obstacle}"
        else:
            what = f"walks into the wall at {self._coordinates(ahead)}"
        words = f"Move {blocked}, {walk.blocked_move}, {what}."
        return FirstFault(Failure.BLOCKED_MOVE, blocked - 1, words)

    def _stopped_short(self) -> FirstFault:
        """Return the error to report when a reply's moves end before the board is solved."""
        crates = self.room.marks.bit_count()
        on_marks = f"{parked(self.room, self.walk.positions[-1])} of {counted(crates, 'crate')}"
        words = f"The reply ends after {counted(self.moves, 'move')}, with {on_marks} on marks."
        if self.moves == SOLUTION_MOVES:
            words += " No more moves than that are played."
        return FirstFault(Failure.STOPPED_SHORT, self.moves, words)

    def _fatal(self, move: int, why: str) -> FirstFault:
        """Return a description of the push that made the level unwinnable.

        `move` is the push's number among the reply's moves, from 1. `why` is the reason in words.
        """
        letter = self.walk.moves[move - 1]
        pushed = self._coordinates(self.walk.positions[move].cog)
        words = f"Move {move}, {letter}, pushes the crate at {pushed} and loses the level: {why}."
        return FirstFault(Failure.FATAL_PUSH, move - 1, words)

    def _lost_by(self, move: int) -> FirstFault:
        """Return the error to report when the level is lost after `move`, by an unknown push."""
        lost = f"After move {move} the level is lost: {self._why_lost(move)}."
        sound_moves = self.outlook.winnable_until
        if sound_moves is None:
            doubt = "The solver could not decide whether it could be won before."
            return FirstFault(Failure.UNDECIDED, move, f"{lost} {doubt}")
        doubt = f"The solver could not decide which push from move {sound_moves + 1} on lost it."
        return FirstFault(Failure.FATAL_PUSH, move - 1, f"{lost} {doubt}")

    def _coordinates(self, cell: int) -> str:
        return "({},{})".format(*self.room.xy(cell))

    def _why_lost(self, move: int) -> str:
        """Return a phrase that says which crates are stuck after the push that is move `move`.

        The position must be lost. The solver runs only if the game's own tests do not show why.
        """
        lost = self.walk.positions[move]
        if deadlock := find_deadlock(self.room, lost):
            return _DEADLOCKS[deadlock.kind].format(self._coordinates(deadlock.crate))
        from sokoban_ladder.analysis.stuck import stuck_crates  # loads Numba

        landing = lost.cog + self.room.offsets[self.walk.moves[move - 1]]
        return stuck_crates(self.room, lost, landing).words

    def __repr__(self) -> str:
        names = "solved", "usable", "moves", "pushes", "first_blocked"
        return f"SolutionCheck({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def __str__(self) -> str:
        if self.fault:
            return self.fault.words
        pushes = counted(self.pushes, "push", "pushes")
        return f"Solved in {counted(self.moves, 'move')} and {pushes}."


def check_solution(board: GivenBoard, reply: Reply, strict: bool = False) -> SolutionCheck:
    """Play all the moves of a model's reply on a board of any size, and return what happened.

    If `strict` is true, play ends at the first blocked move or impossible action of a plan.

    >>> print(check_solution(["######", "#@$ .#", "######"], "<answer>RU</answer>"))
    Move 2, U, walks into the wall at (2,0).
    """
    is_from_text = isinstance(board, str | list | tuple)
    board = as_board(board, as_drawn=True)
    _refuse_if_solved(board)
    try:
        moves = reply if isinstance(reply, Plan) else read_reply(reply, LongPlan, wants_moves=True)
    except ReplyError as error:
        no_walk = Walk(moves="", positions=[board.position])
        return SolutionCheck(board.room, no_walk, error, is_from_text=is_from_text)
    walk = walk_solution(board.room, board.position, moves, strict=strict)
    return SolutionCheck(board.room, walk, is_from_text=is_from_text)


def check_strictly(board: Board, answer: Plan | str) -> SolutionCheck:
    """Play `answer` on a board up to its first illegal move or action, and return what happened.

    `answer` is a parsed plan, or a string of moves in capitals such as "UURD".
    """
    _refuse_if_solved(board)
    return SolutionCheck(board.room, walk_solution(board.room, board.position, answer, strict=True))


def _refuse_if_solved(board: Board) -> None:
    if board.is_solved:
        raise InputError("the board is solved already")


def no_solution(board: Board, error: ReplyError) -> SolutionCheck:
    """Return the result of checking a reply that could not be parsed, so that no move was played.

    `error` says what was wrong with the reply.
    """
    return SolutionCheck(board.room, Walk(moves="", positions=[board.position]), error)
