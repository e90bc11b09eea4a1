"""One reply as a whole solution. No search is needed to walk it."""

from typing import NamedTuple

from sokoban_ladder.game.entries import Entry, Fate
from sokoban_ladder.game.macros import expansions
from sokoban_ladder.game.plan import SOLUTION_MOVES, LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError, fitted
from sokoban_ladder.game.reply import Reply, as_plan, read_reply
from sokoban_ladder.rules.moves import WAIT, step
from sokoban_ladder.rules.room import Position, Room


class Walk(NamedTuple):
    """The moves of a reply that were played, and the position before and after each."""

    moves: str
    positions: list[Position]
    first_blocked: int | None = None  # from 1
    blocked_move: str = ""
    impossible: Entry | None = None  # the first such entry that play reached
    moves_before_impossible: int = 0


def parse_solution(reply: Reply, wants_moves: bool = False) -> Plan:
    return as_plan(read_reply(reply, LongPlan, wants_moves), LongPlan)


def walk_solution(room: Room, start: Position, reply: Plan | str, strict: bool = False) -> Walk:
    """It ends at the solve. If `strict`, also before a blocked move or an impossible entry."""
    moves, impossible, before = (
        (reply, None, 0) if isinstance(reply, str) else _moves_of(room, start, reply, strict)
    )
    positions, position, marks = [start], start, room.marks
    first_blocked, blocked_move = None, ""
    for move in moves:
        if (
            position is (position := step(room, position, move))
            and not first_blocked
            and move != WAIT
        ):
            first_blocked, blocked_move = len(positions), move
            if strict:
                break
        positions.append(position)
        if position.crates == marks:
            break
    played = len(positions) - 1
    if before > played or (before == played and position.crates == marks):
        impossible, before = None, 0  # play ended before that entry
    return Walk(moves[:played], positions, first_blocked, blocked_move, impossible, before)


def _moves_of(
    room: Room, start: Position, plan: Plan, strict: bool
) -> tuple[str, Entry | None, int]:
    """A plan's moves, its first impossible entry, and how many of the moves come before that."""
    plan = fitted(plan, room)
    dropped = {remark.entry: remark.dropped for remark in plan.remarks if remark.dropped}
    played = zip(plan.actions, expansions(room, start, plan), strict=True)
    moves, impossible, before = "", None, 0
    for index in range(len(plan.actions) + len(dropped)):
        entry = None
        if index in dropped:
            entry = Entry(index + 1, Fate.DROPPED, how=dropped[index])
        else:
            action, (more, obstacle, square) = next(played)
            moves += more
            if obstacle:
                entry = Entry.refused(index + 1, action, obstacle, square)
        if entry and not impossible:
            impossible, before = entry, len(moves)
        if (impossible and strict) or len(moves) >= SOLUTION_MOVES:
            break
    return moves[:SOLUTION_MOVES], impossible, before


def is_usable(reply: Reply) -> bool:
    try:
        parse_solution(reply)
    except ReplyError:
        return False
    return True
