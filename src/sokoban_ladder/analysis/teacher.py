"""This module writes the solver's play as plans, in the form that a player would reply with."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import groupby
from random import Random
from typing import TypeVar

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
from sokoban_ladder.rules.room import Position, Room, ascending
from sokoban_ladder.search.any_size import Solver
from sokoban_ladder.search.tablebase import Tablebase

_Entry = TypeVar("_Entry", bound=PushAction)


def optimal_plan(table: Tablebase, position: Position, turns_left: int) -> Plan | None:
    """Return the actions for the next turn of a solution that uses the fewest pushes.

    `table` is the level's solver. Return None if the solution needs more turns than `turns_left`.

    A turn has a fixed number of moves. The actions normally stop after the last push that fits,
    which wastes the turn's remaining moves. If the solution would then take too many turns, those
    moves are spent on walking towards the next push.
    """
    for fill in (False, True):
        plans: list[Plan] = []
        reached = position
        while len(plans) < turns_left and table.pushes_left(reached):
            plans.append(_one_turn(table, reached, fill))
            reached = _after(table, reached, plans[-1])
        if plans and table.pushes_left(reached) == 0:
            return plans[0]
    return None


def whole_solution(solver: Solver, position: Position) -> LongPlan:
    """Return one plan that solves the position in the fewest pushes, in a room of any size."""
    room = solver.room
    numbers = {crate: number for number, crate in enumerate(ascending(position.crates))}
    entries = []
    for push in pushes_of(room, position.cog, solver.winning_line(position) or ""):
        number = numbers[push.landing(room)] = numbers.pop(push.crate)
        entries.append(LongPushAction(box=number, dir=push.direction))
    return LongPlan(actions=_merged(entries))


def best_turn_plan(table: Tablebase, position: Position) -> Plan:
    """Return the actions for one turn that get as close as possible to solving `position`.

    Closeness is the number of pushes still needed, and `table` is the level's solver. The result
    normally lists `push` actions. A turn allows only a few actions, so if there would be too many,
    it has a single `moves` action that spells out every move.
    """
    moves = _top_moves(table, position)
    pushes = push_entries(table.room, position, pushes_of(table.room, position.cog, moves))
    entries = _merged([entry for entry, _ in pushes])
    fits = len(entries) <= MAX_ACTIONS
    return Plan(actions=entries if fits else (MovesAction(seq=moves.upper()),))


def _top_moves(table: Tablebase, start: Position) -> str:
    """Return the best moves for one turn from `start`, as a string such as "ulLdR".

    Capitals are pushes. A turn allows a fixed number of moves, and the best moves leave the fewest
    pushes still needed to solve the level. `table` is the level's solver.

    The result is normally the beginning of a solution with the fewest pushes. If that solution
    walks too far between pushes, a search finds better moves. It prefers those that waste the
    fewest pushes.
    """
    room = table.room
    left = table.pushes_left(start) or 0
    goal = left - table.most_progress(start, TURN_MOVES)  # the pushes left after the best turn
    opening = (table.winning_line(start) or "")[:TURN_MOVES].rstrip("udlr")
    if left - sum(map(str.isupper, opening)) == goal:
        return opening

    queue = [(0, left, 0, "", start)]
    fewest_moves: dict[Position, int] = {}
    while True:
        slow_pushes, left, moves_used, line, position = heappop(queue)
        if left == goal:
            return line
        if fewest_moves.get(position, TURN_MOVES) <= moves_used:
            continue
        fewest_moves[position] = moves_used
        for push, left_after in table.pushes_left_after(position).items():
            if left_after is None:
                continue
            pushes_to_goal = left_after - goal
            if moves_used + _steps_to(room, position, push) + pushes_to_goal >= TURN_MOVES:
                continue
            moves = moves_of_push(room, position, push)
            if not moves:
                continue
            longer = line + moves[:-1].lower() + push.direction
            if len(longer) + pushes_to_goal <= TURN_MOVES:
                slow_after = slow_pushes + 1 if left_after >= left else slow_pushes
                reached = after_push(room, position, push)
                heappush(queue, (slow_after, left_after, len(longer), longer, reached))


def _steps_to(room: Room, position: Position, push: Push) -> int:
    """Return a lower bound on the steps that the player must walk before it can make `push`."""
    x, y = room.xy(position.cog)
    to_x, to_y = room.xy(push.approach(room))
    return abs(x - to_x) + abs(y - to_y)


def slow_plan(table: Tablebase, position: Position, turns_left: int, chance: Random) -> Plan | None:
    """Return a plan with one random push that is wasteful but keeps the level winnable.

    The push brings the solution no nearer, yet the level can still be won within `turns_left`
    turns, counting this one. Return None if there is no such push. `table` is the level's solver,
    and `chance` picks the push.
    """
    before = table.pushes_left(position)
    left_by_push = table.pushes_left_after(position)
    slow = [push for push, left in left_by_push.items() if judge(before, left) is Verdict.SLOW]
    for push in sorted(slow, key=lambda _: chance.random()):
        ((entry, moves),) = push_entries(table.room, position, [push])
        plan = Plan(actions=(entry,))
        if moves > TURN_MOVES:
            continue
        if optimal_plan(table, _after(table, position, plan), turns_left - 1):
            return plan
    return None


def _one_turn(table: Tablebase, position: Position, fill: bool) -> Plan:
    """Return a plan with the first pushes of an optimal solution, as many as fit in one turn.

    A turn allows a fixed number of moves. If `fill` is true, any that are left over are spent on
    walking towards the next push. `table` is the level's solver.
    """
    entries: list[PushAction] = []
    moves_left = TURN_MOVES
    line = pushes_of(table.room, position.cog, table.winning_line(position) or "")
    for entry, moves in push_entries(table.room, position, line):
        moves_needed = 1 if fill else moves
        if entries and moves_needed > moves_left:
            break
        entries.append(entry)
        moves_left -= moves
    return Plan(actions=_merged(entries)[:MAX_ACTIONS])


def _merged(entries: Sequence[_Entry]) -> tuple[_Entry, ...]:
    """Return the push actions with consecutive equal ones merged into one that repeats.

    An action's `times` field counts its repeats. A run longer than `MAX_TIMES` is split.
    """
    merged = []
    for entry, run in groupby(entries):
        for remaining in range(len(list(run)), 0, -MAX_TIMES):
            merged.append(entry.model_copy(update={"times": min(remaining, MAX_TIMES)}))
    return tuple(merged)


def _after(table: Tablebase, position: Position, plan: Plan) -> Position:
    """Return the position after a plan has been played for one turn."""
    return play_turn(table.room, position, plan, TURN_MOVES).ticks[-1].after
