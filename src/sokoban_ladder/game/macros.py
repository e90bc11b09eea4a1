"""Expand a plan into moves, and write pushes as a plan."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.common.text import words_for
from sokoban_ladder.game.plan import Action, GotoAction, MovesAction, Plan, PushAction
from sokoban_ladder.rules.moves import (
    WAIT,
    Push,
    after_push,
    follow_crates,
    moves_of_push,
    step,
    walk,
)
from sokoban_ladder.rules.room import Position, Room, ascending

MAX_MACRO_MOVES = 32  # the league's, and so only on its board: a corridor's walk may be longer


class Obstacle(StrEnum):
    """Why an entry was not played."""

    MALFORMED = "malformed"
    PAST_THE_CAP = "past_the_cap"
    NOT_RECORDED = "not_recorded"
    NO_SUCH_CRATE = "no_such_crate"
    OFF_THE_BOARD = "off_the_board"
    WALL_BEHIND = "wall_behind"
    CRATE_BEHIND = "crate_behind"
    WALL_BEFORE = "wall_before"
    CRATE_BEFORE = "crate_before"
    NO_PATH_BEFORE = "no_path_before"
    WALL_THERE = "wall_there"
    CRATE_THERE = "crate_there"
    NO_PATH_THERE = "no_path_there"

    @property
    def words(self) -> str:
        return words_for("obstacles")[self]


class Expansion(NamedTuple):
    """One action's moves, or the obstacle for which it has none, and its square."""

    moves: str = ""
    obstacle: Obstacle | None = None
    square: tuple[int, int] | None = None


def expand(
    room: Room, position: Position, plan: Plan, renumbering: bool = False
) -> tuple[Expansion, ...]:
    return tuple(expansions(room, position, plan, renumbering))


def expansions(
    room: Room, position: Position, plan: Plan, renumbering: bool = False
) -> Iterator[Expansion]:
    """Each macro starts where the one before ends; crates keep their turn-start numbers.

    With `renumbering` they do not, which is no rule of the game but a player's mistake about it.
    """
    crates = ascending(position.crates)
    most = max(MAX_MACRO_MOVES, plan.max_seq)
    for action in plan.actions:
        crates = ascending(position.crates) if renumbering else crates
        if isinstance(action, PushAction) and action.box >= len(crates):
            yield Expansion("", Obstacle.NO_SUCH_CRATE)
        elif isinstance(action, GotoAction) and (action.x >= room.width or action.y >= room.height):
            yield Expansion("", Obstacle.OFF_THE_BOARD, (action.x, action.y))
        elif (moves := _moves_of(action, room, position, crates)) is None:
            yield _refusal(action, room, position, crates)
        else:
            moves = moves[:most] if room.is_ten_by_ten else moves
            yield Expansion(moves)
            for move in moves:
                position = step(room, position, move)
                crates = follow_crates(crates, position)


def _refusal(action: Action, room: Room, position: Position, crates: tuple[int, ...]) -> Expansion:
    if isinstance(action, PushAction):
        push = Push(crates[action.box], action.dir)
        cell, where = push.landing(room), "behind"
        if not (room.walls | position.crates) >> cell & 1:
            cell, where = push.approach(room), "before"
    else:
        assert isinstance(action, GotoAction)
        cell, where = room.cell_at(action.x, action.y), "there"
    is_wall, is_crate = room.walls >> cell & 1, position.crates >> cell & 1
    thing = "wall" if is_wall else "crate" if is_crate else "no_path"
    return Expansion("", Obstacle(f"{thing}_{where}"), room.xy(cell))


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
