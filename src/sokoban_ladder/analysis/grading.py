"""This module grades one turn with the solver."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sokoban_ladder.analysis.stuck import Reason
from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict, judge_pushes, verdicts_at
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.entries import Entry, entries_of
from sokoban_ladder.game.history import Outcome, Turn
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import Reply, parse_reply
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.levels.board import Board, NamedPush, Square, as_board
from sokoban_ladder.rules.moves import WAIT
from sokoban_ladder.rules.room import Room, ascending
from sokoban_ladder.search.tablebase import Tablebase


@dataclass(frozen=True)
class Fatal:
    """A `Fatal` describes the push that made a level unwinnable, and why it did."""

    move: int  # its number within the turn, from 1
    push: NamedPush
    board: Board  # just after the push
    stuck_crates: tuple[Square, ...]
    reason: Reason
    why: str
    best_pushes: tuple[NamedPush, ...]

    @classmethod
    def of(cls, lost: JudgedPush) -> Self:
        """Return a description of `lost`, the push that made a level unwinnable."""
        stuck = lost.stuck
        assert stuck
        return cls(
            move=lost.tick.number - lost.turn.ticks[0].number + 1,
            push=NamedPush.of(lost.room, lost.push, lost.numbering),
            board=Board(lost.room, lost.tick.after),
            stuck_crates=tuple(lost.room.squares(stuck.crates)),
            reason=stuck.reason,
            why=stuck.words,
            best_pushes=_best_in_place_of(lost),
        )

    def __str__(self) -> str:
        best = " or ".join(map(str, self.best_pushes))
        return f"Move {self.move}, {self.push}, lost the level: {self.why}. Best was {best}."


def _best_in_place_of(judged: JudgedPush) -> tuple[NamedPush, ...]:
    """Return the best pushes that the player could have chosen when it made the push `judged`.

    A best push is one that reduces the number of pushes still needed to solve the level.
    """
    return tuple(NamedPush.of(judged.room, push, judged.numbering) for push in judged.best_pushes)


@dataclass(frozen=True, repr=False)
class Grade:
    """A `Grade` holds one played turn, and says whether each push brought the solution nearer.

    `str()` explains the grade in words.
    """

    room: Room
    turn: Turn
    error: str | None = None  # why the reply was unusable

    @cached_property
    def pushes_left_before(self) -> int | None:
        """Return the fewest pushes needed to solve the level at the turn's start.

        Return None if the level was already unwinnable.
        """
        return Tablebase(self.room).pushes_left(self.turn.ticks[0].before)

    @cached_property
    def pushes(self) -> tuple[JudgedPush, ...]:
        """Return the turn's pushes, each judged by whether it brought the solution nearer."""
        return tuple(judge_pushes(Tablebase(self.room), self.turn, self.pushes_left_before))

    @property
    def usable(self) -> bool:
        """Return whether the player's reply for this turn could be parsed into actions to play."""
        return self.turn.plan is not None

    @property
    def executed(self) -> str:
        """Return the moves that were played, one character for each, including waits."""
        return self.turn.executed

    @property
    def board(self) -> Board:
        """Return the board after the turn."""
        return Board(self.room, self.turn.ticks[-1].after)

    @cached_property
    def pushes_left_after(self) -> int | None:
        """Return the fewest pushes that solve the level after the turn, or None if it is lost."""
        if self.pushes_left_before is None or not any(tick.pushed for tick in self.turn.ticks):
            return self.pushes_left_before
        if self.turn.outcome is Outcome.DEADLOCKED:
            return None
        return Tablebase(self.room).pushes_left(self.turn.ticks[-1].after)

    @property
    def points(self) -> int:
        """Return the turn's score: how many fewer pushes the level needs after it than before.

        The score is 0 if the turn made no progress, and −1 if it made the level unwinnable.
        """
        before, after = self.pushes_left_before, self.pushes_left_after
        if before is None:
            return 0
        return -1 if after is None else max(0, before - after)

    @property
    def losing_push(self) -> JudgedPush | None:
        """Return the push that made the level unwinnable, if this turn has one."""
        return next((push for push in self.pushes if push.verdict is Verdict.FATAL), None)

    @cached_property
    def entries(self) -> list[Entry]:
        """Return each action in the reply's plan, with its outcome, such as played or skipped."""
        return entries_of(self.turn)

    @property
    def fatal(self) -> Fatal | None:
        """Return why a push in this turn made the level unwinnable, or None if no push did."""
        return Fatal.of(self.losing_push) if self.losing_push else None

    def __repr__(self) -> str:
        names = "points", "executed", "pushes_left_before", "pushes_left_after", "error"
        return f"Grade({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        if self.error:
            yield f"The reply was unusable: {self.error}."
        yield from map(str, self.entries)
        if waits := self.executed.count(WAIT):
            yield f"{waits} of the turn's {len(self.executed)} moves were waits."
        for judged in self.pushes:
            if judged.verdict is Verdict.SLOW:
                played = NamedPush.of(self.room, judged.push, judged.numbering)
                best = " or ".join(map(str, _best_in_place_of(judged)))
                yield f"Pushing {played} came no nearer. Best was {best}."
        yield self._outcome_line()
        yield f"Points: {self.points}."

    def _outcome_line(self) -> str:
        before, after = self.pushes_left_before, self.pushes_left_after
        if before is None:
            return "The level was lost already."
        if after is None:
            return str(self.fatal)
        if not self.pushes:
            start = self.turn.ticks[0].before
            numbering = ascending(start.crates)
            best = " or ".join(
                str(NamedPush.of(self.room, push, numbering))
                for push, verdict in verdicts_at(self.room, start).items()
                if verdict is Verdict.BEST
            )
            return f"No crate moved. Best was {best}."
        if after:
            return f"The level went from {counted(before, 'push', 'pushes')} left to {after}."
        return "The level is solved."


def grade(board: Board, reply: Reply, *, league: bool = False) -> Grade:
    """Play a reply on a board as one turn, and return a `Grade` with the points that it earned.

    The reply may be a JSON list of actions, or move letters. If `league` is true, only JSON near
    the start of the reply is read. That is the rule in the Sokoban league, a competition on
    Softmax's Coworld platform.

    >>> board = Board.from_xsb(["######", "#@$ .#", "######"])
    >>> grade(board, '{"actions": [{"do": "push", "box": 0, "dir": "R"}]}').points
    1
    """
    board = as_board(board)
    if Tablebase(board.room).pushes_left(board.position) == 0:
        raise InputError("the board is solved, so there is no turn to grade")
    plan = None
    error = None
    try:
        plan = reply if isinstance(reply, Plan) else parse_reply(reply, league=league)
    except ReplyError as unusable:
        error = unusable
    misses = (error.miss,) if error else ()
    turn = play_turn(board.room, board.position, plan, TURN_MOVES, misses=misses)
    return Grade(board.room, turn, str(error) if error else None)
