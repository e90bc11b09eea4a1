"""Replies in `push` entries that solve a level in its fewest pushes."""

from collections.abc import Sequence
from itertools import groupby
from random import Random

from sokoban_ladder.analysis.verdicts import Verdict, judge
from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.macros import push_entries
from sokoban_ladder.game.plan import MAX_ACTIONS, Plan, PushAction
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.rules.board import Position
from sokoban_ladder.rules.moves import pushes_of
from sokoban_ladder.search.tablebase import Tablebase


def optimal_plan(table: Tablebase, position: Position, turns_left: int) -> Plan | None:
    """None if the solver's line does not fit in the turns that are left.

    A plan ends with its last whole push. Only if turns are short does it run on past the turn's
    end, so that no move is lost to waits.
    """
    for fill in (False, True):
        plans, reached = list[Plan](), position
        while len(plans) < turns_left and table.pushes_left(reached):
            plans.append(_one_turn(table, reached, fill))
            reached = _after(table, reached, plans[-1])
        if plans and table.pushes_left(reached) == 0:
            return plans[0]
    return None


def slow_plan(table: Tablebase, position: Position, turns_left: int, chance: Random) -> Plan | None:
    """One slow push, from which the level can still be won in time; None if there is none."""
    before = table.pushes_left(position)
    lefts = table.pushes_left_after(position)
    slow = [push for push, left in lefts.items() if judge(before, left) is Verdict.SLOW]
    for push in sorted(slow, key=lambda _: chance.random()):
        ((entry, moves),) = push_entries(table.room, position, [push])
        plan = Plan(actions=(entry,))
        if moves <= TURN_MOVES and optimal_plan(
            table, _after(table, position, plan), turns_left - 1
        ):
            return plan
    return None


def _one_turn(table: Tablebase, position: Position, fill: bool) -> Plan:
    entries: list[PushAction] = []
    moves_left = TURN_MOVES
    line = pushes_of(position.cog, table.winning_line(position) or "")
    for entry, moves in push_entries(table.room, position, line):
        if entries and (1 if fill else moves) > moves_left:
            break
        entries.append(entry)
        moves_left -= moves
    return Plan(actions=_merged(entries)[:MAX_ACTIONS])


def _merged(entries: Sequence[PushAction]) -> tuple[PushAction, ...]:
    return tuple(
        entry.model_copy(update={"times": len(list(run))}) for entry, run in groupby(entries)
    )


def _after(table: Tablebase, position: Position, plan: Plan) -> Position:
    return play_turn(table.room, position, plan, TURN_MOVES).ticks[-1].after
