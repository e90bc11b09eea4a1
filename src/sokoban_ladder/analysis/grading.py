"""The solver's grade for one turn. An episode's review is its turns' grades."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict, judge_pushes
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.history import Turn
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reply import ReplyError, parse_reply, reply_text
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.levels.board import Board, as_board
from sokoban_ladder.rules.board import Room
from sokoban_ladder.search.tablebase import Tablebase


@dataclass(frozen=True, repr=False)
class Grade:
    """One turn as it was played, and what the solver makes of it. `str()` says it in words."""

    room: Room
    turn: Turn
    pushes_left_before: int | None
    pushes: tuple[JudgedPush, ...]
    error: str | None = None  # why the reply was unusable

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

    @property
    def pushes_left_after(self) -> int | None:
        return self.pushes[-1].left if self.pushes else self.pushes_left_before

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

    def __repr__(self) -> str:
        names = "points", "executed", "pushes_left_before", "pushes_left_after", "error"
        return f"Grade({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def __str__(self) -> str:
        played = (
            f"The reply was unusable: {self.error}." if self.error else f"Played {self.executed}."
        )
        before, after = self.pushes_left_before, self.pushes_left_after
        if before is None:
            outcome = "The level was lost already."
        elif after is None:
            outcome = "That lost the level."
        else:
            outcome = f"It was {before} from solved, and is {counted(after, 'push', 'pushes')} now."
        return f"{played} {outcome} Points: {self.points}."


def grade(board: Board, reply: str | Mapping[str, Any] | Plan, *, league: bool = False) -> Grade:
    """Play one reply on a board, as an episode would, and grade it.

    >>> board = Board.from_xsb(["######", "#@$ .#", "######"])
    >>> grade(board, '{"actions": [{"do": "push", "box": 0, "dir": "R"}]}').points
    1
    """
    board = as_board(board)
    table = Tablebase(board.room)
    if table.pushes_left(board.position) == 0:
        raise InputError("the board is solved, so there is no turn to grade")
    plan = error = None
    try:
        plan = reply if isinstance(reply, Plan) else parse_reply(reply_text(reply), league=league)
    except ReplyError as unusable:
        error = unusable
    misses = (error.miss,) if error else ()
    turn = play_turn(board.room, board.position, plan, TURN_MOVES, misses=misses)
    return grade_turn(table, turn, str(error) if error else None)


def grade_turn(table: Tablebase, turn: Turn, error: str | None = None) -> Grade:
    before = table.pushes_left(turn.ticks[0].before)
    return Grade(table.room, turn, before, tuple(judge_pushes(table, turn, before)), error)
