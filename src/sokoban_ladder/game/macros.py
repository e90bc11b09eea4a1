"""This module expands a plan's actions into moves, and writes pushes as actions.

A macro is an action that stands for several moves, such as a push with the walk that leads to it.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.common.text import words_for
from sokoban_ladder.game.plan import (
    SOLUTION_MOVES,
    Action,
    GotoAction,
    MovesAction,
    Plan,
    PushAction,
)
from sokoban_ladder.rules.moves import (
    WAIT,
    Push,
    after_push,
    follow_crates,
    moves_of_push,
    region,
    step,
    walk,
)
from sokoban_ladder.rules.room import Cells, Position, Room, ascending

MAX_MACRO_MOVES = 32  # the league's, and so only on its board: a corridor's walk may be longer


class Obstacle(StrEnum):
    """An `Obstacle` is the reason why an action that a player asked for was not played."""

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
        """Return a phrase that tells a user or a model why an action was not played."""
        return words_for("obstacles")[self]


_NO_PATH = (Obstacle.NO_PATH_BEFORE, Obstacle.NO_PATH_THERE)


class Expansion(NamedTuple):
    """An `Expansion` holds the single moves that carry out one action, such as pushing a crate.

    If the action is impossible, there are no moves. `obstacle` then says why, and `square` where.
    """

    moves: str = ""
    obstacle: Obstacle | None = None
    square: tuple[int, int] | None = None


def expand(
    room: Room, position: Position, plan: Plan, renumbering: bool = False
) -> tuple[Expansion, ...]:
    """Return, for each action in `plan`, the single moves that carry it out, or why none can.

    The actions are played in order from `position`, and refer to crates by number. With
    `renumbering`, crates are numbered afresh before each action. That is not the game's rule, but
    imitates a mistake that some players make.
    """
    return tuple(expansions(room, position, plan, renumbering))


def expansions(
    room: Room, position: Position, plan: Plan, renumbering: bool = False
) -> Iterator[Expansion]:
    """Yield, for each action in `plan`, the single moves that carry it out, or why none can.

    The first action starts from `position`, and each later one from where the one before ended.
    Actions name crates by number, and crates keep the numbers that they had at the start of the
    turn. With `renumbering` they are numbered afresh before each action, which is not a rule of the
    game but a mistake that players make.

    No reply is played past `SOLUTION_MOVES` moves, so the actions after that yield no moves.
    """
    crates = ascending(position.crates)
    most_moves = max(MAX_MACRO_MOVES, plan.max_seq)
    move_count = 0
    # A walk that fails has searched the whole room, so what it shows is kept until the next push.
    walled_off: Cells = 0
    for action in plan.actions:
        if renumbering:
            crates = ascending(position.crates)
        if isinstance(action, PushAction) and action.box >= len(crates):
            yield Expansion("", Obstacle.NO_SUCH_CRATE)
        elif move_count > SOLUTION_MOVES:
            yield Expansion()
        elif isinstance(action, GotoAction) and (action.x >= room.width or action.y >= room.height):
            yield Expansion("", Obstacle.OFF_THE_BOARD, (action.x, action.y))
        elif (moves := _moves_of(action, room, position, crates, walled_off)) is None:
            refusal = _refusal(action, room, position, crates)
            yield refusal
            if refusal.obstacle in _NO_PATH and not walled_off:
                walled_off = room.floor ^ region(room, position)
        else:
            if room.is_ten_by_ten:
                moves = moves[:most_moves]
            yield Expansion(moves)
            move_count += len(moves)
            for move in moves:
                after = step(room, position, move)
                if after.crates != position.crates:
                    crates = follow_crates(crates, position, after)
                    walled_off = 0
                position = after


def _refusal(action: Action, room: Room, position: Position, crates: tuple[int, ...]) -> Expansion:
    """Return why an impossible "push" or "goto" action cannot be played, and at which square.

    The cause is a wall, a crate, or the lack of a path. `crates[n]` is the cell of crate number n.
    """
    if isinstance(action, PushAction):
        push = Push(crates[action.box], action.dir)
        if (room.walls | position.crates) >> push.landing(room) & 1:
            cell, where = push.landing(room), "behind"
        else:
            cell, where = push.approach(room), "before"
    else:
        assert isinstance(action, GotoAction)
        cell, where = room.cell_at(action.x, action.y), "there"
    if room.walls >> cell & 1:
        what = "wall"
    elif position.crates >> cell & 1:
        what = "crate"
    else:
        what = "no_path"
    return Expansion(obstacle=Obstacle(f"{what}_{where}"), square=room.xy(cell))


def _moves_of(
    action: Action, room: Room, position: Position, crates: tuple[int, ...], walled_off: Cells
) -> str | None:
    """Return the moves, such as "UUR", that carry out an action, or None if it is impossible.

    `crates[n]` is the cell of crate number n, and `walled_off` has cells known to be out of reach.
    """
    match action:
        case MovesAction():
            return action.seq
        case GotoAction():
            goal = room.cell_at(action.x, action.y)
            return None if walled_off >> goal & 1 else walk(room, position, goal)
        case PushAction():
            push = Push(crates[action.box], action.dir)
            if walled_off >> push.approach(room) & 1:
                return None
            first_push = moves_of_push(room, position, push)
            if first_push is None:
                return None
            return first_push + action.dir * (action.times - 1)
    return WAIT


def push_entries(
    room: Room, position: Position, pushes: Iterable[Push]
) -> Iterable[tuple[PushAction, int]]:
    """Yield an (action, number of moves) pair for each of `pushes`.

    The action is the push as a player would write it in a reply. The number of moves includes the
    walk to the crate. The pushes must be legal when made in order from `position`.
    """
    crates = ascending(position.crates)
    for push in pushes:
        moves = moves_of_push(room, position, push)
        assert moves is not None
        yield PushAction(box=crates.index(push.crate), dir=push.direction), len(moves)
        after = after_push(room, position, push)
        crates = follow_crates(crates, position, after)
        position = after
