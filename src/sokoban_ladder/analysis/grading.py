"""The solver's grade for one turn. An episode's review is its turns' grades."""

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
    """The push that lost a level, on this `move` of its turn, from 1, with the proof."""

    move: int
    push: NamedPush
    board: Board  # just after it
    stuck_crates: tuple[Square, ...]
    reason: Reason
    why: str
    best_pushes: tuple[NamedPush, ...]

    @classmethod
    def of(cls, lost: JudgedPush) -> Self:
        stuck = lost.stuck
        assert stuck
        return cls(
            lost.tick.number - lost.turn.ticks[0].number + 1,
            NamedPush.of(lost.room, lost.push, lost.numbering),
            Board(lost.room, lost.tick.after),
            tuple(lost.room.squares(stuck.crates)),
            stuck.reason,
            stuck.words,
            _best_in_place_of(lost),
        )

    def __str__(self) -> str:
        best = " or ".join(map(str, self.best_pushes))
        return f"Move {self.move}, {self.push}, lost the level: {self.why}. Best was {best}."


def _best_in_place_of(judged: JudgedPush) -> tuple[NamedPush, ...]:
    return tuple(NamedPush.of(judged.room, push, judged.numbering) for push in judged.best_pushes)


@dataclass(frozen=True, repr=False)
class Grade:
    """One turn as it was played, and what the solver makes of it. `str()` says it in words."""

    room: Room
    turn: Turn
    error: str | None = None  # why the reply was unusable

    @cached_property
    def pushes_left_before(self) -> int | None:
        return Tablebase(self.room).pushes_left(self.turn.ticks[0].before)

    @cached_property
    def pushes(self) -> tuple[JudgedPush, ...]:
        """Each with its verdict. They are judged only if they are asked for."""
        return tuple(judge_pushes(Tablebase(self.room), self.turn, self.pushes_left_before))

    @property
    def usable(self) -> bool:
        return self.turn.plan is not None

    @property
    def executed(self) -> str:
        return self.turn.executed

    @property
    def board(self) -> Board:
        """The board that the turn leaves."""
        return Board(self.room, self.turn.ticks[-1].after)

    @cached_property
    def pushes_left_after(self) -> int | None:
        if self.pushes_left_before is None or not any(it.pushed for it in self.turn.ticks):
            return self.pushes_left_before
        return (
            None
            if self.turn.outcome is Outcome.DEADLOCKED
            else Tablebase(self.room).pushes_left(self.turn.ticks[-1].after)
        )

    @property
    def points(self) -> int:
        """How many pushes nearer to solved the turn ends: 0 if none, −1 if it loses the level."""
        before, after = self.pushes_left_before, self.pushes_left_after
        if before is None:
            return 0
        return -1 if after is None else max(0, before - after)

    @property
    def losing_push(self) -> JudgedPush | None:
        return next((push for push in self.pushes if push.verdict is Verdict.FATAL), None)

    @cached_property
    def entries(self) -> list[Entry]:
        """What became of each entry of the reply."""
        return entries_of(self.turn)

    @property
    def fatal(self) -> Fatal | None:
        return Fatal.of(self.losing_push) if self.losing_push else None

    def __repr__(self) -> str:
        names = "points", "executed", "pushes_left_before", "pushes_left_after", "error"
        return f"Grade({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        before, after, first = self.pushes_left_before, self.pushes_left_after, self.turn.ticks[0]
        if self.error:
            yield f"The reply was unusable: {self.error}."
        yield from map(str, self.entries)
        if waits := self.executed.count(WAIT):
            yield f"{waits} of the turn's {len(self.executed)} moves were waits."
        for push in self.pushes:
            if push.verdict is Verdict.SLOW:
                named, best = (
                    NamedPush.of(self.room, push.push, push.numbering),
                    _best_in_place_of(push),
                )
                yield f"Pushing {named} came no nearer. Best was {' or '.join(map(str, best))}."
        if before is None:
            yield "The level was lost already."
        elif after is None:
            yield str(self.fatal)
        elif not self.pushes:
            numbering, options = (
                ascending(first.before.crates),
                verdicts_at(self.room, first.before),
            )
            good = (
                NamedPush.of(self.room, it, numbering)
                for it in options
                if options[it] is Verdict.BEST
            )
            yield f"No crate moved. Best was {' or '.join(map(str, good))}."
        elif after:
            yield f"The level went from {counted(before, 'push', 'pushes')} left to {after}."
        else:
            yield "The level is solved."
        yield f"Points: {self.points}."


def grade(board: Board, reply: Reply, *, league: bool = False) -> Grade:
    """Play one reply on a board, as an episode would, and grade it. It may be a plan or moves.

    >>> board = Board.from_xsb(["######", "#@$ .#", "######"])
    >>> grade(board, '{"actions": [{"do": "push", "box": 0, "dir": "R"}]}').points
    1
    """
    board = as_board(board)
    if Tablebase(board.room).pushes_left(board.position) == 0:
        raise InputError("the board is solved, so there is no turn to grade")
    plan = error = None
    try:
        plan = reply if isinstance(reply, Plan) else parse_reply(reply, league=league)
    except ReplyError as unusable:
        error = unusable
    misses = (error.miss,) if error else ()
    turn = play_turn(board.room, board.position, plan, TURN_MOVES, misses=misses)
    return Grade(board.room, turn, str(error) if error else None)
