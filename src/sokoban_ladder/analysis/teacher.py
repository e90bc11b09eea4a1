"""The solver's replies: for a level in its fewest pushes, and for the most points in one turn."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import groupby
from random import Random

from sokoban_ladder.analysis.verdicts import Verdict, judge
from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.macros import push_entries
from sokoban_ladder.game.plan import (
    MAX_ACTIONS,
    MAX_TIMES,
    LongPlan,
    LongPushAction,
    MovesAction,
    Plan,
    PushAction,
)
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.rules.moves import Push, after_push, moves_of_push, pushes_of
from sokoban_ladder.rules.room import Position, Room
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


def whole_solution(table: Tablebase, position: Position) -> LongPlan:
    """A solution in the fewest pushes."""
    pushes = pushes_of(table.room, position.cog, table.winning_line(position) or "")
    entries = _merged([entry for entry, _ in push_entries(table.room, position, pushes)])
    return LongPlan(actions=tuple(LongPushAction(**dict(entry)) for entry in entries))


def top_plan(table: Tablebase, position: Position) -> Plan:
    """A plan for the most points that one turn can earn: `push` entries, if they fit."""
    moves = _top_moves(table, position)
    pushes = push_entries(table.room, position, pushes_of(table.room, position.cog, moves))
    entries = _merged([entry for entry, _ in pushes])
    fits = len(entries) <= MAX_ACTIONS
    return Plan(actions=entries if fits else (MovesAction(seq=moves.upper()),))


def _top_moves(table: Tablebase, start: Position) -> str:
    """The LURD that ends nearest to solved, with the fewest slow pushes.

    The first turn of a shortest solution may not be it, since that may spend its moves on walking.
    """
    room, left = table.room, table.pushes_left(start) or 0
    goal = left - table.most_progress(start, TURN_MOVES)
    opening = (table.winning_line(start) or "")[:TURN_MOVES].rstrip("udlr")
    if left - sum(map(str.isupper, opening)) == goal:
        return opening
    queue, fewest = [(0, left, 0, "", start)], dict[Position, int]()
    while True:
        slow, left, used, line, position = heappop(queue)
        if left == goal:
            return line
        if fewest.get(position, TURN_MOVES) <= used:
            continue
        fewest[position] = used
        for push, after in table.pushes_left_after(position).items():
            if after is None or used + _steps_to(room, position, push) + after - goal >= TURN_MOVES:
                continue
            if moves := moves_of_push(room, position, push):
                longer = line + moves[:-1].lower() + push.direction
                if len(longer) + after - goal <= TURN_MOVES:
                    reached = after_push(room, position, push)
                    heappush(queue, (slow + (after >= left), after, len(longer), longer, reached))


def _steps_to(room: Room, position: Position, push: Push) -> int:
    """The fewest steps that the walk to a push could take."""
    (x, y), (to_x, to_y) = room.xy(position.cog), room.xy(push.approach(room))
    return abs(x - to_x) + abs(y - to_y)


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
    line = pushes_of(table.room, position.cog, table.winning_line(position) or "")
    for entry, moves in push_entries(table.room, position, line):
        if entries and (1 if fill else moves) > moves_left:
            break
        entries.append(entry)
        moves_left -= moves
    return Plan(actions=_merged(entries)[:MAX_ACTIONS])


def _merged(entries: Sequence[PushAction]) -> tuple[PushAction, ...]:
    runs = ((entry, len(list(run))) for entry, run in groupby(entries))
    return tuple(
        entry.model_copy(update={"times": min(left, MAX_TIMES)})
        for entry, pushes in runs
        for left in range(pushes, 0, -MAX_TIMES)
    )


def _after(table: Tablebase, position: Position, plan: Plan) -> Position:
    return play_turn(table.room, position, plan, TURN_MOVES).ticks[-1].after
