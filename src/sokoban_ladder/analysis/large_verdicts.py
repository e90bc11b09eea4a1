"""This module judges the pushes of a turn in a large room, where the solver may give up.

The work is bounded however long the turn is. A push that the budget does not reach has no verdict.
"""

from collections.abc import Iterator
from typing import NamedTuple, cast

from sokoban_ladder.analysis.outlook import UNDECIDED, Inquiry, PushesLeft, outlook_of
from sokoban_ladder.analysis.stuck import Stuck, stuck_crates
from sokoban_ladder.analysis.verdicts import Verdict, judge
from sokoban_ladder.game.history import Outcome, Tick, Turn
from sokoban_ladder.rules.moves import Push
from sokoban_ladder.rules.room import Direction, Room, ascending

_SHARE = 1 / 8  # of a search that gives up: for the verdicts, and as much for the better pushes


class SearchedPush(NamedTuple):
    """A `SearchedPush` is a push in a large room, with what the solver could prove of it.

    Its fields mean the same as those of a `JudgedPush`.
    """

    tick: Tick
    push: Push
    numbering: tuple[int, ...]
    verdict: Verdict | None  # None unless the positions before and after it are both decided
    left: int | None
    best_pushes: list[Push]  # those that are proved best; there may be others
    stuck: Stuck | None


def judge_in_large_room(room: Room, turn: Turn) -> Iterator[SearchedPush]:
    """Yield each push of a turn, with its verdict if that can be proved within the budget."""
    start = turn.ticks[0].before
    outlook = outlook_of(room, [start, *(tick.after for tick in turn.ticks if tick.pushed)])
    # The outlook's "moves" are the turn's pushes, since it was given no other positions.
    lost_from = outlook.moves + 1 if outlook.lost_from is None else outlook.lost_from
    is_winnable = isinstance(outlook.pushes_at_start, int)
    of_played = Inquiry(room, _SHARE, solved_start=start if is_winnable else None)
    of_alternatives = Inquiry(room, _SHARE)
    numbering = list(ascending(start.crates))
    before = outlook.pushes_at_start
    for number, tick in enumerate((tick for tick in turn.ticks if tick.pushed), 1):
        push = Push(tick.after.cog, cast(Direction, tick.move))
        later_pushes = outlook.moves - number
        after: PushesLeft
        if before is None or number >= lost_from:
            after = None
        elif number == outlook.winnable_until:
            after = outlook.pushes_left
        elif turn.outcome is Outcome.SOLVED and before == later_pushes + 1:
            after = later_pushes  # the rest of the turn is a shortest solution
        else:
            after = of_played.pushes_left(tick.after)

        verdict = None if before is UNDECIDED or after is UNDECIDED else judge(before, after)
        best_pushes = [push] if verdict is Verdict.BEST else []
        if verdict in (Verdict.SLOW, Verdict.FATAL):
            best_pushes = of_alternatives.best_pushes(tick.before)
        is_fatal = verdict is Verdict.FATAL
        yield SearchedPush(
            tick=tick,
            push=push,
            numbering=tuple(numbering),
            verdict=verdict,
            left=None if after is UNDECIDED else after,
            best_pushes=best_pushes,
            stuck=stuck_crates(room, tick.after, push.landing(room)) if is_fatal else None,
        )
        numbering[numbering.index(push.crate)] = push.landing(room)
        before = after
