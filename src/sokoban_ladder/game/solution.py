"""One reply as a whole solution. No search is needed to tell whether it solves its board."""

from sokoban_ladder.game.history import Outcome, Turn
from sokoban_ladder.game.plan import SOLUTION_MOVES, LongPlan, Plan
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import Reply, parse_plan_or_moves
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.rules.board import Position, Room, is_solved
from sokoban_ladder.rules.moves import WAIT, step


def parse_solution(reply: Reply) -> Plan:
    return parse_plan_or_moves(reply, LongPlan)


def play_solution(room: Room, start: Position, plan: Plan | None) -> Turn:
    return play_turn(room, start, plan, SOLUTION_MOVES if plan else 1)


def plan_solves(room: Room, start: Position, plan: Plan) -> bool:
    return play_solution(room, start, plan).outcome is Outcome.SOLVED


def solves(room: Room, start: Position, reply: Reply) -> bool:
    try:
        return plan_solves(room, start, parse_solution(reply))
    except ReplyError:
        return False


def first_blocked(room: Room, turn: Turn) -> int | None:
    """The first move asked for that cannot be made, from 1, though the level was lost before it."""
    position = turn.ticks[0].before
    for number, move in enumerate("".join(it.moves for it in turn.expansions), 1):
        if is_solved(room, position):
            break
        if position == (position := step(room, position, move)) and move != WAIT:
            return number
    return None


def is_usable(reply: Reply) -> bool:
    try:
        parse_solution(reply)
    except ReplyError:
        return False
    return True
