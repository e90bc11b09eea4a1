"""This module reads one reply as a whole solution, and plays it without the solver."""

from typing import NamedTuple

from sokoban_ladder.game.entries import Entry, Fate
from sokoban_ladder.game.macros import expansions
from sokoban_ladder.game.plan import SOLUTION_MOVES, LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError, fitted
from sokoban_ladder.game.reply import Reply, as_plan, read_reply
from sokoban_ladder.rules.moves import WAIT, step
from sokoban_ladder.rules.room import Position, Room


class Walk(NamedTuple):
    """A `Walk` is the result of playing a reply: the moves made, and each position reached.

    `positions` begins with the starting position, so it is one longer than `moves`.
    """

    moves: str
    positions: list[Position]
    first_blocked: int | None = None  # the number of the first blocked move, from 1
    blocked_move: str = ""
    impossible: Entry | None = None  # the first impossible entry that play reached
    moves_before_impossible: int = 0


def parse_solution(reply: Reply, wants_moves: bool = False) -> Plan:
    """Parse a reply as a plan of any length up to a whole solution's, or raise ReplyError.

    `wants_moves` says that the prompt asked for moves such as "UUR", and not for a plan in JSON. It
    changes only the error's message.
    """
    return as_plan(read_reply(reply, LongPlan, wants_moves), LongPlan)


def walk_solution(room: Room, start: Position, reply: Plan | str, strict: bool = False) -> Walk:
    """Play `reply` from `start` until it runs out or solves the board, and return what happened.

    `reply` is a plan of actions, or moves such as "UUR". With `strict`, play also ends before a
    blocked move or an impossible action.
    """
    if isinstance(reply, str):
        moves = reply
        impossible = None
        moves_before = 0
    else:
        moves, impossible, moves_before = _moves_of(room, start, reply, strict)
    marks = room.marks
    position = start
    positions = [start]
    first_blocked = None
    blocked_move = ""
    for move in moves:
        after = step(room, position, move)
        if after is position and not first_blocked and move != WAIT:
            first_blocked = len(positions)
            blocked_move = move
            if strict:
                break
        position = after
        positions.append(position)
        if position.crates == marks:
            break
    played = len(positions) - 1
    if moves_before > played or (moves_before == played and position.crates == marks):
        impossible = None  # play ended before that entry
        moves_before = 0
    return Walk(
        moves=moves[:played],
        positions=positions,
        first_blocked=first_blocked,
        blocked_move=blocked_move,
        impossible=impossible,
        moves_before_impossible=moves_before,
    )


def _moves_of(
    room: Room, start: Position, plan: Plan, strict: bool
) -> tuple[str, Entry | None, int]:
    """Return the single moves that carry out `plan` from `start`, and where it first goes wrong.

    The tuple holds:

    - The moves, such as "UUR". With `strict`, they stop at the first action that cannot be played.
    - The first action that cannot be played, or None if all can.
    - The number of moves before that action.
    """
    plan = fitted(plan, room)
    dropped = {remark.entry: remark.dropped for remark in plan.remarks if remark.dropped}
    expanded_actions = zip(plan.actions, expansions(room, start, plan), strict=True)
    moves = ""
    impossible = None
    moves_before = 0
    for index in range(len(plan.actions) + len(dropped)):
        entry = None
        if index in dropped:
            entry = Entry(index + 1, Fate.DROPPED, how=dropped[index])
        else:
            action, (action_moves, obstacle, square) = next(expanded_actions)
            moves += action_moves
            if obstacle:
                entry = Entry.refused(index + 1, action, obstacle, square)
        if entry and not impossible:
            impossible = entry
            moves_before = len(moves)
        if (impossible and strict) or len(moves) >= SOLUTION_MOVES:
            break
    return moves[:SOLUTION_MOVES], impossible, moves_before


def is_usable(reply: Reply) -> bool:
    """Return whether a plan or plain moves can be read from a reply."""
    try:
        parse_solution(reply)
    except ReplyError:
        return False
    return True
