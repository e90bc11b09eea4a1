"""Judge each push of a turn."""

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
    BEST = "best"
    SLOW = "slow"
    FATAL = "fatal"
    ALREADY_LOST = "already_lost"


def judge(before: int | None, after: int | None) -> Verdict:
    """Judge a push by the fewest pushes left on each side of it; None means unwinnable."""
    if before is None:
        return Verdict.ALREADY_LOST
    if after is None:
        return Verdict.FATAL
    return Verdict.BEST if after < before else Verdict.SLOW


@lru_cache(maxsize=512)
def verdicts_at(room: Room, position: Position) -> dict[Push, Verdict]:
    """The verdict on every legal push of a winnable position; none of a lost one."""
    table = Tablebase(room)
    if (before := table.pushes_left(position)) is None:
        return {}
    return {push: judge(before, left) for push, left in table.pushes_left_after(position).items()}


@dataclass(frozen=True)
class JudgedPush:
    """A push that was played, and the fewest pushes `left` after it."""

    room: Room
    turn: Turn
    tick: Tick
    numbering: tuple[int, ...]  # the crates before the push, as the policy numbered them that turn
    verdict: Verdict
    left: int | None

    @property
    def push(self) -> Push:
        return Push(self.tick.after.cog, cast(Direction, self.tick.move))

    @property
    def own(self) -> bool:
        """Whether the policy made it, and not the league's fallback solver."""
        return self.turn.source is not Source.FALLBACK

    @property
    def stuck(self) -> Stuck | None:
        """The proof that a fatal push was one."""
        is_fatal = self.verdict is Verdict.FATAL
        return (
            stuck_crates(self.room, self.tick.after, self.push.landing(self.room))
            if is_fatal
            else None
        )

    @property
    def options(self) -> dict[Push, Verdict]:
        return verdicts_at(self.room, self.tick.before)

    @property
    def best_pushes(self) -> list[Push]:
        return [push for push, verdict in self.options.items() if verdict is Verdict.BEST]


def judge_pushes(table: Tablebase, turn: Turn, before: int | None) -> Iterator[JudgedPush]:
    crates = ascending(turn.ticks[0].before.crates)
    for tick in turn.ticks:
        if tick.pushed:
            after = None if before is None else table.pushes_left(tick.after)
            yield JudgedPush(table.room, turn, tick, crates, judge(before, after), after)
            before, crates = after, follow_crates(crates, tick.after)
