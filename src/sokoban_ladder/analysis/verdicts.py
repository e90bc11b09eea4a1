"""Judge each push of a level."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import cast

from sokoban_ladder.game.history import LevelPlay, Tick, Turn
from sokoban_ladder.game.plan import Source
from sokoban_ladder.rules.board import Direction, Position
from sokoban_ladder.rules.moves import Push, after_push, moves_of_push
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


@dataclass(frozen=True)
class JudgedPush:
    turn: Turn
    tick: Tick
    push: Push
    numbering: tuple[int, ...]  # the crates before the push, as the policy numbered them that turn
    verdict: Verdict
    left: int | None
    options: dict[Push, Verdict]  # every legal push there; none once the level is lost

    @property
    def own(self) -> bool:
        """False if the league's fallback solver made it."""
        return self.turn.source is not Source.FALLBACK

    @property
    def best_pushes(self) -> list[Push]:
        return [push for push, verdict in self.options.items() if verdict is Verdict.BEST]


def judge_pushes(play: LevelPlay, table: Tablebase) -> list[JudgedPush]:
    left_after = cache(table.pushes_left_after)
    judged = []
    before = table.pushes_left(play.level.start)
    for turn in play.turns:
        for tick, crates in turn.numbered_crates():
            if not tick.pushed:
                continue
            push = Push(tick.after.cog, cast(Direction, tick.move))
            lefts = {} if before is None else left_after(tick.before)
            options = {option: judge(before, left) for option, left in lefts.items()}
            numbering = tuple(push.crate if cell == push.landing else cell for cell in crates)
            after = lefts.get(push)
            judged.append(
                JudgedPush(turn, tick, push, numbering, judge(before, after), after, options)
            )
            before = after
    return judged


def winning_line(table: Tablebase, position: Position) -> Iterator[tuple[Push, str]]:
    """Best pushes to the end, each with its moves: always the nearest, the first on a tie."""
    while best := table.best_pushes(position):
        walks = [(push, moves_of_push(table.room, position, push) or "") for push in best]
        push, moves = min(walks, key=lambda walk: len(walk[1]))
        yield push, moves
        position = after_push(table.room, position, push)
