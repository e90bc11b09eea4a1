"""Expand a plan into moves, and write pushes as a plan."""

from collections.abc import Iterable
from typing import NamedTuple

from sokoban_ladder.game.plan import Action, GotoAction, MovesAction, Plan, PushAction
from sokoban_ladder.rules.board import Position, Room, ascending
from sokoban_ladder.rules.moves import (
    WAIT,
    Push,
    after_push,
    follow_crates,
    moves_of_push,
    step,
    walk,
)

MAX_MACRO_MOVES = 32  # the league's, and so only on its board: a corridor's walk may be longer


class Expansion(NamedTuple):
    """One action's moves, or why it was `refused` and has none."""

    moves: str = ""
    refused: str = ""
    no_such_crate: bool = False  # the plan was read before the room was known


def expand(room: Room, position: Position, plan: Plan) -> tuple[Expansion, ...]:
    """Each macro starts where the one before ends; crates keep their turn-start numbers."""
    crates, expansions = ascending(position.crates), []
    for action in plan.actions:
        if isinstance(action, PushAction) and action.box >= len(crates):
            expansions.append(Expansion("", f"there is no crate {action.box}", no_such_crate=True))
        elif isinstance(action, GotoAction) and (action.x >= room.width or action.y >= room.height):
            expansions.append(
                Expansion("", f"the board ends before it, at ({action.x},{action.y})")
            )
        elif (moves := _moves_of(action, room, position, crates)) is None:
            expansions.append(Expansion("", _obstacle(action, room, position, crates)))
        else:
            expansions.append(Expansion(moves[:MAX_MACRO_MOVES] if room.is_ten_by_ten else moves))
            for move in expansions[-1].moves:
                position = step(room, position, move)
                crates = follow_crates(crates, position)
    return tuple(expansions)


def _obstacle(action: Action, room: Room, position: Position, crates: tuple[int, ...]) -> str:
    def thing_at(cell: int) -> str:
        return "a wall" if room.walls >> cell & 1 else "a crate" * (position.crates >> cell & 1)

    if isinstance(action, PushAction):
        push = Push(crates[action.box], action.dir)
        if thing := thing_at(push.landing(room)):
            cell, words = push.landing(room), f"{thing} is behind the crate, where it would land"
        else:
            cell, thing = push.approach(room), thing_at(push.approach(room))
            there = f"{thing} is" if thing else "no path leads to"
            words = f"no way round: {there} where the cog must stand"
    else:
        assert isinstance(action, GotoAction)
        cell = room.cell_at(action.x, action.y)
        words = (
            f"{thing_at(cell)} is there" if thing_at(cell) else "no way round: no path leads there"
        )
    return "{}, at ({},{})".format(words, *room.xy(cell))


def _moves_of(
    action: Action, room: Room, position: Position, crates: tuple[int, ...]
) -> str | None:
    match action:
        case MovesAction():
            return action.seq
        case GotoAction():
            return walk(room, position, room.cell_at(action.x, action.y))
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
