"""Expand a plan into moves, and write pushes as a plan."""

from collections.abc import Iterable
from typing import NamedTuple

from sokoban_ladder.game.plan import Action, GotoAction, MovesAction, Plan, PushAction
from sokoban_ladder.rules.board import Position, Room, ascending, cell_at
from sokoban_ladder.rules.moves import (
    WAIT,
    Push,
    after_push,
    follow_crates,
    moves_of_push,
    step,
    walk,
)

MAX_MACRO_MOVES = 32


class Expansion(NamedTuple):
    moves: str
    unreachable: int
    no_such_crate: int  # only a level of fewer than four crates has these


def expand(room: Room, position: Position, plan: Plan) -> Expansion:
    """Each macro starts where the one before ends; crates keep their turn-start numbers."""
    crates = ascending(position.crates)
    queue, unreachable, no_such_crate = "", 0, 0
    for action in plan.actions:
        if isinstance(action, PushAction) and action.box >= len(crates):
            no_such_crate += 1
        elif (moves := _moves_of(action, room, position, crates)) is None:
            unreachable += 1
        else:
            for move in moves[:MAX_MACRO_MOVES]:
                position = step(room, position, move)
                crates = follow_crates(crates, position)
                queue += move
    return Expansion(queue, unreachable, no_such_crate)


def _moves_of(
    action: Action, room: Room, position: Position, crates: tuple[int, ...]
) -> str | None:
    match action:
        case MovesAction():
            return action.seq
        case GotoAction():
            return walk(room, position, cell_at(action.x, action.y))
        case PushAction():
            first = moves_of_push(room, position, Push(crates[action.box], action.dir))
            return first and first + action.dir * (action.times - 1)
    return WAIT


def push_entries(
    room: Room, position: Position, pushes: Iterable[Push]
) -> Iterable[tuple[PushAction, int]]:
    """An entry for each of a line of legal pushes, with the moves that it takes."""
    crates = ascending(position.crates)
    for push in pushes:
        moves = moves_of_push(room, position, push)
        assert moves is not None
        yield PushAction(box=crates.index(push.crate), dir=push.direction), len(moves)
        position = after_push(room, position, push)
        crates = follow_crates(crates, position)
