"""This module judges each push of a turn by whether it brought the level nearer to solved."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import cast

from sokoban_ladder.analysis.stuck import Stuck, stuck_crates
from sokoban_ladder.game.history import Tick, Turn
from sokoban_ladder.game.plan import Source
from sokoban_ladder.rules.moves import Push, follow_crates
from sokoban_ladder.rules.room import Direction, Position, Room, ascending
from sokoban_ladder.search.tablebase import Tablebase


class Verdict(StrEnum):
    """A `Verdict` is the solver's judgement of one push.

    The push brought the solution nearer (`BEST`), did not (`SLOW`), made the level unwinnable
    (`FATAL`), or came when it was unwinnable already (`ALREADY_LOST`).
    """

    BEST = "best"
    SLOW = "slow"
    FATAL = "fatal"
    ALREADY_LOST = "already_lost"


def judge(before: int | None, after: int | None) -> Verdict:
    """Return whether a push brought the solution nearer, did not, or made the level unwinnable.

    `before` and `after` are the fewest pushes that solve the level before and after the push. None
    means that the level is unwinnable.
    """
    if before is None:
        return Verdict.ALREADY_LOST
    if after is None:
        return Verdict.FATAL
    return Verdict.BEST if after < before else Verdict.SLOW


@lru_cache(maxsize=512)
def verdicts_at(room: Room, position: Position) -> dict[Push, Verdict]:
    """Return, for each legal push in `position`, whether it helps, does not help, or loses.

    The dict is empty if the position is already unwinnable.
    """
    table = Tablebase(room)
    if (before := table.pushes_left(position)) is None:
        return {}
    return {push: judge(before, left) for push, left in table.pushes_left_after(position).items()}


@dataclass(frozen=True)
class JudgedPush:
    """A `JudgedPush` is a push that was played, with the solver's judgement of it.

    The judgement says whether the push brought the solution nearer, was wasted, or made the level
    unwinnable.
    """

    room: Room
    turn: Turn
    tick: Tick
    numbering: tuple[int, ...]  # the crates before the push, as the policy numbered them that turn
    verdict: Verdict
    left: int | None  # the fewest pushes left after it, or None if the level is lost

    @property
    def push(self) -> Push:
        return Push(self.tick.after.cog, cast(Direction, self.tick.move))

    @property
    def own(self) -> bool:
        """Return whether the player chose this push.

        If not, a fallback policy made it, because the player gave no usable reply.
        """
        return self.turn.source is not Source.FALLBACK

    @property
    def stuck(self) -> Stuck | None:
        """Return the crates left stuck if this push made the level unwinnable, or else None."""
        if self.verdict is not Verdict.FATAL:
            return None
        return stuck_crates(self.room, self.tick.after, self.push.landing(self.room))

    @property
    def options(self) -> dict[Push, Verdict]:
        """Return the pushes that were legal at this point, and whether each helps to win."""
        return verdicts_at(self.room, self.tick.before)

    @property
    def best_pushes(self) -> list[Push]:
        """Return the best pushes that the player could have chosen when it made this push.

        A best push is one that reduces the number of pushes still needed to solve the level.
        """
        return [push for push, verdict in self.options.items() if verdict is Verdict.BEST]


def judge_pushes(table: Tablebase, turn: Turn, before: int | None) -> Iterator[JudgedPush]:
    """Yield each push of a turn, judged by whether it brought the solution nearer.

    `table` is the level's solver. `before` is the fewest pushes that solved the level at the turn's
    start, or None if it was unwinnable.
    """
    numbering = ascending(turn.ticks[0].before.crates)
    for tick in turn.ticks:
        if tick.pushed:
            after = None if before is None else table.pushes_left(tick.after)
            yield JudgedPush(table.room, turn, tick, numbering, judge(before, after), left=after)
            before = after
            numbering = follow_crates(numbering, tick.before, tick.after)
